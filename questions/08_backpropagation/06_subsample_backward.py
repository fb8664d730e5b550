"""Find the two bugs

LeNet-5's subsampling adds up each block of `size` × `size`, multiplies by its map's coefficient,
and adds its map's bias. This is meant to be its backward pass, for a batch.

```python
def subsample_backward(grad, x, coefficient, size):
    n, depth, height, width = grad.shape
    sums = x.reshape(n, depth, height, size, width, size).sum(axis=(3, 5))
    dx = np.tile(grad, (size, size))
    return dx, (grad * sums).sum(axis=(0, 2, 3)), grad.sum(axis=(0, 2, 3))
```

It passed a gradient check in which the loss was the sum of the outputs, and all the coefficients
were 1. Mend its two bugs, with no ready-made pooling, and see why that check could find neither.
"""

from typing import NamedTuple

import numpy as np

from cnnlab import ops
from cnnlab.checks import Mistake
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import HALF, MOST, SLIP, SOME
from cnnlab.checks.form import borrow
from cnnlab.ops.arrays import Array

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 2
REPAIR = True


def subsample_backward(grad, x, coefficient, size):
    """x is (N, C, H, W) and coefficient is (C,). Return (dx, dcoefficient, dbias)."""
    n, depth, height, width = grad.shape
    sums = x.reshape(n, depth, height, size, width, size).sum(axis=(3, 5))
    dx = (grad * coefficient[:, None, None]).repeat(size, axis=2).repeat(size, axis=3)
    return dx, (grad * sums).sum(axis=(0, 2, 3)), grad.sum(axis=(0, 2, 3))


WHY = """
The gradient passes through the multiplication, which scales it by the coefficient, and then through
the sum, which copies it to each pixel of its block. `repeat` does that; `tile` lays whole maps side
by side. When the loss is the sum of the outputs, `grad` is all ones, and it cannot matter which one
goes where. Always check with a random `grad`, and with random parameters.
"""

HINTS = [
    "Write one output in symbols, and differentiate it with respect to one pixel.",
    "Compare np.tile([1, 2], 2) with np.repeat([1, 2], 2).",
]


class SubsampleGradients(NamedTuple):
    dx: Array
    dcoefficient: Array
    dbias: Array


def subsample_back(grad, x, coefficient, size):
    sums = size**2 * ops.avg_pool2d(x, size)
    dx = np.kron(grad * coefficient[:, None, None], np.ones((size, size)))
    return SubsampleGradients(dx, (grad * sums).sum((0, 2, 3)), grad.sum((0, 2, 3)))


def cases(rng):
    yield integers(rng, 1, 1, 1, 1), integers(rng, 1, 1, 2, 2), np.array([3.0]), 2
    yield integers(rng, 1, 1, 1, 2), integers(rng, 1, 1, 2, 4), np.array([-2.0]), 2
    for n, c, h, w, size in [(2, 2, 2, 2, 2), (1, 3, 2, 1, 3), (3, 2, 3, 4, 2)]:
        yield reals(rng, n, c, h, w), reals(rng, n, c, h * size, w * size), reals(rng, c), size


reference = subsample_back
FORBIDDEN = shared.POOLING
MISTAKES = [
    Mistake(
        "both bugs remain",
        "Both bugs are in dx. One shows with a coefficient that is not 1, and the other "
        "with more than one block.",
        lambda g, x, c, size: (np.tile(g, (size, size)), ..., ...),
    ),
    Mistake(
        "tiled, not repeated",
        "dx holds whole copies of the gradient's map, side by side. Each of its numbers "
        "should fill the one block that it came from.",
        lambda g, x, c, size: (np.tile(g * c[:, None, None], (size, size)), ..., ...),
        credit=HALF,
    ),
    Mistake(
        "coefficient left out",
        "Raise a pixel by 1. Its block's sum rises by 1, but by how much does the output?",
        lambda g, x, c, size: (subsample_back(g, x, c**0, size).dx, ..., ...),
        credit=HALF,
    ),
    Mistake(
        "mean for sum",
        "dx has been divided by the block's area, but this layer adds its block up.",
        lambda g, x, c, size: (subsample_back(g, x, c / size**2, size).dx, ..., ...),
        credit=SLIP,
    ),
    *shared.bias_gradient_slips(credit=HALF),
]


