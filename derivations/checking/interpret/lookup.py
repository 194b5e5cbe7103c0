"""Looks up a page's definitions and distributions for one step, and notes what the step then rests on."""

from collections.abc import Callable, Iterable
from functools import lru_cache

from msgspec import Struct, field
from sympy import Basic, Expr, Function, Indexed, Integral, Product, Sum, Symbol, log

from derivations.checking.interpret.matrices.derivatives import Convention
from derivations.checking.interpret.page_context import PageContext
from derivations.checking.page.conventions import BASES, PARAMETERS, Readings, is_ambiguous
from derivations.checking.page.domains import law_of
from derivations.checking.page.heads import differentiated_by, head_of, indices_of, is_variable, key_of, variables_in
from derivations.checking.page.outline import Operand, Statement
from derivations.checking.page.symbol_table import Fact, SymbolTable
from derivations.checking.prose.lexicon import Kind
from derivations.families.family import Distribution
from derivations.notation import spelt
from derivations.phrases import Phrase, words
from derivations.reading.names.vocabulary import Ambiguity
from derivations.terms.assumption import Assumption, Origin
from derivations.terms.binding import substitute
from derivations.terms.matrices import Matrix
from derivations.terms.nodes import Density, Partial, term
from derivations.terms.parts import atoms
from derivations.terms.symbols import name_of
from derivations.terms.written import plain


class Interpretation(Struct, frozen=True):
    """One way to understand a step. The default is the customary one."""

    readings: Readings = frozenset()
    spared: Operand | None = None  # a side that keeps its customary reading
    preferred: Fact | None = None  # another of a name's definitions
    by_custom: bool = True  # whether it may be guessed that σ > 0, that a is a constant and that x̄ is the mean
    with_assumptions: bool = False
    unassumed: frozenset[str] = frozenset()  # names that vary although a value was assumed for them
    with_constraints: bool = False
    undefined: frozenset[str] = frozenset()  # names that are held fixed, whatever their definitions
    with_symbols: bool = True  # whether definitions of plain symbols count
    with_terms: bool = True  # whether those of probabilities and moments do
    holds_responsibilities: bool = True  # whether they are fixed numbers, where the step starts from them
    on_tables: bool = False  # whether moments are worked out on a joint table, rather than by linearity
    derivatives: Convention | None = None  # a rival way to arrange the derivative by a vector or a matrix

    def assumes(self, name: Expr) -> bool:
        """Whether a value that the page has assumed for the name is put in."""
        return self.with_assumptions and not (is_variable(name) and name_of(name) in self.unassumed)


