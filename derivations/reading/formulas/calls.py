"""A word followed by brackets: a standard function, a probability, a density, a page's own function, or a product."""

from collections.abc import Callable
from functools import partial

import sympy
from sympy import E, Expr, Integer, Integral, Rational, Symbol, oo

from derivations.phrases import words
from derivations.reading.formulas.densities import named_density
from derivations.reading.names.applications import applied, is_called, is_inverse, unprimed
from derivations.reading.names.arrays import column, require_matrices
from derivations.reading.names.conditions import indicator
from derivations.reading.names.dots import Listed, read_listed
from derivations.reading.names.drafts import DeterminantOf, DiagonalOf, Inverted, NormOf, TraceOf, Transposed
from derivations.reading.names.names import is_name, label_of, raised, spelling
from derivations.reading.names.vocabulary import Ambiguity, ParserState
from derivations.reading.syntax.place import ReadingError
from derivations.reading.syntax.spelling import nearest
from derivations.reading.syntax.tree import (
    Group,
    Listing,
    Relation,
    Tree,
    is_bold,
    items_of,
    scripts_of,
    separators_of,
    word_of,
)
from derivations.terms.matrices import MultivariateGamma
from derivations.terms.symbols import GREEK, fresh
from derivations.terms.written import Factors, Minus, Over, Power, Terms


def held(function: Callable[..., Expr], *first: Expr) -> Callable[..., Expr]:
    return partial(function, *first, evaluate=False)


def _logarithm(base: Expr, argument: Expr) -> Expr:
    return Over(held(sympy.log)(argument), held(sympy.log)(base))


def _logistic(point: Expr) -> Expr:
    return Over(1, Terms(1, held(sympy.exp)(Minus(point))))


def _normal_probability(point: Expr) -> Expr:
    return Over(Terms(1, held(sympy.erf)(Over(point, _ROOT_OF_TWO))), 2)


def _normal_quantile(share: Expr) -> Expr:
    return Factors(_ROOT_OF_TWO, held(sympy.erfinv)(Terms(Factors(2, share), Minus(1))))


def _incomplete_gamma(shape: Expr, lower: Expr, upper: Expr) -> Expr:
    point = fresh({symbol.name for part in (shape, lower, upper) for symbol in part.atoms(Symbol)}, "t", "u")
    return Integral(Factors(Power(point, Terms(shape, Minus(1))), Power(E, Minus(point))), (point, lower, upper))


