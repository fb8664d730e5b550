"""Find the two bugs

This is meant to be average pooling in ceiling mode, with $F = S =$ `size`. A window that hangs over
the edge should give the mean of the values that it does cover.

```python
def ragged_average(x, size):
    depth, height, width = x.shape
    out = np.zeros((depth, (height + size - 1) // size, (width + size - 1) // size))
    for i, j in np.ndindex(out.shape[1:]):
        block = x[:, i * size : (i + 1) * size, j * size : (j + 1) * size]
        out[:, i, j] = block.sum() / size**2
    return out
```

It is right on a 28×28 grey digit, with a size of 2 or 4. Mend its two bugs, with no ready-made
pooling.
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SOME
from cnnlab.checks.form import borrow
from cnnlab.ops import avg_pool2d

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 2
REPAIR = True


def ragged_average(x, size):
    """x is (C, H, W), and size is a whole number."""
    depth, height, width = x.shape
    out = np.zeros((depth, (height + size - 1) // size, (width + size - 1) // size))
    for i, j in np.ndindex(out.shape[1:]):
        block = x[:, i * size : (i + 1) * size, j * size : (j + 1) * size]
        out[:, i, j] = block.mean(axis=(1, 2))
    return out


WHY = """
`block.sum()` adds up all the slices, and broadcasting then copies that one number into each without
complaint. And NumPy silently cuts a slice short at the edge, so a last block may hold fewer than
`size**2` values. `mean(axis=(1, 2))` mends both.
"""

HINTS = [
    "The average of a picture that is all ones should be all ones. Try a few shapes.",
    "Try one with two slices, and one whose width the window does not divide.",
]


def block_means(x, size):
    return avg_pool2d(x, size, ceil_mode=True)


def over_full_area(x, size):
    return avg_pool2d(np.pad(x, [(0, 0), *((0, -n % size) for n in x.shape[1:])]), size)


def cases(rng):
    yield np.abs(integers(rng, 1, 2, 3)), 2
    yield integers(rng, 2, 2, 2), 2
    for shape, size in [((1, 4, 6), 2), ((1, 5, 4), 3), ((3, 7, 9), 3), ((2, 6, 11), 4)]:
        yield reals(rng, *shape), size


reference = block_means
IMAGE = "x"
FORBIDDEN = shared.POOLING
MISTAKES = [
    Mistake(
        "divided by the full area",
        "The last row or column has come out too faint. How many values does a window "
        "hold when it hangs over the edge?",
        over_full_area,
        credit=HALF,
    ),
    Mistake(
        "edge dropped",
        "This is floor mode. Here the leftover rows and columns get windows too.",
        lambda x, size: avg_pool2d(x, size),
        credit=HALF,
    ),
    shared.several_channels(
        only_when=lambda x, size: len(x) > 1,
        credit=HALF,
    ),
    Mistake(
        "both bugs remain",
        "One bug shows with more than one slice, and the other where a window hangs over "
        "the edge. Both are still there.",
        lambda x, size: over_full_area(x, size).sum(axis=0, keepdims=True).repeat(len(x), 0),
    ),
    Mistake(
        "channels averaged together",
        "Every channel has been given the mean of all the channels. Take the mean over a block's rows and columns only.",
        lambda x, size: block_means(0 * x + x.mean(0), size),
        credit=HALF,
    ),
]
RARER = [
    Mistake(
        "channels added together",
        "Every channel has been given the total of all the channels. Sum over a block's rows and columns only.",
        {"block.mean(axis=(1, 2))": "block.sum() / block[0].size"},
        credit=HALF,
    ),
    Mistake(
        "channels averaged together",
        "Every channel has been given the mean of all the channels, and over the full area. Take the mean over a block's own rows and columns only.",
        {"block.mean(axis=(1, 2))": "block.sum() / size**2 / depth"},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "divided by the depth too",
        "block.size counts the values of all the channels. Each channel's mean divides by its own number of values.",
        {"block.mean(axis=(1, 2))": "block.sum(axis=(1, 2)) / block.size"},
        credit=MOST,
    ),
    *(
        Mistake(
            "wrong axes counted",
            "The divisor is not the block's height times its width. Axis 0 of a block is the depth.",
            like,
            credit=MOST,
        )
        for like in [
            {
                "block.mean(axis=(1, 2))": "block.sum(axis=(1, 2)) / (block.shape[0] * block.shape[1])"
            },
            {"block.mean(axis=(1, 2))": "block.sum(axis=(1, 2)) / block.shape[1] ** 2"},
        ]
    ),
    *(
        Mistake(
            "mean over the wrong axes",
            "A block is (C, rows, columns), so its mean runs over axes 1 and 2.",
            like,
            credit=HALF,
        )
        for like in [{"axis=(1, 2)": "axis=(0, 1)"}, {"axis=(1, 2)": "axis=0"}]
    ),
    Mistake(
        "sum for average",
        "These are the sums of the windows.",
        {"block.mean": "block.sum"},
        credit=SOME,
    ),
    Mistake(
        "both bugs remain",
        "The channels are still added together, and the leftover rows and columns now get no windows.",
        lambda x, size: avg_pool2d(0 * x + x.sum(0), size),
    ),
    *(
        Mistake(
            "both bugs remain",
            "The channels are still added together, and the divisor is not the number of values that the window covers.",
            {"block.mean(axis=(1, 2))": f"block.sum() / {divisor}"},
        )
        for divisor in ["size", "(2 * size)"]
    ),
]
