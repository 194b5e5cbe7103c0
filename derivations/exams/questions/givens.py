"""The model and its numbers, as a worksheet states them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from pydantic import JsonValue
from sympy import Basic, Expr, Indexed, Integer, Symbol

from derivations.compute.digits import typed
from derivations.inference.core.arrays import matrices_of
from derivations.inference.core.problem import Problem
from derivations.inference.core.worked import as_typed, equation
from derivations.phrases import words
from derivations.proof.derivation import Derivation, Part, Table
from derivations.teaching.pages.pages import derivation_blocks, run_on
from derivations.terms.binding import at_index, depends
from derivations.terms.context import Value
from derivations.terms.matrices import Matrix
from derivations.terms.symbols import Name, name_of, owner, vector
from render.document import Block, Row, Steps

_LONGEST_LINE = 22  # em


def blocks_of(parts: Iterable[Part]) -> list[Block]:
    return list(derivation_blocks(Derivation("", words("example.title"), tuple(parts)), title_level=None))


def unmarked(blocks: Iterable[Block]) -> list[Block]:
    """The blocks without the verdicts and reasons, which a question has no use for."""
    return [_bare(block) if isinstance(block, Steps) else block for block in blocks]


def numbers_given(problem: Problem, as_counts: bool) -> Iterator[Part]:
    """The settings, and then all of the data: in a sentence, or in a table beside what else is known of each."""
    model, values = problem.model, problem.values
    x = model.observation.whole(model.observation.variate)
    each = [known for known in model.knowns if depends(known, model.index) and owner(known) in values]
    apart = {model.size, owner(x), *(map(owner, each) if problem.has_data else ())}
    matrices = {matrix.base: matrix for matrix in matrices_of(model)}
    stated = {matrices.get(name, name): value for name, value in values.items() if name not in apart}
    if settings := tuple(each for name, value in stated.items() for each in _equations(name, value)):
        yield words("example.settings", settings=settings)
    if problem.at_knowns:
        inputs = tuple(equation(_of_the_next(name), value) for name, value in problem.at_knowns.items())
        yield words("exam_given.next", inputs=inputs)
    if not problem.has_data:
        return
    size, rows = equation(model.size, values[model.size]), values[owner(x)]
    if as_counts and not isinstance(rows[0], tuple):
        tally = Counter(rows)
        yield words("exam_given.counts", size=size)
        yield Table((x, *map(as_typed, tally)), ((words("exam_given.count"), *map(Integer, tally.values())),))
    elif each:
        yield words("exam_given.table", size=size)
        positions = (str(n) for n in range(1, len(rows) + 1))
        yield Table((model.index, *positions), tuple(_row(entry, values) for entry in (*each, x)))
    else:
        data = tuple(as_typed(row, x) for row in rows)
        yield words("exam_given.data" if rows[1:] else "exam_given.datum", size=size, data=data)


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
    return [equation(name, value)]


def _of_the_next(known: Indexed | Matrix) -> Expr:
    """x̃, as the working calls it."""
    parts = Name.of(name_of(known))
    name = str(replace(parts, accents=(*parts.accents, "tilde")))
    return known.named(vector(name)) if isinstance(known, Matrix) else Symbol(name)


def _row(entry: Indexed | Matrix, values: Mapping[Expr, Value]) -> tuple[Expr, ...]:
    return entry, *(as_typed(value, entry) for value in values[entry.base])
