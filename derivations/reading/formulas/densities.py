"""Named densities under their usual spellings: Beta(θ | a, b), N(x; μ, σ²), Dir(θ | α)."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sympy import Dummy, Expr, Indexed, Integer, Piecewise, Symbol, Tuple

from derivations.families.catalogue import FAMILIES
from derivations.families.family import Distribution, Family, Parameter, Rank
from derivations.families.supports import Categories
from derivations.phrases import words
from derivations.reading.formulas.matrices import is_matrix
from derivations.reading.names.dots import continued, has_dots
from derivations.reading.names.exact import evaluated
from derivations.reading.names.names import label_of, raised
from derivations.reading.names.vocabulary import Ambiguity, ParserState
from derivations.reading.syntax.place import ReadingError, Span
from derivations.reading.syntax.tree import (
    Group,
    Listing,
    Relation,
    Tree,
    Word,
    factors_of,
    items_of,
    scripts_of,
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


def named_density(head: Tree, group: Group, state: ParserState) -> Expr | None:
    """The density, if the word names a family and the brackets hold a variate and then its arguments."""
    family, content = FAMILY_NAMES.get(word_of(head)), group.content
    _, below, above = scripts_of(head)
    if family is None or below or not isinstance(content, Listing) or content.separators[0] not in "|;":
        return None
    variate, *arguments = content.items
    values, categories = _arguments(family, arguments, group, state)
    point = _entries(variate, categories, state) if categories and family.total else state.read(variate)
    return raised(member(family, point, values, categories, group.span).named, above, state)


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
    if len(trees) != len(family.parameters):
        raise ReadingError(
            words("meaning.family_arguments", family=family.name, wanted=len(family.parameters), count=len(trees)),
            group.span,
        )
    parts = [part for tree in trees for part in tree.walk()]
    has_vectors = any(
        is_matrix(part, state.vocabulary) or word_of(part) == "I" or getattr(part, "bold", False) for part in parts
    )
    if has_vectors and family.name == "Normal":
        raise ReadingError(words("matrix_algebra.density"), group.span)
    categories = _categories(trees[-1], state) if family.has_categories else None
    pairs = zip(family.parameters, trees, strict=True)
    return dict(_argument(parameter, tree, categories, state) for parameter, tree in pairs), categories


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
    spelling = parameter.name
    if isinstance(tree, Relation) and tree.signs == ("=",):
        keyword, tree = tree.sides
        spelling = word_of(keyword) if word_of(keyword) in parameter.spellings else spelling
    elif not (parameter.name == "var" and _is_square(tree)):  # σ² is a variance in every convention
        for other, ambiguity in zip(
            parameter.spellings, (Ambiguity.OTHER_PARAMETER, Ambiguity.PRECISION), strict=False
        ):
            spelling = other if state.prefers(ambiguity, tree.span) else spelling
    return spelling, _entries(tree, categories, state) if parameter.is_vector and categories else state.read(tree)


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
