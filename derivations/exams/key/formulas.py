"""General formulas in ``key.json``, with all that the judge needs to compare an answer with them."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress

from msgspec.structs import replace
from sympy import Basic, Expr, Indexed, IndexedBase, Symbol, Tuple

from derivations import notation
from derivations.errors import OutOfReachError
from derivations.exams.key import record
from derivations.exams.key.prefix import from_prefix, to_prefix
from derivations.families.family import Rank
from derivations.phrases import words
from derivations.proof.judge import judge
from derivations.terms.binding import RANGED, depends, free_variables
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import Domain
from derivations.terms.matrices import NUMBER, Matrix, MatrixNode, shape_of
from derivations.terms.symbols import Name, name_of, owner
from derivations.terms.unfolding import unfold
from derivations.terms.written import plain


def formulas_answer(
    entries: Mapping[str, Expr], context: Context, proportional_in: Iterable[Expr] = (), granted: Collection[Expr] = ()
) -> record.Formulas:
    """The formulas by their labels, as they hold in the context. Raises ``OutOfReachError`` if one cannot be stored.

    Answers may be written in the data only if the context defines the statistics, as in N_1 = Σ x_n. The ``granted``
    names may be used even if they are estimates.
    """
    context = _without_circles(replace(context, values={}))
    usable = [head for head in context.definitions if head in granted or _is_usable(head, entries.values(), context)]
    others = context.freeing(*usable)

    def stored(expr: Basic) -> str:
        return to_prefix(unfold(expr, others))

    answer = record.Formulas(
        entries=[record.Formula(label=name, latex=notation.latex(f), expr=stored(f)) for name, f in entries.items()],
        domains={
            to_prefix(head): record.Domain(
                lower=stored(domain.lower),
                upper=stored(domain.upper),
                integer=domain.integer,
                includes_lower=domain.includes_lower,
                includes_upper=domain.includes_upper,
                points=list(map(stored, domain.points)),
            )
            for head, domain in context.domains.items()
            if isinstance(head, Symbol | Indexed | IndexedBase | Matrix) and others.head_of(head) is None
        },
        definitions={to_prefix(head): stored(context.definitions[head]) for head in usable},
        conditions=list(map(stored, context.conditions)),
        proportional_in=list(map(to_prefix, proportional_in)),
    )
    _confirm(answer, entries, context)
    return answer


def context_of(answer: record.Formulas) -> Context:
    return Context(
        domains={from_prefix(head): _domain(domain) for head, domain in answer.domains.items()},
        definitions={from_prefix(head): from_prefix(body) for head, body in answer.definitions.items()},
        conditions=tuple(map(from_prefix, answer.conditions)),
    )


def has_matrices(answer: record.Formulas) -> bool:
    stored = (*(entry.expr for entry in answer.entries), *answer.domains)
    return any(from_prefix(text).has(Matrix) for text in stored)


def rank_of(formula: record.Formula) -> Rank:
    shape = shape_of(from_prefix(formula.expr))
    return Rank.NUMBER if shape == NUMBER else Rank.VECTOR if shape[1] == 1 else Rank.MATRIX


def _domain(stored: record.Domain) -> Domain:
    lower, upper, *points = (plain(from_prefix(text)) for text in (stored.lower, stored.upper, *stored.points))
    return Domain(lower, upper, stored.integer, stored.includes_lower, stored.includes_upper, tuple(points))


def _without_circles(context: Context) -> Context:
    """N = N_0 + N_1 follows by itself once the counts are sums up to N."""
    ranges = (ranged.args[1:] for body in context.definitions.values() for ranged in body.atoms(*RANGED))
    sizes = {end for limits in ranges for _, *ends in limits for end in ends} & set(context.definitions)
    return context.freeing(*(n for n in sizes if depends(unfold(context.definitions[n], context.freeing(*sizes)), n)))


def _is_usable(head: Expr, formulas: Iterable[Expr], context: Context) -> bool:
    """Whether an answer may use this name. A mere name for what is asked, such as θ̂ or μ_N, restates the question."""
    if not isinstance(head, Symbol | Indexed | Matrix) or "hat" in Name.of(name_of(head)).accents:
        return False
    with suppress(OutOfReachError):
        body = unfold(head, context)
        to_prefix(body)
        return _is_statistic(head, plain(context.definitions[head])) or not any(
            shape_of(head) == shape_of(formula) and judge(Claim(head, Sign.EQUAL, formula), context).verified
            for formula in formulas
        )
    return False


def _is_statistic(head: Expr, body: Expr) -> bool:
    """Whether it is made of nothing but vectors and their lengths, as x̄ is."""
    limits = Tuple(*(limit for ranged in body.atoms(*RANGED) for limit in ranged.args[1:]))
    scalars = {variable for variable in free_variables(body) if isinstance(variable, Symbol)}
    sizes = Tuple(*(size for part in body.atoms(MatrixNode) for size in shape_of(part)))
    if any(not matrix.indices and "bar" not in Name.of(name_of(matrix)).accents for matrix in body.atoms(Matrix)):
        return False
    return bool(limits) and scalars <= free_variables(Tuple(limits, sizes)) | free_variables(head) - {owner(head)}


def _confirm(answer: record.Formulas, entries: Mapping[str, Expr], context: Context) -> None:
    restored = context_of(answer)
    for entry in answer.entries:
        formula = from_prefix(entry.expr)
        written_out = unfold(formula, restored)
        for left, setting in ((entries[entry.label], context), (formula, restored)):
            if not (judgement := judge(Claim(left, Sign.EQUAL, written_out), setting)).verified:
                shown = notation.text(entries[entry.label])
                raise OutOfReachError(words("key_error.incomparable", formula=shown, cause=judgement.message))
