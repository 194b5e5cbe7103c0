"""How many observations each label has: N_k, which is a sum of indicators or of responsibilities."""

from collections.abc import Mapping

from msgspec import Struct
from sympy import Basic, Eq, Expr, Indexed, S, Sum, Tuple

from derivations.algebra.sums import tidy_sums, total
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.models.model import Model, components_of
from derivations.terms.binding import peel, substitute
from derivations.terms.context import Context
from derivations.terms.nodes import Indicator
from derivations.terms.symbols import name_of, vector


class Count(Struct, frozen=True):
    """name = Σ_n share, where the shares of one observation add up to 1 over the values k."""

    name: Indexed
    share: Expr
    observations: Tuple
    values: Tuple

    @property
    def definition(self) -> Expr:
        return Sum(self.share, self.observations)

    def for_sum(self, body: Expr, limits: Tuple) -> Expr | None:
        """What this sum comes to, if it is one of the three that the counts name."""
        (n, *_), (k, *_), index = self.observations, self.values, limits[0]
        if limits[1:] == self.values[1:] and body == substitute(self.share, {k: index}):
            return S.One
        if limits[1:] == self.values[1:] and body == substitute(self.name, {k: index}):
            return self.observations[2]
        values = (value for value in body.free_symbols if body == substitute(self.share, {n: index, k: value}))
        value = next(values, None) if limits[1:] == self.observations[1:] else None
        return None if value is None else substitute(self.name, {k: value})


class Counts(Struct, frozen=True):
    counts: tuple[Count, ...]

    @classmethod
    def of(cls, analysis: Analysis, shares: Mapping[Expr, Expr] | None = None) -> "Counts":
        """For each label of the model. ``shares`` has the responsibilities r_nk of those whose values are unknown."""
        model, counts = analysis.model, []
        labels = _labels(model)
        for label, values in labels.items():
            (observations,) = model.variable(label).plates
            share = (shares or {}).get(label, Indicator(Eq(label, values[0], evaluate=False)))
            letter = observations[2].name if len(labels) == 1 else f"{observations[2].name}^{name_of(label)}"
            counts.append(Count(vector(letter)[values[0]], share, observations, values))
        return cls(tuple(counts))

    def named(self, expr: Basic) -> Expr:
        return self._named(tidy_sums(expr))

    def _named(self, expr: Basic) -> Expr:
        if not expr.has(Sum):
            return expr
        if not isinstance(expr, Sum):
            return expr.func(*map(self._named, expr.args))
        body, *limits = peel(expr)
        tidy = total(self._named(body), Tuple(*limits), split=False)
        values = ((part, self._value(part)) for part in tidy.atoms(Sum))
        return tidy.xreplace({part: value for part, value in values if value is not None})

    def _value(self, ranged: Sum) -> Expr | None:
        body, *limits = peel(ranged)
        values = (count.for_sum(body, Tuple(*limits)) for count in self.counts)
        return next((value for value in values if value is not None), None)

    def used_in(self, *formulas: Expr) -> dict[Expr, Expr]:
        """The definitions of the counts in these formulas."""
        return {count.name: count.definition for count in self.counts if Tuple(*formulas).has(count.name.base)}

    def defined_in(self, context: Context) -> Context:
        return context.defining({count.name: count.definition for count in self.counts})

    def introduce(self, board: Board, *formulas: Expr) -> None:
        """Defines those counts in the formulas that the board does not know yet."""
        for name, body in self.used_in(*formulas).items():
            if name not in board.context.definitions:
                board.say(
                    "counts_of_labels.name" if body.has(Indicator) else "counts_of_labels.soft", k=name.indices[0]
                )
                board.define(name, body, "board.definition")


def _labels(model: Model) -> dict[Expr, Tuple]:
    """The variables in one plate that take the values 1..K: those in subscripts, and the categorical ones."""
    labels = dict(model.labels)
    for variable, distribution in model.nodes.items():
        first = components_of(distribution)[0]
        if first.categories and first.total is None:
            labels[variable.name] = first.categories.range
    return {label: values for label, values in labels.items() if len(model.variable(label).plates) == 1}