def part(index, value):
    return lambda *case: tuple(value(*case) if i == index else ... for i in range(3))


RARER = [
    *(
        Mistake(
            "vector on the wrong axis",
            "The coefficients are lying along the columns or the rows, since broadcasting lines up the last axes. Each belongs to one map: give them the shape (C, 1, 1).",
            like,
            credit=MOST,
        )
        for like in [
            {"coefficient[:, None, None]": "coefficient"},
            {"coefficient[:, None, None]": "coefficient[:, None]"},
            {" * coefficient[:, None, None]": "", "axis=3)": "axis=3) * coefficient"},
        ]
    ),
    *(
        Mistake(
            "coefficient in every gradient",
            "The coefficient lies between the block's sum and the output, so only dx is multiplied by it.",
            like,
            credit=MOST,
        )
        for like in [
            part(1, lambda g, x, c, size: c * subsample_back(g, x, c, size)[1]),
            part(2, lambda g, x, c, size: c * g.sum((0, 2, 3))),
        ]
    ),
    Mistake(
        "divided by the coefficient",
        "Going backwards, a multiplication multiplies the gradient too. It is not undone.",
        {"grad * coefficient": "grad / coefficient"},
        credit=HALF,
    ),
    *(
        Mistake(
            "repeated along one axis only",
            "Each gradient fills a whole block, so it is repeated both down and across.",
            like,
            credit=MOST,
        )
        for like in [{".repeat(size, axis=3)": ""}, {".repeat(size, axis=2)": ""}]
    ),
    Mistake(
        "mean for sum",
        "dcoefficient uses each block's mean, but this layer adds its block up.",
        {"size).sum(": "size).mean("},
        credit=SLIP,
    ),
    *(
        Mistake(
            "averaged, not summed",
            "A shared parameter's gradient is a sum over all its uses.",
            like,
            credit=SLIP,
        )
        for like in [
            part(1, lambda g, *rest: subsample_back(g / g[:, 0].size, *rest)[1]),
            part(2, lambda g, *rest: g.mean((0, 2, 3))),
        ]
    ),
    Mistake(
        "wrong values grouped",
        "The reshape was right as it stood. Now each sum is over pixels that lie far apart.",
        {
            "height, size, width, size).sum(axis=(3, 5))": "size, height, size, width).sum(axis=(2, 4))"
        },
        credit=HALF,
    ),
    Mistake(
        "size fixed at 2",
        "Each gradient fills a 2×2 block, as in the chapter. Here a block is size by size.",
        {"repeat(size": "repeat(2"},
        credit=SLIP,
    ),
    *(
        Mistake(
            "one bug left, and mean for sum",
            "One of the two bugs is still there. dx has also been divided by the block's area, but this layer adds its block up.",
            like,
            credit=SOME,
        )
        for like in [
            {"grad * coefficient[:, None, None]": "grad / size**2"},
            part(0, lambda g, x, c, size: np.tile(g * c[:, None, None], (size, size)) / size**2),
        ]
    ),
    Mistake(
        "both bugs remain",
        "Both bugs are still in dx, which has also been divided by the block's area. This layer adds its block up.",
        part(0, lambda g, x, c, size: np.tile(g, (size, size)) / size**2),
    ),
    Mistake(
        "tiled, and vector on the wrong axis",
        "dx still holds whole copies of the gradient's map. And each coefficient belongs to one map: give them the shape (C, 1, 1).",
        part(0, lambda g, x, c, size: np.tile(g, (size, size)) * c),
        credit=SOME,
    ),
]
CREDITS = {"bias gradient summed over the wrong axes": SLIP}
