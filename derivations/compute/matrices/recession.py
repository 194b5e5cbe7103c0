"""Whether a sum of concave terms f_n(a_nᵀθ) rises for ever in some direction, by linear programming."""

import numpy as np

from derivations.compute.matrices.entries import Entries
from derivations.errors import OutOfReachError
from derivations.phrases import words

_TIE = 1e-11  # a margin that counts as none, where the largest are about 1
_LEAST_GAIN = 1e-7
_ROWS_A_ROUND = 200
_TOLERANCES = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}


def has_direction_of_recession(rows: Entries, may_grow: Entries, may_shrink: Entries) -> bool:
    """Whether some direction moves a predictor a_nᵀθ, and moves each only in a way in which its term never falls.

    The rows are the a_n, and have full rank. The programme holds only the rows that an earlier solution has broken.
    """
    from scipy.optimize import linprog

    bounds = np.vstack([rows[~may_shrink], -rows[~may_grow]])
    # In these coordinates the columns are orthonormal, whatever their means and units.
    basis = np.linalg.inv(np.linalg.qr(rows, mode="r")) * np.sqrt(len(rows))
    gain, held = bounds.sum(axis=0) @ basis, np.zeros(len(bounds), dtype=bool)
    while True:
        limits = -bounds[held] @ basis
        best = linprog(-gain, A_ub=limits, b_ub=np.zeros(len(limits)), bounds=(-1, 1), options=_TOLERANCES)
        if not best.success:
            raise OutOfReachError(words("ascent.undecided"))
        direction = basis @ best.x
        margins = bounds @ direction
        rounding = _TIE + 16 * np.finfo(float).eps * np.maximum(rows.max(axis=0), -rows.min(axis=0)) @ abs(direction)
        broken = np.flatnonzero((margins < -rounding) & ~held)
        if not len(broken) or -best.fun < _LEAST_GAIN:
            return bool(
                len(margins) and margins.min() >= -rounding and margins.max() > max(_LEAST_GAIN, 100 * rounding)
            )
        held[broken[np.argsort(margins[broken])[:_ROWS_A_ROUND]]] = True
