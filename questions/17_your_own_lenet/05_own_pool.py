"""Max pooling

The windows are 2×2, at stride 2. The height and the width are always even.
"""

import numpy as np

from cnnlab import ops
from cnnlab.checks import Mistake, common
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import HALF, SLIP, SOME
from cnnlab.checks.form import borrow

shared = borrow("_shared")

POINTS = 1
DIFFICULTY = 1


def own_pool(x):
    """x is (N, C, H, W). Return (N, C, H / 2, W / 2)."""
    rows = np.maximum(x[:, :, 0::2], x[:, :, 1::2])
    return np.maximum(rows[..., 0::2], rows[..., 1::2])


WHY = """
The first line keeps the larger of each pair of rows, entry by entry. The second does the same with
each pair of columns. Together they give the largest of each four, with no Python loop.
"""

HINTS = [
    "x[:, :, 0::2, 0::2] is the top left value of every window. What are the other three?",
    "np.maximum compares two arrays entry by entry.",
]


def cases(rng):
    yield (integers(rng, 1, 1, 2, 2),)
    yield (integers(rng, 1, 1, 2, 4),)
    yield (-abs(reals(rng, 1, 1, 4, 4)) - 1,)
    yield (reals(rng, 1, 2, 4, 4),)
    yield (reals(rng, 2, 3, 6, 4),)


FORBIDDEN = borrow("_set").READY_MADE
MISTAKES = [
    shared.maximum_from_zero(lambda x: ops.max_pool2d(x, 2).clip(0)),
    Mistake(
        "average for maximum",
        "This is the mean of each window, and not its largest value.",
        lambda x: ops.avg_pool2d(x, 2),
        credit=SOME,
    ),
    Mistake(
        "wrong values grouped",
        "Each maximum is taken over values from the four quarters of the map. In a reshape, the "
        "two rows of a window must be the inner axis: (H // 2, 2), and not (2, H // 2).",
        lambda x: x.reshape(*x.shape[:2], 2, x.shape[2] // 2, 2, -1).max(axis=(2, 4)),
        credit=SOME,
    ),
    Mistake(
        "wrong values grouped",
        "Each maximum is taken over four values that follow each other in memory, and not over a 2×2 window. Reshape to (N, C, H // 2, 2, W // 2, 2).",
        lambda x: x.reshape(*x.shape[:2], x.shape[2] // 2, -1, 4).max(axis=4),
        credit=SOME,
    ),
    Mistake(
        "maximum over the wrong axes",
        "After the reshape, the maximum runs over the axes that count the windows. It should run over the two axes of length 2.",
        lambda x: x.reshape(*x.shape[:2], x.shape[2] // 2, 2, -1, 2).max(axis=(2, 4)),
        credit=HALF,
    ),
]
RARER = [
    shared.one_axis_strided(lambda x: ops.max_pool2d(x, 2, (2, 1))),
    *map(
        common.stride_ignored,
        [
            lambda x: ops.max_pool2d(x, 2, 1),
            lambda x: ops.max_pool2d(x, 2, 1)[:, :, : x.shape[2] // 2, : x.shape[3] // 2],
        ],
    ),
    Mistake(
        "smallest for largest",
        "This is the smallest value of each window.",
        lambda x: -ops.max_pool2d(-x, 2),
        credit=HALF,
    ),
    Mistake(
        "sum for maximum",
        "This is the sum of each window, and not its largest value.",
        lambda x: 4 * ops.avg_pool2d(x, 2),
        credit=SOME,
    ),
    Mistake(
        "largest magnitude",
        "The maximum is the largest value, not the one that is furthest from zero.",
        lambda x: ops.max_pool2d(abs(x), 2),
        credit=HALF,
    ),
    *(
        Mistake(
            "pooled along one axis only",
            "A window is 2×2, so the maximum runs both down and across.",
            like,
            credit=SOME,
        )
        for like in [lambda x: ops.max_pool2d(x, (2, 1)), lambda x: ops.max_pool2d(x, (1, 2))]
    ),
    Mistake(
        "no maximum taken",
        "This keeps the top left value of each window, whatever the other three are. Compare all four.",
        lambda x: x[..., ::2, ::2],
    ),
    *(
        Mistake(
            "part of the window left out",
            "Some of a window's four values are never compared. np.maximum takes only two arrays: a third is where it writes its result.",
            like,
            credit=HALF,
        )
        for like in [
            lambda x: ops.max_pool2d(x, (1, 2), 2),
            lambda x: ops.max_pool2d(x, (2, 1), 2),
            lambda x: np.maximum(x[..., ::2, ::2], x[..., 1::2, 1::2]),
        ]
    ),
    *(
        Mistake(
            "one maximum for all",
            "Different slices share one maximum. Take it over the window's rows and columns only, with axis=.",
            like,
            credit=SOME,
        )
        for like in [
            lambda x: 0 * own_pool(x) + own_pool(x).max((0, 1)),
            lambda x: 0 * own_pool(x) + own_pool(x).max(1, keepdims=True),
        ]
    ),
    Mistake(
        "maximum over the wrong axes",
        "After the reshape, the maximum should run over the two axes of length 2, which are not next to each other.",
        lambda x: x.reshape(*x.shape[:2], x.shape[2] // 2, 2, -1, 2).max(axis=(4, 5)),
        credit=HALF,
    ),
    common.axes_swapped(lambda x: own_pool(x.reshape(x.mT.shape))),
]
CREDITS = {"maximum started at zero": SLIP, "stride ignored": SOME}
