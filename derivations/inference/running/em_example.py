"""EM for the data: its start, one iteration by hand, and its end point."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
from msgspec.structs import replace
from sympy import Expr, Integer

from derivations.compute.calculator import MissingValueError
from derivations.compute.plates.algorithms import ExpectationMaximisation, Instruction, Maximise, Normalise
from derivations.compute.plates.blocks import arrays_of, value_of
from derivations.compute.plates.iteration import HEIGHT, Ascent, Iteration
from derivations.compute.plates.tree import Arrays
from derivations.errors import OutOfReachError
from derivations.inference.core.example import Example
from derivations.inference.core.solution import Quantity, Run
from derivations.inference.running.entries import Entries
from derivations.inference.running.outcomes import explained, stated
from derivations.inference.running.sheet import Sheet
from derivations.inference.running.starts import em_start
from derivations.inference.running.sweeps import EmSweep
from derivations.phrases import Phrase, words
from derivations.terms.context import Value
from derivations.terms.symbols import fresh, owner

Quantities = dict[Expr, Quantity]  # by unknown


class EmExample:
    def __init__(self, example: Example, em: ExpectationMaximisation) -> None:
        self._example, self._em, self._sheet = example, em, Sheet(example, em.context)
        self._ell = fresh(example.problem.model.names, "ell", "Lambda")

    def results(self, step: Quantities, likelihood: Quantity) -> tuple[Quantities, Quantities, int | None, Quantity]:
        """The updates, the estimates, the number of iterations, and the log-likelihood at their end."""
        example, given, numbered = self._example, self._sheet.arrays, None
        try:
            sweep = EmSweep(self._em, self._sheet.context, given)
            start = em_start(example.problem, sweep, given)
            iteration = sweep.iteration()
            numbered = self._first_iteration(iteration, start, step)
            ascent = iteration.run(given, arrays_of(start, sweep.context))
            example.runs["em"] = Run(self._em, example.problem, start, {}, ascent.heights)
            if ascent.trouble is None:
                estimates, likelihood = self._end_point(iteration, ascent, likelihood)
                return numbered, estimates, len(ascent.heights), likelihood
            why = explained(ascent, self._em.successors)
        except MissingValueError as missing:
            why = words("running.needs", variable=missing.variable)
        except OutOfReachError as obstacle:
            why = words("running.out_of_reach", why=str(obstacle))
        blank = example.without_value(Quantity(closed_form=False), why)
        step = numbered or {unknown: replace(quantity, note=why) for unknown, quantity in step.items()}
        return step, dict.fromkeys(step, blank), None, replace(likelihood, note=why)

    def _first_iteration(self, iteration: Iteration, start: Mapping[Expr, Value], step: Quantities) -> Quantities:
        em, sheet = self._em, Sheet(self._example, self._em.context, start)
        if chosen := tuple(unknown for unknown in em.successors if owner(unknown) not in self._example.problem.state):
            sheet.board.say("running.sorted_start" if iteration.shares else "running.plain_start", names=chosen)
            sheet.board.parts.append(stated({unknown: start[owner(unknown)] for unknown in em.successors}))
        arrays = iteration.sweep.run(sheet.arrays)
        sheet.board.say("running.e_step")
        for entries in _entries(sheet, em.e_step, arrays):
            sheet.write(entries, "running.e_label")
        if np.isfinite(arrays[HEIGHT]):
            sheet.height(self._ell, em.log_likelihood, float(arrays[HEIGHT]), "running.log_likelihood")
        sheet.board.say("running.m_step")
        updates = self._m_step(sheet, arrays)
        general = {successor: step[unknown] for unknown, successor in em.successors.items()}
        numbered = {
            name: sheet.quantity(each, general.get(name, Quantity()), "running.m_label")
            for name, each in updates.items()
        }
        return {unknown: numbered[successor] for unknown, successor in em.successors.items()}

    def _end_point(self, iteration: Iteration, ascent: Ascent, likelihood: Quantity) -> tuple[Quantities, Quantity]:
        """The numbers shown are those of the end point, and the judge finds them in the update that follows it."""
        em, example = self._em, self._example
        end = {name: value_of(array) for name, array in ascent.end.items()}
        arrays = iteration.sweep.run({**self._sheet.arrays, **ascent.end})
        arrays |= {iteration.successors[name]: array for name, array in ascent.end.items()}
        sheet = Sheet(example, em.context, found=end)
        for entries in _entries(sheet, em.e_step, arrays):
            sheet.confirm(entries)
        updates = self._m_step(sheet, arrays)
        sheet.board.say("running.fixed_point", count=len(ascent.heights))
        for name in sorted(em.successors.values(), key=lambda name: not updates[name].indices):
            sheet.write(updates[name], "running.end_label")
        sheet.height(self._ell, em.log_likelihood, float(arrays[HEIGHT]), "running.log_likelihood")
        note = _twins(em.e_step, arrays) or words("running.local")
        sheet.board.parts.append(note)
        example.runs["em"] = replace(example.runs["em"], end=end, heights=(*ascent.heights, float(arrays[HEIGHT])))
        estimates = {
            unknown: Quantity(closed_form=False, value=np.asarray(ascent.end[owner(unknown)]).tolist(), note=note)
            for unknown in em.successors
        }
        return estimates, replace(likelihood, value=float(arrays[HEIGHT]))

    def _m_step(self, sheet: Sheet, arrays: Arrays) -> dict[Expr, Entries]:
        """What was searched for has no formula, so the judge is given its value and tests that it is a peak."""
        updates = {}
        for instruction in self._em.m_step:
            for entries in _entries(sheet, [instruction], arrays):
                if isinstance(instruction, Maximise):
                    entries = replace(entries, objective=instruction.objective)
                    sheet.take(entries.name, entries.floats)
                updates[entries.name] = entries
        return updates


def _entries(sheet: Sheet, instructions: Sequence[Instruction], arrays: Arrays) -> list[Entries]:
    return [sheet.entries(name, name, floats=arrays[owner(name)]) for each in instructions for name in each.names]


def _twins(e_step: Sequence[Instruction], arrays: Arrays) -> Phrase | None:
    """Two components that take the same share of every observation, which no iteration can then tell apart."""
    for shares in (arrays[owner(each.name)] for each in e_step if isinstance(each, Normalise)):
        columns = shares.reshape(-1, shares.shape[-1]).T
        for (i, first), (j, second) in combinations(enumerate(columns / columns.mean(axis=1, keepdims=True), 1), 2):
            if np.abs(first - second).max() < 1e-6:
                return words("running.twins", first=Integer(i), second=Integer(j))
    return None
