r"""Pooling, by hand

Pool this slice with a 2×2 window at stride 2, with no padding. Drop any window that does not fit. Give the result
of max pooling and of average pooling, each as a list of rows.

$$
<<x>>
$$
"""

import numpy as np

from cnnlab.checks import Mistake, common
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SOME
from cnnlab.checks.form import borrow, require, vary, vary_each

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 1
x = vary_each(
    [[5, 1, -1, -2, 9], [0, 2, -6, -3, 1], [2, -4, 6, 0, 7], [1, 1, 3, 3, 1]], range(-6, 10)
)
row, column = vary((0, 1), [(0, 0), (0, 1), (1, 0), (1, 1)])
negative = np.s_[2 * row : 2 * row + 2, 2 * column : 2 * column + 2]
x[negative] = vary_each(x[negative], range(-7, 0))
place = f"{['top', 'bottom'][row]} {['left', 'right'][column]}"


def pooled(summary, columns=(0, 2)):
    return np.array([[summary(x[i : i + 2, j : j + 2]) for j in columns] for i in (0, 2)])


require(not (pooled(np.sum) % 2).any())  # so that no mean is finer than a half

ANSWER = {"max": pooled(np.max), "average": pooled(np.mean)}

WHY = """
Rule off four blocks, and take the largest value and the mean of each. The <<place>> window is all negative, and so is its maximum: $<<x[negative].max()>>$. The fifth column fills no window
and is never read.
"""

HINTS = [
    "Rule off the 2 by 2 blocks, from the top left. Is anything left over?",
    "A column that fills no whole window is never read.",
]

MISTAKES = [
    shared.maximum_from_zero({"max": np.maximum(ANSWER["max"], 0)}),
    Mistake(
        "largest magnitude",
        "The maximum is the largest value, not the one that is furthest from zero.",
        {"max": pooled(lambda block: max(block.flat, key=abs))},
        credit=SOME,
    ),
    common.rounded_up({"max": pooled(np.max, (0, 2, 4)), "average": pooled(np.mean, (0, 2, 4))}),
    Mistake("sum for average", "These are the sums of the windows.", {"average": pooled(np.sum)}),
]


def slid(summary):
    return summary(np.lib.stride_tricks.sliding_window_view(x, (2, 2)), (2, 3))


highest, mean = ANSWER.values()
RARER = [
    common.stride_ignored({"max": slid(np.max), "average": slid(np.mean)}),
    common.rounded_up({"average": pooled(lambda block: block.sum() / 4, (0, 2, 4))}),
    Mistake(
        "the two exchanged",
        "The maxima and the means are under each other's keys.",
        {"max": mean, "average": highest},
        credit=MOST,
    ),
    Mistake(
        "smallest for largest",
        "Among negative numbers, the largest is the one nearest to zero.",
        {"max": np.where(highest < 0, pooled(np.min), highest)},
        credit=HALF,
    ),
    Mistake(
        "smallest for largest",
        "These are the smallest values of the windows.",
        {"max": pooled(np.min)},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "divided by the side",
        "A 2×2 window holds four values, so its sum is divided by 4.",
        {"average": 2 * mean},
        credit=SOME,
    ),
    *(
        Mistake(
            "signs lost",
            "The negative values have been counted as positive, or as 0.",
            like,
            credit=SOME,
        )
        for like in [
            {"average": pooled(lambda block: abs(block).mean())},
            {"average": pooled(lambda block: block.clip(0).mean())},
            {"max": pooled(lambda block: abs(block).max())},
        ]
    ),
    Mistake(
        "wrong column dropped",
        "The windows start at the left, so it is the last column that is left over.",
        {"max": pooled(np.max, (1, 3)), "average": pooled(np.mean, (1, 3))},
        credit=HALF,
    ),
]
CREDITS = {"rounded up": MOST, "maximum started at zero": HALF, "stride ignored": MISUNDERSTANDING}
