"""Named densities under their usual spellings: Beta(θ | a, b), N(x; μ, σ²), Dir(θ | α)."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace
from sympy import Dummy, Expr, Indexed, Integer, Piecewise, Symbol, Tuple
from sympy.core.symbol import Str

from derivations.families.catalogue import FAMILIES
from derivations.families.family import Distribution, Family, Parameter, Rank
from derivations.families.supports import Categories
from derivations.phrases import words
from derivations.reading.formulas.matrices import is_matrix
from derivations.reading.names.dots import continued, has_dots
from derivations.reading.names.drafts import Law
from derivations.reading.names.exact import evaluated
from derivations.reading.names.names import label_of, raised
from derivations.reading.names.vocabulary import Ambiguity, ParserState, Vocabulary
from derivations.reading.syntax.place import ReadingError, Span
from derivations.reading.syntax.tree import (
    Group,
    Listing,
    Relation,
    Tree,
    Word,
    factors_of,
    is_bold,
    items_of,
    scripts_of,
    separators_of,
    word_of,
)
from derivations.terms.symbols import Name, name_of, vector

_SHORT_NAMES = {
    "Bernoulli": "Ber Bern",
    "Beta": "Bet Be",
    "BetaBinomial": "BetaBin BetBin BB Bb",
    "Binomial": "Bin Binom",
    "Categorical": "Cat",
    "Dirichlet": "Dir",
    "Exponential": "Exp Expo Expon",
    "Gamma": "Gam Ga Gcal",
    "Geometric": "Geo Geom",
    "InverseGamma": "IG InvGamma InvGam",
    "InverseWishart": "IW InvWishart InvWish",
    "Laplace": "Lap",
    "LogNormal": "Lognormal LN",
    "Multinomial": "Mult Multi Mu",
    "MultivariateNormal": "MVN MvNormal MVNormal MultiNormal MultivariateGaussian",
    "MultivariateT": "MVT MvT MvStudentT MultivariateStudentT",
    "NegativeBinomial": "NB NegBin NegBinom",
    "Normal": "N Ncal Norm Gaussian",
    "Pareto": "Par",
    "Poisson": "Poi Pois Poiss Po",
    "Uniform": "U Ucal Unif",
}
FAMILY_NAMES = FAMILIES | {short: FAMILIES[name] for name, shorts in _SHORT_NAMES.items() for short in shorts.split()}
_NAMES_AMONG_MATRICES = {
    **dict.fromkeys(("W", "Wcal", "Wi", "Wis", "Wish"), "Wishart"),
    "Tcal": "MultivariateT",
}


def named_density(head: Tree, group: Group, state: ParserState) -> Expr | None:
    """The density, if the word names a family and the brackets hold a variate and then its arguments."""
    family, content = FAMILY_NAMES.get(word_of(head)), group.content
    _, below, above = scripts_of(head)
    if not isinstance(content, Listing) or content.separators[0] not in "|;":
        return None
    if state.vocabulary.has_matrices and (law := drafted_law(head, group, None, state)) is not None:
        return raised(law, above, state)
    if family is None or below:
        return None
    variate, *arguments = content.items
    values, categories = _arguments(family, arguments, group, state)
    point = _entries(variate, categories, state) if categories and family.total else state.read(variate)
    return raised(member(family, point, values, categories, group.span).named, above, state)


def drafted_law(head: Tree, group: Group, variate: Expr | None, state: ParserState) -> Expr | None:
    """A density that is built once its arguments have shapes. One with categories is read by its entries instead."""
    family, size = family_among_matrices(head), scripts_of(head).below
    if family is None or family.has_categories or (size and family.rank is Rank.NUMBER and family.name != "Normal"):
        return None
    has_variate = separators_of(group.content)[:1] in (("|",), (";",))
    trees = items_of(group.content)[has_variate:]
    _require_count(family, trees, group)
    pairs = list(zip(family.parameters, trees, strict=True))
    customary = replace(state, vocabulary=replace(state.vocabulary, rivals=frozenset()))
    roles, rivals = (Tuple(*(Str(_role(*pair, each)) for pair in pairs)) for each in (customary, state))
    values = Tuple(*(state.read(_value(tree)) for tree in trees))
    point = state.read(items_of(group.content)[0]) if variate is None else variate
    return Law(Str(family.name), point, values, roles, rivals, Tuple(*([state.read(size)] if size else [])))


def family_among_matrices(head: Tree) -> Family | None:
    return FAMILY_NAMES.get(word_of(head)) or FAMILIES.get(_NAMES_AMONG_MATRICES.get(word_of(head), ""))


def named_distribution(variate: Expr, tree: Tree, state: ParserState) -> Distribution:
    match factors_of(tree):
        case (Word(text=name), Group(opener="(" | "[", content=content) as group) if name in FAMILY_NAMES:
            family = FAMILY_NAMES[name]
        case _:
            raise ReadingError(words("meaning.unknown_distribution"), tree.span)
    has_variate = isinstance(content, Listing) and content.separators[0] in "|;"
    values, categories = _arguments(family, items_of(content)[has_variate:], group, state)
    if not isinstance(variate, Symbol | Indexed):
        raise ReadingError(words("meaning.no_variate"), tree.span)
    if categories and family.total:
        variate = vector(name_of(variate))[(*getattr(variate, "indices", ()), categories.index)]
    return member(family, variate, values, categories, group.span)


def _arguments(
    family: Family, trees: Sequence[Tree], group: Group, state: ParserState
) -> tuple[dict[str, Expr], Categories | None]:
    if family.has_categories and len(trees) > len(family.parameters):
        listed = trees[len(family.parameters) - 1 :]
        span = listed[0].span.through(listed[-1].span)
        entries = Group(span, "(", Listing(span, tuple(listed), (",",) * (len(listed) - 1)), ")")
        trees = [*trees[: len(family.parameters) - 1], entries]
    _require_count(family, trees, group)
    if is_multivariate(family, trees, state.vocabulary):
        raise ReadingError(words("shaping.no_matrices", name=family.name), group.span)
    categories = _categories(trees[-1], state) if family.has_categories else None
    pairs = zip(family.parameters, trees, strict=True)
    return dict(_argument(parameter, tree, categories, state) for parameter, tree in pairs), categories


def _require_count(family: Family, trees: Sequence[Tree], group: Group) -> None:
    if len(trees) != len(family.parameters):
        raise ReadingError(
            words("meaning.family_arguments", family=family.name, wanted=len(family.parameters), count=len(trees)),
            group.span,
        )


def is_multivariate(family: Family, arguments: Sequence[Tree], vocabulary: Vocabulary) -> bool:
    """Whether its name or its spelling shows that: N(μ, Σ) and N(0, σ²I) are."""
    parts = (part for tree in arguments if family.name == "Normal" for part in tree.walk())
    is_spelt = any(is_matrix(part, vocabulary) or word_of(part) == "I" or is_bold(part) for part in parts)
    return is_spelt or family.rank is not Rank.NUMBER


def member(
    family: Family, variate: Expr, arguments: Mapping[str, Expr], categories: Categories | None, span: Span
) -> Distribution:
    """The family's member, once it is certain that its formula does not compute an enormous number."""
    if Tuple(variate, *arguments.values()).has(Piecewise):
        raise ReadingError(words("meaning.cases_in_distribution"), span)
    exact = {spelling: evaluated(value, span) for spelling, value in arguments.items()}
    numbers = {spelling for p, spelling in zip(family.parameters, exact, strict=True) if p.rank is Rank.NUMBER}
    placeholders = {s: Dummy() if value.is_number and s in numbers else value for s, value in exact.items()}
    point = Dummy() if (exact_variate := evaluated(variate, span)).is_number else exact_variate
    values = {point: exact_variate} | {placeholders[spelling]: value for spelling, value in exact.items()}
    evaluated(family(point, placeholders, categories).formula, span, values)
    return replace(family(exact_variate, arguments, categories), variate=variate)


