"""A word followed by brackets: a standard function, a probability, a density, a page's own function, or a product."""

from collections.abc import Callable
from functools import partial

import sympy
from sympy import And, Basic, Expr, Function, Indexed, Integer, Rational, Symbol

from derivations.algebra.nodes import At, Indicator, Partial, term
from derivations.algebra.symbols import GREEK, Name, fresh, vector
from derivations.algebra.written import Over, Power
from derivations.reading.densities import named_density
from derivations.reading.dots import Listed, continued, has_dots, read_listed
from derivations.reading.names import is_name, label_of, raised, spelling
from derivations.reading.place import ReadingError
from derivations.reading.spelling import suggestion
from derivations.reading.tokens import Dialect
from derivations.reading.tree import Group, Listing, Relation, Tree, items_of, scripts_of, word_of
from derivations.reading.vocabulary import Context, Rival


def held(function: Callable[..., Expr], *first: Expr) -> Callable[..., Expr]:
    return partial(function, *first, evaluate=False)


def _logarithm(base: Expr, argument: Expr) -> Expr:
    return Over(held(sympy.log)(argument), held(sympy.log)(base))


# These may go without brackets, as in log x.
PREFIXES: dict[str, Callable[..., Expr]] = {
    **{name: held(getattr(sympy, name)) for name in ("log", "exp", "sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{arc + name: held(getattr(sympy, f"a{name}")) for name in ("sin", "cos", "tan") for arc in ("a", "arc")},
    "ln": held(sympy.log),
    "sqrt": lambda radicand: Power(radicand, Rational(1, 2)),
}
_UNARY: dict[str, Callable[..., Expr]] = {
    **PREFIXES,
    **{name: held(getattr(sympy, name)) for name in ("erf", "erfc", "factorial", "floor", "sign")},
    "abs": held(sympy.Abs),
    "ceil": held(sympy.ceiling),
    "sgn": held(sympy.sign),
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
_EXTREMES = ("max", "min", "median", "med")
_POLYGAMMAS = {"psi": 0, "psiprime": 1, "psi_0": 0, "psi_1": 1, "psiprimeprime": 2}
_MOMENTS = {"E": "E", "Var": "Var", "var": "Var", "Cov": "Cov", "cov": "Cov"}
_RELATIONS = {"=": sympy.Eq, "≠": sympy.Ne, "<": sympy.Lt, "≤": sympy.Le, ">": sympy.Gt, "≥": sympy.Ge}
_FUNCTION_LETTERS = ("f", "g", "h", "F", "L", "ell", "Phi")
_CALL_BRACKETS = ("(", "[", r"\{")


def condition(tree: Relation, context: Context) -> Basic:
    """A relation or a chain of them, as a truth value."""
    if unknown := [sign for sign in tree.signs if sign not in _RELATIONS]:
        raise ReadingError(f"a condition with '{unknown[0]}' cannot be read", tree.span)
    sides = [context.read(side) for side in tree.sides]
    links = [held(_RELATIONS[sign])(*sides[i : i + 2]) for i, sign in enumerate(tree.signs)]
    return links[0] if len(links) == 1 else And(*links, evaluate=False)


def indicator(tree: Tree, context: Context) -> Expr:
    parts = [condition(item, context) for item in items_of(tree) if isinstance(item, Relation)]
    if len(parts) < len(items_of(tree)):
        raise ReadingError("an indicator needs an equation or an inequality", tree.span)
    return Indicator(And(*parts, evaluate=False))


def prefixed(head: Tree, argument: Expr, context: Context) -> Expr:
    """A function of one argument, with the base below it and the power above it."""
    name, (_, below, above) = word_of(head), scripts_of(head)
    if below is not None and name != "log":
        raise ReadingError(f"{name} takes no subscript", below.span)
    if above is not None and label_of(above) is None:
        raise ReadingError(f"this superscript of {name} could be a power or an inverse", above.span)
    base = context.read(below) if below else None
    if name == "log" and base is None and not context.vocabulary.is_closed:
        for rival, value in ((Rival.BINARY_LOGARITHM, 2), (Rival.DECIMAL_LOGARITHM, 10)):
            base = Integer(value) if context.prefers(rival, head.span) else base
    return raised(_UNARY[name](argument) if base is None else _logarithm(base, argument), above, context)


def call(head: Tree, group: Tree, context: Context) -> Expr | None:
    """The meaning of a word and the brackets after it, unless they are a product."""
    if not word_of(head) or not isinstance(group, Group) or group.opener not in _CALL_BRACKETS:
        return None
    name, vocabulary = spelling(head) or word_of(head), context.vocabulary
    if (word_of(head) in ("I", "Ind") and isinstance(group.content, Relation)) or word_of(head) == "𝕀":
        return indicator(group.content, context)
    if not vocabulary.is_closed and (density := named_density(head, group, context)) is not None:
        return density
    if name not in vocabulary.functions and (standard := _standard(head, group, context)) is not None:
        return standard
    if vocabulary.is_closed:
        _refuse_unknown_function(head, group, context)
        return None
    if not _is_called(head, group, context):
        return None
    return raised(_own(head, group, context), scripts_of(head)[2], context)


def _standard(head: Tree, group: Group, context: Context) -> Expr | None:
    name, content = spelling(head), group.content
    if isinstance(content, Listing) and set(content.separators) != {","}:
        return None
    items, above = items_of(content), scripts_of(head)[2]
    is_variable = name in context.vocabulary.symbols and len(items) == 1
    if name == "psi" and isinstance(above, Group) and len(items) == 1:
        return held(sympy.polygamma)(context.read(above.content), context.read(content))
    if name in _POLYGAMMAS and len(items) == 1 and not is_variable and not context.vocabulary.is_closed:
        return raised(held(sympy.polygamma)(_POLYGAMMAS[name], context.read(content)), above, context)
    if name in _UNARY and not (is_variable and name != "Gamma"):
        if len(items) != 1:
            raise ReadingError(f"{name} takes one argument, not {len(items)}", group.span)
        return prefixed(head, context.read(content), context)
    if name in _EXTREMES and len(items) > 1:
        return read_listed(content, context).extreme(name)
    if name == "B" and (len(items) > 2 or (word_of(content) in context.vocabulary.vectors and not is_variable)):
        return raised(Listed.of(content, context).beta(), above, context)
    if name in _BINARY and len(items) == 2:
        return raised(_BINARY[name](*map(context.read, items)), above, context)
    return None


def _refuse_unknown_function(head: Tree, group: Group, context: Context) -> None:
    name, content = spelling(head), group.content
    is_known = name in context.vocabulary.symbols or scripts_of(head)[2] is not None or name in ("e", "pi")
    is_short = len(word_of(head)) == 1 or word_of(head) in GREEK
    if isinstance(content, Listing) or not (is_known or (is_short and not is_name(content))):
        if name in _BINARY:
            raise ReadingError(f"{name} takes two arguments", group.span)
        advice = suggestion(name, [*_UNARY, *_BINARY]) or f"; for a product, write {name}*(...)"
        raise ReadingError(f"'{name}' is not a known function{advice}", head.span)


def _is_called(head: Tree, group: Group, context: Context) -> bool:
    name, content, vocabulary = spelling(head), group.content, context.vocabulary
    base, _, above = scripts_of(head)
    if isinstance(content, Listing) or name in vocabulary.functions or _derived_from(name, context):
        return True
    if isinstance(content, Relation):
        return word_of(head) in ("p", "P", "Pr") and above is None
    if above is not None or word_of(head) in context.bound:
        return False
    if name in ("p", "P") and is_name(content):
        return True
    if name in vocabulary.symbols or word_of(head) in vocabulary.vectors:
        return False
    if word_of(head) in _MOMENTS or (getattr(base, "upright", False) and context.dialect is Dialect.LATEX):
        return True
    if word_of(head) in _FUNCTION_LETTERS:
        return group.opener == "(" and not any(part == head for part in content.walk())
    # Nobody puts brackets around a single name in order to multiply by it.
    return group.opener == "(" and is_name(content)


def _derived_from(name: str, context: Context) -> tuple[str, int] | None:
    """The function that a primed name is a derivative of, and the order."""
    parts = Name.of(name)
    unprimed = str(Name(parts.stem, tuple(a for a in parts.accents if a != "prime"), parts.subscript))
    is_derivative = name not in context.vocabulary.functions and unprimed in context.vocabulary.functions
    return (unprimed, parts.accents.count("prime")) if is_derivative else None


def _own(head: Tree, group: Group, context: Context) -> Expr:
    name, content = spelling(head), group.content
    if not name:
        raise ReadingError("the subscript of this function cannot be read", head.span)
    below = scripts_of(head)[1]
    if below is not None and any(word_of(part) in context.bound for part in below.walk()):
        raise ReadingError("a function that changes with an index cannot be read", head.span)
    separators = content.separators if isinstance(content, Listing) else ()
    bar = next((i + 1 for i, separator in enumerate(separators) if separator in "|;"), len(separators) + 1)
    subjects, given = (_arguments(items, context) for items in (items_of(content)[:bar], items_of(content)[bar:]))
    is_event = any(isinstance(item, Relation) for item in items_of(content))
    is_term = name in ("p", "P", "Pr", *_MOMENTS) and name not in context.vocabulary.functions
    if is_term or is_event or "|" in separators:
        return term({**_MOMENTS, "Pr": "P"}.get(name, name), *subjects, given=given)
    if (derived := _derived_from(name, context)) and len(subjects) == 1 and not given:
        function, order = derived
        point = subjects[0]
        if isinstance(point, Symbol) and not Name.of(point.name).accents:
            return Partial(Function(function)(point), *[point] * order)
        formal = fresh({symbol.name for symbol in point.atoms(Symbol)}, "u", "v")
        return At(Partial(Function(function)(formal), *[formal] * order), formal, point)
    return Function(name)(*subjects, *given)


def _arguments(items: tuple[Tree, ...], context: Context) -> tuple[Basic, ...]:
    """x_1, …, x_n stands for the vector x, and so does a bare x that is no plain symbol."""
    if has_dots(items):
        entry = continued(items, context).entries[0]
        if not isinstance(entry, Indexed):
            raise ReadingError("these arguments cannot be read", items[0].span.through(items[-1].span))
        return (entry.base,)
    vectors = context.vocabulary.vectors - context.vocabulary.symbols
    values = (condition(item, context) if isinstance(item, Relation) else context.read(item) for item in items)
    return tuple(vector(v.name) if isinstance(v, Symbol) and v.name in vectors else v for v in values)
