"""What follows a '~': a family with its arguments, a typed density, listed values, or a mixture of these."""

from collections.abc import Collection

from msgspec import Struct, field
from msgspec.structs import replace
from sympy import Expr, Indexed, Max, Min, S, Symbol, Tuple, oo

from derivations.families.catalogue import FAMILIES
from derivations.families.continuous import NORMAL
from derivations.families.family import Family, Improper, Parameter, Rank
from derivations.families.multivariate import MULTIVARIATE_NORMAL
from derivations.phrases import Phrase, wording, words
from derivations.reading.formulas.densities import FAMILY_NAMES
from derivations.reading.formulas.products import unwrapped
from derivations.reading.models.parts.clauses import Assignment, Clause, Inequality, Membership, Read, listed_numbers
from derivations.reading.models.parts.domains import intersection, mentioned, shown, variables_of, whole_numbers
from derivations.reading.syntax.place import ReadingError, Span
from derivations.reading.syntax.spelling import nearest
from derivations.reading.syntax.tree import (
    Group,
    Listing,
    Negated,
    Relation,
    Tree,
    Word,
    factors_of,
    is_mark,
    items_of,
    run_of,
    terms_of,
    word_of,
)
from derivations.terms.domain import PROBABILITY, REAL, Domain

TYPED = ("density", "mass")
NOTHING = "∅"  # the content of the brackets in Flat()
IMPROPER = {kind.value: kind for kind in Improper}
_MOST_COMPONENTS = 20
_MOST_ENTRIES = 40
_OTHER_NAMES = {"pdf": "density", "pmf": "mass", "Multinoulli": "Categorical", "Improper": "improper"}
_COVARIANCES = ("var", "covariance")
_OTHER_KEYWORDS = {
    "Sigma": "cov", "Lambda": "precision", "nu": "df", "dof": "df",
    "mu": "mean", "loc": "location", "sigma": "sd", "std": "sd", "variance": "var", "tau": "precision",
    "lambda": "rate", "lam": "rate", "prob": "p", "size": "n", "trials": "n", "alpha": "a", "beta": "b",
    "min": "lower", "max": "upper", "low": "lower", "high": "upper",
}  # fmt: skip


class Argument(Struct, frozen=True):
    parameter: Parameter
    spelling: str
    value: Expr  # a Tuple, for a vector that is listed
    span: Span


class Component(Struct, frozen=True):
    """One distribution as it was typed, with its weight in a mixture. It has a family, a formula or a table."""

    name: str
    span: Span
    weight: Expr
    family: Family | None = None
    arguments: tuple[Argument, ...] = ()
    formula: Expr | None = None
    table: dict[Expr, Expr] = field(default_factory=dict)

    @property
    def improper(self) -> Improper | None:
        return IMPROPER.get(self.name)


def calls_in(tree: Tree) -> list[tuple[Tree | None, Tree, Group]]:
    """The weight, the name and the brackets of each term."""
    calls = []
    for term in terms_of(tree):
        items = factors_of(term)
        if isinstance(term, Negated):
            raise ReadingError(words("drawn.subtracted"), term.span)
        if isinstance(term, Listing):
            raise ReadingError(words("drawn.separator"), term.items[1].span)
        if isinstance(term, Word) and term.text in (*FAMILY_NAMES, *TYPED, *IMPROPER, "Discrete"):
            raise ReadingError(words("drawn.no_brackets", name=term.text), term.span)
        if len(items) < 2 or not isinstance(items[-1], Group) or not word_of(items[-2]):
            raise ReadingError(words("drawn.expected"), term.span)
        weight = items[:-3] if len(items) > 2 and is_mark(items[-3], "·") else items[:-2]
        calls.append((run_of(weight) if weight else None, items[-2], items[-1]))
    return calls


def family_of(head: Tree, group: Group, is_vector: bool = False) -> Family | None:
    """A normal is multivariate if its variate ``is_vector``, or if it is given a covariance."""
    family = FAMILY_NAMES.get(word_of(head))
    keywords = (word_of(item.sides[0]) for item in items_of(group.content) if isinstance(item, Relation))
    return MULTIVARIATE_NORMAL if family is NORMAL and (is_vector or "cov" in keywords) else family