def _argument(parameter: Parameter, tree: Tree, categories: Categories | None, state: ParserState) -> tuple[str, Expr]:
    role, value = _role(parameter, tree, state), _value(tree)
    return role, _entries(value, categories, state) if parameter.is_vector and categories else state.read(value)


def _value(argument: Tree) -> Tree:
    return argument.sides[1] if isinstance(argument, Relation) and argument.signs == ("=",) else argument


def _role(parameter: Parameter, tree: Tree, state: ParserState) -> str:
    spelling = parameter.name
    if tree is not _value(tree):
        keyword = word_of(tree.children[0])
        spelling = keyword if keyword in parameter.spellings else spelling
    elif not (parameter.name == "var" and _is_square(tree)):  # σ² is a variance in every convention
        for other, ambiguity in zip(
            parameter.spellings, (Ambiguity.OTHER_PARAMETER, Ambiguity.PRECISION), strict=False
        ):
            spelling = other if state.prefers(ambiguity, tree.span) else spelling
    return spelling


def _is_square(tree: Tree) -> bool:
    above = scripts_of(tree).above
    return above is not None and label_of(above) == "2"


def _categories(argument: Tree, state: ParserState) -> Categories:
    index, size = map(Symbol, state.vocabulary.categories)
    listed = _listed(argument)
    if listed and has_dots(listed):
        return Categories(index, _run(listed, state)[1])
    return Categories(index, size if listed is None else Integer(len(listed)))


def _run(items: tuple[Tree, ...], state: ParserState) -> tuple[Expr, Expr]:
    """The vector α and its size K, for α_1, …, α_K."""
    listed = continued(items, state)
    entry = listed.entries[0]
    if not listed.range or not isinstance(entry, Indexed) or entry.indices != listed.range[:1] or listed.range[1] != 1:
        raise ReadingError(words("meaning.incomplete_vector"), listed.span)
    return entry.base, listed.range[2]


def _listed(tree: Tree) -> tuple[Tree, ...] | None:
    return items_of(tree.content) if isinstance(tree, Group) and isinstance(tree.content, Listing) else None


def _entries(tree: Tree, categories: Categories, state: ParserState) -> Expr:
    """The k-th entry of a vector that is written whole, such as α + N or x_n."""
    if (listed := _listed(tree)) is not None:
        if has_dots(listed):
            return _run(listed, state)[0][categories.index]
        return Tuple(*map(state.read, listed))
    whole = state.read(tree)
    entries = {entry: entry.base[(*entry.indices, categories.index)] for entry in whole.atoms(Indexed)}
    names = {symbol.name for symbol in whole.atoms(Symbol)}
    vectors = {name for name in names if Name.of(name).stem in state.vocabulary.vectors} or names
    return whole.xreplace(entries | {Symbol(name): vector(name)[categories.index] for name in vectors})
