"""Arrays whose axes have names, so that broadcasting and contraction can be worked out before anything is run."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from itertools import combinations
from string import ascii_lowercase
from typing import TypeAlias

from msgspec import Struct
from sympy import Dummy, Symbol

from derivations.compute.plates.tree import ALL, NEW_AXIS, Code, Literal, Subscript, call, operation

Axes: TypeAlias = tuple[Symbol, ...]


class Side(Dummy):
    """The axis of a matrix's rows or columns. A vector has only one."""


ROW, COLUMN = Side("d"), Side("e")


class Tensor(Struct, frozen=True):
    code: Code
    axes: Axes = ()

    def renamed(self, names: Mapping[Symbol, Symbol | None]) -> "Tensor":
        return Tensor(self.code, tuple(names.get(axis) or axis for axis in self.axes))

    def along(self, axes: Axes) -> Code:
        """The array as it broadcasts against one with these axes, among which are its own."""
        order = tuple(self.axes.index(axis) for axis in axes if axis in self.axes)
        code = self.code
        if order != tuple(sorted(order)):
            code = call(".T", code) if len(order) == 2 else call(".transpose", code, *map(Literal, order))
        places = [ALL if axis in self.axes else NEW_AXIS for axis in axes]
        while places and places[0] == NEW_AXIS:
            places.pop(0)
        while places and places[-1] == ALL:
            places.pop()
        return Subscript((code, *places)) if places else code


class Layout(Struct, frozen=True):
    """Puts axes in order: those of the observations, those of the groups, and then rows and columns."""

    is_of_groups: Callable[[Symbol], bool]

    def union(self, tensors: Sequence[Tensor]) -> Axes:
        widest = max((tensor.axes for tensor in tensors), key=len, default=())
        axes = tuple(dict.fromkeys((*widest, *(axis for tensor in tensors for axis in tensor.axes))))
        if axes == widest and not any(isinstance(axis, Side) for axis in axes):
            return axes
        return tuple(sorted(axes, key=lambda a: (a == COLUMN, a == ROW, isinstance(a, Side) or self.is_of_groups(a))))

    def mapped(self, function: Callable[..., Code], *tensors: Tensor) -> Tensor:
        """A function of the entries."""
        axes = self.union(tensors)
        return Tensor(function(*(tensor.along(axes) for tensor in tensors)), axes)

    def combined(self, sign: str, tensors: Sequence[Tensor]) -> Tensor:
        return reduce(lambda a, b: self.mapped(lambda x, y: operation(sign, x, y), a, b), tensors)

    def contracted(self, factors: Sequence[Tensor], summed: set[Symbol]) -> Tensor:
        """The product, summed over some axes. It never holds an array with all the axes unless a factor has them."""
        outside = [factor for factor in factors if summed.isdisjoint(factor.axes)]
        inside = _multiplied_in_pairs([factor for factor in factors if not summed.isdisjoint(factor.axes)], summed)
        outside += [factor for factor in inside if summed.isdisjoint(factor.axes)]
        inside = [factor for factor in inside if not summed.isdisjoint(factor.axes)]
        return self.combined("*", outside + ([self._summed(inside, summed)] if inside else []))

    def _summed(self, factors: Sequence[Tensor], summed: set[Symbol]) -> Tensor:
        axes = self.union(factors)
        is_plain = all(len(set(factor.axes)) == len(factor.axes) for factor in factors)
        if is_plain and len(axes) <= 2 and any(len(factor.axes) == len(axes) for factor in factors):
            return reduced(".sum", self.combined("*", factors), summed)
        letters = _letters(axes)
        kept = tuple(axis for axis in dict.fromkeys(axes) if axis not in summed)
        *inputs, output = ("".join(letters[axis] for axis in each) for each in (*(f.axes for f in factors), kept))
        return Tensor(call("np.einsum", Literal(f"{','.join(inputs)}->{output}"), *(f.code for f in factors)), kept)


def reduced(function: str, tensor: Tensor, summed: set[Symbol]) -> Tensor:
    places = tuple(place for place, axis in enumerate(tensor.axes) if axis in summed)
    kept = tuple(axis for axis in tensor.axes if axis not in summed)
    keywords = {"axis": Literal(places if len(places) > 1 else places[0])} if kept else {}
    return Tensor(call(function, tensor.code, **keywords), kept)


def _multiplied_in_pairs(factors: list[Tensor], summed: set[Symbol]) -> list[Tensor]:
    """With ``@`` for each two that it can join, vectors first."""
    uses = Counter(axis for factor in factors for axis in factor.axes)
    pairs = sorted(combinations(range(len(factors)), 2), key=lambda pair: sum(len(factors[i].axes) for i in pair))
    for i, j in pairs:
        left, right = factors[i], factors[j]
        if (left.axes[-1] not in right.axes or right.axes[0] not in left.axes) and right.axes[-1] == left.axes[0]:
            left, right = right, left  # which spares a transpose
        shared = [axis for axis in left.axes if axis in right.axes]
        if (
            len(shared) == 1
            and shared[0] in summed
            and uses[shared[0]] == 2
            and max(len(left.axes), len(right.axes)) < 3
        ):
            before, after = (tuple(axis for axis in each.axes if axis not in shared) for each in (left, right))
            product = operation("@", left.along((*before, *shared)), right.along((*shared, *after)))
            rest = [factor for place, factor in enumerate(factors) if place not in (i, j)]
            return _multiplied_in_pairs([*rest[:i], Tensor(product, before + after), *rest[i:]], summed)
    return factors


def _letters(axes: Axes) -> dict[Symbol, str]:
    letters: dict[Symbol, str] = {}
    for axis in dict.fromkeys(axes):
        wishes = (axis.name, *"defgh", *ascii_lowercase)
        letters[axis] = next(w for w in wishes if len(w) == 1 and w in ascii_lowercase and w not in letters.values())
    return letters
