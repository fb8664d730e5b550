r"""Both at once, by hand

Work out the feature map for $S = 2$, $P = 1$ and no bias, where

$$
x = <<x>>, \qquad w = <<w>>.
$$

Give it as a list of rows.
"""

import numpy as np

from cnnlab.checks import Mistake, common
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SOME
from cnnlab.checks.form import borrow, vary_each

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 1
x = vary_each([[1, 2, 0, 3], [4, -1, 2, 1], [0, 5, 1, 2]], range(-1, 6))
w = vary_each([[1, -1], [3, 2]], [-2, -1, 1, 2, 3])
slide = shared.slide
padded = np.pad(x, 1)

ANSWER = slide(padded, w, 2)

WHY = """
Padded, the input has 5 rows and 6 columns. Windows start at rows 0 and 2, and at columns 0, 2
and 4. The first holds three zeros and the $<<x[0, 0]>>$, under the weight $<<w[1, 1]>>$. The one below and to
its right gives $<<shared.products(w, x[1:, 1:3])>> = <<ANSWER[1, 1]>>$. The bottom row of padding is never read.
"""

HINTS = [
    "Write out the padded input first: it has 5 rows and 6 columns.",
    "The windows start at rows 0 and 2 of it, and at every second column from 0.",
]

MISTAKES = [
    shared.flipped_kernel(slide(padded, np.flip(w), 2)),
    common.stride_ignored(slide(padded, w)),
    common.padding_ignored(slide(x, w, 2)),
    Mistake(
        "last column missing",
        "These numbers are right, but one more window fits in each row. P is the number of zeros on each side, so there are zeros on the right too.",
        ANSWER[:, :-1],
        credit=MOST,
    ),
    common.one_sided_padding(slide(np.pad(x, (0, 1)), w, 2)),
    common.missing_one(ANSWER[:-1, :-1]),
    common.rounded_up(slide(np.pad(x, ((1, 2), (1, 1))), w, 2)),
    shared.one_axis_strided(slide(padded, w)[:, ::2]),
    shared.one_axis_strided(slide(padded, w)[::2]),
]
RARER = [
    shared.kernel_transposed(slide(padded, w.T, 2)),
    shared.relu_applied(np.maximum(ANSWER, 0)),
    common.missing_one(ANSWER[:-1]),
    Mistake(
        "first window skipped",
        "The first window starts in the corner of the padding, and not one step further in.",
        slide(padded, w)[1::2, 1::2],
        credit=SOME,
    ),
    Mistake(
        "padding that is not zeros",
        "The edge has been repeated into the padding, which should hold zeros.",
        slide(np.pad(x, 1, "edge"), w, 2),
        credit=HALF,
    ),
    Mistake(
        "stride and padding ignored",
        "This is the result for S = 1 and P = 0.",
        slide(x, w),
        credit=MISUNDERSTANDING,
    ),
    *(
        Mistake(
            "one axis padded",
            "The zeros go all round: above, below, left and right.",
            slide(np.pad(x, sides), w, 2),
            credit=HALF,
        )
        for sides in [((1, 1), (0, 0)), ((0, 0), (1, 1))]
    ),
    Mistake(
        "padding counted twice",
        "The border is P zeros thick, and not 2P.",
        slide(np.pad(x, 2), w, 2),
        credit=SOME,
    ),
    Mistake(
        "matrix product",
        "Each weight multiplies just the pixel under it. That is not a matrix product.",
        slide(padded, w.sum(axis=1) * np.ones((2, 1)), 2),
        credit=SOME,
    ),
    shared.mean_for_sum(ANSWER / w.size, credit=MOST),
]
CREDITS = {
    "missing +1": HALF,
    "rounded up": MOST,
    "stride ignored": SOME,
    "padding ignored": SOME,
    "stride on one axis only": HALF,
}
