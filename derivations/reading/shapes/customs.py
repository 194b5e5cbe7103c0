"""What the spelling of a name suggests about its shape."""

from collections.abc import Collection, Mapping
from typing import TypeAlias

from sympy import Basic, gamma, log

from derivations.reading.names.drafts import DeterminantOf, FrobeniusNormOf, NormOf, Primed, TraceOf, Transposed
from derivations.reading.shapes.keys import Key, is_name, is_raised_to_t
from derivations.reading.shapes.sizes import outline
from derivations.terms.matrices import NUMBER, Shape
from derivations.terms.parts import atoms
from derivations.terms.symbols import GREEK, Name
from derivations.terms.written import Factors, Minus, Over, Power, Terms

# How surprising it would be as a number, a column and a matrix. None rules that out.
Costs: TypeAlias = tuple[int | None, int | None, int | None]

_COUNTS = ("N", "T")


def numeric_names(drafts: Basic) -> set[Key]:
    """Those that stand somewhere as a denominator, an exponent, or the argument of log or Γ."""
    places = [part.args[-1] for part in atoms(drafts, Over, Power, log, gamma) if not is_raised_to_t(part)]
    terms = (term for place in places for term in (place.args if isinstance(place, Terms) else [place]))
    return {Key.of(term) for term in terms if is_name(term)}


def marked_names(drafts: Basic, is_t_a_number: bool) -> set[Key]:
    """Those that somewhere have a transpose, a trace, a determinant or a norm of their own, and so are no numbers."""
    marks = [*atoms(drafts, Transposed, TraceOf, DeterminantOf, NormOf, FrobeniusNormOf)]
    marks += [] if is_t_a_number else filter(is_raised_to_t, atoms(drafts, Power))
    return {Key.of(mark.args[0]) for mark in marks if is_name(mark.args[0])}


def oblong_names(drafts: Basic) -> set[Key]:
    """X in (XᵀX)⁻¹, which nobody would write for a square X."""
    products = (power.args[0] for power in atoms(drafts, Power) if power.args[1] == Minus(1))
    ends = ((product.args[0], product.args[-1]) for product in products if isinstance(product, Factors))
    pairs = ((first, last) for first, last in ends if isinstance(first, Transposed | Primed) or is_raised_to_t(first))
    return {Key.of(last).plain for first, last in pairs if is_name(last) and first.args[0] == last}


def is_customary_number(key: Key) -> bool:
    return key.stem in ("alpha", "lambda", "sigma", "tau", "kappa", "n")


def costs_of(key: Key, settled: Mapping[Key, Shape], numeric: Collection[Key]) -> Costs:
    if key.is_call:
        return 0, 4, 5 if key.is_capital else 8
    if key.is_bold:
        return (None, 2, 0) if key.is_capital else (None, 0, None)
    if key in numeric:
        return 0, 4, 4 if key.is_capital else None
    if relative := next((settled[other] for other in _relatives(key) if settled.get(other, NUMBER) != NUMBER), None):
        return (1, 3, 0) if all(outline(relative)) else (1, 0, 6)
    if key.stem == "Sigma":
        return 6, None, 0
    if key.stem in GREEK and not key.is_capital:
        return 0, 2, None
    if not key.is_capital or key.stem in _COUNTS or key.indices > 1 or key.stem[1:2].isupper():
        return 0, 2, 3 if key.is_capital else 6
    return 2, 5, 0


def _relatives(key: Key) -> list[Key]:
    """The names that it is likely to be shaped like: β for β̂, x_n for x̄, and a bold x for a plain one."""
    name = Name.of(key.name)
    if "bar" in name.accents:
        return [Key(name.stem, 1, is_bold) for is_bold in (False, True)]
    bare = Key(str(Name(name.stem, (), name.subscript)), key.indices)
    return [bare, *([] if key.indices else [key.twin, bare.twin])]
