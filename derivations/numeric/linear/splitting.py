"""A long product to twice the digits of a float. XᵀX needs them if a column of X has a large mean."""

from typing import Any

import numpy as np

_WORST_CONDITION = 1e5


def needs_more_digits(first: Any, second: Any, product: Any) -> bool:
    """Whether a row and a column are all but parallel, as in Xᵀy, or a square product is close to singular."""
    if product.shape[0] != product.shape[1]:
        squares = np.outer(np.einsum("ij,ij->i", first, first), np.einsum("ij,ij->j", second, second))
        return bool((product**2 > (1 - 1 / _WORST_CONDITION) * squares).any())
    if not (roots := np.sqrt(np.abs(product.diagonal()))).all():
        return False
    sizes = np.linalg.svd(product / roots / roots[:, None], compute_uv=False)
    return bool(sizes[0] > _WORST_CONDITION * sizes[-1])


def product_in_parts(first: Any, second: Any) -> tuple[list[Any], Any]:
    """Three matrices that are free of rounding error, and a small rest. All four add up to the product."""
    bits = (52 - len(second).bit_length()) // 2
    (a, b, c), (d, e, f) = _parts(first, bits, axis=1), _parts(second, bits, axis=0)
    return [a @ d, a @ e, b @ d], a @ f + b @ (e + f) + c @ second


def _parts(matrix: Any, bits: int, axis: int) -> tuple[Any, Any, Any]:
    """The leading bits of its entries, counted from the largest along the axis, the next as many, and the rest."""
    unit = 2.0 ** (np.frexp(np.abs(matrix).max(axis=axis, keepdims=True))[1] - bits)
    head = np.rint(matrix / unit) * unit
    rest, unit = matrix - head, unit / 2**bits
    middle = np.rint(rest / unit) * unit
    return head, middle, rest - middle
