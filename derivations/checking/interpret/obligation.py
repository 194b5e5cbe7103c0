"""A step as the page puts it, and as the judge needs it: a claim with nothing undefined in it, and its context."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace
from sympy import Add, Basic, Expr, Indexed, Integral, Mul, Pow, Sum, Symbol, Tuple, cos, exp, log, oo, sin
from sympy.core.function import AppliedUndef

from derivations.checking.interpret.expansion import Expansion
from derivations.checking.page.outline import Operand, Statement
from derivations.phrases import Phrase
from derivations.terms.assumption import Assumption, Origin
from derivations.terms.binding import depends, peel, substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import Domain
from derivations.terms.matrices import Matrix
from derivations.terms.nodes import Partial, SimplexIntegral
from derivations.terms.parts import atoms, by_spelling, has
from derivations.terms.symbols import owner
from derivations.terms.written import Bracket, Factors, Minus, Over, Power, Terms, plain

_ANALYTIC = (Add, Mul, Terms, Factors, Minus, Over, Bracket, Partial, exp, log, sin, cos)


class Question(Struct, frozen=True):
    """left sign right, at a statement. A side is an operand of the page, or an expression made from one.

    ``before`` is the relation that leads up to the left side, if that was verified. ``known`` are names that the left
    side depends on without showing them. ``assumptions`` were made in putting the question.
    """

    left: Operand | Expr
    sign: Sign
    right: Operand | Expr
    at: Statement
    varying: tuple[Expr, ...] = ()
    before: "Question | None" = None
    known: frozenset[str] = frozenset()
    assumptions: frozenset[Assumption] = frozenset()

    @property
    def sides(self) -> tuple[Expr, Expr]:
        left, right = (side.expr if isinstance(side, Operand) else side for side in (self.left, self.right))
        return left, right

    def guessing(self, guess: Phrase) -> "Question":
        return replace(self, assumptions=self.assumptions | {Assumption(guess, Origin.GUESSED)})


class ProofObligation(Struct, frozen=True):
    """``variables`` and ``opaque`` are, for each side, what it depends on once all definitions are followed.

    It ``is_general`` unless examples stand for its functions or distributions. Then it can be tested, but not proved.
    """

    sides: tuple[Expr, ...]
    context: Context
    variables: tuple[frozenset[str], ...]
    opaque: tuple[frozenset[tuple[Expr, frozenset[Expr]]], ...]
    expansion: Expansion
    is_general: bool = True

    def claim(self, question: Question) -> Claim:
        everything = Tuple(*self.formulas)
        matrices = {owner(matrix): matrix for matrix in sorted(atoms(everything, Matrix), key=by_spelling)}
        varying = (
            matrices.get(owner(v), v) for v in question.varying if depends(everything, v) and not isinstance(v, Indexed)
        )
        return Claim(self.sides[0], question.sign, self.sides[1], tuple(varying))

    def with_swaps(self, swaps: Mapping[Expr, Expr]) -> "ProofObligation":
        definitions = {head.xreplace(swaps): body.xreplace(swaps) for head, body in self.context.definitions.items()}
        conditions = tuple(condition.xreplace(swaps) for condition in self.context.conditions)
        context = replace(self.context, definitions=definitions, conditions=conditions)
        return replace(self, sides=tuple(side.xreplace(swaps) for side in self.sides), context=context)

    @property
    def formulas(self) -> tuple[Expr, ...]:
        return *self.sides, *self.context.definitions.values()

    @property
    def free_matrices(self) -> list[Matrix]:
        """The named vectors and matrices that have no formula, each once."""
        matrices = sorted(atoms(Tuple(*self.formulas), Matrix), key=by_spelling)
        return list({owner(m): m for m in matrices if self.context.head_of(m) is None}.values())

    def is_same_as(self, other: "ProofObligation") -> bool:
        return (self.sides, self.context.key) == (other.sides, other.context.key)

    @property
    def has_integral(self) -> bool:
        return any(has(side, Integral, SimplexIntegral) for side in self.sides)

    @property
    def has_series(self) -> bool:
        return any(limits[-1] is oo for total in atoms(Tuple(*self.sides), Sum) for limits in total.limits)

    @property
    def for_integrands(self) -> "ProofObligation | None":
        """That the integrands are equal throughout, if the sides are integrals of derivatives over one fixed range."""
        if not all(
            isinstance(side, Integral) and len(side.args[-1]) == 3 and has(side, Partial) for side in self.sides
        ):
            return None
        (left, x, *ends), (right, *others) = map(peel, self.sides)
        lower, upper = map(plain, ends)
        # A definition may vary with x, and whatever else is known of an x says nothing of this one.
        is_fixed = lower.is_comparable and upper.is_comparable and lower < upper and not self.context.definitions
        if others != [x, *ends] or not isinstance(x, Symbol) or not is_fixed:
            return None
        if not (_is_analytic(left, x) and _is_analytic(right, x)):
            return None  # they might differ on a stretch that no point falls in
        point = Symbol(f"{x.name}#")
        sides = tuple(substitute(side, {x: point}) for side in (left, right))
        return replace(self, sides=sides, context=self.context.within({point: Domain(lower, upper)}))

    @property
    def is_understood(self) -> bool:
        """Whether every name has a formula or is a variable, and no choice among the page's formulas is in doubt."""
        return not (any(self.opaque) or self.expansion.is_unsure or self.expansion.doubt)

    @property
    def unmatched(self) -> list[Expr]:
        """The undefined functions and probabilities of a kind that only one side has."""
        kinds = [{_kind(found) for found, _ in side} for side in self.opaque]
        odd = {found for side in self.opaque for found, _ in side if not all(_kind(found) in some for some in kinds)}
        return sorted(odd, key=by_spelling)


def _is_analytic(expr: Basic, x: Symbol) -> bool:
    if expr == x or not depends(expr, x):
        return True
    if isinstance(expr, Pow | Power):
        is_smooth = not depends(expr.args[0], x) or plain(expr.args[1]).is_Integer
    else:
        is_smooth = isinstance(expr, _ANALYTIC)
    return is_smooth and all(_is_analytic(arg, x) for arg in expr.args)


def _kind(opaque: Expr) -> object:
    return opaque.func if isinstance(opaque, AppliedUndef) else (opaque.operator.lower(), len(opaque.given) > 0)
