"""A name as a number, a matrix, an entry of one, or the identity."""

import re

from sympy import Basic, Expr, Indexed, IndexedBase, Integer, S, Symbol
from sympy.core.function import AppliedUndef

from derivations.reading.names.drafts import in_plain
from derivations.reading.shapes.keys import Key, is_name
from derivations.reading.shapes.sizes import outline, unknown_size
from derivations.reading.shapes.trial import Trial, Typed, applied, fixed, refused
from derivations.terms.matrices import NUMBER, Entry, Identity, Matrix, Shape, Structure
from derivations.terms.symbols import Name, name_of, vector

_SIZE_OF_IDENTITY = re.compile(r"(\w+?)(?:×\1)?")


def is_identity(key: Key) -> bool:
    """Whether it is spelt I, I_n or I_{n×n}."""
    name = Name.of(key.name)
    return name.stem == "I" and not (name.accents or name.superscript or key.is_call) and key.indices < 2


def named(name: Expr, trial: Trial) -> Typed:
    key = Key.of(name)
    if key not in trial.names and not key.indices and key.twin in trial.names:
        key = key.twin
    indices = tuple(name.indices) if isinstance(name, Indexed) else ()
    is_taken = key in trial.names or key.twin in trial.names or any(index in trial.ranges for index in indices)
    if is_identity(key) and not is_taken:
        return _identity(name, trial)
    if trial.names.get(key, NUMBER) != NUMBER:
        return _matrix(key, indices, trial)
    return _entry(key, indices, trial) or fixed(in_plain(name))


def called(call: AppliedUndef, trial: Trial) -> Typed:
    """A function to numbers keeps its arguments. The vector φ(x_n) is a name, with the index n."""
    key, arguments = Key.of(call), [trial.typed(argument) for argument in call.args]
    if (shape := trial.names.get(key, NUMBER)) == NUMBER:
        return applied(call.func, NUMBER, *arguments)
    if not all(is_name(argument) and name_of(argument) not in trial.varied for argument in call.args):
        return refused(shape, "shaping.matrix_function")
    base = vector(f"{call.name}({','.join(map(name_of, call.args))})")
    indices = tuple(index for argument in call.args for index in getattr(argument, "indices", ()))
    return _labelled(base[indices] if indices else base, shape, Structure.GENERAL, trial)


def written_size(text: str) -> Expr:
    return Integer(text) if text.isdigit() else Symbol(text)


def _identity(name: Expr, trial: Trial) -> Typed:
    written = _SIZE_OF_IDENTITY.fullmatch(Name.of(name_of(name)).subscript)
    size = name.indices[0] if isinstance(name, Indexed) else written_size(written[1]) if written else unknown_size()
    return Typed((size, size), lambda: Identity(trial.size(size)))


def _matrix(key: Key, indices: tuple[Expr, ...], trial: Trial) -> Typed:
    # The values of a name are nested by its indices, so the vectors x and x_n cannot share one.
    others = (other for other, shape in trial.names.items() if other.name == key.name and shape != NUMBER)
    is_shared = any(other.indices > key.indices for other in others) or (key.name in trial.stacked and not key.indices)
    base = vector(key.name + "_" * is_shared)
    structure = trial.structures.get(key.plain, Structure.GENERAL)
    return _labelled(base[indices] if indices else base, trial.names[key], structure, trial)


def _labelled(label: IndexedBase | Indexed, shape: Shape, structure: Structure, trial: Trial) -> Typed:
    return Typed(shape, lambda: Matrix(label, trial.size(shape[0]), trial.size(shape[1]), structure))


def _entry(key: Key, indices: tuple[Expr, ...], trial: Trial) -> Typed | None:
    """x_i beside the vector x, x_{ni} beside the vector x_n, and A_{ij} beside the matrix A."""
    wholes = [Key(key.name, key.indices - rank, is_bold) for rank in (1, 2) for is_bold in (True, False)]
    for whole in wholes if key.name not in trial.stacked else ():
        shape = trial.names.get(whole, NUMBER)
        if sum(outline(shape)) == key.indices - whole.indices:
            places = iter(indices[whole.indices :])
            row, column = (S.One if size == 1 else next(places) for size in shape)
            if not all(_runs_through(place, size, trial) for place, size in zip((row, column), shape, strict=True)):
                return refused(NUMBER, "shaping.counted_from_zero")
            return applied(Entry, NUMBER, _matrix(whole, indices[: whole.indices], trial), fixed(row), fixed(column))
    return None


def _runs_through(index: Basic, size: Expr, trial: Trial) -> bool:
    """Whether it counts entries from 1. A sum over them tells a size that is not yet known."""
    first, last = trial.ranges.get(index, (index, None))
    if first == 1 and isinstance(last, Symbol | Integer) and last not in trial.ranges:
        trial.sizes.unify(size, last)
    return bool(first != 0)
