"""The model and its numbers, as a worksheet states them."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain

from msgspec.structs import replace
from pydantic import JsonValue
from sympy import Basic, Eq, Expr, Indexed, Integer, Symbol, Tuple

from derivations.compute.digits import typed
from derivations.exams.questions.hand_sized import with_short_numbers
from derivations.inference.core.arrays import matrices_of
from derivations.inference.core.problem import Problem
from derivations.inference.core.worked import as_typed, equation
from derivations.inference.core.worked_setting import numbered_labels
from derivations.models.model import Model, components_of
from derivations.notation import arrange
from derivations.phrases import words
from derivations.proof.derivation import Derivation, Part, Table
from derivations.teaching.pages.pages import derivation_blocks, run_on
from derivations.terms.binding import at_index
from derivations.terms.context import Value
from derivations.terms.matrices import Matrix
from derivations.terms.symbols import Name, name_of, owner, vector
from render.document import Block, Row, Steps

_LONGEST_LINE = 22  # em


def blocks_of(parts: Iterable[Part]) -> list[Block]:
    return list(
        derivation_blocks(
            Derivation("", words("example.title"), tuple(map(with_short_numbers, parts))), title_level=None
        )
    )


def unmarked(blocks: Iterable[Block]) -> list[Block]:
    """The blocks without the verdicts and reasons, which a question has no use for."""
    return [_bare(block) if isinstance(block, Steps) else block for block in blocks]


def numbers_given(problem: Problem, as_counts: bool, told: Collection[str] = ()) -> Iterator[Part]:
    """The settings, all of the data, and the present state. What has a value for each observation is in its table.

    Settings and lists of data are left out if the story has ``told`` them, in the places of these names.
    """
    model, values = problem.model, {**problem.values, **problem.state}
    tabled = {
        plate: [x for x in (*model.knowns, *model.unknowns) if plate in model.variable(x).plates and owner(x) in values]
        for plate in (model.samples if problem.has_data else ())
    }
    apart = {*(size for _, _, size in model.samples), *map(owner, chain(model.observed, *tabled.values()))}
    matrices = {matrix.base: matrix for matrix in matrices_of(model)}

    def equations(some: Mapping[Expr, Value]) -> tuple[Basic, ...]:
        stated = {matrices.get(name, name): value for name, value in some.items() if name not in apart}
        return tuple(each for name, value in stated.items() for each in _equations(name, value))

    if settings := equations({name: value for name, value in problem.values.items() if name_of(name) not in told}):
        yield words("example.settings", settings=settings)
    if problem.at_knowns:
        inputs = tuple(equation(_of_the_next(name), value) for name, value in problem.at_knowns.items())
        yield words("exam_given.next", inputs=inputs)
    for plate, beside in tabled.items():
        x, *others = model.samples[plate]
        is_told = not (beside or others) and ("data" in told or f"data.{name_of(x)}" in told)
        yield from () if is_told else _sample(model, plate, beside, values, as_counts)
    yield from numbered_labels(problem)
    if present := tuple(x for beside in tabled.values() for x in beside if x in model.unknowns):
        yield words("exam_graph.state_in_table", names=present)
    if state := equations(problem.state):
        yield words("exam_graph.state", settings=state)
    if truth := equations(problem.truth):
        yield words("hypothesis.truth", settings=truth)
    if model.derived:
        definitions = tuple(Eq(name, arrange(formula), evaluate=False) for name, formula in model.derived.items())
        yield words("example.settings", settings=definitions)
    if null := equations(problem.null):
        yield words("hypothesis.null", settings=null)


def _sample(
    model: Model, plate: Tuple, beside: Sequence[Expr], values: Mapping[Expr, Value], as_counts: bool
) -> Iterator[Part]:
    """In a sentence, or in a table beside what else is known of each observation."""
    x, *others = (components_of(model.distribution(name))[0].whole(name) for name in model.samples[plate])
    size, rows = equation(plate[2], values[plate[2]]), values[owner(x)]
    if as_counts and not isinstance(rows[0], tuple):
        tally = Counter(rows)
        yield words("exam_given.counts", size=size)
        yield Table((x, *map(as_typed, tally)), ((words("exam_given.count"), *map(Integer, tally.values())),))
    elif beside or others:
        yield words("exam_given.table", size=size)
        positions = (str(n) for n in range(1, len(rows) + 1))
        yield Table((plate[0], *positions), tuple(_row(entry, values) for entry in (*beside, x, *others)))
    else:
        key = "exam_graph.sample" if model.observed[1:] else "exam_given.data" if rows[1:] else "exam_given.datum"
        yield words(key, size=size, x=x, data=tuple(as_typed(row, x) for row in rows))


def as_json(value: Value) -> JsonValue:
    """A number as it would be typed. One that has no short decimal is kept as text."""
    if isinstance(value, tuple):
        return list(map(as_json, value))
    written = typed(value)
    return int(value) if value.is_Integer else written if "/" in written or not value.is_Rational else float(written)


def _bare(steps: Steps) -> Steps:
    rows: list[Row] = []
    for row in steps.rows:
        runs_on = row.left is None and rows[-1].right.whole.width + row.right.whole.width < _LONGEST_LINE
        rows.append(run_on(rows.pop(), row) if runs_on else row)
    return replace(steps, rows=tuple(replace(row, mark="", reason=()) for row in rows))


def _equations(name: Expr, value: Value) -> list[Basic]:
    if isinstance(name, Matrix) and name.indices:
        return [equation(at_index(name, name.indices[0], n), row) for n, row in enumerate(value, 1)]
    if not isinstance(name, Matrix) and isinstance(value, tuple) and isinstance(value[0], tuple):
        return [equation(name[k], row) for k, row in enumerate(value, 1)]
    return [equation(name, value)]


def _of_the_next(known: Indexed | Matrix) -> Expr:
    """x̃, as the working calls it."""
    parts = Name.of(name_of(known))
    name = str(replace(parts, accents=(*parts.accents, "tilde")))
    return known.named(vector(name)) if isinstance(known, Matrix) else Symbol(name)


def _row(entry: Indexed | Matrix, values: Mapping[Expr, Value]) -> tuple[Expr, ...]:
    return entry, *(as_typed(value, entry) for value in values[entry.base])
