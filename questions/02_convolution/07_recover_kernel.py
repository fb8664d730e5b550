"""Learn a kernel in one step

The chapter learned a kernel by many small steps downhill. When `y` is exactly the feature map of
`x`, with <<with_bias>>, there is a shorter way, because each output is a *linear* equation in the unknown
weights.

Write `recover_kernel`. `np.linalg.lstsq(A, t)[0]` is the vector `v` that brings `A @ v` closest to
`t`. There will always be more outputs than weights.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cnnlab.checks import Mistake
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import HALF, MOST, SLIP
from cnnlab.checks.form import borrow, vary

shared = borrow("_shared")

POINTS = 3
DIFFICULTY = 3
bias = vary(0, [-3, -2, -1, 1, 2, 3, 4, 5])
with_bias = f"**a bias of {bias}**" if bias else "no bias"
less_bias = f" {'-' if bias > 0 else '+'} {abs(bias)}" if bias else ""


SOLUTION = '''
def recover_kernel(x, y):
    """Return the kernel, of whatever shape, that turns the plane x into the feature map y."""
    fh = x.shape[0] - y.shape[0] + 1
    fw = x.shape[1] - y.shape[1] + 1
    windows = [x[i : i + fh, j : j + fw].ravel() for i, j in np.ndindex(y.shape)]
    weights = np.linalg.lstsq(np.array(windows), y.ravel()<<less_bias>>)[0]
    return weights.reshape(fh, fw)
'''


WHY = """
Output $(i, j)$ is the flattened window at $(i, j)$, dotted with the flattened kernel. With the
windows as the rows of a matrix, the whole convolution is one matrix product, and least squares
undoes it. Chapter 10 uses the same matrix to make convolution fast. The short cut ends here,
though: once a non-linearity and more layers follow the kernel, the equations are no longer linear,
and small steps are what is left.
"""

HINTS = [
    "The shapes of x and y tell you the kernel's shape.",
    "Each output is one equation: its window, flattened, dotted with the flat kernel.",
    "Stack the flat windows as the rows of A. The right-hand side is y.ravel(), less any bias.",
]

slid = borrow("feature_maps").slid


def solved_kernel(x, y):
    size = tuple(np.subtract(x.shape, y.shape) + 1)
    windows = sliding_window_view(x, size).reshape(y.size, -1)
    return np.linalg.lstsq(windows, y.ravel() - bias)[0].reshape(size)


def cases(rng):
    for size, window in [((4, 4), (2, 2)), ((4, 5), (1, 3)), ((7, 7), (3, 3)), ((9, 7), (3, 2))]:
        x = reals(rng, *size)
        yield x, slid(x, integers(rng, *window)) + bias
    for size, window in [((8, 8), (3, 3)), ((8, 11), (2, 4))]:
        x = reals(rng, *size)
        yield x, slid(x, reals(rng, *window)) + bias


reference = solved_kernel
TOLERANCE = 1e-2


def one_smaller(x, y):
    fh, fw = np.subtract(x.shape, y.shape)
    return solved_kernel(x[:-1, :-1], y) if fh and fw else np.zeros((fh, fw))


MISTAKES = [
    shared.flipped_kernel(lambda x, y: np.flip(solved_kernel(x, y))),
    Mistake(
        "kernel left flat",
        "The weights are right, but they are in one row. Give them the kernel's shape.",
        lambda x, y: solved_kernel(x, y).ravel(),
        credit=SLIP,
    ),
    shared.oblong(only_when=lambda x, y: x.shape[0] != x.shape[1]),
    Mistake(
        "kernel one too small",
        "The kernel is one short each way. An output is H - F + 1 high, so F is H minus its height, plus 1.",
        one_smaller,
        credit=MOST,
    ),
]
RARER = [
    *(
        Mistake(
            "outputs in another order",
            "The windows and the outputs are listed in different orders, so each equation has the wrong right-hand side.",
            like,
            credit=MOST,
        )
        for like in [
            {"y.ravel()": "y.T.ravel()"},
            {"i, j in np.ndindex(y.shape)": "j, i in np.ndindex(y.T.shape)"},
        ]
    ),
    Mistake(
        "kernel's shape swapped",
        "The weights are right, but they are folded with the height and the width exchanged.",
        {"reshape(fh, fw)": "reshape(fw, fh)"},
        credit=SLIP,
    ),
    Mistake(
        "windows flattened by columns",
        "The windows are flattened in one order, and the weights are folded in the other.",
        {"fw].ravel()": "fw].T.ravel()"},
        credit=SLIP,
    ),
    Mistake(
        "kernel taken to be square",
        "The kernel's height and width may differ. Find each from its own axis.",
        {"x.shape[1] - y.shape[1]": "x.shape[0] - y.shape[0]"},
        credit=MOST,
    ),
    Mistake(
        "fails unless the kernel is 3×3",
        "It is right for a 3×3 kernel. The shapes of x and y tell you the kernel's.",
        only_when=lambda x, y: x.shape != (y.shape[0] + 2, y.shape[1] + 2),
        credit=HALF,
    ),
]
CREDITS = {"flipped kernel": SLIP, "fails when height and width differ": MOST}
