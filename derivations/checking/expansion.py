"""A formula with the page's own notation spelt out: its functions, probabilities, moments and missing limits."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from sympy import Basic, Eq, Expr, Indexed, IndexedBase, Integral, Product, S, Sum, Symbol
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from derivations.algebra.binding import RANGED, depends, free_variables, peel, substitute, substitute_entries
from derivations.algebra.nodes import At, Density, Partial, SimplexIntegral, Term, Unstated, term
from derivations.algebra.scope import REAL, Domain
from derivations.algebra.symbols import Name, name_of, owner, vector
from derivations.algebra.written import Bracket, plain
from derivations.checking.domains import Domains, law_of
from derivations.checking.heads import estimated, head_of, is_variable, key_of, stem_of
from derivations.checking.ledger import Fact, Ledger, Standing
from derivations.checking.moments import MOMENTS, by_linearity, under
from derivations.checking.outline import Operand, Statement
from derivations.errors import OutOfReachError
from derivations.families.family import Distribution
from derivations.reading.vocabulary import Rival

_MOST_EXPANSIONS = 400


@dataclass(frozen=True)
class View:
    """One way to understand a step. The default is the customary one."""

    rivals: frozenset[Rival] = frozenset()
    preferred: Fact | None = None  # another of a name's definitions
    with_assumptions: bool = False
    with_constraints: bool = False
    with_symbols: bool = True  # whether definitions of plain symbols count
    with_terms: bool = True  # whether those of probabilities and moments do


@dataclass
class Expansion:
    """Expands formulas for one statement in one view, and notes what that rested on."""

    ledger: Ledger
    domains: Domains
    at: Statement
    view: View
    up_to_a_constant: bool = False
    doubts: set[Rival] = field(default_factory=set)
    used: dict[Fact, list[Fact]] = field(default_factory=dict)  # each definition taken, and its rivals
    is_guess: bool = False
    _open: list[object] = field(default_factory=list)
    _count: int = 0

    def read(self, operand: Operand) -> Expr | None:
        reading = operand.reading(self.view.rivals) or operand.reading()
        if reading is None:
            return None
        self.doubts |= set(reading.doubts)
        return reading.expr

    def body(self, fact: Fact) -> Expr:
        self._open.append(key_of(fact.head.name))
        try:
            return self(fact.head.undo(self.read(fact.body)))
        finally:
            self._open.pop()

    def choose(self, name: Expr, facts: list[Fact] | None = None) -> Fact | None:
        """The definition to use for a name, if it has one that does not lead back to itself."""
        if key_of(name) in self._open:
            return None
        assumed = self.ledger.assumption(name, self.at) if self.view.with_assumptions else None
        if assumed:
            self.used.setdefault(assumed, [])
            return assumed
        facts = self.ledger.definitions(name, self.at, name != self.own_head) if facts is None else facts
        facts = [f for f in facts if self.up_to_a_constant or f.standing is Standing.DEFINED]
        facts = [f for f in facts if not f.body.expr.has(f.head.name) or isinstance(name, Indexed)]
        if not facts:
            return None
        fact = self.view.preferred if self.view.preferred in facts else facts[0]
        self.used.setdefault(fact, [other for other in facts if other is not fact])
        return fact

    def __call__(self, expr: Basic) -> Expr:
        if not expr.has(Term, AppliedUndef, Unstated):
            return expr
        self._count += 1
        if self._count > _MOST_EXPANSIONS:
            raise OutOfReachError("its definitions are nested too deeply")
        if isinstance(expr, Term):
            return self._term(expr) if self.view.with_terms or expr.operator in MOMENTS else expr
        if isinstance(expr, AppliedUndef):
            return self._call(expr)
        if isinstance(expr, Partial) and (evaluated := self._derivative_at_a_point(expr)) is not None:
            return evaluated
        if isinstance(expr, Integral | Sum) and isinstance(expr.args[-1][1], Unstated):
            return self._with_limits(expr)
        return expr.func(*map(self, expr.args))

    @property
    def own_head(self) -> Expr | None:
        head = head_of(self.at.operands[0].expr)
        return head.name if head else None

    def _call(self, call: Expr) -> Expr:
        call = call.func(*map(self, call.args))
        if fact := self.choose(call):
            return Bracket(instantiated(self.body(fact), fact.head.name.args, call.args))
        name = Name.of(call.name)
        is_density = name.stem in ("f", "p") and name.subscript and not name.accents and len(call.args) == 1
        law = self._law(Symbol(name.subscript)) if is_density else None
        return law.substituted({law.variate: call.args[0]}).named if law else call

    def _derivative_at_a_point(self, partial: Partial) -> Expr | None:
        """∂ℓ(θ̂)/∂θ is the derivative by θ, taken at θ̂."""
        call, *variables = partial.args
        fact = self.choose(call) if isinstance(call, AppliedUndef) else None
        if fact is None or all(depends(call, *free_variables(variable)) for variable in variables):
            return None
        formal = fact.head.name
        return _at(Partial(self.body(fact), *variables), formal.args, call.args)

    def _term(self, label: Term) -> Expr:
        if self.view.with_terms and (fact := self.choose(label)):
            body = self.body(fact)
            return body if isinstance(body, Density) else Bracket(body)
        if label.operator in MOMENTS:
            return self._moment(label)
        for other in self._relatives(label):
            if fact := self.choose(other):
                formals, actuals = ((*t.subjects, *t.given) for t in (other, label))
                return Bracket(instantiated(self.body(fact), formals, actuals))
        subject = label.subjects[0] if len(label.subjects) == 1 and not label.given else None
        if label.operator in ("p", "P") and isinstance(subject, Eq) and (law := self._law(subject.lhs)):
            if law.support.integer and not law.categories:
                return law.substituted({law.variate: subject.rhs}).named
        return label

    def _relatives(self, label: Term) -> Iterator[Term]:
        """Defined probabilities of which this one is an instance: p(x_n | θ) for p(x̃ | θ̂)."""
        for other in reversed([key for key in self.ledger.facts if isinstance(key, Term)]):
            shape = (other.operator, len(other.subjects), len(other.given))
            if other == label or shape != (label.operator, len(label.subjects), len(label.given)):
                continue
            pairs = [
                (a, b)
                for a, b in zip((*other.subjects, *other.given), (*label.subjects, *label.given), strict=True)
                if a != b
            ]
            is_reparametrised = (
                len(pairs) == 1
                and pairs[0][0] in other.given
                and not isinstance(pairs[0][1], Relational)
                and not is_variable(pairs[0][1])
            )
            if all(is_variable(a) and (is_reparametrised or _is_instance(a, b)) for a, b in pairs):
                yield other

    def _moment(self, moment: Term) -> Expr:
        if len(moment.subjects) != MOMENTS[moment.operator] or not all(isinstance(s, Expr) for s in moment.subjects):
            return moment
        # An inner moment is a constant, which a plain symbol shields from the outer one.
        inner = {part: Symbol(f"{part}#") for subject in moment.subjects for part in _outermost_terms(subject)}
        subjects = [self._with_random_names_unfolded(self(substitute(s, inner))) for s in moment.subjects]
        random = {v for s in subjects for v in free_variables(s) if self._is_random(v)} - set(moment.given)
        if not random or any(s.has(Partial, Integral) for s in subjects):
            return moment
        value = by_linearity(moment, subjects, random, lambda function: self._mean(function, random, moment.given))
        return Bracket(substitute(value, {symbol: self(part) for part, symbol in inner.items()}))

    def _mean(self, function: Expr, random: set[Expr], given: tuple[Basic, ...]) -> Expr:
        variables = {v for v in function.atoms(Symbol, Indexed) if owner(v) in random and not function.has(*RANGED)}
        variable = next(iter(variables)) if len(variables) == 1 else None
        law = self._law(variable, given) if variable is not None else None
        if law and (mean := under(law, function, variable)) is not None:
            return mean
        name = term("E", function, given=given)
        if fact := self.choose(name):
            return self.body(fact)
        if (
            variable is not None
            and function == variable**2
            and (fact := self.choose(term("Var", variable, given=given)))
        ):
            return self.body(fact) + self._mean(variable, random, given) ** 2
        return name

    def _is_random(self, variable: Expr) -> bool:
        name = name_of(variable)
        is_capital = Name.of(name).stem in "STUVWXYZ" and not name.endswith("#")
        return is_capital or name in self.ledger.random_names

    def _with_random_names_unfolded(self, expr: Expr) -> Expr:
        for symbol in sorted(free_variables(expr), key=str):
            fact = self.choose(symbol) if isinstance(symbol, Symbol) and symbol.name not in self.ledger.draws else None
            if fact and not fact.body.expr.has(Term) and any(map(self._is_random, free_variables(fact.body.expr))):
                self._open.append(symbol)
                expr = substitute(
                    expr, {symbol: self._with_random_names_unfolded(fact.head.undo(self.read(fact.body)))}
                )
                self._open.pop()
        return expr

    def _law(self, variable: Expr, given: tuple[Basic, ...] = ()) -> Distribution | None:
        if not is_variable(variable):
            return None
        for fact in self.ledger.definitions(term("p", variable, given=given), self.at) if given else ():
            if isinstance(density := self.read(fact.body), Density) and fact.standing is Standing.DEFINED:
                return law_of(density)
        laws = [] if given else self.ledger.distributions(name_of(variable), self.at, self.view.rivals)
        self.is_guess |= len(laws) > 1
        for law in laws[:1]:
            spelt_two_ways = law.family and any(parameter.spellings for parameter in law.family.parameters)
            self.doubts |= {Rival.OTHER_PARAMETER, Rival.PRECISION} if spelt_two_ways else set()
        return laws[0] if laws and isinstance(laws[0].variate, Indexed) == isinstance(variable, Indexed) else None

    def _with_limits(self, ranged: Expr) -> Expr:
        """Missing limits are the variable's domain: the integrand's own, or else what the page says of it."""
        body, variable, _, _ = peel(ranged)
        body = self(body)
        entries = [e for part in body.atoms(Product) for e in part.atoms(Indexed) if e.base.name == variable.name]
        if entries and isinstance(ranged, Integral):
            size = next(peel(part)[3] for part in body.atoms(Product) if part.has(entries[0]))
            return SimplexIntegral(body, entries[0].base, size)
        own = [law.support for d in body.atoms(Density) if d.variate == variable and (law := law_of(d))]
        twins = (variable, Symbol(variable.name.upper()))
        stated = own or [bound[1] for twin in twins if (bound := self.domains.stated(twin, self.at))]
        self.is_guess |= not own
        support = stated[0] if stated else self.domains.of([body], self.at).get(variable, REAL)
        if isinstance(ranged, Sum) and not support.integer:
            # Any few values will do for a sum over an unknown set.
            support = Domain(S.One, Symbol(f"size of {variable}"))
        return ranged.func(body, (variable, plain(support.lower), plain(support.upper)))


def instantiated(body: Expr, formals: tuple[Basic, ...], actuals: tuple[Basic, ...]) -> Expr:
    """The body of a definition, for other arguments. A name stands for a symbol or a whole vector alike."""
    replacements: dict[Basic, Basic] = {}
    for formal, actual in zip(formals, actuals, strict=True):
        value = actual.rhs if isinstance(actual, Eq) else actual
        whole = vector(name_of(formal))
        if formal == value:
            continue
        if isinstance(formal, Indexed):
            same = isinstance(value, Indexed) and len(value.indices) == len(formal.indices)
            replacements |= {formal: value} | (dict(zip(formal.indices, value.indices, strict=True)) if same else {})
        elif not depends(body, whole):
            replacements[Symbol(name_of(formal))] = value
        elif isinstance(value, Symbol | IndexedBase):
            replacements[whole] = vector(name_of(value))
        else:
            index = Symbol("i#")
            entrywise = substitute(value, {v: vector(name_of(v))[index] for v in free_variables(value)})
            body = substitute_entries(body, whole[index], entrywise)
    return substitute(body, replacements)


def _at(expr: Expr, formals: tuple[Basic, ...], actuals: tuple[Basic, ...]) -> Expr:
    for formal, actual in zip(formals, actuals, strict=True):
        expr = expr if formal == actual else At(expr, formal, actual)
    return expr


def _is_instance(formal: Expr, actual: Basic) -> bool:
    """x_j or x̃ for x_n, θ̂ for θ, and θ = 1/2 for θ. But m_0 and m_1, or y_1 and y_2, are different things."""
    if isinstance(actual, Eq):
        return is_variable(actual.lhs) and name_of(actual.lhs) == name_of(formal)
    if not is_variable(actual) or stem_of(actual) != stem_of(formal):
        return False
    if isinstance(formal, Indexed):
        return isinstance(actual, Indexed) or (isinstance(actual, Symbol) and not Name.of(actual.name).subscript)
    return estimated(name_of(actual)) == name_of(formal)


def _outermost_terms(expr: Basic) -> Iterator[Term]:
    if isinstance(expr, Term):
        yield from [expr] if expr.operator in MOMENTS else []
    else:
        for arg in expr.args:
            yield from _outermost_terms(arg)