_ROOT_OF_TWO = Power(2, Rational(1, 2))
MATRIX_FUNCTIONS: dict[str, Callable[..., Expr]] = {
    **dict.fromkeys(("tr", "Tr", "trace"), TraceOf),
    "det": DeterminantOf,
    "diag": DiagonalOf,
    "inv": Inverted,
    "norm": NormOf,
    "transpose": Transposed,
}
# These may go without brackets, as in log x.
PREFIXES: dict[str, Callable[..., Expr]] = {
    **{name: held(getattr(sympy, name)) for name in ("log", "exp", "sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{arc + name: held(getattr(sympy, f"a{name}")) for name in ("sin", "cos", "tan") for arc in ("a", "arc")},
    "cot": held(sympy.cot),
    "ln": held(sympy.log),
    "sqrt": lambda radicand: Power(radicand, Rational(1, 2)),
    **{name: MATRIX_FUNCTIONS[name] for name in ("tr", "Tr", "trace", "det")},
}
_UNARY: dict[str, Callable[..., Expr]] = {
    **PREFIXES,
    **MATRIX_FUNCTIONS,
    **{name: held(getattr(sympy, name)) for name in ("erf", "erfc", "factorial", "floor", "sign")},
    "abs": held(sympy.Abs),
    "ceil": held(sympy.ceiling),
    "sgn": held(sympy.sign),
    "erfinv": held(sympy.erfinv),
    **dict.fromkeys(("sigmoid", "logistic", "expit"), _logistic),
    "Gamma": held(sympy.gamma),
    "digamma": held(sympy.polygamma, Integer(0)),
    "trigamma": held(sympy.polygamma, Integer(1)),
    "log2": partial(_logarithm, Integer(2)),
    "log10": partial(_logarithm, Integer(10)),
}
_BINARY: dict[str, Callable[..., Expr]] = {
    **dict.fromkeys(("B", "Beta", "beta"), held(sympy.beta)),
    **dict.fromkeys(("binom", "binomial", "choose", "C"), held(sympy.binomial)),
    "pow": Power,
}
_INVERSES: dict[str, Callable[..., Expr]] = {"erf": held(sympy.erfinv), "Phi": _normal_quantile}
_EXTREMES = ("max", "min", "median", "med")
FUNCTION_NAMES = frozenset({*_UNARY, *_BINARY, *_EXTREMES})
# A page has these too, by name and number of arguments. A model would take them for variables.
_SPECIAL: dict[tuple[str, int], Callable[..., Expr]] = {
    **dict.fromkeys((("psi", 1), ("psi_0", 1)), _UNARY["digamma"]),
    **dict.fromkeys((("psiprime", 1), ("psi_1", 1)), _UNARY["trigamma"]),
    ("psiprimeprime", 1): held(sympy.polygamma, Integer(2)),
    ("Phi", 1): _normal_probability,
    ("Gammaprime", 1): lambda point: Factors(_UNARY["Gamma"](point), _UNARY["digamma"](point)),
    ("Gamma", 2): lambda shape, point: _incomplete_gamma(shape, point, oo),
    ("gamma", 2): lambda shape, point: _incomplete_gamma(shape, Integer(0), point),
}
_CALL_BRACKETS = ("(", "[", r"\{")


def prefixed(head: Tree, argument: Expr, state: ParserState) -> Expr:
    """A function of one argument, with the base below it and the power above it."""
    name, (_, below, above) = word_of(head), scripts_of(head)
    if name in MATRIX_FUNCTIONS:
        require_matrices(head, name, state)
    if below is not None and name != "log":
        raise ReadingError(words("meaning.no_subscript", name=name), below.span)
    if above is not None and label_of(above) is None:
        raise ReadingError(words("meaning.power_or_inverse", name=name), above.span)
    base = state.read(below) if below else None
    if name == "log" and base is None and not state.vocabulary.is_closed:
        for ambiguity, value in ((Ambiguity.BINARY_LOGARITHM, 2), (Ambiguity.DECIMAL_LOGARITHM, 10)):
            base = Integer(value) if state.prefers(ambiguity, head.span) else base
    return raised(_UNARY[name](argument) if base is None else _logarithm(base, argument), above, state)


def call(head: Tree, group: Tree, state: ParserState) -> Expr | None:
    """The meaning of a word and the brackets after it, unless they are a product."""
    if not word_of(head) or not isinstance(group, Group) or group.opener not in _CALL_BRACKETS:
        return None
    name, vocabulary = spelling(head) or word_of(head), state.vocabulary
    is_event = all(isinstance(item, Relation) for item in items_of(group.content))
    if word_of(head) == "𝕀" and vocabulary.has_matrices and not is_event:
        return None
    if (word_of(head) in ("I", "Ind", "delta") and is_event) or word_of(head) == "𝕀":
        return indicator(group.content, state)
    if not vocabulary.is_closed and (density := named_density(head, group, state)) is not None:
        return density
    is_defined = not vocabulary.functions.isdisjoint((name, unprimed(name)[0]))  # ψ′ is no trigamma beside a page's ψ
    if not is_defined and (standard := _standard(head, group, state)) is not None:
        return standard
    if vocabulary.is_closed:
        _refuse_unknown_function(head, group, state)
        return None
    if word_of(head) in ("O", "o", "Ocal") and name not in vocabulary.functions:
        raise ReadingError(words("meaning.big_o"), head.span.through(group.span))
    return applied(head, group, state) if is_called(head, group, state) else None


def _standard(head: Tree, group: Group, state: ParserState) -> Expr | None:
    name, content, items, above = spelling(head), group.content, items_of(group.content), scripts_of(head).above
    if set(separators_of(content)) - {","}:
        return None
    if name == "psi" and isinstance(above, Group) and len(items) == 1:
        return held(sympy.polygamma)(state.read(above.content), state.read(content))
    if state.vocabulary.has_matrices and (of_matrices := _with_matrices(head, items, state)) is not None:
        return raised(of_matrices, above, state)
    if name in state.vocabulary.symbols and len(items) == 1 and name != "Gamma":
        return None
    if not state.vocabulary.is_closed and (special := _special(head, items, state)) is not None:
        return special
    if name in _UNARY:
        if len(items) != 1:
            raise ReadingError(words("meaning.one_argument", name=name, count=len(items)), group.span)
        return prefixed(head, state.read(content), state)
    if name in _EXTREMES and len(items) > 1:
        return read_listed(content, state).extreme(name)
    if name == "B" and (len(items) > 2 or word_of(content) in state.vocabulary.vectors):
        return raised(Listed.of(content, state).beta(), above, state)
    is_binary = name in _BINARY and len(items) == 2
    return raised(_BINARY[name](*map(state.read, items)), above, state) if is_binary else None


def _with_matrices(head: Tree, items: tuple[Tree, ...], state: ParserState) -> Expr | None:
    """diag(a, b) and Γ_D(a)."""
    below = scripts_of(head).below
    if spelling(head) == "diag" and len(items) > 1:
        return DiagonalOf(column(items, state))
    if word_of(head) == "Gamma" and below and len(items) == 1 and not is_bold(head):
        return MultivariateGamma(state.read(items[0]), state.read(below))
    return None


def _special(head: Tree, items: tuple[Tree, ...], state: ParserState) -> Expr | None:
    name = spelling(head)
    if name in _INVERSES and len(items) == 1 and is_inverse(head):
        return _INVERSES[name](state.read(items[0]))
    # On a page without Γ, γ(s, t) is more likely an autocovariance.
    if (name, len(items)) not in _SPECIAL or (name == "gamma" and "Gamma" not in state.vocabulary.called):
        return None
    return raised(_SPECIAL[name, len(items)](*map(state.read, items)), scripts_of(head).above, state)


def _refuse_unknown_function(head: Tree, group: Group, state: ParserState) -> None:
    name, content = spelling(head), group.content
    is_known = name in state.vocabulary.symbols or scripts_of(head).above is not None or name in ("e", "pi")
    is_short = len(word_of(head)) == 1 or word_of(head) in GREEK
    if isinstance(content, Listing) or not (is_known or (is_short and not is_name(content))):
        if name in _BINARY:
            raise ReadingError(words("meaning.two_arguments", name=name), group.span)
        if near := nearest(name, [*_UNARY.keys() - MATRIX_FUNCTIONS.keys(), *_BINARY]):
            raise ReadingError(words("meaning.misspelt_function", name=name, near=near), head.span)
        raise ReadingError(words("meaning.unknown_function", name=name), head.span)
