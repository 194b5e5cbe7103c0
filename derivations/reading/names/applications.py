"""Applications that have a value only if the page gives them one: p(θ | x), E[X], f_X(x), g⁻¹(y), KL[P ‖ Q].

One spelling always gives one expression, and two spellings share one only where they mean the same.
"""

from itertools import pairwise, zip_longest

from sympy import Basic, Expr, Function, Indexed, Symbol, Tuple

from derivations.phrases import words
from derivations.reading.names.conditions import condition
from derivations.reading.names.dots import continued, has_dots
from derivations.reading.names.drafts import in_bold, is_bold
from derivations.reading.names.names import flattened, is_name, label_of, raised, raised_step, spelling
from derivations.reading.names.vocabulary import ParserState
from derivations.reading.syntax.place import ReadingError
from derivations.reading.syntax.tokens import Dialect
from derivations.reading.syntax.tree import (
    Group,
    Listing,
    Negated,
    Number,
    Relation,
    Run,
    Tree,
    factors_of,
    is_mark,
    is_upright,
    items_of,
    scripts_of,
    separators_of,
    word_of,
)
from derivations.terms.nodes import At, Partial, term
from derivations.terms.symbols import Name, fresh, vector

MOMENTS = {"E": "E", "Var": "Var", "var": "Var", "Cov": "Cov", "cov": "Cov"}
PROBABILITIES = {"p": "p", "P": "P", "Pr": "P", "Prob": "P"}
_FUNCTION_LETTERS = ("f", "g", "h", "F", "L", "ell", "Phi", "Lcal")
_ENTROPIES = ("H", "h", "I", "Hcal")
_APPROXIMATIONS = ("q", "Q")
_RANDOM_LETTERS = frozenset("UVWXYZ")


def is_inverse(head: Tree) -> bool:
    above = scripts_of(head).above
    return isinstance(above, Negated) and label_of(above.operand) == "1"


def is_random(tree: Tree) -> bool:
    """Whether this is a letter that is customarily a random variable."""
    return Name.of(word_of(tree)).stem in _RANDOM_LETTERS


def has_random(tree: Tree | None) -> bool:
    return tree is not None and any(map(is_random, tree.walk()))


def is_called(head: Tree, group: Group, state: ParserState) -> bool:
    """Whether a name before brackets is applied to them, or multiplies them. What the page does comes before custom."""
    name, stem, content, vocabulary = spelling(head), word_of(head), group.content, state.vocabulary
    _, below, above = scripts_of(head)
    if isinstance(content, Listing) or name in vocabulary.functions or _derived_from(name, state):
        return True
    if isinstance(content, Relation):
        return (stem in PROBABILITIES and above is None) or (stem in _APPROXIMATIONS and content.signs == ("=",))
    if stem in state.bound:
        return False
    is_usual = name in vocabulary.called and (group.opener == "(" or is_name(content) or stem not in _FUNCTION_LETTERS)
    if is_usual or _is_never_product(head, content):
        return True
    is_variable = name in vocabulary.symbols or (stem in vocabulary.vectors and not has_random(below))
    return not is_variable and _is_called_by_custom(head, group, state.dialect)


def _is_never_product(head: Tree, content: Tree) -> bool:
    """p(x), χ²(n) and E[X], even on a page where p, χ or E is also a number."""
    if word_of(head) in MOMENTS:
        return (
            is_upright(head) or has_random(content) or _has_density(content) or _is_conditional(scripts_of(head).below)
        )
    if word_of(head) in ("H", "Hcal") and len(factors_of(content)) == 2 and _has_density(content):
        return True
    if word_of(head) == "chi":
        return label_of(scripts_of(head).above or head) == "2"
    if word_of(head) in ("p", "P", *_APPROXIMATIONS) and word_of(content) and raised_step(content):  # Q_i(z^(i))
        return True
    if word_of(head) in _APPROXIMATIONS and is_name(content) and word_of(content) in ("z", "Z", "h", "theta"):
        return True
    return spelling(head) in ("p", "P") and is_name(head) and is_name(content)


