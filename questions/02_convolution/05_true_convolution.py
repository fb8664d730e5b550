"""Find the two bugs

This function is meant to compute a mathematician's convolution, which turns the kernel by half a
turn before sliding it, so that both its rows and its columns are reversed. Its author tested it with a kernel of ones, and it passed.

```python
def true_convolution(x, kernel):
    flipped = kernel[::-1]
    fh, fw = kernel.shape
    out = np.zeros((x.shape[0] - fh + 1, x.shape[1] - fw + 1))
    for i, j in np.ndindex(out.shape):
        window = x[i : i + fh, j : j + fw]
        window *= flipped
        out[i, j] = window.sum()
    return out
```

It has two bugs. Write the mended function, with no ready-made convolution, and ask yourself why that test could see neither.
"""

import numpy as np

from cnnlab.checks import Mistake, common
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import HALF
from cnnlab.checks.form import borrow

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 2
REPAIR = True


def true_convolution(x, kernel):
    """x is (H, W) and kernel is (FH, FW). There is no bias."""
    flipped = kernel[::-1, ::-1]
    fh, fw = kernel.shape
    out = np.zeros((x.shape[0] - fh + 1, x.shape[1] - fw + 1))
    for i, j in np.ndindex(out.shape):
        out[i, j] = (x[i : i + fh, j : j + fw] * flipped).sum()
    return out


WHY = """
`kernel[::-1]` reverses the rows only; half a turn reverses the columns too. And a slice is a view,
so `window *= flipped` writes the products into `x`, where the next window reads them as pixels. A
kernel of ones is the same however it is turned, and multiplying by one changes nothing. Test with
numbers that are all different.
"""

HINTS = [
    "Print x before and after a call, and print the flipped kernel.",
    "A slice is a view of the same memory, so *= on a window writes into x.",
]

slid = borrow("feature_maps").slid


def cases(rng):
    for size, window in [((3, 3), (2, 2)), ((3, 4), (2, 3)), ((4, 4), (3, 1)), ((4, 4), (1, 2))]:
        yield integers(rng, *size), integers(rng, *window)
    for size, window in [((5, 5), (3, 3)), ((7, 5), (2, 4)), ((5, 8), (4, 3))]:
        yield reals(rng, *size), reals(rng, *window)


def textbook(x, kernel):
    return slid(x, np.flip(kernel))


reference = textbook
IMAGE = "x"
FORBIDDEN = shared.CONVOLUTION
TRANSPOSED = (
    "A transpose is a reflection in the diagonal. Half a turn reverses the rows and the columns."
)
MISTAKES = [
    Mistake(
        "only the rows flipped",
        "The kernel is turned upside down, but left and right have not changed places.",
        lambda x, w: slid(x, w[::-1]),
        credit=HALF,
    ),
    Mistake(
        "only the columns flipped",
        "Left and right have changed places, but the kernel is not turned upside down.",
        lambda x, w: slid(x, w[:, ::-1]),
        credit=HALF,
    ),
    Mistake(
        "kernel not flipped",
        "This is a cross-correlation. Here, for once, the kernel should be reversed.",
        slid,
        credit=HALF,
    ),
    Mistake("kernel transposed", TRANSPOSED, lambda x, w: slid(x, w.T), credit=HALF),
]


def spoiling(x, w):
    out = np.zeros(np.subtract(x.shape, w.shape) + 1)
    for i, j in np.ndindex(out.shape):
        window = x[i:, j:][: len(w), : w.shape[1]]
        window *= np.flip(w)
        out[i, j] = window.sum()
    return out


HALF_TURN = "kernel[::-1, ::-1]"
RARER = [
    *(
        Mistake(
            "windows overwritten",
            "Each window's products are written into the image, or into one copy of it, where the next window reads them as pixels. Multiply into a new array.",
            like,
            credit=HALF,
        )
        for like in [spoiling, lambda x, w: spoiling(x.astype(float), w)]
    ),
    *(
        Mistake(
            "quarter turn",
            "The kernel has been turned by a quarter turn. Half a turn reverses the rows and the columns, and np.rot90 needs a 2 for it.",
            like,
            credit=HALF,
        )
        for like in [
            lambda x, w: slid(x, np.rot90(w)),
            lambda x, w: slid(x, np.rot90(w, -1)),
            {HALF_TURN: "np.rot90(kernel)"},  # the window keeps the old shape
            {HALF_TURN: "np.rot90(kernel, -1)"},
        ]
    ),
    *(
        Mistake(
            "image flipped too",
            "The image or the output has been reversed. Only the kernel is turned.",
            like,
            credit=HALF,
        )
        for like in [lambda x, w: np.flip(slid(x, w)), lambda x, w: slid(np.flip(x), w)]
    ),
    common.missing_one(lambda x, w: textbook(x, w)[:-1, :-1]),
    Mistake("kernel transposed", TRANSPOSED, {HALF_TURN: "kernel.T"}, credit=HALF),
]
