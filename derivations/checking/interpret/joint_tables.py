"""Moments as sums over a finite joint table, whose values and probabilities the judge draws at random.

Each random variable takes three values. They are dependent, unless one of the page's sentences says otherwise. This
needs no rule about moments, so it also tests the tower property, total variance and Jensen's inequality.
"""

from collections.abc import Sequence

from msgspec import Struct
from sympy import Basic, Expr, Indexed, Mul, S, Sum, Symbol, Tuple

from derivations.checking.interpret.lookup import Lookup
from derivations.checking.interpret.randomness import Randomness
from derivations.checking.page.descriptions import MOMENTS
from derivations.checking.prose.lexicon import Kind
from derivations.checking.prose.names import name_used
from derivations.errors import OutOfReachError
from derivations.phrases import words
from derivations.terms.domain import POSITIVE, Domain
from derivations.terms.nodes import Term
from derivations.terms.parts import atoms
from derivations.terms.symbols import vector
from derivations.terms.written import Factors, Minus, Over, Terms, rebuilt

_VALUES = S(3)
_MOST_VARIABLES = 3


def on_a_table(sides: Sequence[Expr], lookup: Lookup) -> tuple[list[Expr], dict[Expr, Domain]]:
    """The sides without moments, and the domains of the table. Raises ``OutOfReachError`` if no table will do."""
    moments = [moment for side in sides for moment in atoms(side, Term) if moment.operator in MOMENTS]
    randomness, whole = Randomness(lookup), Tuple(*(Tuple(*m.subjects, *m.given) for m in moments))
    random = randomness.random_in(whole)
    is_plain = all(len(m.subjects) == MOMENTS[m.operator] and random.issuperset(m.given) for m in moments)
    are_few = 0 < len(random) <= _MOST_VARIABLES and all(isinstance(variable, Symbol) for variable in random)
    is_index = any(limits[0] in random for total in atoms(Tuple(*sides), Sum) for limits in total.limits)
    if is_index or not (is_plain and are_few) or randomness.has_random_function(whole, random):
        raise OutOfReachError(words("step.no_table"))
    variables = sorted(random, key=str)
    table = _Table(variables, _probability(variables, lookup))
    domains = dict.fromkeys(atoms(table.probability, Indexed), POSITIVE)
    for variable in variables:
        domains[_outcome(variable)] = Domain(S.One, _VALUES, integer=True)
        domains |= {_value(variable): bound[1] for bound in [lookup.page.domains.stated(variable, lookup.at)] if bound}
    return [table.worked_out(side) for side in sides], domains


class _Table(Struct, frozen=True):
    variables: list[Symbol]
    probability: Expr  # of an outcome, up to a constant

    def worked_out(self, expr: Basic) -> Expr:
        if expr in self.variables:
            return _value(expr)
        if not isinstance(expr, Term) or expr.operator not in MOMENTS:
            return rebuilt(expr, tuple(map(self.worked_out, expr.args))) if expr.has(*self.variables) else expr
        first, second = (self.worked_out(expr.subjects[i]) for i in (0, -1))
        if expr.operator == "E":
            return self._mean(first, expr.given)
        means = Factors(self._mean(first, expr.given), self._mean(second, expr.given))
        return Terms(self._mean(Factors(first, second), expr.given), Minus(means))

    def _mean(self, body: Expr, given: tuple[Basic, ...]) -> Expr:
        """The outcomes of the given variables stay free, so a conditional mean is random."""
        summed = [variable for variable in self.variables if variable not in given]
        return Over(_total(Factors(self.probability, body), summed), _total(self.probability, summed))


def _probability(variables: list[Symbol], lookup: Lookup) -> Expr:
    """p(x | z) p(y | z) p(z) p(rest | x, y, z), if the page says that X and Y are independent given Z."""
    named = {name_used(variable): variable for variable in variables}
    randomness = Randomness(lookup)
    for stated in reversed(lookup.page.declarations.independences(lookup.at)):
        members = [named[member] for member in stated.members if member in named]
        given = [named[name] for name in sorted(stated.given & named.keys(), key=str)]
        is_independent = stated.kind is Kind.INDEPENDENT or (stated.kind is Kind.PAIRWISE and len(members) == 2)
        if is_independent and len(members) > 1 and stated in randomness.independences(given):
            rest = [variable for variable in variables if variable not in members + given]
            conditional = Over(_weight(variables), _total(_weight(variables), rest)) if rest else S.One
            return Mul(*(_weight([member, *given]) for member in members), conditional)
    return _weight(variables)


def _weight(variables: list[Symbol]) -> Expr:
    return vector(f"weight of {' '.join(map(str, variables))}")[tuple(map(_outcome, variables))]


def _outcome(variable: Symbol) -> Symbol:
    return Symbol(f"outcome of {variable}")


def _value(variable: Symbol) -> Expr:
    return vector(f"value of {variable}")[_outcome(variable)]


def _total(body: Expr, variables: list[Symbol]) -> Expr:
    return Sum(body, *((_outcome(variable), 1, _VALUES) for variable in variables)) if variables else body
