r"""Split a kernel in two

Some kernels are a column times a row. Sobel's is one:

$$
\begin{pmatrix} -1 & 0 & 1 \\ -2 & 0 & 2 \\ -1 & 0 & 1 \end{pmatrix} = \begin{pmatrix} 1 \\ 2 \\ 1 \end{pmatrix} \begin{pmatrix} -1 & 0 & 1 \end{pmatrix}.
$$

Convolving with the column and then with the row gives the same map, for about $FH + FW$
multiply-adds for each output, in place of $FH \cdot FW$. Write a function that splits such a kernel. Any
pair for which `np.outer(column, row)` is the kernel will pass. The kernel may hold zeros, but not
only zeros.
"""

import numpy as np

from cnnlab.checks import Wrong
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.compare import numeric, same
from cnnlab.checks.credit import HALF, SLIP, SOME

POINTS = 2
DIFFICULTY = 2


def split_kernel(kernel):
    """kernel is (FH, FW), and can be split. Return (column, row), of lengths FH and FW."""
    i, j = np.unravel_index(np.abs(kernel).argmax(), kernel.shape)
    return kernel[:, j], kernel[i] / kernel[i, j]


WHY = r"""
If $w_{ab} = c_a r_b$, then $w_{aj} \, w_{ib} = w_{ab} \, w_{ij}$. So any column times any row gives
the kernel, multiplied by the weight at which they cross. Divide by that weight, and choose the
largest so that it is not zero. A learned kernel seldom splits, but a network can be built from thin
kernels to begin with. Chapter 12 makes the same kind of split between space and depth.
"""

HINTS = [
    "Every row of such a kernel is a multiple of every other, unless that one is zeros.",
    "Take the row and the column through one weight. By what factor is their product out?",
    "The weight of largest magnitude is never zero.",
]


def kernels(rng):
    for column, row in [
        ([2, -1], 2 * integers(rng, 3)),
        (reals(rng, 4) + 3, reals(rng, 3) - 3),
        ([0, 3, -1], integers(rng, 2)),
        (-np.abs(integers(rng, 2)), [0, 0, 2]),
        ([-1, 0, 1], [0, -1, 0, 1, 0]),
        ([1.5, 4], [2, -1, -1]),
    ]:
        yield np.outer(np.array(column, float), np.array(row, float))


def judge(answer, rng):
    if not callable(answer):
        raise Wrong(None, "The answer should be a function of a kernel.")
    faults = [fault_in(answer(kernel), kernel) for kernel in kernels(rng)]
    first = next(filter(None, faults), None)
    if first is None:
        return "Two thin convolutions do the work of each of these kernels."
    earned = sum(fault.credit if fault else 1 for fault in faults) / len(faults)
    raise Wrong(first.name, first.message, first.pictures, min(earned, SLIP))


def fault_in(pair, kernel):
    """Return what is wrong with one split, with the credit for that kernel, or None."""
    parts = list(map(numeric, pair)) if isinstance(pair, tuple | list) else []
    vectors = [part.ravel() for part in parts if part is not None]
    if len(parts) != 2 or len(vectors) != 2:
        return Wrong(None, "The function should return a pair of 1-D arrays: (column, row).")
    product = np.outer(*vectors)
    if same(kernel, product):
        return None
    shown = {"kernel": kernel, "np.outer of your pair": product}
    if same(kernel.T, product):
        return Wrong(
            "row before column", "The column comes first, and has FH weights.", shown, SLIP
        )
    if not (np.isfinite(product).all() and product.any()):
        message = "In this kernel, the row or column that you start from, or the number that you divide by, is zero."
        return Wrong("built on a zero", message, shown)
    if product.shape != kernel.shape:
        return Wrong(None, "The column should have FH weights, and the row FW.", shown)
    is_column_right = np.linalg.matrix_rank(np.hstack([kernel, product]), rtol=1e-6) == 1
    is_row_right = np.linalg.matrix_rank(np.vstack([kernel, product]), rtol=1e-6) == 1
    if is_column_right and is_row_right:
        message = "The pattern is right, but every weight is out by the same factor. The kernel's scale must be in the pair exactly once."
        return Wrong("wrong scale", message, shown, HALF)
    if is_column_right or is_row_right:
        wrong = "row" if is_column_right else "column"
        message = f"The column times the row is not the kernel. Your {wrong} is not a multiple of the kernel's {wrong}s."
        return Wrong("one factor wrong", message, shown, SOME)
    return Wrong(None, "The column times the row is not the kernel.", shown)