class Lookup(Struct):
    """It serves one interpretation of one step, so nothing that it notes is shared."""

    page: PageContext
    at: Statement
    view: Interpretation
    up_to_a_constant: bool = False
    varying: tuple[Expr, ...] = ()  # the variables of a proportionality
    ambiguities: set[Ambiguity] = field(default_factory=set)  # the second readings that the page leaves open
    families: set[str] = field(default_factory=set)
    used: dict[Fact, list[Fact]] = field(default_factory=dict)  # each definition taken, and those passed over
    assumptions: set[Assumption] = field(default_factory=set)
    has_customs: bool = False  # whether anything would differ without ``by_custom``
    has_definitions: bool = False  # whether a symbol or a vector was given its formula
    has_held: bool = False  # whether responsibilities were held fixed
    is_unsure: bool = False  # whether a failure may come from a wrong choice made here
    doubt: Phrase | None = None  # why no failure, however near a miss, shows a slip
    draws: set[Statement] = field(default_factory=set)  # those that gave a distribution
    has_open_limits: bool = False  # nothing says what an integral or a sum is over, and it may be indefinite
    asked: set[Expr] = field(default_factory=set)  # the names for which an assumed value would have counted
    _open: list[object] = field(default_factory=list)

    @property
    def table(self) -> SymbolTable:
        return self.page.table

    @property
    def own_head(self) -> Expr | None:
        head = head_of(self.at.operands[0].expr)
        return head.name if head else None

    def guess(self, guess: Phrase | Basic, is_custom: bool = False) -> None:
        self.assumptions.add(Assumption(guess, Origin.GUESSED))
        self.has_customs |= is_custom

    def take_notes_of(self, part: "Lookup") -> None:
        """Notes all that a part of the step was found to rest on."""
        self.ambiguities |= part.ambiguities
        self.families |= part.families
        self.used |= {fact: others for fact, others in part.used.items() if fact not in self.used}
        self.assumptions |= part.assumptions
        self.has_customs |= part.has_customs
        self.is_unsure |= part.is_unsure
        self.doubt = self.doubt or part.doubt
        self.draws |= part.draws
        self.has_open_limits |= part.has_open_limits
        self.asked |= part.asked

    def read(self, operand: Operand) -> Expr | None:
        settled = self.page.readings.get(operand, Readings())
        if (usual := operand.reading(settled)) is None:
            return None
        laws = filter(None, map(law_of, atoms(usual.expr, Density)))
        chosen = self.parameters_of(laws) | (self._base() if BASES[0] in usual.doubts else Readings())
        others = Readings() if operand is self.view.spared else self.view.readings.difference(BASES, PARAMETERS)
        reading = operand.reading(settled | chosen | others) or usual
        self.ambiguities |= set(reading.doubts).difference(BASES, PARAMETERS)
        for ambiguity in (settled | others).intersection(reading.doubts):
            self.guess(words("guess.reading", reading=ambiguity.value))
        return self._with_arguments(reading.expr)

    def body(self, fact: Fact, expand: Callable[[Expr], Expr]) -> Expr:
        """The value that a definition gives its name, expanded without that definition."""
        self._open.append(key_of(fact.head.name))
        try:
            return expand(fact.head.undo(self.read(fact.body)))
        finally:
            self._open.pop()

    def choose(self, name: Expr, facts: list[Fact] | None = None) -> Fact | None:
        """The definition to use for a name, if it has one that does not lead back to itself."""
        if key_of(name) in self._open:
            return None
        self.asked.add(name)
        assumed = self.table.assumption(name, self.at) if self.view.assumes(name) else None
        # What is concluded from a statement's own left side cannot be its ground.
        if assumed and (name != self.own_head or assumed.statement.position < self.at.position):
            self.used.setdefault(assumed, [])
            return assumed
        if facts is None:
            facts = self.table.definitions(name, self.at, name != self.own_head, self.up_to_a_constant)
        facts = [f for f in facts if not f.value.has(f.head.name) or indices_of(name)]
        if not facts:
            return None
        fact = self.view.preferred if self.view.preferred in facts else facts[0]
        self.used.setdefault(fact, [other for other in facts if other is not fact])
        return fact

    def law(self, variable: Expr, given: tuple[Basic, ...] = ()) -> Distribution | None:
        if not is_variable(variable):
            return None
        for fact in self.table.definitions(term("p", variable, given=given), self.at) if given else ():
            if isinstance(density := self.read(fact.body), Density):
                return law_of(density)
        return None if given else self._drawn(variable)

    def _drawn(self, variable: Expr) -> Distribution | None:
        """The x_i of a formula are the X_i of the model, and each X_i of a sample is distributed as X."""
        model, own = self.page.model, name_of(variable)
        names = (own, own.swapcase()) if indices_of(variable) and len(own) == 1 else (own,)
        name = next((name for name in names if self.table.laws.of(name, self.at)), None)
        if name is None or (draw := self.table.laws.draw_of(name, self.at)) is None:
            return None
        laws = self.table.laws.of(name, self.at)
        is_entry = bool(indices_of(variable))
        if isinstance(laws[0].variate, Matrix) != isinstance(variable, Matrix):
            return None
        if bool(indices_of(laws[0].variate)) != is_entry and not (is_entry and {*names} & model.samples(self.at)):
            return None
        self.is_unsure |= len(laws) > 1
        self.draws.add(draw)
        may_be_the_next = len(laws) > 1 and draw.position > self.at.position
        if may_be_the_next or model.is_superseded(draw, self.at):
            self.doubt = self.doubt or words("step.other_model")
        law = self.table.laws.of(name, self.at, self.parameters_of(laws[:1]))[0]
        if law.categories or (name == own and bool(indices_of(law.variate)) == is_entry):
            return law
        entry = variable.base[indices_of(law.variate) or variable.indices]
        return law.substituted({law.variate: variable.named(entry) if isinstance(variable, Matrix) else entry})

    def takes_for_the_mean(self, name: Expr, entry: Expr) -> bool:
        """Whether x̄ is the mean of the x_i: by the page's words, or by custom if they do not make it something else."""
        declarations = self.page.declarations
        said = declarations.said_of(name, self.at)
        if said & {Kind.OTHER_STATISTIC, Kind.DENIAL} or ({Kind.BE, Kind.UNKNOWN} <= said and Kind.MEAN not in said):
            return False
        if Kind.MEAN in declarations.affirmed_of(name, self.at) and Kind.UNKNOWN not in said:
            return True
        if self.view.by_custom:
            self.guess(words("guess.sample_mean", name=spelt(name), data=spelt(entry)), is_custom=True)
        return self.view.by_custom

    def parameters_of(self, laws: Iterable[Distribution]) -> Readings:
        """How to read the arguments of these distributions: as the page shows, or else as is customary."""
        laws = list(laws)
        for law in laws:
            self.doubt = self.doubt or self.page.conventions.doubt_about(law, self.at)
        families = {law.family.name for law in laws if law.family and is_ambiguous(law)}
        if not families:
            return Readings()
        self.families |= families
        shown = set().union(*(self.page.conventions.of_family(family, self.at) for family in families))
        readings = self._among(shown, PARAMETERS)
        if len(shown) != 1 and not readings and self.view.by_custom:
            for family in families:
                self.guess(words("guess.variance" if "Normal" in family else "guess.rate", family=family), True)
        return readings

    def _base(self) -> Readings:
        """Unless the page says otherwise, log is the natural logarithm."""
        return self._among(self.page.conventions.of_logarithms(self.at), BASES)

    def _among(self, shown: set[Readings], ambiguities: tuple[Ambiguity, ...]) -> Readings:
        if len(shown) == 1:
            return next(iter(shown))
        others = {ambiguity for ambiguity in ambiguities if not shown or Readings({ambiguity}) in shown}
        self.ambiguities |= others
        chosen = self.view.readings & others
        for ambiguity in chosen if self.view.by_custom else ():
            self.guess(words("guess.reading", reading=ambiguity.value))
        return chosen

    def _with_arguments(self, expr: Expr) -> Expr:
        """L is L(θ) if the page defines that or differentiates L, and μ is μ(w) if the words say so."""
        calls = {}
        undefined = [s for s in variables_in(expr) & atoms(expr, Symbol) if not self.table.definitions(s, self.at)]
        varied = _varied(tuple(self.at.exprs), self.varying)
        entries = atoms(expr, Indexed) - {matrix.label for matrix in atoms(expr, Matrix)}
        for symbol in [*undefined, *(entries if varied else ())]:
            if isinstance(symbol, Symbol) and (call := self.table.usual_call(symbol, self.at)):
                calls[symbol] = call
            elif varied and (variables := self.page.declarations.varies_with(symbol, varied, self.at)):
                calls[symbol] = Function(name_of(symbol))(*getattr(symbol, "indices", ()), *variables)
        for partial in atoms(expr, Partial):
            body = plain(partial.args[0])
            name, variables = body.args[0] if isinstance(body, log) else body, list(differentiated_by(partial))
            if name in undefined and name not in variables:
                calls.setdefault(name, Function(name.name)(*dict.fromkeys(variables)))
        if not calls:
            return expr
        return substitute(expr, calls).xreplace({use: call for use, call in calls.items() if isinstance(use, Indexed)})


@lru_cache(maxsize=1 << 6)
def _varied(exprs: tuple[Expr, ...], varying: tuple[Expr, ...]) -> list[Expr]:
    """The variables of a statement's derivatives, integrals and sums, and of a proportionality."""
    bound = (limits[0] for expr in exprs for part in atoms(expr, Integral, Sum, Product) for limits in part.limits)
    symbols = (variable for variable in varying if isinstance(variable, Symbol))
    return sorted({*bound, *symbols, *(v for expr in exprs for v in differentiated_by(expr))}, key=str)