def _has_density(tree: Tree) -> bool:
    pairs = (pair for part in tree.walk() for pair in pairwise(factors_of(part)))
    return any(word_of(a) in ("p", "q") and isinstance(b, Group) and _are_arguments(b.content) for a, b in pairs)


def _are_arguments(content: Tree) -> bool:
    return is_name(content) or isinstance(content, Listing)


def _is_conditional(script: Tree | None) -> bool:
    return script is not None and "|" in separators_of(script)


def _is_called_by_custom(head: Tree, group: Group, dialect: Dialect) -> bool:
    stem, (_, below, above), content = word_of(head), scripts_of(head), group.content
    if stem in _FUNCTION_LETTERS or (stem in ("M", "G", "phi", "p") and has_random(below)):
        return not _is_factor_in(content, spelling(head))
    is_function = stem in MOMENTS or _is_variance(head, content) or (is_upright(head) and dialect is Dialect.LATEX)
    # Nobody puts brackets around a single name in order to multiply by it.
    return above is None and (is_function or (group.opener != r"\{" and is_name(content)))


def _is_factor_in(content: Tree, name: str) -> bool:
    """As h is in h(1 - h), but g is not in g(g⁻¹(y))."""
    if isinstance(content, Run):
        pairs = zip_longest(content.items, content.items[1:])
        return any(_is_factor_in(a, name) for a, b in pairs if not (word_of(a) and isinstance(b, Group)))
    if word_of(content):
        return spelling(content) == name
    return any(_is_factor_in(child, name) for child in content.children)


def _is_variance(head: Tree, content: Tree) -> bool:
    return spelling(head) == "V" and not isinstance(content, Listing) and has_random(content)


def _derived_from(name: str, state: ParserState) -> tuple[str, int] | None:
    """The function that a primed name is a derivative of, and the order."""
    function, order = unprimed(name)
    known = state.vocabulary.functions
    return (function, order) if order and name not in known and function in known else None


def unprimed(name: str) -> tuple[str, int]:
    """The name without its primes, and their number."""
    parts = Name.of(name)
    accents = tuple(accent for accent in parts.accents if accent != "prime")
    return str(Name(parts.stem, accents, parts.subscript)), len(parts.accents) - len(accents)


def applied(head: Tree, group: Group, state: ParserState) -> Expr:
    stem, (_, below, above), content = word_of(head), scripts_of(head), group.content
    if (stem in MOMENTS and spelling(head) not in state.vocabulary.functions) or _is_variance(head, content):
        return raised(moment(MOMENTS.get(stem, "Var"), below, content, state), above, state)
    if (entry := _responsibility(head, content, state)) is not None:
        return raised(entry, above, state)
    indices: list[Expr] = []
    label = _flattened(below, indices, state) if below else ""
    name = f"{stem}_{label}" if below else stem
    step = raised_step(head)
    if step is not None and not isinstance(step, Number):
        name, above = f"{name}^(·)", None
        indices.append(state.read(step))
    elif above and (step or is_inverse(head) or stem == "chi"):
        name, above = f"{name}^{_flattened(above, [], state)}", None
    return raised(_application(name, indices, content, state), above, state)


def _responsibility(head: Tree, content: Tree, state: ParserState) -> Expr | None:
    """γ(z_nk) is no function of the value of z_nk, but a number for each n and k."""
    if spelling(head) not in ("gamma", "r", "tau") or word_of(content) not in ("z", "Z") or not is_name(content):
        return None
    label = state.read(content)
    return vector(spelling(head))[label.indices] if isinstance(label, Indexed) and label.rank == 2 else None


def moment(operator: str, measure: Tree | None, content: Tree, state: ParserState) -> Expr:
    """E[x | y]. The distribution under E_q[x] is a last subject, in a tuple, and makes the operator ``E_under``."""
    subjects, given = _divided(content, state)
    if measure is None:
        return term(operator, *subjects, given=given)
    if _is_conditional(measure):  # E_{z | x} is under a density that has no letter
        drawn, known = _divided(measure, state)
        return term(
            "E_under" if operator == "E" else operator, *subjects, Tuple(term("", *drawn, given=known)), given=given
        )
    is_draw = isinstance(measure, Relation) and measure.signs == ("~",)
    parts = measure.children if is_draw else [measure]
    under = Tuple(*(Symbol(_flattened(p, [], state)) if isinstance(p, Listing) else state.read(p) for p in parts))
    return term("E_under" if operator == "E" else operator, *subjects, under, given=given)


