"""A sum of squares over the observations, put in terms of means, scatter matrices and the design matrix."""

from collections.abc import Callable

from msgspec import Struct, field
from msgspec.structs import replace
from sympy import Add, Expr, Indexed, Mul, S, Sum, Tuple

from derivations.algebra.matrices import backwards, tidied
from derivations.algebra.sums import total
from derivations.inference.core.analysis import Analysis
from derivations.terms.binding import depends, peel, substitute
from derivations.terms.matrices import Diagonal, Dot, Matrix, Ones, Stack, Structure, Trace, is_number, shape_of
from derivations.terms.products import dot, trace, transposed
from derivations.terms.symbols import Name, name_of, vector
from derivations.terms.written import Factors, Terms


class Square(Struct, frozen=True):
    """Σ_n weight · residualᵀ middle residual. The middle is the same for all n, and is 1 for numbers."""

    weight: Expr
    residual: Expr
    middle: Expr
    limits: Tuple

    @classmethod
    def of(cls, ranged: Sum, unknowns: tuple[Expr, ...]) -> "Square | None":
        """None unless the residual is linear in the data, and the weight is known."""
        body, index, *ends = peel(ranged)
        varying = [factor for factor in Mul.make_args(body) if depends(factor, *unknowns)]
        match varying:
            case [form] if form.is_Pow and form.exp == 2:
                residual, middle = form.base, S.One
            case [Dot(args=(first, *inner, residual)) as form] if first == transposed(residual):
                middle = dot(*inner)
            case _:
                return None
        if depends(middle, index) or data_in(residual, index, unknowns) is None:
            return None
        return cls(body / form, residual, middle, Tuple(index, *ends))

    @property
    def expr(self) -> Expr:
        return Sum(self.weight * self.form(self.residual), self.limits)

    def form(self, residual: Expr) -> Expr:
        return dot(transposed(residual), self.middle, residual)

    @property
    def constant(self) -> Expr:
        """The part of the residual that is the same for all observations."""
        return Add(*(term for term in Add.make_args(self.residual) if not depends(term, self.limits[0])))


def data_in(residual: Expr, index: Expr, unknowns: tuple[Expr, ...]) -> list[Expr] | None:
    """The known numbers and vectors, one of each for an observation, in which the residual is linear."""
    varying = [part for part in residual.args if depends(part, index)]
    if not varying:
        return []
    if isinstance(residual, Dot) and is_number(residual) and varying == [residual.args[0]]:
        return data_in(backwards(residual), index, unknowns)
    if (
        residual.is_Add
        or (residual.is_Mul and len(varying) == 1)
        or (isinstance(residual, Dot) and varying == [residual.args[-1]])
    ):
        parts = [data_in(part, index, unknowns) for part in varying]
        return None if None in parts else list(dict.fromkeys(datum for part in parts for datum in part or ()))
    return None if depends(residual, *unknowns) or shape_of(residual)[1] != 1 else [residual]


def stacked(column: Expr, limits: Tuple, name: Callable[[Expr], Expr], unknowns: tuple[Expr, ...]) -> Expr:
    """The matrix whose n-th row is the transpose of this: y - Xw for y_n - wᵀx_n. ``name`` gives X for x_n."""
    index, _, size = limits
    if not depends(column, index):
        return dot(Ones(size), transposed(column))
    if data_in(column, index, unknowns) == [column]:
        return name(column)
    if column.is_Add:
        return Add(*(stacked(term, limits, name, unknowns) for term in column.args))
    if isinstance(column, Dot) and depends(column.args[0], index):
        column = backwards(column)
    (varying,) = (part for part in column.args if depends(part, index))
    constant = dot(*(part for part in column.args if part != varying))
    return dot(stacked(varying, limits, name, unknowns), transposed(constant))


class Reduction(Struct):
    """New names, and the rows that lead from a sum of squares to a formula in them. Each row has its reason."""

    analysis: Analysis
    definitions: dict[Expr, Expr] = field(default_factory=dict)
    rows: list[tuple[Expr, str]] = field(default_factory=list)
    _means: dict[Expr, Expr] = field(default_factory=dict)

    def reduce(self, square: Square) -> None:
        unknowns, between = self.analysis.model.unknowns, S.Zero
        original = square
        if depends(square.constant, *unknowns):
            square, between = self._about_the_means(square)
            self._write(square.expr, between, "squares.about_the_mean")
        if depends(square.residual, *unknowns):
            residual = original.residual - original.constant if self._means else original.residual
            self._write(self._with_design(replace(square, residual=residual)), between, "squares.stacked")
        elif depends(square.middle, *(unknown for unknown in unknowns if isinstance(unknown, Matrix))):
            scatter = Sum(square.weight * dot(square.residual, transposed(square.residual)), square.limits)
            self._write(Trace(Dot(square.middle, scatter)), between, "squares.trace_trick")
            name = self.named(scatter, Structure.SYMMETRIC, "S", "C", "Q")
            self._write(trace(dot(square.middle, name)), between, "squares.scatter")

    def named(self, body: Expr, structure: Structure, *wishes: str) -> Expr:
        symbol = self.analysis.names.symbol(*wishes)
        if any(name_of(name) == symbol.name and other != body for name, other in self.definitions.items()):
            return self.named(body, structure, *wishes, symbol.name)
        name = symbol if is_number(body) else Matrix(vector(symbol.name), *shape_of(body), structure)
        self.definitions[name] = body
        return name

    def rows_of(self, datum: Expr, limits: Tuple) -> Expr:
        """X for x_n, and y for y_n. They hold the deviations from the means, once those have been named."""
        letter = Name.of(self._letter(datum))
        stem = letter.stem if is_number(datum) else letter.stem.capitalize()
        # The empty subscript tells the vector y from the numbers y_n, and is not printed.
        spelling = f"{stem}_c" if self._means else f"{stem}_" if stem == letter.stem else stem
        rows = Stack(transposed(datum - self._means.get(datum, S.Zero)), limits)
        return self.named(rows, Structure.GENERAL, spelling)

    def _write(self, within: Expr, between: Expr, reason: str) -> None:
        self.rows.append((within if between == 0 else Terms(within, between), reason))

    def _about_the_means(self, square: Square) -> tuple[Square, Expr]:
        """The squares within the data, and what lies between their means and the unknowns."""
        mass = total(square.weight, square.limits)
        for datum in data_in(square.residual, square.limits[0], self.analysis.model.unknowns) or ():
            mean = Sum(square.weight * datum, square.limits) / mass
            self._means[datum] = self.named(mean, Structure.GENERAL, f"{Name.of(self._letter(datum)).stem}bar")
        deviations = {datum: datum - mean for datum, mean in self._means.items()}
        within = tidied(substitute(square.residual - square.constant, deviations))
        between = square.form(tidied(substitute(square.residual, self._means)))
        return replace(square, residual=within), Factors(mass, between)

    def _with_design(self, square: Square) -> Expr:
        unknowns = self.analysis.model.unknowns
        residuals = stacked(square.residual, square.limits, lambda datum: self.rows_of(datum, square.limits), unknowns)
        weights = Diagonal(Stack(square.weight, square.limits))
        middle = S.One if square.weight == 1 else self.named(weights, Structure.DIAGONAL, "R", "W")
        return trace(dot(square.middle, transposed(residuals), middle, residuals))

    @staticmethod
    def _letter(datum: Expr) -> str:
        return name_of(datum) if isinstance(datum, Matrix | Indexed) else "z"
