r"""Find the two bugs

This col2im, for one plane with no padding, has no loop. It first works out which pixel each entry
of $X_\text{col}$ was copied from, and then sends all the gradients there at once.

```python
def col2im(columns, shape, f, stride):
    height, width = shape
    a, b = np.indices((f, f)).reshape(2, -1, 1)  # places inside a window
    counts = (height - f) // stride + 1, (width - f) // stride + 1
    i, j = np.indices(counts).reshape(2, 1, -1)  # the windows
    pixel = (i * stride + a) * height + (j * stride + b)  # as large as columns
    dx = np.zeros(height * width)
    dx[pixel] += columns
    return dx.reshape(shape)
```

It is right for a 4×4 plane with $F = S = 2$. Mend its two bugs, with NumPy alone.
"""

import numpy as np

from cnnlab.checks import Mistake, common
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import HALF, SLIP
from cnnlab.checks.form import borrow
from cnnlab.shapes import output_size

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 3
REPAIR = True


def col2im(columns, shape, f, stride):
    """columns is (f * f, OH * OW), and shape is the plane's (H, W). Return (H, W)."""
    height, width = shape
    a, b = np.indices((f, f)).reshape(2, -1, 1)
    counts = (height - f) // stride + 1, (width - f) // stride + 1
    i, j = np.indices(counts).reshape(2, 1, -1)
    pixel = (i * stride + a) * width + (j * stride + b)
    dx = np.zeros(height * width)
    np.add.at(dx, pixel, columns)
    return dx.reshape(shape)


WHY = """
A step down a flattened plane skips a whole row, which is `width` long. The other bug looks like its
own cure. `dx[pixel] += columns` means `dx[pixel] = dx[pixel] + columns`: it reads all the old
values first, so when an index repeats, each write replaces the one before. `np.add.at` adds them
one at a time. So does a loop over slices, since no pixel occurs twice in one slice.
"""

HINTS = [
    "With columns of ones, each pixel should get the number of windows that cover it.",
    "In a flattened plane, how far is a pixel from the one below it?",
]

unrolled = borrow("im2col").unrolled


def gathered(columns, shape, f, stride, keep=1):
    """With keep=0, a pixel's last entry in `columns`, row by row, replaces its others."""
    pixels = np.arange(shape[0] * shape[1]).reshape(1, 1, *shape)
    dx = np.zeros(pixels.size)
    for pixel, value in zip(unrolled(pixels, (f, f), (stride, stride), 0).flat, columns.flat):
        dx[pixel] = keep * dx[pixel] + value
    return dx.reshape(shape)


def cases(rng):
    for draw, shape, f, stride in [
        (integers, (2, 4), 2, 2),
        (integers, (3, 3), 2, 1),
        (integers, (4, 4), 2, 2),
        (reals, (5, 5), 3, 2),
        (reals, (4, 7), 3, 1),
        (reals, (8, 5), 3, 2),
    ]:
        positions = output_size(shape[0], f, stride) * output_size(shape[1], f, stride)
        yield draw(rng, f * f, positions), shape, f, stride


reference = gathered
FORBIDDEN = shared.CONVOLUTION


def by_windows(columns, shape, f, stride, keep=1, step=None):
    dx = np.zeros(shape)
    step = step or stride
    for (i, j), column in zip(np.ndindex(*(output_size(n, f, stride) for n in shape)), columns.T):
        window = dx[i * step :, j * step :][:f, :f]
        window[:] = keep * window + column.reshape(f, f)
    return dx


MISTAKES = [
    Mistake(
        "= for +=",
        "A pixel that was copied several times keeps only one of its gradients. With an "
        "index that repeats, dx[index] += values acts like =: try it on np.zeros(2), with "
        "the index [0, 0]. np.add.at does add them all.",
        lambda columns, shape, f, s: gathered(columns, shape, f, s, keep=0),
        credit=HALF,
    ),
    shared.oblong(only_when=lambda columns, shape, f, s: shape[0] != shape[1]),
    Mistake(
        "fails on oblong planes and on overlap",
        "It is right on a square plane whose windows do not overlap. Try an oblong plane, and overlapping windows, one at a time.",
        only_when=lambda columns, shape, f, s: shape[0] != shape[1] or s < f,
    ),
    shared.overwritten(lambda *case: by_windows(*case, keep=0)),
    common.stride_ignored(lambda *case: by_windows(*case, step=1)),
    shared.strided(only_when=lambda columns, shape, f, s: s > 1),
]
RARER = [
    Mistake(
        "row length wrong",
        "A step down a flattened plane skips one whole row. Is a row as long as the height, or as the width?",
        {"* width + (j": "* height + (j"},
        credit=HALF,
    ),
    Mistake(
        "both bugs remain",
        "One bug needs an oblong plane, and the other windows that overlap. Both are still there.",
        {"* width + (j": "* height + (j", "np.add.at(dx, pixel, columns)": "dx[pixel] += columns"},
    ),
    Mistake(
        "copies averaged",
        "Raising a pixel raises all its copies, so their effects add. Nothing is divided.",
        lambda columns, *rest: gathered(columns, *rest) / gathered(columns**0, *rest).clip(1),
        credit=HALF,
    ),
    Mistake(
        "patch read by columns",
        "A column lists its patch row by row.",
        {"a, b = np": "b, a = np"},
        credit=SLIP,
    ),
    common.axes_swapped(
        {
            "(i * stride + a) * width + (j * stride + b)": "(i * stride + a) + (j * stride + b) * height"
        }
    ),
    Mistake(
        "unread pixels left off",
        "np.bincount stops at the largest index that it meets. Give it a minlength.",
        {"np.add.at(dx, pixel, columns)": "dx = np.bincount(pixel.ravel(), columns.ravel())"},
        credit=SLIP,
    ),
]
CREDITS = {"stride ignored": HALF}