def _application(name: str, indices: list[Expr], content: Tree, state: ParserState) -> Expr:
    separators = separators_of(content)
    is_probability = name in PROBABILITIES and name not in state.vocabulary.functions
    if "∩" in separators and not is_probability:
        raise ReadingError(words("meaning.misplaced_intersection"), content.span)
    subjects, given = _divided(content, state)
    if "|" in separators and name in _ENTROPIES and is_random(items_of(content)[0]):
        # As a term it would follow the product rule.
        return Function(name)(*subjects, Function("given")(*given))
    is_event = any(isinstance(item, Relation) for item in items_of(content))
    is_probability |= ";" in separators and Name.of(name).stem == "q"
    if is_probability or is_event or ("|" in separators and "‖" not in separators):
        operator = "p" if name == "pi" and given else PROBABILITIES.get(name, name)
        return term(operator, *subjects, given=(*given, *indices))
    if (derived := _derived_from(name, state)) and len(subjects) == 1 and not given:
        function, order = derived
        point = subjects[0]
        if isinstance(point, Symbol) and not Name.of(point.name).accents:
            return Partial(Function(function)(point), *[point] * order)
        formal = fresh({symbol.name for symbol in point.atoms(Symbol)}, "u", "v")
        return At(Partial(Function(function)(formal), *[formal] * order), formal, point)
    return Function(name)(*indices, *subjects, *given)


def _flattened(script: Tree, indices: list[Expr], state: ParserState) -> str:
    """A script as part of a function's name. Its indices leave a dot there, and become the first arguments."""
    is_word = isinstance(script, Run) and len(script.items) > 2 and (label_of(script) or "").isalpha()

    def spell(letter: str) -> str:
        if letter not in state.bound and (is_word or not state.is_index(letter)):
            return letter
        indices.append(Symbol(letter))
        return "·"

    return flattened(script, spell)


def _divided(content: Tree, state: ParserState) -> tuple[tuple[Basic, ...], tuple[Basic, ...]]:
    """The arguments before a bar or a semicolon, and those after it."""
    separators = separators_of(content)
    if unknown := [separator for separator in separators if separator in ("or", ":")]:
        raise ReadingError(words("meaning.between_arguments", sign=unknown[0]), content.span)
    bar = next((i + 1 for i, separator in enumerate(separators) if separator in "|;"), len(separators) + 1)
    return _arguments(items_of(content)[:bar], state), _arguments(items_of(content)[bar:], state)


def _arguments(items: tuple[Tree, ...], state: ParserState) -> tuple[Basic, ...]:
    """x_1, …, x_n stands for the vector x, and so does a bare x that is no plain symbol."""
    if has_dots(items):
        dots = next(position for position, item in enumerate(items) if is_mark(item, "…"))
        alike = [i for i, item in enumerate(items) if dots and word_of(item) == word_of(items[dots - 1])]
        start, end = min([*alike, dots]), max([*alike, dots]) + 1
        return (*_arguments(items[:start], state), _whole(items[start:end], state), *_arguments(items[end:], state))
    vectors = state.vocabulary.vectors - state.vocabulary.symbols
    values = (condition(item, state) if isinstance(item, Relation) else state.read(item) for item in items)
    return tuple(_list_named(v) if isinstance(v, Symbol) and v.name in vectors else v for v in values)


def _list_named(name: Symbol) -> Expr:
    return in_bold(vector(name.name)) if is_bold(name) else vector(name.name)


def _whole(items: tuple[Tree, ...], state: ParserState) -> Basic:
    listed = continued(items, state)
    entry = listed.entries[0]
    if not isinstance(entry, Indexed) or listed.range is None:
        raise ReadingError(words("meaning.unread_arguments"), listed.span)
    _, first, last = listed.range
    is_whole = first == 1 and isinstance(last, Symbol) and not state.is_index(last.name)
    return entry.base if is_whole else Function(f"{entry.base.name}_…")(first, last)
