"""Where a page's variables lie: as it states, as their use needs, or as is customary."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, lru_cache

from msgspec.structs import replace
from sympy import (
    Basic,
    Eq,
    Expr,
    Indexed,
    IndexedBase,
    Integral,
    Product,
    S,
    Sum,
    Symbol,
    Tuple,
    beta,
    binomial,
    factorial,
    gamma,
    log,
)

from derivations.checking.page.declarations import Declarations
from derivations.checking.page.heads import is_constant, is_variable
from derivations.checking.page.outline import Statement
from derivations.checking.page.register import Register
from derivations.checking.page.symbol_table import SymbolTable
from derivations.errors import OutOfReachError
from derivations.families.catalogue import FAMILIES
from derivations.families.family import Distribution
from derivations.families.supports import Categories
from derivations.terms.binding import depends, peel
from derivations.terms.domain import COUNT, POSITIVE, REAL, SIZE, UNIT, Domain
from derivations.terms.matrices import Identity, Matrix, MultivariateGamma, Ones
from derivations.terms.nodes import Density, Indicator
from derivations.terms.parts import atoms, by_spelling
from derivations.terms.symbols import Name, name_of, owner, vector
from derivations.terms.written import Bracket, Factors, Minus, Numeral, Over, Power, Terms, plain

Bound = tuple[Expr, Domain]

_CUSTOMARY = {"sigma": POSITIVE, "tau": POSITIVE, "n": SIZE, "N": SIZE, "K": SIZE}
_INTERVAL = re.compile(r"([(\[]|\\\{)(-?(?:\d{1,30}|∞)),\+?(-?(?:\d{1,30}|∞))([)\]]|\\\})")
_SETS = {"ℕ": COUNT, "ℤ": Domain(integer=True), "ℝ": REAL}


class Domains:
    def __init__(self, table: SymbolTable, declarations: Declarations) -> None:
        self._declarations = declarations
        self._stated: Register[Expr, tuple[Statement, Bound]] = Register()
        self.totals: Register[None, tuple[Statement, Basic]] = Register()  # what a named density's vectors add up to
        laws = [(statement, law) for statement in table.statements for law in laws_in(statement, table)]
        for statement, law in laws:
            for constraint in _totals(law):
                self.totals.add(None, statement, (statement, constraint))
        implied = [(statement, bound) for statement, law in laws for bound in of_distribution(law)]
        written = [(statement, bound) for statement in table.statements for bound in _stated_by(statement)]
        self._limited = {statement for statement, _ in written if statement.reach is not None}
        in_words = [(statement, (variable, domain)) for statement, variable, domain in declarations.signs]
        for statement, (variable, domain) in sorted(implied + written + in_words, key=lambda entry: entry[0].position):
            self._stated.add(owner(variable), statement, (statement, (variable, domain)))
        self._nearest = cache(self._nearest_to)
        # Each reading of a step asks about the same formulas, with and without custom.
        self.of = lru_cache(maxsize=1 << 6)(self._of)

    def stated(self, variable: Expr, at: Statement) -> Bound | None:
        """What the nearest section that speaks of the variable says; a later word overrides a contrary one."""
        return self._nearest(owner(variable), at) if owner(variable) in self._stated else None

    def _nearest_to(self, variable: Expr, at: Statement) -> Bound | None:
        entries = [(s, b) for s, b in self._stated.seen_from(at, variable) if s not in self._limited or s.reaches(at)]
        before = [(s, bound) for s, bound in entries if s.position <= at.position or s.host == at.position]
        ahead = [(s, b) for s, b in entries if s.section == at.section and not _is_a_result(s, at)]
        if ahead and not (before and before[-1][0].section == at.section):
            before = ahead[:1]
        nearest = [bound for statement, bound in before if statement.section == before[-1][0].section]
        return _together(tuple(dict.fromkeys(reversed(nearest)))) if nearest else None

    def _of(self, exprs: tuple[Basic, ...], at: Statement, by_custom: bool = True) -> Mapping[Expr, Domain]:
        """The domains of the variables in these expressions, and of those that their bounds mention."""
        implied: dict[Expr, list[Bound]] = defaultdict(list)
        for variable, domain in (bound for expr in exprs for bound in _needed_by(expr)):
            implied[owner(variable)].append((variable, domain))
        for variable, domain in (bound for expr in exprs if by_custom for bound in _suggested_by(expr)):
            implied[owner(variable)] += [] if self.may_be_negative(variable, at) else [(variable, domain)]
        domains: dict[Expr, Domain] = {}
        waiting, seen = list(_variables(exprs)), set()
        for variable in waiting:
            if owner(variable) in seen:
                continue
            seen.add(owner(variable))
            customary = _customary(variable) if by_custom and not self.may_be_negative(variable, at) else []
            if bounds := (*filter(None, [self.stated(variable, at)]), *implied[owner(variable)], *customary):
                head, domain = _together(bounds)
                # Each variable may lean only on ones that do not lean on it.
                ends = [end if not _leads_to(end, variable, domains) else far for end, far in _ends(domain)]
                domains[head] = replace(domain, lower=ends[0], upper=ends[1])
                waiting += _variables(ends)
        return domains

    def may_be_negative(self, variable: Expr, at: Statement) -> bool:
        """Whether the page says so, as with τ ∈ ℝ or "of either sign". Custom then has no say."""
        if (bound := self.stated(variable, at)) is None:
            return self._declarations.is_signed(variable, at)
        lower, upper = bound[1].lower, bound[1].upper
        if lower.is_infinite and upper.is_finite is not False and not _exceeds(S.One / 10**9, upper):
            return self._declarations.is_signed(variable, at)  # σ < 1 leaves the lower end unsaid
        return _exceeds(S.Zero, lower)

    def lost_signs(self, left: Basic, right: Basic, at: Statement) -> list[Expr]:
        """The variables that may be negative, where only one side may then have a value: s in log s² = 2 log s."""
        if left.has(Density) or right.has(Density):
            return []
        ours, theirs = ({part.args[0] for part in _parts(side) if _needs_a_positive(part)} for side in (left, right))
        shared = {*map(plain, ours)} & {*map(plain, theirs)}
        needed = {v for argument in ours | theirs if plain(argument) not in shared for v, _ in _positive(argument)}
        return sorted((v for v in needed if depends(left, v) and self.may_be_negative(v, at)), key=by_spelling)


def _is_a_result(later: Statement, at: Statement) -> bool:
    """A display such as n ≥ 2401 may be what the inequalities before it lead to."""
    is_bound = [sign.sign in "<>≤≥" for sign in later.signs] == [True] and later.formula.is_display
    return (
        is_bound
        and later.position > at.position
        and later.host is None
        and any(sign.sign in "<>≤≥" for sign in at.signs)
    )


@lru_cache(maxsize=1 << 12)
def _needed_by(expr: Basic) -> tuple[Bound, ...]:
    """The domains without which parts of the expression would have no meaning."""
    return tuple(_needs_of(_parts(expr)))


def _needs_of(parts: Iterable[Basic]) -> Iterator[Bound]:
    for part in parts:
        if isinstance(part, Density) and (law := law_of(part)):
            yield from of_distribution(law)
        elif _needs_a_positive(part) or isinstance(part, gamma | beta):
            arguments = part.args if isinstance(part, beta) else part.args[:1]
            yield from ((argument, POSITIVE) for argument in map(_unbracketed, arguments) if is_variable(argument))
        elif isinstance(part, MultivariateGamma):
            yield from ((size, SIZE) for size in part.args[1:] if isinstance(size, Symbol))
        elif isinstance(part, Matrix | Identity | Ones):
            yield from ((size, SIZE) for size in part.shape if isinstance(size, Symbol))
        elif isinstance(part, Sum | Product):
            yield from ((last, SIZE) for _, first, last in part.limits if first == 1 and isinstance(last, Symbol))
        else:
            yield from _counts_in(part)


def _counts_in(part: Basic) -> Iterator[Bound]:
    if isinstance(part, factorial) and is_variable(part.args[0]):
        yield part.args[0], COUNT
    elif isinstance(part, binomial) and is_variable(part.args[1]):
        top = part.args[0]
        yield part.args[1], replace(COUNT, upper=top) if is_variable(top) else COUNT
        yield from [(top, SIZE)] if is_variable(top) else []
    elif isinstance(part, Indicator) and isinstance(part.args[0], Eq) and isinstance(part.args[0].lhs, Indexed):
        yield part.args[0].lhs, Domain(S.Zero if part.args[0].rhs == 0 else -S.Infinity, integer=True)


@lru_cache(maxsize=1 << 12)
def _suggested_by(expr: Basic) -> tuple[Bound, ...]:
    """The simplest way for it to have a meaning: log(xy) suggests that x and y are both positive."""
    return tuple(bound for part in filter(_needs_a_positive, _parts(expr)) for bound in _positive(part.args[0]))


def _needs_a_positive(part: Basic) -> bool:
    return isinstance(part, log) or (isinstance(part, Power) and not part.args[1].is_Integer)


def _unbracketed(expr: Basic) -> Basic:
    return _unbracketed(expr.args[0]) if isinstance(expr, Bracket) else expr


@lru_cache(maxsize=1 << 10)
def law_of(density: Density) -> Distribution | None:
    """The distribution that a named density belongs to."""
    family = FAMILIES.get(density.family)
    if family is None:
        return None
    ranged = min(atoms(density.formula, Product), key=str, default=None)
    if not family.has_categories:
        return family(density.variate, {p.name: a for p, a in zip(family.parameters, density.arguments, strict=True)})
    if isinstance(listed := density.arguments[-1], Tuple) and not family.total:
        return family(density.variate, {family.parameters[0].name: listed}, Categories(Symbol("k"), S(len(listed))))
    if ranged is None or not all(map(is_variable, (density.variate, *density.arguments))):
        return None
    _, index, _, size = peel(ranged)

    def entry(whole: Expr) -> Expr:
        return whole.base[(*whole.indices, index)] if isinstance(whole, Indexed) else vector(name_of(whole))[index]

    arguments = zip(family.parameters, density.arguments, strict=True)
    values = {parameter.name: entry(value) if parameter.is_vector else value for parameter, value in arguments}
    return family(entry(density.variate) if family.total else density.variate, values, Categories(index, size))


def of_distribution(law: Distribution) -> Iterator[Bound]:
    if is_variable(law.variate):
        yield law.variate, law.support
    if law.support.lower == 0 and is_variable(law.support.upper) and not law.support.integer:
        yield law.support.upper, POSITIVE
    for parameter, value in zip(law.family.parameters, law.positional, strict=True) if law.family else ():
        if is_variable(value):
            yield value, parameter.domain
        elif isinstance(value, Power | Over) and parameter.domain == POSITIVE:
            yield from _positive(value)


def laws_in(statement: Statement, table: SymbolTable) -> Iterator[Distribution]:
    """The distributions that a statement names, after a ~ or as densities."""
    operands = [operand.expr for operand in statement.operands if operand.expr is not None]
    if operands and is_variable(operands[0]) and statement in table.laws.draws_of(name_of(operands[0]), statement):
        yield from table.laws.of(name_of(operands[0]), statement)[:1]
    yield from filter(
        None, (law_of(density) for expr in operands for density in sorted(atoms(expr, Density), key=by_spelling))
    )


def _totals(law: Distribution) -> Iterator[Basic]:
    if law.family is None or law.categories is None:
        return iter(())
    entries = law.categories.range
    vectors = [(law.variate, law.total)] if law.total is not None else []
    vectors += [(value, S.One) for p, value in zip(law.family.parameters, law.positional, strict=True) if p.sums_to_one]
    return (Eq(Sum(entry, entries), total, evaluate=False) for entry, total in vectors if isinstance(entry, Indexed))


def _stated_by(statement: Statement) -> Iterator[Bound]:
    first, signs, sides = statement.operands[0].expr, [sign.sign for sign in statement.signs], statement.exprs
    if signs == ["∈"] and is_variable(first):
        yield from ((first, domain) for domain in _set(statement.operands[1].spelling))
    # The last row of a solved inequality is its result, and no bound on the rows before it.
    is_result = statement.is_implied
    if not is_result and len(signs) <= 2 and all(sign in "<>≤≥" for sign in signs) and len(sides) > len(signs):
        yield from _inequalities(signs, sides)


def _inequalities(signs: list[str], sides: list[Expr]) -> Iterator[Bound]:
    for sign, left, right in zip(signs, sides, sides[1:], strict=False):
        lesser, greater = (left, right) if sign in "<≤" else (right, left)
        # In 0 < x < θ it is x that is bounded, and in θ ≥ b it is θ.
        subject = sides[1] if len(signs) == 2 or not is_variable(left) else left
        other = lesser if subject == greater else greater
        if not is_variable(subject) or not (is_constant(other) or is_variable(other)) or other.has(Integral, Sum):
            continue
        with suppress(OutOfReachError):  # a bound that is too large to work out
            if subject == greater:
                yield subject, Domain(lower=plain(other), includes_lower=sign in "≤≥")
            else:
                yield subject, Domain(upper=plain(other), includes_upper=sign in "≤≥")


def _set(spelling: tuple[str, ...]) -> Iterator[Domain]:
    """(0, 1), {0, 1}, ℕ and the like."""
    words = [word for word in spelling if word not in ("{", "}")]
    if interval := _INTERVAL.fullmatch("".join(words)):
        opener, *ends, closer = interval.groups()
        lower, upper = ({"∞": S.Infinity, "-∞": -S.Infinity}.get(end) or S(int(end)) for end in ends)
        if opener != r"\{" or upper - lower == 1:
            yield Domain(lower, upper, opener == r"\{", opener == "[", closer == "]")
    elif words and words[0] in _SETS and words[1:] in ([], ["^", "+"], ["_", "+"]):
        yield replace(_SETS[words[0]], lower=S.Zero) if words[1:] else _SETS[words[0]]


def _positive(expr: Basic) -> Iterator[Bound]:
    """The simple cases in which a positive expression bounds its variables."""
    if is_variable(expr):
        yield expr, POSITIVE
    elif isinstance(expr, Terms) and len(expr.args) == 2 and expr.args[0] == 1 and isinstance(expr.args[1], Minus):
        yield from [(expr.args[1].args[0], UNIT)] if is_variable(expr.args[1].args[0]) else []
    elif isinstance(expr, Bracket | Over | Factors) or (isinstance(expr, Power) and not expr.args[1].is_even):
        for part in expr.args[:1] if isinstance(expr, Power) else expr.args:
            yield from _positive(part)


def _customary(variable: Expr) -> list[Bound]:
    name = Name.of(name_of(variable))
    domain = _CUSTOMARY.get(name.stem)
    if domain is None or (domain.integer and name.accents):
        return []
    is_count = domain.integer and (isinstance(variable, Indexed) or name.subscript)
    return [(variable, COUNT if is_count else domain)]


@lru_cache(maxsize=1 << 10)
def _together(bounds: tuple[Bound, ...]) -> Bound:
    """The intersection, leaving out any later bound that contradicts the earlier ones."""
    head, domain = bounds[0]
    for variable, other in bounds[1:]:
        if isinstance(head, Indexed) and isinstance(variable, Indexed):
            other = other.substituted(dict(zip(variable.indices, head.indices, strict=False)))
        joined = replace(domain, integer=domain.integer or other.integer)
        if domain.lower.is_infinite or _exceeds(other.lower, domain.lower):
            joined = replace(joined, lower=other.lower, includes_lower=other.includes_lower)
        if domain.upper.is_infinite or _exceeds(domain.upper, other.upper):
            joined = replace(joined, upper=other.upper, includes_upper=other.includes_upper)
        is_empty = joined.lower == joined.upper or _exceeds(joined.lower, joined.upper)
        is_open_unit = other.integer and not domain.integer and not (domain.includes_lower or domain.upper.is_infinite)
        domain = domain if is_empty or is_open_unit else joined
    if isinstance(head, Indexed) and not all(index.is_Symbol for index in head.indices):
        head = head.base[tuple(i if i.is_Symbol else Symbol(f"i{n}#") for n, i in enumerate(head.indices))]
    return head, domain


@lru_cache(maxsize=1 << 10)
def _exceeds(a: Expr, b: Expr) -> bool:
    return bool(a.is_number and b.is_number and a > b)


def _ends(domain: Domain) -> tuple[tuple[Expr, Expr], ...]:
    return (domain.lower, -S.Infinity), (domain.upper, S.Infinity)


def _leads_to(end: Expr, variable: Expr, domains: dict[Expr, Domain]) -> bool:
    onward = (e for head, domain in domains.items() if depends(end, head) for e in (domain.lower, domain.upper))
    return not end.is_Number and (depends(end, variable) or any(_leads_to(e, variable, domains) for e in onward))


def _variables(exprs: Iterable[Basic]) -> list[Expr]:
    return [variable for expr in exprs for variable in _variables_in(expr)]


@lru_cache(maxsize=1 << 12)
def _variables_in(expr: Basic) -> tuple[Expr, ...]:
    return tuple(part for part in _parts(expr) if isinstance(part, Symbol | Indexed))


@lru_cache(maxsize=1 << 14)
def _parts(expr: Basic) -> tuple[Basic, ...]:
    """Each distinct part, from the outside in."""
    args = (*expr.indices, *expr.shape) if isinstance(expr, Matrix) else expr.args
    inner = () if isinstance(expr, Numeral | IndexedBase) else (part for arg in args for part in _parts(arg))
    return tuple(dict.fromkeys((expr, *inner)))