def read_components(tree: Tree, read: Read, is_vector: bool = False) -> list[Component]:
    calls = calls_in(tree)
    if len(calls) > _MOST_COMPONENTS:
        raise ReadingError(words("drawn.too_many_parts", most=_MOST_COMPONENTS), calls[_MOST_COMPONENTS][1].span)
    components = []
    for weight, head, group in calls:
        if weight is None and len(calls) > 1:
            raise ReadingError(words("drawn.no_weight"), head.span)
        name, share = word_of(head), unwrapped(read(weight)) if weight else S.One
        component = Component(name, head.span.through(group.span), share)
        if family := family_of(head, group, is_vector):
            components.append(replace(component, family=family, arguments=_arguments(family, group, read)))
        elif name in TYPED:
            components.append(replace(component, formula=read(group.content)))
        elif component.improper:
            components.append(replace(component, formula=_unnormalised(component, group, read, weight)))
        elif name == "Discrete":
            components.append(replace(component, table=_table(group, read)))
        else:
            raise ReadingError(_no_family(name), head.span)
    return components


def _unnormalised(component: Component, group: Group, read: Read, weight: Tree | None) -> Expr:
    """A Jeffreys prior is flat until the rest of the model has been read."""
    if weight:
        raise ReadingError(words("improper.weighted"), component.span)
    is_typed = component.improper is Improper.TYPED
    if is_typed == is_mark(group.content, NOTHING):
        raise ReadingError(
            words("improper.no_formula" if is_typed else "improper.arguments", name=component.name), group.span
        )
    return read(group.content) if is_typed else S.One


def _no_family(name: str) -> Phrase:
    names = [*FAMILIES, *TYPED, "Discrete", *IMPROPER]
    if near := _OTHER_NAMES.get(name) or nearest(name, names):
        return words("drawn.misspelt_family", name=name, near=near)
    return words("drawn.no_family", name=name, names=", ".join(names))


def _signature(family: Family) -> str:
    either = wording("drawn.or")
    return f"{family.name}({', '.join(either.join((p.name, *p.spellings)) for p in family.parameters)})"


def _arguments(family: Family, group: Group, read: Read) -> tuple[Argument, ...]:
    content = group.content
    if isinstance(content, Listing) and set(content.separators) != {","}:
        raise ReadingError(words("drawn.only_arguments", family=_signature(family)), group.span)
    items = items_of(content)
    if len(items) > 1 == len(family.parameters) and family.has_categories:
        items = (group,)
    by_spelling = {spelling: p for p in family.parameters for spelling in (p.name, *p.spellings)}
    found: dict[str, Argument] = {}
    for position, item in enumerate(items):
        if isinstance(item, Relation) and item.signs == ("=",):
            spelling, value = word_of(item.sides[0]), item.sides[1]
            spelling = "cov" if spelling in _COVARIANCES and "cov" in by_spelling else spelling
            if spelling not in by_spelling:
                raise ReadingError(_no_argument(family, spelling, by_spelling), item.sides[0].span)
        elif position < len(family.parameters):
            spelling, value = family.parameters[position].name, item
        else:
            raise ReadingError(words("drawn.too_many_arguments", family=_signature(family)), item.span)
        parameter = by_spelling[spelling]
        if earlier := found.get(parameter.name):
            key = "drawn.twice" if earlier.spelling == spelling else "drawn.two_spellings"
            raise ReadingError(words(key, family=family.name, name=spelling, other=earlier.spelling), item.span)
        found[parameter.name] = Argument(parameter, spelling, _value(family, parameter, value, read), value.span)
    if missing := [parameter.name for parameter in family.parameters if parameter.name not in found]:
        raise ReadingError(words("drawn.missing", family=_signature(family), name=missing[0]), group.span)
    return tuple(found[parameter.name] for parameter in family.parameters)


def _no_argument(family: Family, name: str, spellings: Collection[str]) -> Phrase:
    near = _OTHER_KEYWORDS[name] if _OTHER_KEYWORDS.get(name) in spellings else nearest(name, spellings)
    key = "drawn.misspelt_argument" if near else "drawn.no_argument"
    return words(key, family=_signature(family), name=name, near=near or "")


def _value(family: Family, parameter: Parameter, tree: Tree, read: Read) -> Expr:
    entries = items_of(tree.content) if isinstance(tree, Group) else ()
    if len(entries) > 1 and parameter.rank is not Rank.NUMBER:
        return listed_numbers(tree, read)
    if len(entries) > 1:
        if not parameter.is_vector:
            raise ReadingError(words("drawn.not_a_list", name=parameter.name, family=family.name), tree.span)
        if len(entries) > _MOST_ENTRIES:
            raise ReadingError(words("drawn.too_many_entries", most=_MOST_ENTRIES), tree.span)
        return Tuple(*map(read, entries))
    value = read(tree)
    if parameter.is_vector and not isinstance(value, Symbol | Indexed):
        raise ReadingError(words("drawn.needs_vector", name=parameter.name, family=family.name), tree.span)
    return value


