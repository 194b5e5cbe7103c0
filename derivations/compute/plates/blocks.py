"""Instructions as a block of assignments to arrays, and the arrays that hold a problem's numbers."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct
from sympy import Basic, Dummy, Expr, Indexed, Symbol, preorder_traversal
from sympy.core.function import AppliedUndef

from derivations.columns import Rows, are_many, column_of, exact_decimals
from derivations.compute.calculator import MissingValueError
from derivations.compute.plates import tree
from derivations.compute.plates.algorithms import Assign, Instruction, Maximise, Normalise
from derivations.compute.plates.contractions import gathered
from derivations.compute.plates.translation import translated
from derivations.compute.plates.tree import Arrays, Call, Code, Lambda, Listed, Literal, Read, Statement, call
from derivations.errors import OutOfReachError
from derivations.notation import text
from derivations.phrases import words
from derivations.terms.binding import free_variables
from derivations.terms.context import Context, Value
from derivations.terms.matrices import Matrix
from derivations.terms.nodes import At, Partial
from derivations.terms.symbols import name_of, owner
from derivations.terms.unfolding import parts_of, unfold, variables_read

_LEAST_SHARED = 4  # nodes of a part that is worked out once if it is needed twice


class Block(Struct, frozen=True, dict=True):
    """``entries`` are the names that it sets, with their indices."""

    statements: tuple[Statement, ...]
    entries: tuple[Expr, ...] = ()

    @cached_property
    def inputs(self) -> tuple[Expr, ...]:
        """The names that it reads before it sets them."""
        read: list[Expr] = []
        assigned: set[Expr] = set()
        for statement in self.statements:
            read += (name for name in tree.names_read(statement.value) if name not in assigned)
            assigned.update(statement.names)
        return tuple(dict.fromkeys(read))

    @cached_property
    def outputs(self) -> tuple[Expr, ...]:
        return tuple(name for statement in self.statements for name in statement.names)

    def __add__(self, other: "Block") -> "Block":
        return Block(self.statements + other.statements, self.entries + other.entries)

    def leading_to(self, name: Expr) -> "Block":
        """Only the statements on which this name depends."""
        needed, kept = {name}, list[Statement]()
        for statement in reversed(self.statements):
            if not needed.isdisjoint(statement.names):
                kept.insert(0, statement)
                needed.update(tree.names_read(statement.value))
        return Block(tuple(kept))

    def run(self, arrays: Arrays) -> dict[Expr, Any]:
        """The arrays with those that it sets. An entry that does not exist is not a number."""
        if missing := [name for name in self.inputs if name not in arrays]:
            raise MissingValueError(missing[0])
        after = dict(arrays)
        with np.errstate(all="ignore"):
            for statement in self.statements:
                tree.execute(statement, after)
        return after


def block_of(
    instructions: Iterable[Instruction], context: Context, given: Collection[Expr], starts: Mapping[Expr, Expr] = {}
) -> Block:
    """A defined name that is not ``given`` is worked out first. ``starts`` says where a search for a name begins."""
    planner = _Planner(context, set(given), starts)
    for instruction in instructions:
        planner.add(instruction)
    return Block(tuple(_shared(planner.statements)), tuple(planner.entries))


def evaluated(formula: Expr, indices: Sequence[Symbol], context: Context, arrays: Arrays) -> Any:
    """The formula's array: an axis for each index, and then those of a matrix."""
    planner, result = _Planner(context, set(arrays), {}), Dummy("result")
    value = planner.code(formula, indices)
    return np.asarray(
        Block(tuple(_shared([*planner.statements, Statement((result,), value)]))).run(arrays)[result], float
    )


def indices_of(expr: Basic, context: Context) -> tuple[Symbol, ...]:
    """Its free indices, in the order in which they are written."""
    entries = (part for part in preorder_traversal(expr) if isinstance(part, Indexed))
    written = (index for entry in entries for index in entry.indices if index in free_variables(expr))
    return tuple(dict.fromkeys(i for i in written if i.is_Symbol and not context.domain_of(i).upper.is_infinite))


def arrays_of(values: Mapping[Expr, Value], context: Context) -> dict[Expr, Any]:
    """Sizes and labels are integers, since they count and pick. All else is in floats."""
    return {name: _array(value, is_label(name, context)) for name, value in values.items()}


def is_label(name: Expr, context: Context) -> bool:
    domain = context.domain_of(name)
    return domain.integer and not domain.upper.is_infinite


def value_of(array: Any) -> Value:
    """The shortest decimals that give these floats."""
    array = np.asarray(array, dtype=float)
    if array.ndim == 0:
        return next(exact_decimals([repr(float(array))]))
    return Rows(array) if are_many(array.size) else tuple(map(value_of, array))


def _array(value: Value, is_whole: bool) -> Any:
    if isinstance(value, tuple):
        floats = column_of(value).floats
        return floats.astype(int) if is_whole else floats
    return int(value) if value.is_Integer and abs(value) < 2**31 else float(value)


