"""Examples for what a page uses without defining: f(x), p(θ | x), E[XY].

Where nothing varies its arguments, such a term is a number like any other. Otherwise it is a function of any size and
either sign. Probabilities are ratios of one joint table, so the product rule and Bayes' rule hold, and nothing else.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from random import Random

from msgspec import Struct, field
from sympy import (
    Add,
    Basic,
    Eq,
    Expr,
    Indexed,
    IndexedBase,
    Integral,
    Limit,
    Mul,
    Pow,
    Product,
    Rational,
    Sum,
    Symbol,
    Tuple,
    log,
    oo,
    sin,
)
from sympy.core.function import AppliedUndef

from derivations.checking.page.heads import differentiated_by, is_variable, names_in
from derivations.errors import OutOfReachError
from derivations.notation import spelt
from derivations.phrases import words
from derivations.terms.binding import RANGED, depends, free_variables, substitute
from derivations.terms.domain import POSITIVE, Domain
from derivations.terms.matrices import Matrix, Norm, Structure, is_number, shape_of
from derivations.terms.nodes import At, Partial, SimplexIntegral, Term, term
from derivations.terms.parts import atoms, by_spelling
from derivations.terms.products import inner_product
from derivations.terms.symbols import name_of, owner, vector
from derivations.terms.written import Over, Power, exponential, plain, rebuilt


@lru_cache(maxsize=1 << 14)
def occurrences(expr: Basic, varying: frozenset[Expr] = frozenset()) -> frozenset[tuple[Expr, frozenset[Expr]]]:
    """Each undefined call or term, with those of its variables that a sum, an integral or a derivative varies."""
    if not atoms(expr, Term, AppliedUndef):
        return frozenset()
    if isinstance(expr, Term | AppliedUndef):
        return frozenset({(plain(expr), varying & free_variables(expr))})
    if isinstance(expr, RANGED):
        varying |= {limits[0] for limits in expr.args[1:]}
    elif isinstance(expr, At | SimplexIntegral | Limit):
        varying |= {owner(expr.args[1])}
    elif isinstance(expr, Partial):
        varying |= set(map(owner, differentiated_by(expr)))
    return frozenset().union(*(occurrences(arg, varying) for arg in expr.args))


class Examples(Struct, frozen=True):
    """``moving`` are the variables that a sum, an integral, a derivative or a proportionality varies.

    ``positive`` are the functions whose logarithm or root is taken. With ``independent``, every joint probability is
    the product of its marginals. ``domains`` and ``functions`` collect what is put in.
    """

    moving: frozenset[Expr]
    positive: frozenset[str]
    independent: bool
    is_integrable: bool
    must_vanish: bool  # whether the step may rest on that, as ∫ f′ = 0 does
    steepness: int  # of a function's size in its scale: an inequality must meet very large and very small ones
    domains: dict[Expr, Domain] = field(default_factory=dict)
    functions: set[str] = field(default_factory=set)

    @classmethod
    def of(
        cls, formulas: Sequence[Expr], varying: frozenset[Expr], independent: bool, is_inequality: bool
    ) -> "Examples":
        moving = frozenset().union(*(v for formula in formulas for _, v in occurrences(formula, varying)))
        whole = Tuple(*formulas) if moving else Tuple()
        powers = (power for power in atoms(whole, Power, Pow) if not power.args[1].is_Integer)
        bases = (plain(part.args[0]) for part in (*atoms(whole, log), *powers))
        positive = frozenset(call.name for base in bases for call in _factors(base) if isinstance(call, AppliedUndef))
        is_infinite = any(Tuple(*part.args[1:]).has(oo, -oo) for part in atoms(whole, Integral, Sum))
        must_vanish = is_infinite and whole.has(AppliedUndef) and whole.has(Partial, Limit, At)
        return cls(moving, positive, independent, is_infinite, must_vanish, 9 if is_inequality else 1)

    def put_in(self, expr: Basic) -> Expr:
        if _is_probability(expr):
            operator = expr.operator.lower()
            return Over(self._joint([*expr.subjects, *expr.given], operator), self._joint(expr.given, operator))
        if isinstance(expr, Term):
            return self._moment(plain(expr))
        if isinstance(expr, AppliedUndef) and self.moving:
            arguments = tuple(_scalar(self.put_in(a)) for a in expr.args if isinstance(a, Expr))
            return self._function(expr.name, arguments, expr.name in self.positive)
        if isinstance(expr, AppliedUndef):
            return Symbol(_label(expr))
        return rebuilt(expr, tuple(map(self.put_in, expr.args))) if atoms(expr, Term, AppliedUndef) else expr

    def _moment(self, label: Term) -> Expr:
        """E[X_i] is the i-th of some numbers, whatever they are and whatever the index is called."""
        if not is_number(label):
            return self._matrix(label)
        _, name, arguments = _outcome(label, self.moving)
        places = {index: Symbol(f"#{place}") for place, index in enumerate(arguments)}
        are_indices = arguments and all(isinstance(a, Symbol) for a in arguments)
        if are_indices and not depends(_without_entries(label), *arguments):
            return vector(_label(substitute(label, places)))[arguments]
        return self._function(name, arguments) if arguments else Symbol(name)

    def _matrix(self, label: Term) -> Expr:
        """E[x_n] is the n-th of some vectors. A variance is any positive definite matrix."""
        indices = sorted(
            {index for entry in atoms(label, Indexed) for index in entry.indices} & self.moving, key=by_spelling
        )
        if (self.moving & free_variables(label)).difference(indices):
            raise OutOfReachError(words("step.undefined", names=spelt(label)))
        name = vector(_label(substitute(label, {index: Symbol(f"#{place}") for place, index in enumerate(indices)})))
        structure = Structure.DEFINITE if label.operator == "Var" else Structure.GENERAL
        return Matrix(name[tuple(indices)] if indices else name, *shape_of(label), structure)

    def _joint(self, items: Sequence[Basic], operator: str) -> Expr:
        groups = [[item] for item in items] if self.independent else [items]
        return Mul(*(self._probability(group, operator) for group in groups if group))

    def _probability(self, items: Sequence[Basic], operator: str) -> Expr:
        labels, names, arguments = zip(
            *sorted({_outcome(item, self.moving) for item in items}, key=by_spelling), strict=True
        )
        if self.moving:
            return self._function(f"{operator}({', '.join(names)})", tuple(chain(*arguments)), is_positive=True)
        self.domains[symbol := Symbol(f"{operator}({', '.join(labels)})")] = POSITIVE
        return symbol

    def _function(self, name: str, arguments: tuple[Expr, ...], is_positive: bool = False) -> Expr:
        """The judge draws its scale and its phase, so over the points it takes both signs and has no bound."""
        scale, phase = (Symbol(str(words(f"example_function.{part}", name=name))) for part in ("scale", "phase"))
        self.functions.add(name)
        self.domains.update({scale: POSITIVE} if is_positive else {})
        return scale**self.steepness * _shape(name, arguments, phase, is_positive, self.is_integrable)


def summed_out(body: Expr, variable: Symbol) -> Expr | None:
    """The sum rule: over all θ, p(x | θ) p(θ) gives p(x). Nothing, unless the body is such a product."""
    constants: list[Expr] = []
    powers: Counter[frozenset[Basic]] = Counter()  # of the joint probabilities
    for factor in Mul.make_args(plain(body)):
        base, exponent = factor.as_base_exp()
        if not any(name_of(v) == variable.name for v in free_variables(factor)):
            constants.append(factor)
        elif _is_probability(base) and base.operator in ("p", "P") and exponent.is_Integer:
            powers[frozenset((*base.subjects, *base.given))] += int(exponent)
            powers[frozenset(base.given)] -= int(exponent)
        else:
            return None
    joints = {items: power for items, power in powers.items() if items and power}
    holding = [items for items in joints if variable.name in names_in(Tuple(*items))]
    if len(holding) != 1 or joints.pop(holding[0]) != 1:
        return None
    outcomes = [item for item in holding[0] if variable.name in names_in(item)]
    value = outcomes[0].rhs if isinstance(outcomes[0], Eq) else outcomes[0]
    if len(outcomes) != 1 or not isinstance(value, Symbol | IndexedBase):
        return None
    remaining = [(holding[0] - set(outcomes), 1), *joints.items()]
    return Mul(
        *constants, *(term("p", *sorted(items, key=by_spelling)) ** power for items, power in remaining if items)
    )


def _without_entries(expr: Basic) -> Expr:
    return Symbol("#") if isinstance(expr, Indexed) else rebuilt(expr, tuple(map(_without_entries, expr.args)))


def _is_probability(expr: Basic) -> bool:
    """L(θ | x) and E[θ | x] look like probabilities, but do not follow their rules."""
    return isinstance(expr, Term) and expr.operator in ("p", "P", "f", "q")


def _outcome(item: Basic, moving: frozenset[Expr]) -> tuple[str, str, tuple[Expr, ...]]:
    """How it is shown, which variable it is an outcome of, and the numbers that it varies with."""
    item = plain(item)
    if is_variable(item):
        return _label(item), name_of(item).lower() if len(name_of(item)) == 1 else name_of(item), (_scalar(item),)
    if isinstance(item, Eq) and is_variable(item.lhs) and not item.rhs.has(Term, AppliedUndef):
        return _label(item), _outcome(item.lhs, moving)[1], (_scalar(item.rhs),)
    varying = sorted(moving & free_variables(item), key=by_spelling)
    return _label(item), _label(item), tuple(map(_scalar, varying))


@lru_cache(maxsize=1 << 10)
def _label(item: Basic) -> str:
    """The name of the symbol for it. It is shown in counterexamples, and must differ wherever the items do."""
    return spelt(plain(item))


def _scalar(expr: Expr) -> Expr:
    """A number that moves with every entry of a matrix, and is not linear in them."""
    if not is_number(expr):
        rows, columns = shape_of(expr)
        return inner_product(Matrix(vector(f"weights {rows} × {columns}"), rows, columns), expr) + Norm(expr) ** 2 / 7
    return expr[1] if isinstance(expr, IndexedBase) else expr


def _factors(product: Expr) -> Iterator[Expr]:
    """f and g for f(x) / g(x), but not r for r(x)², which is positive whatever the sign of r."""
    for factor in Mul.make_args(product):
        base, exponent = factor.as_base_exp()
        if isinstance(factor, Product):
            yield from _factors(factor.function)
        elif not exponent.is_even:
            yield base


@lru_cache(maxsize=1 << 10)
def _shape(name: str, arguments: tuple[Expr, ...], phase: Symbol, is_positive: bool, is_integrable: bool) -> Expr:
    """A smooth function with no symmetry, which is the same wherever the name is. It decays only if it must."""
    random = Random(name)

    def number() -> Expr:
        return Rational(random.randint(300, 1300), 997)

    angle = Add(*(number() * argument for argument in arguments), phase)
    wave = sin(angle, evaluate=False) + (2 if is_positive else number() / 3)
    squares = [(argument - number()) ** 2 * number() / 9 for argument in arguments]
    return wave * (exponential(-Add(*squares)) if is_integrable else 1 + Add(*squares))
