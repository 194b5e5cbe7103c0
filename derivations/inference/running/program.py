"""``--code``: the derived algorithms as a NumPy program, with a function for each and then the data."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from msgspec import Struct, field
from sympy import Expr, Symbol

from derivations.compute.plates.algorithms import ExpectationMaximisation, GibbsSampler, MeanField
from derivations.compute.plates.blocks import Block, arrays_of, indices_of, is_label
from derivations.compute.plates.iteration import HEIGHT
from derivations.compute.plates.source import INDENT, WIDTH, Source, assignment
from derivations.compute.plates.tree import Call, walk
from derivations.errors import OutOfReachError
from derivations.inference.core.problem import Problem
from derivations.inference.core.solution import Run
from derivations.inference.running.entries import with_plates
from derivations.inference.running.members import GENERATOR
from derivations.inference.running.starts import first_points
from derivations.inference.running.sweeps import EmSweep, GibbsSweep, MeanFieldSweep
from derivations.phrases import wording, words
from derivations.terms.context import Context
from derivations.terms.matrices import shape_of
from derivations.terms.symbols import owner

_MOST_HELD = 1000  # numbers of one array
_OWN_NAMES = "em gibbs mean_field log_likelihood elbo old new pair rng seed sweeps draws name value".split()  # noqa: SIM905


class _Function(Struct, frozen=True):
    """``body`` reads the ``inputs``, of which some are those of the ``start``."""

    name: str
    inputs: tuple[Expr, ...]
    body: list[str]
    start: Mapping[Expr, Any]
    options: tuple[str, ...] = ()
    shown: str = "value"
    remarks: list[str] = field(default_factory=list)


def program(runs: Iterable[Run]) -> str:
    runs = list(runs)
    return _Program(runs[0].problem).text(runs)


class _Program:
    def __init__(self, problem: Problem) -> None:
        model = problem.model
        self._problem, self._context = problem, with_plates(model, model.context)
        self._given = arrays_of(problem.values, self._context)
        self._declared = {owner(name): name for name in model.context.variables}
        self._source = Source(
            [*(last for *_, last in model.plates.values() if last.is_Symbol), *self._declared.values()], _OWN_NAMES
        )
        self._source.call_it(GENERATOR, "rng")

    def text(self, runs: Sequence[Run]) -> str:
        functions = list(map(self._function, runs))
        definitions = ["\n".join(self._definition(function)) for function in functions]
        head = "\n".join([f'"""{wording("program.title")}"""', "", *self._source.imports()])
        held = dict.fromkeys(name for each in functions for name in self._parameters(each) if name not in each.start)
        data = "\n".join(self._assignments(held, self._given))
        calls = "\n\n".join(filter(None, [data, *("\n".join(self._call(function)) for function in functions)]))
        return "\n\n\n".join([head, *self._source.helpers(), *definitions, calls]) + "\n"

    def _function(self, run: Run) -> _Function:
        if isinstance(run.algorithm, ExpectationMaximisation):
            return self._em(run.algorithm, run)
        return (
            self._mean_field(run.algorithm, run) if isinstance(run.algorithm, MeanField) else self._gibbs(run.algorithm)
        )

    def _em(self, em: ExpectationMaximisation, run: Run) -> _Function:
        sweep, names = EmSweep(em, self._inside(em.context), self._given), self._source.names
        self._source.call_it(HEIGHT, "log_likelihood")
        block, new = sweep.e_step + sweep.m_step, names(sweep.successors.values())
        loop = [
            *self._commented("program.e_step", sweep.e_step),
            "",
            *self._commented("program.m_step", sweep.m_step),
            "",
        ]
        loop += [f"old, new = [{names(sweep.successors)}], [{new}]", f"{names(sweep.successors)} = {new}"]
        return self._until_settled("em", run, block, loop, [*sweep.successors, HEIGHT], sweep.successors)

    def _mean_field(self, field: MeanField, run: Run) -> _Function:
        sweep, names = MeanFieldSweep(field, self._inside(field.context), self._given), self._source.names
        arguments = {owner(name): name for f in sweep.factors.values() for name in f.distribution.arguments.values()}
        self._declared |= arguments
        self._source.call_it(HEIGHT, "elbo")
        state = [name for name in arguments if name in sweep.block.inputs]
        loop = [f"old = [{names(state)}]", ""]
        for unknown, update in sweep.updates.items():
            loop += [*self._commented("program.factor", update, sweep.factors[unknown].distribution), ""]
        loop += [*self._commented("program.bound", sweep.bound), "", f"new = [{names(state)}]"]
        return self._until_settled("mean_field", run, sweep.block, loop, [*arguments, HEIGHT], state)

    def _until_settled(
        self, name: str, run: Run, block: Block, loop: list[str], results: Sequence[Expr], state: Iterable[Expr]
    ) -> _Function:
        calls = (code for statement in block.statements for code in walk(statement.value) if isinstance(code, Call))
        tolerance = "1e-7" if any(code.function == "maximise" for code in calls) else "1e-10"
        loop += [
            f"if not np.isfinite({self._source.name(HEIGHT)}):",
            f"{INDENT}break",
            f"if all(np.allclose(*pair, rtol={tolerance}, atol=1e-12) for pair in zip(old, new)):",
            *_indented(
                _wrapped("return dict(", [f"{each}={each}" for each in map(self._source.name, results)], ")", 3)
            ),
        ]
        body = ["for _ in range(10_000):", *_indented(loop), f'raise ArithmeticError("{wording("program.endless")}")']
        start = dict.fromkeys(state) | arrays_of(run.start, self._context)
        remarks = [wording("program.no_estimate")] if run.start and not run.end else []
        return _Function(name, tuple(dict.fromkeys((*block.inputs, *start))), body, start, remarks=remarks)

    def _gibbs(self, sampler: GibbsSampler) -> _Function:
        sweep, model = GibbsSweep(sampler, self._context, self._given), self._problem.model
        kept = [unknown for unknown in sweep.updates if not self._is_bulky(unknown)] or list(sweep.updates)
        loop = []
        for unknown, update in sweep.updates.items():
            loop += [*self._commented("program.conditional", update, sampler.factors[unknown].distribution), ""]
        loop += _wrapped("draws.append(dict(", [f"{each}={each}" for each in map(self._source.name, kept)], "))", 2)
        body = ["rng, draws = np.random.default_rng(seed), []", "for _ in range(sweeps):", *_indented(loop)]
        body += [f"# {wording('program.burn_in')}"]
        body += ["return {name: np.array([new[name] for new in draws[sweeps // 5 :]]) for name in draws[0]}"]
        inputs = tuple(name for name in sweep.block.inputs if name != GENERATOR)
        start = {name: self._first_points(sampler).get(name) for name in map(owner, model.unknowns) if name in inputs}
        shown = '"mean", value.mean(axis=0), "sd", value.std(axis=0)'
        remarks = [wording("program.switching")] if model.labels.keys() & set(model.latent) else []
        return _Function("gibbs", inputs, body, start, ("sweeps=10_000", "seed=1"), shown, remarks)

    def _first_points(self, sampler: GibbsSampler) -> Mapping[Expr, Any]:
        distributions = {unknown: factor.distribution for unknown, factor in sampler.factors.items()}
        try:
            points = first_points(self._problem, distributions, self._context, self._given)[0]
        except OutOfReachError:  # a size is not known
            return arrays_of(self._problem.state, self._context)
        return {name: point if name in self._problem.state else np.round(point, 3) for name, point in points.items()}

    def _is_bulky(self, unknown: Expr) -> bool:
        """Whether its draws are not worth keeping: labels, and whatever has a value for each of many observations."""
        sizes = [self._given.get(plate[2], 0) for plate in self._problem.model.variable(unknown).plates]
        return bool(sizes) and (is_label(unknown, self._context) or max(sizes) > _MOST_HELD)

    def _inside(self, context: Context) -> Context:
        return with_plates(self._problem.model, context)

    def _commented(self, key: str, block: Block, about: Any = None) -> list[str]:
        for name in block.entries:
            self._source.name(name)
        arguments = (
            (f"{spelling}={self._source.name(name)}" for spelling, name in about.arguments.items()) if about else ()
        )
        gaps = (
            {"name": self._source.name(about.variate), "family": f"{about.family.name}({', '.join(arguments)})"}
            if about
            else {}
        )
        lines = (
            line for statement in block.statements for line in self._source.lines(statement, WIDTH - 2 * len(INDENT))
        )
        return [f"# {words(key, **gaps)}", *lines]

    def _shape(self, name: Expr) -> list[Expr]:
        declared = self._declared.get(name, name)
        lengths = (self._context.domain_of(index).upper for index in indices_of(declared, self._context))
        return [*lengths, *(size for size in shape_of(declared) if size != 1)]

    def _sizes(self, function: _Function) -> dict[Expr, str]:
        """The sizes that can be read off an argument."""
        sizes: dict[Expr, str] = {}
        for name in function.inputs:
            for axis, size in enumerate(self._shape(name)):
                array = self._source.name(name)
                sizes.setdefault(size, f"{array}.shape[{axis}]" if axis else f"len({array})")
        return {size: length for size, length in sizes.items() if size in function.inputs}

    def _parameters(self, function: _Function) -> list[Expr]:
        observed, sizes = list(map(owner, self._problem.model.observed)), self._sizes(function)
        names = (name for name in function.inputs if name not in sizes)
        order = [*function.start, *self._declared, *function.inputs]
        return sorted(names, key=lambda name: (name in function.start, name not in observed, order.index(name)))

    def _definition(self, function: _Function) -> Iterator[str]:
        parameters = self._parameters(function)
        yield from _wrapped(f"def {function.name}(", [*map(self._source.name, parameters), *function.options], "):", 0)
        lines = [
            f'"""{wording(f"program.{function.name}")}',
            "",
            *(self._described(n, function) for n in parameters),
            '"""',
        ]
        lines += [f"{self._source.name(size)} = {length}" for size, length in self._sizes(function).items()]
        yield from _indented(lines + function.body)

    def _described(self, name: Expr, function: _Function) -> str:
        sizes = [self._source.name(size) if isinstance(size, Symbol) else str(int(size)) for size in self._shape(name)]
        counts_from_one = is_label(name, self._context) and self._context.domain_of(name).lower == 1
        kind = "program.number" if not sizes else "program.labels" if counts_from_one else "program.array"
        what = words(kind, shape=" by ".join(sizes))
        return f"{self._source.name(name)}: {words('program.start', what=what) if name in function.start else what}"

    def _assignments(self, names: Iterable[Expr], arrays: Mapping[Expr, Any]) -> list[str]:
        return [line for n in names if _is_held(arrays.get(n)) for line in assignment(self._source.name(n), arrays[n])]

    def _call(self, function: _Function) -> list[str]:
        parameters, arrays = self._parameters(function), {**self._given, **function.start}
        lines = [f"# {line}" for remark in function.remarks for line in textwrap.wrap(remark, WIDTH - 2)]
        lines += self._assignments([name for name in parameters if name in function.start], arrays)
        loop = _wrapped(
            f"for name, value in {function.name}(", list(map(self._source.name, parameters)), ").items():", 0
        )
        loop += [f'{INDENT}print(f"{function.name}: {{name}}", {function.shown})']
        if missing := tuple(self._source.name(name) for name in parameters if not _is_held(arrays.get(name))):
            return [*lines, *(f"# {line}" for line in (str(words("program.call", names=missing)), *loop))]
        return lines + loop


def _is_held(array: Any) -> bool:
    return array is not None and np.size(array) <= _MOST_HELD


def _indented(lines: Iterable[str]) -> list[str]:
    return [line and INDENT + line for line in lines]


def _wrapped(opening: str, items: Sequence[str], closing: str, depth: int) -> list[str]:
    width, listed = WIDTH - depth * len(INDENT), ", ".join(items)
    if len(opening + listed + closing) <= width:
        return [opening + listed + closing]
    return [opening, *_indented(textwrap.wrap(listed, width - len(INDENT), break_long_words=False)), closing]
