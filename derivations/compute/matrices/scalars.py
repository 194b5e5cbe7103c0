"""What the arrays need of ``Calculator``, which hands them its matrices and is asked in turn for all numbers."""

from collections.abc import Sequence
from typing import Any, Protocol

from sympy import Basic, Expr

from derivations.terms.context import Context, Value


class Scalars(Protocol):
    context: Context

    def __init__(self, context: Context) -> None: ...

    def __call__(self, expr: Basic) -> Expr: ...

    def shape(self, matrix: Expr) -> tuple[int, int]: ...

    def given(self, name: Expr) -> Value: ...

    def function(self, expr: Expr, variables: Sequence[Expr]) -> Any: ...
