"""The equations that later rows may be solving."""

from collections.abc import Mapping

from msgspec import Struct, field
from msgspec.structs import replace
from sympy import Expr, IndexedBase, Piecewise, Symbol
from sympy.core.function import AppliedUndef

from derivations.checking.interpret.page_context import PageContext
from derivations.checking.page.heads import (
    are_alike,
    differentiated_by,
    estimated,
    head_of,
    indices_of,
    is_constant,
    is_variable,
    names_in,
    unknown_in,
    variable_of_slope,
)
from derivations.checking.page.outline import Operand, Statement
from derivations.terms.matrices import Matrix, is_number
from derivations.terms.nodes import At, Indicator, Partial
from derivations.terms.symbols import name_of
from derivations.terms.written import Minus, Terms

_REMEMBERED = 4
_MOST_KEPT = 200


class Equation(Struct, frozen=True, eq=False):
    """residual = 0, which ends at the side ``last``. ``unknown`` is the variable of the derivative it comes from."""

    residual: Expr
    statement: Statement
    last: Operand
    unknown: Expr | None = None
    is_solved: bool = False
    is_unwritten: bool = False  # the page gives the likelihood, and no derivative


class Equations(Struct, frozen=True):
    """Those of one section, the latest first, and the solutions found in it."""

    recent: tuple[Equation, ...] = ()
    solutions: Mapping[Expr, Expr] = field(default_factory=dict)

    def with_derivative(self, statement: Statement, page: PageContext) -> "Equations":
        """A first derivative may be set to zero next, in a formula or in words."""
        signs = ["=", *(sign.sign for sign in statement.signs)]
        sides = [(o, page.expr(o)) for o, sign in zip(statement.operands, signs, strict=True) if sign == "="]
        opening = (expr.args[0] if isinstance(expr, At) else expr for _, expr in sides[:2])
        first = next((expr for expr in opening if isinstance(expr, Partial)), None)
        values = [(operand, expr) for operand, expr in sides if expr is not None and not is_constant(expr)]
        if values[1:] and (variable := variable_of_slope(values[0][1])):
            return self._with(Equation(values[-1][1], statement, values[-1][0], variable))
        if first is None or len(first.args) != 2 or not values:
            return self._with_likelihood(statement)
        last, value = values[-1]
        residual = value if value != first or not first.args[0].has(AppliedUndef) else first
        return self._with(Equation(residual, statement, last, differentiated_by(first)[0]))

    def _with_likelihood(self, statement: Statement) -> "Equations":
        """An estimate may follow ℓ(θ) with no derivative shown."""
        head = head_of(statement.operands[0].expr)
        label = head.name if head and statement.equals and statement.equals[-1].expr is not None else None
        if not isinstance(label, AppliedUndef) or label.name not in ("L", "ell", "l") or len(label.args) != 1:
            return self
        unknown, last = label.args[0], statement.equals[-1]
        is_whole = isinstance(unknown, Symbol | Matrix) and is_number(last.expr)
        if not is_whole or statement.exprs[-1].has(Indicator, Piecewise) or estimated(name_of(unknown)):
            return self
        return self._with(Equation(Partial(last.expr, unknown), statement, last, unknown, is_unwritten=True))

    def with_row(self, statement: Statement, unknown: Expr | None = None) -> "Equations":
        left, right = statement.exprs[:2]
        if not are_alike(left, right):
            return self
        is_solved = isolates(statement, unknown)
        residual = left if right == 0 and not is_number(left) else Terms(left, Minus(right))
        equations = self._with(Equation(residual, statement, statement.operands[1], unknown, is_solved))
        if not is_solved or (head := head_of(left)) is None:
            return equations
        recent = tuple(replace(e, is_solved=True) if e.unknown == unknown else e for e in equations.recent)
        solution = {} if indices_of(unknown) or isinstance(unknown, IndexedBase) else {unknown: head.undo(right)}
        return Equations(recent, {**equations.solutions, **solution})

    def candidates(self, at: Statement) -> list[Equation]:
        """The last equation if it is near, and the latest ones for each unknown that the statement mentions."""
        recent = [equation for equation in self._at(at).recent if equation.statement is not at]
        names = {estimated(name) or name for expr in at.exprs[:2] for name in names_in(expr)}
        derived = [e for e in recent if e.unknown is not None and name_of(e.unknown) in names][:_REMEMBERED]
        latest = [e for e in recent[:1] if at.position - e.statement.position <= _REMEMBERED and e not in derived]
        return [self._with_solutions(equation, names) for equation in latest + derived]

    def are_solved_by(self, at: Statement) -> bool:
        """Whether the statement gives the solution for the variable of a derivative in its section."""
        return any(isolates(at, equation.unknown) for equation in self.candidates(at))

    def _at(self, statement: Statement) -> "Equations":
        return self if self.recent and self.recent[0].statement.section == statement.section else Equations()

    def _with(self, equation: Equation) -> "Equations":
        own = self._at(equation.statement)
        return replace(own, recent=(equation, *own.recent[:_MOST_KEPT]))

    def _with_solutions(self, equation: Equation, kept: set[str]) -> Equation:
        """The equation with the other unknowns put in, where they have been solved for and the row has lost them."""
        residual = equation.residual
        for unknown, value in reversed(list(self.solutions.items())):
            if unknown != equation.unknown and name_of(unknown) in names_in(residual) - kept:
                residual = At(residual, unknown, value)
        return equation if residual == equation.residual else replace(equation, residual=residual)


def isolates(statement: Statement, unknown: Expr | None) -> bool:
    """Whether its first relation gives a formula for the unknown, or for its estimate."""
    left, right = statement.exprs[:2]
    head = unknown_in(left)
    if head is None or unknown is None or not is_variable(head.name) or is_constant(right):
        return False
    name = name_of(head.name)
    return name_of(unknown) in (name, estimated(name)) and name not in names_in(right)
