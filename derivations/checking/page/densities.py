"""Densities that a page names and need not define: p(x, z), q(z), and the divergence of one from another."""

from functools import lru_cache

from sympy import Basic, Eq, Expr, Symbol
from sympy.core.function import AppliedUndef

from derivations.checking.page.heads import is_variable, stem_of
from derivations.terms.nodes import Term, term
from derivations.terms.parts import atoms
from derivations.terms.symbols import Name

_LATENT_LETTERS = frozenset("zZhHyYs")


def label_of(expr: Basic) -> str:
    """The name that is applied, if any is."""
    return expr.operator if isinstance(expr, Term) else expr.name if isinstance(expr, AppliedUndef) else ""


def arguments_of(call: Basic) -> tuple[Basic, ...]:
    return (*call.subjects, *call.given) if isinstance(call, Term) else call.args


def is_divergence(expr: Basic) -> bool:
    name = Name.of(label_of(expr))
    return ("KL" in (name.stem, name.subscript) or str(name) == "D") and len(arguments_of(expr)) == 2


@lru_cache(maxsize=1 << 12)
def as_density(expr: Basic) -> Term | None:
    """p and q are densities, and so is a Q of one variable. A p̃ or a p* need not be normalised."""
    name = Name.of(label_of(expr))
    if name.stem not in ("p", "P", "q", "Q") or (name.stem in "pP" and name.accents):
        return None
    subjects, given = (expr.subjects, expr.given) if isinstance(expr, Term) else (expr.args, ())
    if isinstance(expr, AppliedUndef):  # the i of Q_i(z) comes first
        count = expr.name.count("·")
        subjects, given = subjects[count:], subjects[:count]
    if not subjects or not all(map(_is_outcome, subjects)):
        return None
    if name.stem == "Q" and (len(subjects) > 1 or stem_of(variable_of(subjects[0])) not in _LATENT_LETTERS):
        return None
    marks = (mark for mark in (name.subscript, name.superscript) if mark.strip("(·)"))
    return term(name.stem.lower() + "".join(name.accents), *subjects, given=(*given, *map(Symbol, marks)))


@lru_cache(maxsize=1 << 12)
def densities_in(expr: Basic) -> tuple[Term, ...]:
    return tuple(sorted(filter(None, map(as_density, atoms(expr, Term, AppliedUndef))), key=str))


def is_made_of_densities(expr: Basic) -> bool:
    """E_q[log p(x, z)] has a value of its own, where L(q) and p(x) are names that a formula may define."""
    return label_of(expr) in ("E", "E_under") and bool(densities_in(expr))


def variable_of(outcome: Basic) -> Expr:
    """The z of z = k."""
    return outcome.lhs if isinstance(outcome, Eq) else outcome


def _is_outcome(item: Basic) -> bool:
    return is_variable(variable_of(item)) and (not isinstance(item, Eq) or isinstance(item.rhs, Symbol))