class _Planner:
    def __init__(self, context: Context, given: set[Expr], starts: Mapping[Expr, Expr]) -> None:
        self._context, self._given, self._starts = context, given, starts
        self.statements: list[Statement] = []
        self.entries: list[Expr] = []
        indices = {index for part in parts_of(context.definitions, context) for index in indices_of(part, context)}
        self._heads = {owner(head): head for head in context.definitions if _stands_alone(head, indices, context)}

    def add(self, instruction: Instruction) -> None:
        names = tuple(map(owner, instruction.names))
        if isinstance(instruction, Maximise):
            value = self._search(instruction)
        elif isinstance(instruction, Normalise):
            logarithm = Symbol(f"log_{name_of(instruction.name)}#")  # no name of a user's has that mark
            code = self.code(instruction.logarithm, instruction.name.indices)
            self.statements.append(Statement((logarithm,), code))
            value = call("softmax", Read(logarithm), axis=Literal(-1))
        else:
            value = self.code(instruction.formula, indices_of(instruction.name, self._context))
        self.statements.append(Statement(names, value))
        self.entries += instruction.names
        self._given.update(names)

    def code(self, formula: Expr, indices: Sequence[Symbol], varying: Collection[Expr] = ()) -> Code:
        """Defined names become arrays of their own: put in at a label, a sum over N rows would be made N times."""
        context = self._context
        moves = any(_moves_a_variable(part, context) for part in parts_of([formula], context))
        heads = {n: h for n, h in self._heads.items() if not moves and variables_read(h, context).isdisjoint(varying)}
        kept = dict.fromkeys((*self._given, *heads, *varying), ())
        plain = unfold(formula, Context(context.domains, context.definitions, values=kept))
        for name, head in heads.items():
            if name in free_variables(plain) and name not in self._given:
                self.add(Assign(head, context.definitions[head]))
        return translated(plain, indices, context)

    def _search(self, search: Maximise) -> Code:
        names = tuple(map(owner, search.domains))
        if square := [name for name in search.domains if isinstance(name, Matrix) and name.structure.is_symmetric]:
            raise OutOfReachError(words("running.no_search", name=text(square[0])))
        objective = Lambda(names, self._hoisted(self.code(gathered(search.objective, names), (), names), names))
        starts = Listed(tuple(Read(self._starts.get(name, name)) for name in names))
        ends = [[self.code(end, ()) for end in (domain.lower, domain.upper)] for domain in search.domains.values()]
        return call("maximise", objective, starts, Listed(tuple(Listed(tuple(pair)) for pair in ends)))

    def _hoisted(self, code: Code, varying: Collection[Expr]) -> Code:
        """What a search does not vary is worked out before it."""
        is_sum = any(isinstance(part, Call) or getattr(part, "sign", "") == "@" for part in tree.walk(code))
        if not is_sum or set(varying) & set(tree.names_read(code)):
            return tree.rebuilt(code, lambda part: self._hoisted(part, varying))
        self.statements.append(Statement((name := Dummy("statistic"),), code))
        return Read(name)


def _stands_alone(head: Expr, indices: set[Symbol], context: Context) -> bool:
    """Whether a definition speaks for all entries of a name, and its body has no other free index."""
    if not isinstance(head, Symbol | Indexed | Matrix):
        return False
    own = indices_of(head, context)
    is_general = len(own) == len(getattr(head, "indices", ()))
    is_only = sum(owner(other) == owner(head) for other in context.definitions) == 1
    return is_general and is_only and indices & free_variables(context.definitions[head]) <= set(own)


def _moves_a_variable(part: Basic, context: Context) -> bool:
    """Whether the names in it may stand for other numbers than they do outside it."""
    return isinstance(part, At | Partial) or (isinstance(part, AppliedUndef) and part not in context.definitions)


def _shared(statements: Sequence[Statement]) -> list[Statement]:
    """With a name for each part that would be worked out twice."""
    uses: Counter[Code] = Counter()

    def count(code: Code) -> None:
        uses[code] += 1
        for part in tree.parts_of(code) if uses[code] == 1 else ():
            count(part)

    for statement in statements:
        count(statement.value)
    named: dict[Code, Code] = {}
    result: list[Statement] = []

    def shortened(code: Code) -> Code:
        if code not in named and uses[code] > 1 and _is_worth_a_name(code):
            result.append(Statement((name := Dummy(_kind_of(code)),), tree.rebuilt(code, shortened)))
            named[code] = Read(name)
        return named.get(code) or tree.rebuilt(code, shortened)

    for statement in statements:
        value = named.get(statement.value) or tree.rebuilt(statement.value, shortened)
        result.append(Statement(statement.names, value))
        if len(statement.names) == 1 and _is_worth_a_name(statement.value):
            named.setdefault(statement.value, Read(statement.names[0]))
    return result


def _kind_of(code: Code) -> str:
    operator = code.sign if isinstance(code, tree.Operation) else code.function if isinstance(code, Call) else ""
    return {"-": "difference", "np.linalg.inv": "inverse", ".sum": "total"}.get(operator, "part")


def _is_worth_a_name(code: Code) -> bool:
    is_costly = isinstance(code, Call) and code.function.startswith("np.linalg")
    return not isinstance(code, Listed | tree.Subscript) and (is_costly or len(list(tree.walk(code))) > _LEAST_SHARED)
