"""Determinants and linear equations by Gaussian elimination, in any arithmetic."""

from derivations.numeric.evaluate.arithmetic import Arithmetic, Number
from derivations.numeric.evaluate.array import Grid
from derivations.numeric.evaluate.obstacles import Pole
from derivations.phrases import words


class Factorisation:
    """PA = LU, with both triangles in one table. It stops at the first column that has no pivot.

    A pivot counts as 0 if two thirds of its digits have cancelled. That does not depend on the scales of the rows.
    """

    def __init__(self, math: Arithmetic, rows: Grid) -> None:
        self._most_loss = math.number(10 ** (2 * math.digits // 3))
        self._math, self._table = math, [list(row) for row in rows]
        self._order, self._sign = list(range(len(rows))), 1
        self.is_singular = not all(map(self._eliminate, range(len(rows))))

    def determinant(self) -> Number:
        diagonal = [row[place] for place, row in enumerate(self._table)]
        return 0 if self.is_singular else self._math.product([self._sign, *diagonal])

    def solve(self, right: list[Number]) -> list[Number]:
        """The x with Ax = right."""
        if self.is_singular:
            raise Pole(words("undefined.singular"))
        math, x = self._math, [right[place] for place in self._order]
        for i, row in enumerate(self._table):
            x[i] = self._less(x[i], row[:i], x[:i])
        for i, row in reversed(list(enumerate(self._table))):
            x[i] = math.quotient(self._less(x[i], row[i + 1 :], x[i + 1 :]), row[i])
        return x

    def _less(self, start: Number, first: list[Number], second: list[Number]) -> Number:
        return -self._math.dot([-1, *first], [start, *second]) if first else start

    def _eliminate(self, j: int) -> bool:
        table, above, is_regular = self._table, list[Number](), False
        for i, row in enumerate(table):
            rest = self._less(row[j], row[: len(above)], above)
            if i < j:
                above.append(rest)
            elif not is_regular:
                # Noise stays in the table, or a perturbed evaluation would not show what depends on it.
                is_regular = bool(rest) and not self._is_noise(rest, row[j], row[:j], above)
            row[j] = rest
        if not is_regular:
            return False
        best = max(range(j, len(table)), key=lambda i: abs(table[i][j]))
        if best != j:
            table[j], table[best] = table[best], table[j]
            self._order[j], self._order[best] = self._order[best], self._order[j]
            self._sign = -self._sign
        for row in table[j + 1 :]:
            row[j] = self._math.quotient(row[j], table[j][j])
        return True

    def _is_noise(self, rest: Number, start: Number, first: list[Number], second: list[Number]) -> bool:
        if not (self._math.digits and first and rest):
            return False
        mass = abs(start) or max(abs(a * b) for a, b in zip(first, second, strict=True))
        return bool(abs(rest) * self._most_loss < mass)
