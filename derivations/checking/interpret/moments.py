"""Expectations, variances and covariances, reduced by linearity to the means of single functions."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import combinations

from msgspec import Struct, field
from msgspec.structs import replace
from sympy import Add, Basic, Expr, Indexed, Integral, Product, Sum, Symbol, Tuple
from sympy.core.function import AppliedUndef

from derivations.algebra.collecting import collect
from derivations.checking.interpret.lookup import Lookup
from derivations.checking.interpret.mean_field import factor_of, under_q
from derivations.checking.interpret.randomness import Randomness
from derivations.checking.interpret.vector_moments import VectorMoments, is_about_vectors
from derivations.checking.page.descriptions import MOMENTS
from derivations.checking.page.heads import is_sample_mean, is_variable, stem_of, uses_in
from derivations.checking.prose.independence import Independence
from derivations.checking.prose.lexicon import Kind
from derivations.checking.prose.names import covers, name_used
from derivations.errors import OutOfReachError
from derivations.families.family import Distribution
from derivations.families.supports import over
from derivations.terms.binding import RANGED, depends, free_variables, peel, substitute
from derivations.terms.context import Context
from derivations.terms.matrices import Matrix, is_number, shape_of
from derivations.terms.nodes import Density, Partial, Term, Unstated, term
from derivations.terms.parts import atoms
from derivations.terms.symbols import Name, name_of, owner, vector
from derivations.terms.unfolding import unfold
from derivations.terms.written import Bracket, Over, plain


class Moments(Struct, frozen=True):
    """The means are over the ``random`` variables, given some others or under a density that is named."""

    lookup: Lookup
    expand: Callable[[Expr], Expr]
    random: frozenset[Expr] = field(default_factory=frozenset)
    given: tuple[Basic, ...] = ()
    density: Expr | None = None
    is_under_q: bool = False  # so that the model's own distributions say nothing of them

    def expanded(self, moment: Term) -> Expr:
        """The moment in terms of means that cannot be taken apart; the moment itself if it cannot be."""
        subjects = [subject for subject in moment.subjects if not isinstance(subject, Tuple)]
        subjects *= 2 if moment.operator == "Cov" and len(subjects) == 1 and not is_number(moment) else 1
        if len(subjects) != MOMENTS[moment.operator] or not all(isinstance(s, Expr) for s in subjects):
            return moment
        # A plain symbol keeps an inner moment whole while the outer one is taken apart.
        inner = {part: _placeholder(part) for subject in subjects for part in _outermost_moments(subject)}
        subjects = [self._written_out(substitute(subject, inner)) for subject in subjects]
        if (own := self._for(moment, Tuple(*subjects), inner)) is None:
            return moment
        if any(is_about_vectors(subject, own.random) for subject in subjects):
            value = own._of_vectors(moment.operator, subjects)
            return moment if value is None else self._with_inner(value, inner)
        if own.density is not None:
            # Under p(x), X is the variable x.
            subjects = [substitute(s, {Symbol(v.name.upper()): v for v in own.random}) for s in subjects]
        of_one = own._variance if moment.operator == "Var" else own._mean
        value = own._covariance(subjects[0], subjects[1]) if moment.operator == "Cov" else of_one(subjects[0])
        return self._with_inner(value, inner)

    def _with_inner(self, value: Expr, inner: dict[Term, Expr]) -> Expr:
        return Bracket(substitute(value, {name: self.expand(part) for part, name in inner.items()}))

    def _of_vectors(self, operator: str, subjects: list[Expr]) -> Expr | None:
        def has_law(vector: Matrix) -> bool:
            return not self.is_under_q and not Randomness(self.lookup).has_random_parameter(
                name_used(vector), self.given
            )

        moments = VectorMoments(self.lookup, self.expand, self.random, self.given, self._independences, has_law)
        is_mean = operator.startswith("E")
        with suppress(OutOfReachError):
            if self.density is None and (is_mean or all(shape_of(subject)[1] == 1 for subject in subjects)):
                return moments.mean(subjects[0]) if is_mean else moments.covariance(subjects[0], subjects[-1])
        return None

    @property
    def _independences(self) -> list[Independence]:
        return Randomness(self.lookup).independences(self.given) if self.density is None and not self.is_under_q else []

    def _for(self, moment: Term, subjects: Tuple, inner: dict[Term, Expr]) -> "Moments | None":
        """The moments over what is random here. None if linearity does not apply, as to a sum of N terms."""
        if subjects.has(Partial, Integral):
            return None
        measure = moment.subjects[-1][-1] if isinstance(moment.subjects[-1], Tuple) else None
        if isinstance(measure, Term) and not measure.operator:  # E_{z | x}[f] is E[f | x]
            moment = term(moment.operator, *moment.subjects[:-1], given=moment.given or measure.given)
            measure = None
        if not moment.given and (factors := under_q(self.lookup, measure, subjects)) is not None:
            return replace(self, random=factors, is_under_q=True)
        if isinstance(measure, Symbol):
            measure = self.lookup.table.density_named(measure.name, self.lookup.at) or measure
        if isinstance(measure, Term | AppliedUndef | Density):
            return self._under(measure, moment)
        randomness = Randomness(self.lookup)
        # E[X] is a constant, but E[X | Y] is a function of Y.
        conditional = {owner(name) for part, name in inner.items() if not set(part.given) <= set(moment.given)}
        blanks = {name: _placeholder(part, "#") for part, name in inner.items()}
        whole = Tuple(subjects.xreplace(blanks), *moment.given)
        random = randomness.random_in(whole).difference(map(owner, (*blanks.values(), *moment.given))) | conditional
        ends = Tuple(*(end for ranged in atoms(subjects, Sum, Product) for _, *ends in ranged.limits for end in ends))
        is_partial = measure is not None and (str(measure) in "pqPQ" or (measure in random and len(random) > 1))
        if is_partial or depends(ends, *random) or randomness.has_random_function(subjects, random):
            return None
        return replace(self, random=random, given=moment.given)

    def _under(self, density: Expr, moment: Term) -> "Moments | None":
        variates = density.subjects if isinstance(density, Term) else density.args
        variates = (density.variate,) if isinstance(density, Density) else variates
        is_scalar = len(variates) == 1 and isinstance(variates[0], Symbol) and not moment.given
        return replace(self, random=frozenset(variates), density=density) if is_scalar else None

    def _written_out(self, expr: Expr) -> Expr:
        """With the page's functions put in, and each name that stands for a function of random variables, such as X̄."""
        lookup, expr = self.lookup, self.expand(expr)
        for symbol in (use for use in uses_in(expr) if not isinstance(use, Indexed)):
            facts = [] if name_of(symbol) in lookup.table.laws else lookup.table.definitions(symbol, lookup.at)
            is_formula = facts and not facts[0].value.has(Term) and free_variables(facts[0].value)
            is_formula = is_formula and facts[0].head.name == symbol
            if is_formula and Randomness(lookup).may_be_random(symbol) and (fact := lookup.choose(symbol)):
                expr = substitute(expr, {symbol: lookup.body(fact, self._written_out)})
            elif not facts and (mean := self._sample_mean(symbol)) is not None:
                expr = substitute(expr, {symbol: mean})
        return unfold(expr, Context()) if expr.has(Partial) and not expr.has(Term, AppliedUndef) else expr

    def _sample_mean(self, name: Expr) -> Expr | None:
        """X̄ written out, if the page has a sample X_1, …, X_n."""
        lookup, letter, index = self.lookup, stem_of(name), Symbol("i")
        size = lookup.page.model.size_of(letter, lookup.at) if is_sample_mean(name) else None
        entry = name.named(vector(letter)[index]) if isinstance(name, Matrix) else vector(letter)[index]
        if size is None or name_of(name) in lookup.table.laws or not lookup.takes_for_the_mean(name, entry):
            return None
        return Over(Sum(entry, (index, 1, size)), size)

    def _terms(self, expr: Expr) -> dict[Expr, Expr]:
        return collect(plain(expr), sorted(self.random, key=str), Context())

    def _variance(self, expr: Expr) -> Expr:
        if not self._independences:
            return self._mean(expr**2) - self._mean(expr) ** 2
        terms = self._terms(expr).items()
        own = (weight**2 * self._variance_of_one(function) for function, weight in terms)
        return Add(*own, *(2 * a * b * self._covariance(f, g) for (f, a), (g, b) in combinations(terms, 2)))

    def _variance_of_one(self, function: Expr) -> Expr:
        if isinstance(function, Sum):
            body, index, *ends = peel(function)
            if self._is_over_a_sample(body, index):
                return Sum(self._variance(body), (index, *ends))
        return self._mean(function**2) - self._mean(function) ** 2

    def _covariance(self, first: Expr, second: Expr) -> Expr:
        pairs = [(f, g, a * b) for f, a in self._terms(first).items() for g, b in self._terms(second).items()]
        related = ((f, g, weight) for f, g, weight in pairs if not self._are_uncorrelated(f, g))
        return Add(*(weight * (self._mean(f * g) - self._mean(f) * self._mean(g)) for f, g, weight in related))

    def _is_over_a_sample(self, body: Expr, index: Symbol) -> bool:
        """Whether the terms of a sum are uncorrelated, since each has its own entries of one sample."""
        entries = self._variables(body)
        if not all(index in getattr(entry, "indices", ()) for entry in entries) or len({*map(owner, entries)}) < len(
            entries
        ):
            return False
        is_linear = all(function in (1, *entries) for function in self._terms(body))
        return any(
            stated.is_sample
            and all(any(covers(member, name_used(entry)) for member in stated.members) for entry in entries)
            and (stated.kind is Kind.INDEPENDENT or is_linear)
            for stated in self._independences
        )

    def _are_uncorrelated(self, first: Expr, second: Expr) -> bool:
        """Functions of independent variables are. Of uncorrelated variables, only they themselves need be."""
        ours, theirs = self._names(first, "'"), self._names(second, '"')
        are_plain = is_variable(first) and is_variable(second)
        stated = (stated for stated in self._independences if are_plain or stated.kind is not Kind.UNCORRELATED)
        return not ours or not theirs or any(independence.separates(ours, theirs) for independence in stated)

    def _names(self, function: Expr, mark: str) -> set[Name]:
        """An index that a sum binds is marked, since it differs from any other of that spelling."""
        names = ((name_used(v), isinstance(v, Indexed) and function.has(*RANGED)) for v in self._variables(function))
        return {replace(name, subscript=name.subscript + mark) if is_bound else name for name, is_bound in names}

    def _variables(self, function: Expr) -> set[Expr]:
        whole = {
            v for v in free_variables(function) & self.random if not any(e.base == v for e in atoms(function, Indexed))
        }
        return whole | {entry for entry in atoms(function, Indexed) if entry.base in self.random}

    def _mean(self, expr: Expr) -> Expr:
        return Add(*(weight * self._mean_of_one(function) for function, weight in self._terms(expr).items()))

    def _mean_of_one(self, function: Expr) -> Expr:
        if not depends(function, *self.random):
            return function
        if isinstance(function, Sum):
            body, *limits = peel(function)
            return Sum(self._mean(body), tuple(limits))
        base, exponent = function.as_base_exp()
        if exponent == 2 and isinstance(base, Sum) and self._is_over_a_sample(*peel(base)[:2]):
            return self._variance_of_one(base) + self._mean(base) ** 2
        for factor in function.args if function.is_Mul else ():
            if self._are_uncorrelated(factor, function / factor):
                return self._mean(factor) * self._mean(function / factor)
        if self.density is not None:
            return self.expand(Integral(self.density * function, (*self.random, Unstated(-1), Unstated(1))))
        if self.given and self._is_independent_of_the_given(function):
            return replace(self, given=())._mean(function)
        variables = self._variables(function)
        return self._by_the_page(
            function, variables.pop() if len(variables) == 1 and not function.has(*RANGED) else None
        )

    def _is_independent_of_the_given(self, function: Expr) -> bool:
        if not all(map(is_variable, self.given)):
            return False
        stated = (s for s in Randomness(self.lookup).independences(()) if s.kind is not Kind.UNCORRELATED)
        return any(s.separates(self._names(function, "'"), set(map(name_used, self.given))) for s in stated)

    def _by_the_page(self, function: Expr, variable: Expr | None) -> Expr:
        """From the variable's distribution, or from the moments that the page gives it."""
        lookup = self.lookup
        is_mixed = variable is None or Randomness(lookup).has_random_parameter(name_used(variable), self.given)
        law = factor_of(lookup, variable) if self.is_under_q else None if is_mixed else lookup.law(variable, self.given)
        if law and (mean := _mean_under(law, function, variable)) is not None:
            return mean
        name = term("E", function, given=self.given)
        written = (key for key in lookup.table.facts if _is_mean_of(key, function, self.given))
        if fact := lookup.choose(next(written, name)):
            return lookup.body(fact, self.expand)
        if function == variable and (mean := self._of_every_entry("E", variable)) is not None:
            return mean
        if variable is None or function != variable**2:
            return name
        if (spread := self._of_every_entry("Var", variable)) is not None:
            return spread + self._mean(variable) ** 2
        # A variance that is worked out from this second moment cannot also vouch for it.
        may_follow = not _is_mean_of(lookup.own_head, function, self.given)
        variance = term("Var", variable, given=self.given)
        facts = None if may_follow else lookup.table.definitions(variance, lookup.at, may_follow=False)
        if fact := lookup.choose(variance, facts):
            return lookup.body(fact, self.expand) + self._mean(variable) ** 2
        return name

    def _of_every_entry(self, operator: str, entry: Expr) -> Expr | None:
        """E[X_j] or E[X_1], from what the page says of E[X_i]."""
        if not isinstance(entry, Indexed) or len(entry.indices) != 1 or self.given:
            return None
        for index in map(Symbol, "ijk"):
            if index != entry.indices[0] and (fact := self.lookup.choose(term(operator, entry.base[index]))):
                return substitute(self.lookup.body(fact, self.expand), {index: entry.indices[0]})
        return None


def _placeholder(moment: Term, name: str = "") -> Expr:
    name = name or f"{moment}#"
    return Symbol(name) if is_number(moment) else Matrix(vector(name), *shape_of(moment))


def _is_mean_of(name: object, function: Expr, given: tuple[Basic, ...]) -> bool:
    if not isinstance(name, Term) or not name.operator.startswith("E") or tuple(name.given) != tuple(given):
        return False
    subject, *under = name.subjects
    return plain(subject) == function and all(
        measure in (Tuple(Symbol("q")), Tuple(*free_variables(function))) for measure in under
    )


def _mean_under(law: Distribution, function: Expr, variable: Expr) -> Expr | None:
    """The mean of a function of one variable that has this distribution."""
    point = Symbol(f"{variable}#")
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
