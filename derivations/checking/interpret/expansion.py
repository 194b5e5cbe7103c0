"""A formula with the page's own notation spelt out: its functions, probabilities, moments and missing limits."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice

from sympy import Basic, Eq, Expr, Function, Indexed, Integral, Product, S, Sum, Symbol, log, preorder_traversal
from sympy.core.function import AppliedUndef

from derivations.checking.interpret.instances import evaluated_at, instantiated, is_instance
from derivations.checking.interpret.moments import MOMENTS, Moments
from derivations.checking.interpret.uninterpreted import summed_out
from derivations.checking.page.domains import Domains, law_of
from derivations.checking.page.heads import (
    INVERSE,
    atoms,
    differentiated_by,
    head_of,
    is_particular,
    is_variable,
    key_of,
    names_in,
)
from derivations.checking.page.outline import Operand, Statement
from derivations.checking.page.symbol_table import Fact, SymbolTable
from derivations.errors import OutOfReachError
from derivations.families.family import Distribution
from derivations.reading.names.vocabulary import Ambiguity
from derivations.terms.binding import depends, free_variables, peel, substitute
from derivations.terms.domain import REAL, Domain
from derivations.terms.nodes import Density, Partial, SimplexIntegral, Term, Unstated, term
from derivations.terms.symbols import Name, name_of
from derivations.terms.written import Bracket, plain

_MOST_EXPANSIONS = 400
_LARGEST_CALL = 2000  # parts; f(f(f(x))) grows exponentially


@dataclass(frozen=True)
class Interpretation:
    """One way to understand a step. The default is the customary one."""

    rivals: frozenset[Ambiguity] = frozenset()
    spared: Operand | None = None  # a side that keeps its customary reading
    preferred: Fact | None = None  # another of a name's definitions
    with_assumptions: bool = False
    unassumed: frozenset[str] = frozenset()  # names that vary although a value was assumed for them
    with_constraints: bool = False
    with_independence: bool = False
    undefined: frozenset[str] = frozenset()  # names that are held fixed, whatever their definitions
    with_symbols: bool = True  # whether definitions of plain symbols count
    with_terms: bool = True  # whether those of probabilities and moments do


@dataclass
class Expansion:
    """Expands formulas for one statement in one view, and notes what that rested on."""

    table: SymbolTable
    domains: Domains
    at: Statement
    view: Interpretation
    up_to_a_constant: bool = False
    doubts: set[Ambiguity] = field(default_factory=set)
    families: set[str] = field(default_factory=set)
    used: dict[Fact, list[Fact]] = field(default_factory=dict)  # each definition taken, and its rivals
    is_guess: bool = False
    has_open_limits: bool = False  # nothing says what an integral or a sum is over, and it may be indefinite
    _open: list[object] = field(default_factory=list)
    _count: int = 0

    def read(self, operand: Operand) -> Expr | None:
        reading = (operand is not self.view.spared and operand.reading(self.view.rivals)) or operand.reading()
        if reading is None:
            return None
        self.doubts |= set(reading.doubts)
        self.families |= {density.family for density in atoms(reading.expr, Density)}
        return self._with_arguments(reading.expr)

    def body(self, fact: Fact, expand: Callable[[Expr], Expr] | None = None) -> Expr:
        """The value that a definition gives its name, expanded without that definition."""
        self._open.append(key_of(fact.head.name))
        try:
            return (expand or self)(fact.head.undo(self.read(fact.body)))
        finally:
            self._open.pop()

    def choose(self, name: Expr, facts: list[Fact] | None = None) -> Fact | None:
        """The definition to use for a name, if it has one that does not lead back to itself."""
        if key_of(name) in self._open:
            return None
        may_assume = self.view.with_assumptions and not (is_variable(name) and name_of(name) in self.view.unassumed)
        assumed = self.table.assumption(name, self.at) if may_assume else None
        if assumed:
            self.used.setdefault(assumed, [])
            return assumed
        if facts is None:
            facts = self.table.definitions(name, self.at, name != self.own_head, self.up_to_a_constant)
        facts = [f for f in facts if not f.value.has(f.head.name) or isinstance(name, Indexed)]
        if not facts:
            return None
        fact = self.view.preferred if self.view.preferred in facts else facts[0]
        self.used.setdefault(fact, [other for other in facts if other is not fact])
        return fact

    def __call__(self, expr: Basic) -> Expr:
        if not atoms(expr, Term, AppliedUndef, Unstated):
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
        if isinstance(expr, Integral | Sum) and expr.args[-1].has(Unstated):
            return self._with_limits(expr)
        return expr.func(*map(self, expr.args))

    @property
    def own_head(self) -> Expr | None:
        head = head_of(self.at.operands[0].expr)
        return head.name if head else None

    def _with_arguments(self, expr: Expr) -> Expr:
        """L for L(θ), and ∂L/∂θ for the derivative of some function of θ, rather than of a constant."""
        calls = {}
        for symbol in free_variables(expr) & atoms(expr, Symbol):
            if not self.table.definitions(symbol, self.at) and (call := self.table.usual_call(symbol, self.at)):
                calls[symbol] = call
        for partial in atoms(expr, Partial):
            body = plain(partial.args[0])
            name, variables = body.args[0] if isinstance(body, log) else body, list(differentiated_by(partial))
            if isinstance(name, Symbol) and name not in variables and not self.table.definitions(name, self.at):
                calls.setdefault(name, Function(name.name)(*dict.fromkeys(variables)))
        return substitute(expr, calls)

    def _call(self, call: Expr) -> Expr:
        if (divergence := Moments(self).divergence(call)) is not None and not self.choose(call):
            return divergence
        inner = call.args[0] if len(call.args) == 1 else None
        if isinstance(inner, AppliedUndef) and INVERSE in (
            inner.name.removeprefix(call.name),
            call.name.removeprefix(inner.name),
        ):
            return self(inner.args[0])
        call = call.func(*map(self, call.args))
        if list(islice(preorder_traversal(call), _LARGEST_CALL, _LARGEST_CALL + 1)):
            raise OutOfReachError("it grows too long once its definitions are put in")
        if fact := self.choose(call):
            return Bracket(instantiated(self.body(fact), fact.head.name.args, call.args))
        bare = Symbol(call.name)
        if all(isinstance(a, Symbol) and not is_particular(a) for a in call.args) and self.table.definitions(
            bare, self.at
        ):
            return bare
        name = Name.of(call.name)
        is_density = name.stem in ("f", "p") and name.subscript and not name.accents and len(call.args) == 1
        law = self.law(Symbol(name.subscript)) if is_density else None
        return law.substituted({law.variate: call.args[0]}).named if law else call

    def _derivative_at_a_point(self, partial: Partial) -> Expr | None:
        """∂ℓ(θ̂)/∂θ is the derivative by θ, taken at θ̂."""
        call, *variables = partial.args
        fact = self.choose(call) if isinstance(call, AppliedUndef) else None
        if fact is None or call == (formal := fact.head.name):
            return None
        if len(call.args) == 1 and set(variables) == {*call.args}:
            # f′(μ) is the slope at μ, even if μ is also a parameter of f.
            variables = [formal.args[0]] * len(variables)
        elif all(depends(call, *free_variables(variable)) for variable in variables):
            return None
        return evaluated_at(Partial(self.body(fact), *variables), formal.args, call.args)

    def _term(self, label: Term) -> Expr:
        if self.view.with_terms and (fact := self.choose(label)):
            body = self.body(fact)
            return body if isinstance(body, Density) else Bracket(body)
        if label.operator in MOMENTS:
            return Moments(self).expanded(label)
        if self.up_to_a_constant and (joint := self.table.by_bayes_rule(label, self.at)) is not None:
            return self(joint)
        defined = [key for key in self.table.facts if isinstance(key, Term) and is_instance(label, key)]
        for other in reversed(defined):
            used = dict(self.used)
            if fact := self.choose(other):
                formals, actuals = ((*t.subjects, *t.given) for t in (other, label))
                body = self.body(fact)
                changed = (formal for formal, actual in zip(formals, actuals, strict=True) if formal != actual)
                # P(A | B) = 0.9 says nothing of any other B.
                if all(name_of(formal) in names_in(body) for formal in changed):
                    return Bracket(instantiated(body, formals, actuals))
                self.used = used
        subject = label.subjects[0] if len(label.subjects) == 1 and not label.given else None
        if label.operator == "p" and subject is not None and (own := self.law(subject)):
            return own.substituted({own.variate: subject}).named if isinstance(subject, Indexed) else own.named
        variable, value = subject.args if isinstance(subject, Eq) else (label, None)
        law = self.law(variable) if label.operator in ("p", "P") else None
        if law and law.support.integer and not law.categories:
            return law.substituted({law.variate: value}).named
        return label

    def law(self, variable: Expr, given: tuple[Basic, ...] = ()) -> Distribution | None:
        if not is_variable(variable):
            return None
        for fact in self.table.definitions(term("p", variable, given=given), self.at) if given else ():
            if isinstance(density := self.read(fact.body), Density):
                return law_of(density)
        laws = [] if given else self.table.distributions(name_of(variable), self.at, self.view.rivals)
        self.is_guess |= len(laws) > 1
        for law in laws[:1]:
            self.note_conventions(law)
        return laws[0] if laws and isinstance(laws[0].variate, Indexed) == isinstance(variable, Indexed) else None

    def note_conventions(self, law: Distribution) -> None:
        if law.family and any(parameter.spellings for parameter in law.family.parameters):
            self.doubts |= {Ambiguity.OTHER_PARAMETER, Ambiguity.PRECISION}
            self.families.add(law.family.name)

    def _with_limits(self, ranged: Expr) -> Expr:
        """Missing limits are the variable's domain: the integrand's own, or else what the page says of it."""
        body, variable, first, last = peel(ranged)
        body = self(body)
        is_whole = isinstance(first, Unstated) and isinstance(last, Unstated)
        if is_whole and (marginal := summed_out(body, variable)) is not None:
            return marginal
        entries = [e for part in body.atoms(Product) for e in part.atoms(Indexed) if e.base.name == variable.name]
        if entries and isinstance(ranged, Integral):
            size = next(peel(part)[3] for part in body.atoms(Product) if part.has(entries[0]))
            return SimplexIntegral(body, entries[0].base, size)
        own = [law.support for d in body.atoms(Density) if d.variate == variable and (law := law_of(d))]
        twins = (variable, Symbol(variable.name.upper()))
        stated = own or [bound[1] for twin in twins if (bound := self.domains.stated(twin, self.at))]
        self.is_guess |= not own
        self.has_open_limits |= not own and not stated
        support = stated[0] if stated else self.domains.of([body], self.at).get(variable, REAL)
        if isinstance(ranged, Sum) and not support.integer:
            # Any few values will do for a sum over an unknown set.
            support = Domain(S.One, Symbol(f"size of {variable}"))
        ends = (
            plain(own) if isinstance(end, Unstated) else end
            for end, own in ((first, support.lower), (last, support.upper))
        )
        return ranged.func(body, (variable, *ends))