def names_a_probability(call: tuple[Tree | None, Tree, Group], name: str) -> bool:
    """Whether this name alone is a weight or the probability argument, as π often is."""
    weight, head, group = call
    family, last = FAMILY_NAMES.get(word_of(head)), items_of(group.content)[-1]
    places = [weight]
    if family and family.parameters[-1].domain == PROBABILITY:
        places.append(last.sides[-1] if isinstance(last, Relation) else last)
    return any(isinstance(place, Word) and place.text == name for place in places)


def _table(group: Group, read: Read) -> dict[Expr, Expr]:
    content = group.content.content if isinstance(group.content, Group) else group.content
    separators = "".join(content.separators) if isinstance(content, Listing) else ""
    if separators != ":" + ",:" * (len(separators) // 2):
        raise ReadingError(words("drawn.table"), group.span)
    items = items_of(content)
    table = {read(value): read(probability) for value, probability in zip(items[::2], items[1::2], strict=True)}
    if len(table) * 2 < len(items):
        raise ReadingError(words("clause.listed_twice"), group.span)
    return table


def support_from(clauses: list[Clause], variate: Expr, component: Component) -> Domain:
    """The support of a typed density. Clauses about other variables are passed over."""
    own = [clause for clause in clauses if variate in mentioned(clause)]
    if clauses and not own:
        raise ReadingError(words("clause.other_support", name=shown(variate)), clauses[0].span)
    domain = REAL
    for clause in own:
        sides = (clause.lesser, clause.greater) if isinstance(clause, Inequality) else (clause.subject,)
        if variate not in sides or isinstance(clause, Assignment):
            raise ReadingError(words("clause.mixed_support", name=shown(variate)), clause.span)
        domain = _joined(domain, _stated(clause, variate), variate, clause.span)
    is_discrete = domain.integer or bool(domain.points)
    if component.name == "density" and is_discrete:
        raise ReadingError(words("clause.needs_mass"), component.span)
    if component.name == "mass" and not clauses:
        raise ReadingError(words("clause.needs_values", name=shown(variate)), component.span)
    if component.name == "mass" and not is_discrete:
        domain = whole_numbers(domain)
    if intersection(domain, REAL) is None:
        raise ReadingError(words("clause.empty", name=shown(variate)), clauses[0].span)
    return domain


def _stated(clause: Inequality | Membership, variate: Expr) -> Domain:
    if isinstance(clause, Membership):
        return clause.domain
    if clause.greater == variate:
        return Domain(lower=clause.lesser, includes_lower=not clause.is_strict)
    return Domain(upper=clause.greater, includes_upper=not clause.is_strict)


def _joined(known: Domain, stated: Domain, variate: Expr, span: Span) -> Domain:
    if variate in variables_of(stated.lower) | variables_of(stated.upper):
        raise ReadingError(words("clause.own_end", name=shown(variate)), span)
    if known == REAL or stated == REAL:
        return stated if known == REAL else known
    if known.integer or known.points or stated.integer or stated.points:
        raise ReadingError(words("clause.one_list", name=shown(variate)), span)
    # In 0 < a < x the clause 0 < x follows from the others, and the nearer end is the one to keep.
    below = max(known, stated, key=lambda domain: (not domain.lower.is_number, domain.lower != -oo))
    above = max(known, stated, key=lambda domain: (not domain.upper.is_number, domain.upper != oo))
    for ends in ((known.lower, stated.lower), (known.upper, stated.upper)):
        if not any(end.is_infinite for end in ends) and ends[0].is_number == ends[1].is_number:
            raise ReadingError(words("clause.bounded_twice", name=shown(variate)), span)
    return Domain(below.lower, above.upper, False, below.includes_lower, above.includes_upper)


def hull(supports: list[Domain], span: Span) -> Domain:
    """The least domain that holds the supports of a mixture's parts."""
    if len(set(supports)) == 1:
        return supports[0]
    if len({(support.integer, bool(support.points)) for support in supports}) > 1:
        raise ReadingError(words("drawn.discrete_and_continuous"), span)
    lower, upper = Min(*(support.lower for support in supports)), Max(*(support.upper for support in supports))
    return Domain(
        lower,
        upper,
        supports[0].integer,
        any(support.includes_lower and support.lower == lower for support in supports),
        any(support.includes_upper and support.upper == upper for support in supports),
        tuple(sorted({point for support in supports for point in support.points})),
    )
