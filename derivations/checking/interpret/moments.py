"""Expectations, variances and covariances, reduced by linearity to the means of single functions."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import TYPE_CHECKING

from sympy import Add, Basic, Expr, Indexed, Integral, Mul, Sum, Symbol, Tuple, log
from sympy.core.function import AppliedUndef

from derivations.algebra.collecting import collect
from derivations.families.family import Distribution
from derivations.families.supports import over
from derivations.reading.formulas.densities import FAMILY_NAMES
from derivations.reading.names.vocabulary import Ambiguity
from derivations.terms.binding import RANGED, depends, free_variables, peel, substitute
from derivations.terms.context import Context
from derivations.terms.nodes import Density, Partial, Term, Unstated, term
from derivations.terms.symbols import Name, name_of, owner
from derivations.terms.unfolding import unfold
from derivations.terms.written import Bracket, plain

if TYPE_CHECKING:
    from derivations.checking.interpret.expansion import Expansion

MOMENTS = {"E": 1, "E_under": 1, "Var": 1, "Cov": 2}  # with how many subjects each has

_RANDOM_LETTERS = frozenset("STUVWXYZ")
_SHIELD = "#"


@dataclass(frozen=True)
class Moments:
    """The means are over the ``random`` variables, given some others or under a density that is named."""

    expansion: "Expansion"
    random: frozenset[Expr] = field(default_factory=frozenset)
    given: tuple[Basic, ...] = ()
    density: Expr | None = None

    def expanded(self, moment: Term) -> Expr:
        """The moment in terms of means that cannot be taken apart; the moment itself if it cannot be."""
        subjects = [subject for subject in moment.subjects if not isinstance(subject, Tuple)]
        if len(subjects) != MOMENTS[moment.operator] or not all(isinstance(s, Expr) for s in subjects):
            return moment
        # An inner moment is a constant, which a plain symbol shields from the outer one.
        inner = {part: Symbol(f"{part}{_SHIELD}") for subject in subjects for part in _outermost_moments(subject)}
        subjects = [self._unfolded(self.expansion(substitute(subject, inner))) for subject in subjects]
        subjects = [unfold(s, Context()) if s.has(Partial) and not s.has(Term, AppliedUndef) else s for s in subjects]
        own = self._for(moment, subjects)
        if not own.random or any(subject.has(Partial, Integral) for subject in subjects):
            return moment
        if own.density is not None:
            # Under p(x), X is the variable x.
            subjects = [substitute(s, {Symbol(v.name.upper()): v for v in own.random}) for s in subjects]
        first, second = subjects[0], subjects[-1]
        if moment.operator == "Var":
            value = own._variance(first)
        elif moment.operator == "Cov":
            value = own._mean(first * second) - own._mean(first) * own._mean(second)
        else:
            value = own._mean(first)
        return Bracket(substitute(value, {symbol: self.expansion(part) for part, symbol in inner.items()}))

    def divergence(self, call: Expr) -> Expr | None:
        """The Kullback-Leibler divergence of two named distributions, as an integral."""
        name = Name.of(call.name)
        if "KL" not in (name.stem, name.subscript) or len(call.args) != 2:
            return None
        point = Symbol(f"x{_SHIELD}")
        first, second = (self._named(argument, point) for argument in call.args)
        if first is None or second is None:
            return None
        return over(first.named * (log(first.named) - log(second.named)), point, first.support)

    def _named(self, call: Basic, variate: Symbol) -> Distribution | None:
        family = FAMILY_NAMES.get(call.name) if isinstance(call, AppliedUndef) else None
        if family is None or family.has_categories or len(call.args) != len(family.parameters):
            return None
        arguments = {}
        for parameter, value in zip(family.parameters, call.args, strict=True):
            rivals = zip(parameter.spellings, (Ambiguity.OTHER_PARAMETER, Ambiguity.PRECISION), strict=False)
            spellings = (spelling for spelling, rival in rivals if rival in self.expansion.view.rivals)
            arguments[next(spellings, parameter.name)] = self.expansion(value)
        law = family(variate, arguments)
        self.expansion.note_conventions(law)
        return law

    def _for(self, moment: Term, subjects: list[Expr]) -> "Moments":
        measure = moment.subjects[-1][-1] if isinstance(moment.subjects[-1], Tuple) else None
        if isinstance(measure, Symbol):
            measure = self.expansion.table.density_named(measure.name, self.expansion.at) or measure
        if not isinstance(measure, Term | AppliedUndef | Density):
            random = {variable for subject in subjects for variable in free_variables(subject)}
            is_plain = measure is None or (isinstance(measure, Symbol) and measure.name not in "pqPQ")
            found = frozenset(filter(self._is_random, random)).difference(moment.given) if is_plain else frozenset()
            return replace(self, random=found, given=moment.given)
        variates = measure.subjects if isinstance(measure, Term) else measure.args
        variates = (measure.variate,) if isinstance(measure, Density) else variates
        is_scalar = len(variates) == 1 and isinstance(variates[0], Symbol) and not moment.given
        return replace(self, random=frozenset(variates if is_scalar else ()), density=measure)

    def _is_random(self, variable: Expr) -> bool:
        name = name_of(variable)
        is_capital = Name.of(name).stem in _RANDOM_LETTERS and not name.endswith(_SHIELD)
        return is_capital or name in self.expansion.table.random_names

    def _unfolded(self, expr: Expr) -> Expr:
        """With each name that stands for a function of random variables, such as X̄, spelt out."""
        expansion = self.expansion
        for symbol in sorted(free_variables(expr), key=str):
            is_drawn = name_of(symbol) in expansion.table.draws
            fact = expansion.choose(symbol) if isinstance(symbol, Symbol) and not is_drawn else None
            if fact and not fact.value.has(Term) and any(map(self._is_random, free_variables(fact.value))):
                expr = substitute(expr, {symbol: expansion.body(fact, self._unfolded)})
        return expr

    def _terms(self, expr: Expr) -> dict[Expr, Expr]:
        return collect(plain(expr), sorted(self.random, key=str), Context())

    def _variance(self, expr: Expr) -> Expr:
        terms = {function: weight for function, weight in self._terms(expr).items() if function != 1}
        if not self.expansion.view.with_independence or not self._are_separate(list(terms)):
            return self._mean(expr**2) - self._mean(expr) ** 2
        return Add(*(weight**2 * self._variance_of_one(function) for function, weight in terms.items()))

    def _variance_of_one(self, function: Expr) -> Expr:
        if isinstance(function, Sum):
            body, index, *ends = peel(function)
            if all(index in getattr(variable, "indices", ()) for variable in self._variables(body)):
                return Sum(self._variance(body), (index, *ends))
        return self._mean(function**2) - self._mean(function) ** 2

    def _are_separate(self, functions: list[Expr]) -> bool:
        """Whether no two share a random variable. Two entries of a vector may be the same one, unless numbered."""
        groups = [
            {v if v.is_Symbol or v.indices[0].is_Integer else v.base for v in self._variables(f)} for f in functions
        ]
        return not any(a & b or {*map(owner, a)} & b or a & {*map(owner, b)} for a, b in combinations(groups, 2))

    def _variables(self, function: Expr) -> set[Expr]:
        return {variable for variable in function.atoms(Symbol, Indexed) if owner(variable) in self.random}

    def _mean(self, expr: Expr) -> Expr:
        return Add(*(weight * self._mean_of_one(function) for function, weight in self._terms(expr).items()))

    def _mean_of_one(self, function: Expr) -> Expr:
        if isinstance(function, Sum):
            body, *limits = peel(function)
            return Sum(self._mean(body), tuple(limits))
        if not depends(function, *self.random):
            return function
        factors = list(Mul.make_args(function))
        if self.expansion.view.with_independence and len(factors) > 1 and self._are_separate(factors):
            return Mul(*map(self._mean, factors))
        variables = self._variables(function)
        variable = variables.pop() if len(variables) == 1 and not function.has(*RANGED) else None
        return self._under_density(function) if self.density is not None else self._by_the_page(function, variable)

    def _under_density(self, function: Expr) -> Expr:
        (variable,) = self.random
        return self.expansion(Integral(self.density * function, (variable, Unstated(-1), Unstated(1))))

    def _by_the_page(self, function: Expr, variable: Expr | None) -> Expr:
        """From the variable's distribution, or from the moments that the page gives it."""
        expansion = self.expansion
        law = expansion.law(variable, self.given) if variable is not None else None
        if law and (mean := _under(law, function, variable)) is not None:
            return mean
        name = term("E", function, given=self.given)
        written = (key for key in expansion.table.facts if _is_mean_of(key, function, self.given))
        if fact := expansion.choose(next(written, name)):
            return expansion.body(fact)
        if variable is None or function != variable**2:
            return name
        # A variance that is worked out from this second moment cannot also vouch for it.
        may_follow = not _is_mean_of(expansion.own_head, function, self.given)
        variance = term("Var", variable, given=self.given)
        facts = None if may_follow else expansion.table.definitions(variance, expansion.at, may_follow=False)
        if fact := expansion.choose(variance, facts):
            return expansion.body(fact) + self._mean(variable) ** 2
        return name


def _is_mean_of(name: object, function: Expr, given: tuple[Basic, ...]) -> bool:
    if not isinstance(name, Term) or name.operator != "E" or tuple(name.given) != tuple(given):
        return False
    return [plain(subject) for subject in name.subjects] == [function]


def _under(law: Distribution, function: Expr, variable: Expr) -> Expr | None:
    """The mean of a function of one variable that has this distribution."""
    point = Symbol(f"{variable}{_SHIELD}")
    body = substitute(function, {variable: point})
    if (law.categories and law.total is not None) or depends(body, variable):
        return None
    indices = zip(getattr(law.variate, "indices", ()), getattr(variable, "indices", ()), strict=False)
    own = law.substituted(dict(indices))
    own = own.substituted({own.variate: point})
    return over(body * own.named, point, own.support)


def _outermost_moments(expr: Basic) -> Iterator[Term]:
    if isinstance(expr, Term):
        yield from [expr] if expr.operator in MOMENTS else []
    else:
        for arg in expr.args:
            yield from _outermost_moments(arg)
