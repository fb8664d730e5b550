r"""col2im, by hand

A plane of 2 rows and 4 columns met a 2×2 kernel, at stride 1. The backward pass has reached

$$
\frac{\partial L}{\partial X_\text{col}} = <<columns>>.
$$

Find the gradient at the plane itself, as a list of rows.
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, SOME
from cnnlab.checks.form import borrow, vary_each

shared = borrow("_shared")

POINTS = 1
DIFFICULTY = 1
VARIES_SINCE = 2
columns = vary_each([[1, 2, 3], [4, 5, 6], [-1, 0, 2], [3, -2, 1]], range(-3, 8))
patches = columns.T.reshape(3, 2, 2)


def laid(patches, keep=1, order=range(3)):
    """Return the plane. With keep=0, a patch replaces what it covers."""
    plane = np.zeros((2, 4), int)
    for j in order:
        plane[:, j : j + 2] = keep * plane[:, j : j + 2] + patches[j]
    return plane


ANSWER = laid(patches).tolist()

WHY = """
The first column is the patch with top row $<<patches[0, 0]>>$ and bottom row $<<patches[0, 1]>>$. The second lies one
step to the right, so its <<patches[1, 0, 0]>> lands on the <<patches[0, 0, 1]>>, and its <<patches[1, 1, 0]>> on the <<patches[0, 1, 1]>>. The four middle pixels were each
copied twice, and get a sum of two numbers. As a test, the result must add up to what the matrix
does: <<columns.sum()>>.
"""

HINTS = [
    "Fold each column back into a 2 by 2 patch, row by row.",
    "Lay the three patches where they came from, and add where they overlap.",
]

MISTAKES = [
    shared.overwritten(laid(patches, keep=0)),
    Mistake(
        "copies averaged",
        "Raising a pixel raises all its copies, so their effects add. Nothing is divided.",
        laid(patches) / [1, 2, 2, 1],
        credit=HALF,
    ),
    Mistake(
        "patch read by columns",
        "A patch is laid out row by row: its second number is its top right pixel.",
        laid(patches.swapaxes(1, 2)),
        credit=HALF,
    ),
]
RARER = [
    shared.overwritten(laid(patches, keep=0, order=[2, 1, 0])),
    Mistake(
        "patches laid side by side",
        "At stride 1 the patches overlap, and the plane has its own size. Add them where they do.",
        np.hstack(patches),
        credit=MISUNDERSTANDING,
    ),
    shared.flipped_kernel(laid(np.flip(patches, (1, 2)))),
    *(
        Mistake(
            "only reshaped",
            "A pixel that was copied twice gets the sum of two entries, so no reshape can do it.",
            like,
        )
        for like in [columns.reshape(2, 6), np.resize(columns, (2, 4))]
    ),
]
CREDITS = {"= for +=": SOME}
