"""Sums, products and stacks over the rows of the data whose bodies hold matrices, for many rows at a time."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from sympy import Product, Sum

from derivations.numeric.evaluate.array import Value, size_of
from derivations.numeric.evaluate.bulk import Bulk, Floats, in_floats
from derivations.numeric.evaluate.frame import Code, Frame
from derivations.numeric.evaluate.obstacles import LogOfZero
from derivations.numeric.linear.floats import Crowded, InFloats, Outer
from derivations.terms.matrices import Stack


def in_batches(kind: type, is_matrix: bool, body: Code, index: str, frame: Frame, span: range) -> Value | None:
    """None if it has to be found row by row."""
    floats = InFloats(frame)
    if isinstance(frame.math, Bulk):
        return None
    frame.source.budget.spend((100 + len(span) // 200) * body.size)

    def matrices(rows: range) -> Value:
        value = Bulk(frame, rows, Floats).run(body, index)
        if isinstance(value, Outer) and kind is Sum:
            return value.columns.T @ value.rows
        terms = np.broadcast_to(floats.array(value), (len(rows), *size_of(value)))
        return terms[:, 0] if kind is Stack else np.tensordot(np.ones(len(rows)), terms, 1)

    with suppress(TypeError, FloatingPointError, LogOfZero), np.errstate(all="raise"):
        if is_matrix:
            parts = _batched(matrices, span)
            return floats.value(np.concatenate(parts) if kind is Stack else sum(parts))
        parts = _batched(lambda rows: in_floats(kind, body, index, frame, rows), span)
        if kind in (Sum, Product) or len(parts) == 1:
            return frame.math.product(parts) if kind is Product else frame.math.total(parts)
    return None


def _batched(work: Callable[[range], Value], span: range) -> list[Value]:
    """The batches are as long as memory allows."""
    length = len(span)
    while True:
        try:
            return [work(span[start : start + length]) for start in range(0, len(span), length)]
        except Crowded as crowded:
            length = min(crowded.rows, length - 1)
