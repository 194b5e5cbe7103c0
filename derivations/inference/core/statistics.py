"""Names for the sums that a likelihood depends on: counts N_k and means x̄."""

from collections.abc import Mapping, Sequence

from msgspec import Struct, field
from sympy import Add, Eq, Expr, Indexed, S, Sum, Symbol

from derivations.algebra.rational import shortest
from derivations.algebra.sums import tidy_sums, with_named_sums
from derivations.families.kernel import Kernel
from derivations.families.supports import listed_values
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.logic.cases import by_cases, term_by_term
from derivations.logic.rules import by_algebra
from derivations.models.model import Model
from derivations.models.support import moving_ends
from derivations.phrases import words
from derivations.terms.binding import depends, substitute
from derivations.terms.claim import Sign
from derivations.terms.context import Context
from derivations.terms.domain import COUNT, Domain
from derivations.terms.nodes import Indicator
from derivations.terms.symbols import name_of, vector


class Statistics(Struct, frozen=True):
    """``sums`` says what to write for a sum; ``counts`` are the statistics that add up to N, if any do."""

    model: Model
    definitions: Mapping[Expr, Expr]
    sums: Mapping[Expr, Expr] = field(default_factory=dict)
    counts: tuple[Expr, ...] = ()

    @property
    def names(self) -> list[Expr]:
        return list(self.definitions)

    def named(self, expr: Expr) -> Expr:
        """The expression with the names put in, and N for the counts' total wherever that is shorter."""
        expr = with_named_sums(tidy_sums(expr), self.sums)
        if self.counts and isinstance(self.counts[0], Symbol):
            return expr.replace(lambda part: part.is_Add, self._with_total)
        return expr

    def detached(self, context: Context, formula: Expr) -> Context:
        """A context in which the counts vary freely, if the likelihood needs nothing else of the data."""
        if not self.counts or depends(formula, self.model.observation.variate):
            return context
        size, first = self.model.size, self.counts[0]
        categories = self.model.categories
        total = Sum(first, categories.range) if categories and not first.is_Symbol else Add(*self.counts)
        return (
            context.freeing(*self.counts)
            .within(dict.fromkeys(self.counts, COUNT))
            .defining({size: total})
            .assuming(size >= 1)
        )

    def attached(self, context: Context) -> Context:
        """A context in which the counts are those of the observations again."""
        return context.freeing(self.model.size).defining(self.definitions)

    def _with_total(self, terms: Expr) -> Expr:
        others = (self.model.size - Add(*self.counts) + count for count in self.counts)
        forms = (substitute(terms, {count: rest}) for count, rest in zip(self.counts, others, strict=True))
        return shortest(terms, *(form.expand(multinomial=False, power_exp=False, log=False) for form in forms))


def counted_values(model: Model) -> tuple[Expr, ...]:
    """The few values that an observation can take, if all observations are alike."""
    observation = model.observation
    varies = depends(substitute(observation.formula, {observation.variate: Symbol("x")}), model.index)
    return () if varies or observation.total is not None or moving_ends(model) else listed_values(observation.support)


def name_counts(board: Board, analysis: Analysis, values: Sequence[Expr]) -> Statistics:
    """N_1 and N_0, or one count for each listed value."""
    model, x = analysis.model, analysis.model.observation.variate
    labels = values if all(value.is_Integer and value >= 0 for value in values) else range(1, len(values) + 1)
    counts = tuple(analysis.names.marked(model.size, subscript=str(label)) for label in labels)
    is_binary = tuple(values) == (0, 1)
    flags = (1 - x, x) if is_binary else tuple(Indicator(Eq(x, value)) for value in values)
    rows = list(zip(values, counts, flags, strict=True))[:: -1 if is_binary else 1]
    definitions = {count: Sum(flag, model.observations) for _, count, flag in rows}
    board.say("likelihood.count")
    for value, count, _ in rows:
        board.define(count, definitions[count], words("likelihood.count_of", value=value))
    rule = term_by_term(by_cases(x, by_algebra))
    board.claim(Add(*counts), Sign.EQUAL, model.size, "likelihood.counts_add_up", rule)
    sums = {definitions[count]: count for count in counts} | (
        {Sum(x, model.observations): counts[1]} if is_binary else {}
    )
    return Statistics(model, definitions, sums, counts)


def name_vector_counts(board: Board, analysis: Analysis, raw: Expr) -> Statistics:
    """N_k, for a symbolic number of categories."""
    model, observation, categories = analysis.model, analysis.model.observation, analysis.model.categories
    assert categories is not None
    is_single = observation.total is None
    flag = Indicator(Eq(observation.variate, categories.index)) if is_single else observation.variate
    count, definition = vector(model.size.name)[categories.index], Sum(flag, model.observations)
    all_counts = Sum(count, categories.range)
    total = tidy_sums(Sum(S.One if is_single else observation.total, model.observations))
    board.say("likelihood.count")
    board.define(count, definition, words("likelihood.count_of", value=categories.index))
    # A condition on each observation, such as Σ_k x_nk = m, applies only where n has a range.
    board.context = board.context.within({model.index: Domain(S.One, model.size, integer=True)})
    board.claim(all_counts, Sign.EQUAL, total, "likelihood.counts_add_up")
    return Statistics(model, {count: definition}, {definition: count, all_counts: total}, (count,) if is_single else ())


def name_totals(board: Board, analysis: Analysis, raw: Expr) -> Statistics:
    """N_1, N_2, ..., for vectors of counts over a few listed categories."""
    model, x = analysis.model, analysis.model.observation.variate
    definitions = {}
    board.say("likelihood.totals")
    for entry in sorted((e for e in raw.atoms(Indexed) if e.base == x.base), key=lambda e: e.indices[-1]):
        count = analysis.names.marked(model.size, subscript=str(entry.indices[-1]))
        definitions[count] = Sum(entry, model.observations)
        board.define(count, definitions[count], words("likelihood.count_of", value=entry.indices[-1]))
    return Statistics(model, definitions, {body: count for count, body in definitions.items()})


def name_means(board: Board, analysis: Analysis, raw: Expr) -> Statistics:
    """x̄, and the mean of anything else whose plain sum the likelihood holds once it is multiplied out."""
    model = analysis.model
    coefficients = Kernel.of(raw, model.unknowns, board.context).terms.values()
    sums = {s for coefficient in coefficients for s in coefficient.atoms(Sum) if isinstance(s.function, Indexed)}
    definitions, written = {}, {}
    for plain_sum in sorted(sums, key=lambda s: (s.function.base != model.observation.variate.base, str(s))):
        entry = plain_sum.function
        if entry.indices != (model.index,):
            continue
        mean = analysis.names.marked(Symbol(name_of(entry)), "bar")
        definitions[mean], written[plain_sum] = plain_sum / model.size, model.size * mean
        domain = model.context.domain_of(entry)
        if not any(depends(end, model.index, *model.unknowns) for end in (domain.lower, domain.upper)):
            board.context = board.context.within({mean: Domain(domain.lower, domain.upper, False, True, True)})
    if definitions:
        board.say("likelihood.means" if len(definitions) > 1 else "likelihood.mean")
    for mean, definition in definitions.items():
        board.define(mean, definition, "board.definition")
    return Statistics(model, definitions, written)
