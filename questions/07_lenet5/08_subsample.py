"""Find the two bugs

This is meant to be LeNet-5's subsampling, without the squashing, for blocks of any `size` that
divides the height and the width.

```python
def subsample(x, coefficient, bias, size):
    depth, height, width = x.shape
    blocks = x.reshape(depth, size, height // size, size, width // size)
    sums = blocks.sum(axis=(1, 3))
    return (sums + bias[:, None, None]) * coefficient[:, None, None]
```

Its output always has the right shape. Mend its two bugs, with no ready-made pooling.
"""

from functools import partial

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import HALF, MOST, SLIP, SOME
from cnnlab.checks.form import borrow
from cnnlab.ops import avg_pool2d, scaled_tanh

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 2
REPAIR = True


def subsample(x, coefficient, bias, size):
    """x is (C, H, W), and coefficient and bias are (C,). Return (C, H // size, W // size)."""
    depth, height, width = x.shape
    blocks = x.reshape(depth, height // size, size, width // size, size)
    sums = blocks.sum(axis=(2, 4))
    return sums * coefficient[:, None, None] + bias[:, None, None]


WHY = """
When `reshape` splits an axis in two, the second part is the one that runs over neighbours. So it
must be (which block, place in the block). The other way round adds pixels that lie half a map
apart: it lays the four quarters of the picture on top of each other. The second bug added the bias
before the coefficient, and so scaled it too.
"""

HINTS = [
    "One bug is in the arithmetic. Compare it with the description, word by word.",
    "Row r is row r % size of block r // size. So which of the two axes comes first?",
]


def subsampled(x, coefficient, bias, size):
    return size**2 * avg_pool2d(x, size) * coefficient[:, None, None] + bias[:, None, None]


def quarters_added(x, coefficient, bias, size):
    sums = x.reshape(len(x), size, x.shape[1] // size, size, -1).sum(axis=(1, 3))
    return subsampled(sums, coefficient, bias, 1)


def cases(rng):
    yield integers(rng, 1, 2, 2), np.array([2.0]), integers(rng, 1), 2
    for shape, size in [((2, 2, 4), 2), ((2, 4, 4), 2), ((3, 6, 3), 3), ((2, 6, 8), 2)]:
        yield reals(rng, *shape), reals(rng, shape[0]), reals(rng, shape[0]), size


reference = subsampled
IMAGE = "x"
FORBIDDEN = shared.POOLING
on_the_wrong_axis = partial(
    Mistake,
    "vector on the wrong axis",
    "The coefficients or biases are lying along the columns, since broadcasting lines up the last axes. Each belongs to one map: give them the shape (C, 1, 1).",
    credit=MOST,
)
MISTAKES = [
    Mistake(
        "mean for sum",
        "This takes each block's mean. Training could make up for that, but the "
        "coefficients that you will be given are meant for its sum.",
        lambda x, c, b, size: subsampled(x, c / size**2, b, size),
        credit=SLIP,
    ),
    Mistake(
        "bias multiplied",
        "The coefficient is multiplying the bias too. The bias is added last.",
        lambda x, c, b, size: subsampled(x, c, c * b, size),
        credit=HALF,
    ),
    Mistake(
        "both bugs remain",
        "One bug shows even when a map is a single block, and the other only when it is "
        "several. Both are still there.",
        lambda x, c, b, size: quarters_added(x, c, c * b, size),
    ),
    Mistake(
        "fails with several blocks",
        "It is right when a map is a single block. Check which pixels are added: "
        "try the reshape on np.arange(16).reshape(1, 4, 4), and look at a block.",
        only_when=lambda x, c, b, size: x[0].size > size**2,
        credit=HALF,
    ),
    on_the_wrong_axis(lambda x, c, b, size: subsampled(x, c**0, 0 * b, size) * c + b),
    on_the_wrong_axis(lambda x, c, b, size: subsampled(x, c, 0 * b, size) + b),
    shared.no_bias(lambda x, c, b, size: subsampled(x, c, 0 * b, size), credit=HALF),
    Mistake(
        "wrong values grouped",
        "Each sum is over values that follow each other in memory, and not over a square block. Reshape to (C, H // size, size, W // size, size).",
        lambda x, c, b, size: subsampled(
            x.reshape(len(x), x.shape[1] // size, -1, size**2).sum(3), c, b, 1
        ),
        credit=HALF,
    ),
]
RARER = [
    Mistake(
        "wrong values grouped",
        "Each sum is over pixels that lie far apart. When a reshape splits an axis, the second part runs over neighbours: (which block, place in the block).",
        quarters_added,
        credit=HALF,
    ),
    *(
        Mistake(
            "summed over the wrong axes",
            "After the reshape, the sum runs over the axes that count the blocks. It should run over the two of length `size`.",
            like,
            credit=credit,
        )
        for like, credit in [
            ({"axis=(2, 4)": "axis=(1, 3)"}, MOST),
            (
                {
                    "height // size, size, width // size, size": "size, height // size, size, width // size"
                },
                HALF,
            ),
        ]
    ),
    Mistake(
        "coefficient left out",
        "Each block's sum is multiplied by its map's coefficient.",
        lambda x, c, b, size: subsampled(x, c**0, b, size),
        credit=HALF,
    ),
    Mistake(
        "bias added for each pixel",
        "The bias is added once, after the block has been summed.",
        lambda x, c, b, size: subsampled(x, c, b * size**2, size),
        credit=HALF,
    ),
    Mistake(
        "maximum for sum",
        "LeNet-5's subsampling adds each block up. It is not max pooling.",
        {"blocks.sum": "blocks.max"},
        credit=HALF,
    ),
    Mistake(
        "coefficient and bias exchanged",
        "The coefficient multiplies, and the bias is added.",
        lambda x, c, b, size: subsampled(x, b, c, size),
        credit=HALF,
    ),
    Mistake(
        "squashing applied",
        "This has been through the squashing function. Leave that out.",
        lambda *case: scaled_tanh(subsampled(*case)),
        credit=SLIP,
    ),
    Mistake(
        "mean for sum, and bias multiplied",
        "The blocks are right, but each is added up and not averaged. And the bias is added last.",
        lambda x, c, b, size: subsampled(x, c / size**2, c * b, size),
        credit=SOME,
    ),
    Mistake(
        "mean for sum, and wrong values grouped",
        "The bias is in its place, but a block is added up and not averaged. And the pixels that are grouped lie far apart.",
        lambda x, c, b, size: quarters_added(x, c / size**2, b, size),
        credit=SOME,
    ),
    Mistake(
        "fails with other sizes",
        "It is right for blocks of 2×2. Is there a 2 where `size` belongs?",
        only_when=lambda x, c, b, size: size != 2,
        credit=SLIP,
    ),
    Mistake(
        "maximum for sum, and wrong values grouped",
        "The bias is in its place, but this is not max pooling. And the pixels that are grouped lie far apart.",
        {
            "height // size, size, width // size, size": "size, height // size, size, width // size",
            "sum(axis=(2, 4))": "max(axis=(1, 3))",
        },
        credit=SOME,
    ),
    Mistake(
        "maximum for sum, and bias multiplied",
        "The blocks are right, but this is not max pooling. And the bias is added last.",
        {"blocks.sum": "blocks.max", "+ bias[:": "+ (coefficient * bias)[:"},
        credit=SOME,
    ),
]
