"""Groups and dilation together

Write a convolution with both groups and dilation, for one image, at stride 1 with no padding or
bias. The number of groups, $G$, is for you to work out from the shapes. The channels are cut, in order, into
$G$ groups of equal size, and so are the filters. Each group of filters reads only its own group of channels. Do
not use a ready-made convolution, such as cnnlab's or SciPy's.<<axes.note>>
"""

import numpy as np

from cnnlab.checks import Mistake, common
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import DETAIL, HALF, MISUNDERSTANDING, MOST, SLIP
from cnnlab.checks.form import borrow, vary
from cnnlab.ops import conv2d

shared = borrow("_shared")

POINTS = 3
DIFFICULTY = 2
VARIES_SINCE = 2
axes = shared.Axes("CHW", vary("CHW", ["HWC", "HCW"]))


SOLUTION = '''
def grouped_conv(x, weight, dilation):
    """x is <<axes.shape("C H W")>>, weight is (K, C / G, FH, FW) and dilation is a whole number.

    Return <<axes.shape("K OH OW")>>.
    """
    <<axes.first("x")>>count, depth, fh, fw = weight.shape
    per_group = count // (len(x) // depth)
    high = (fh - 1) * dilation + 1
    wide = (fw - 1) * dilation + 1
    z = np.zeros((count, x.shape[1] - high + 1, x.shape[2] - wide + 1))
    for k, i, j in np.ndindex(z.shape):
        first = k // per_group * depth
        window = x[first : first + depth, i : i + high : dilation, j : j + wide : dilation]
        z[k, i, j] = np.sum(window * weight[k])
    return z<<axes.back>>
'''


WHY = """
<<axes.why>>Both ideas live in the one slice. Groups choose where it starts along the depth, and dilation gives
it a step across the plane. The weighted sum is as it was in chapter 2. A grouped convolution is C3
with a very regular table, and `table_conv` from set 7 could compute it.
"""

HINTS = [
    *axes.first_hint("x"),
    "The number of groups is C divided by a filter's depth. Which group is filter k in?",
    "F taps that are d apart span (F - 1) * d + 1 pixels. A slice can take a step.",
]


def grouped(x, weight, dilation):
    return conv2d(x, weight, dilation=dilation, groups=len(x) // weight.shape[1])


def dealt_in_turn(x, weight, dilation):
    groups = np.split(x, len(x) // weight.shape[1])
    return np.array(
        [grouped(groups[k % len(groups)], w[None], dilation)[0] for k, w in enumerate(weight)]
    )


def usual_cases(rng):
    for draw, shape, filters, dilation in [
        (integers, (1, 1, 5), (1, 1, 1, 2), 2),
        (integers, (2, 1, 3), (2, 1, 1, 2), 1),
        (integers, (2, 1, 2), (4, 1, 1, 1), 1),
        (reals, (2, 4, 4), (3, 2, 2, 2), 1),
        (reals, (2, 3, 3), (6, 1, 2, 2), 1),
        (reals, (4, 5, 5), (2, 2, 2, 2), 3),
        (reals, (3, 6, 8), (3, 1, 3, 3), 2),
        (reals, (6, 9, 7), (6, 2, 3, 2), 3),
    ]:
        yield draw(rng, *shape), draw(rng, *filters), dilation


reference = axes.function(grouped)
cases = axes.cases(usual_cases)
IMAGE = "x"
FORBIDDEN = shared.CONVOLUTION
MISTAKES = axes.mistakes(
    [
        shared.flipped_kernel(lambda x, w, d: grouped(x, np.flip(w, (2, 3)), d)),
        Mistake(
            "first group only",
            "Every filter is reading the first group's channels.",
            lambda x, w, d: grouped(x[: w.shape[1]], w, d),
            credit=HALF,
        ),
        Mistake(
            "filters dealt in turn",
            "The filters are going to the groups in turn, like cards. Neighbours belong together: "
            "the first K / G filters all read the first group.",
            dealt_in_turn,
            credit=MOST,
        ),
        Mistake(
            "fails with dilation",
            "It is right for a dilation of 1. A dilation spreads a window's taps apart, which "
            "widens it, but the windows still move one pixel at a time.",
            only_when=lambda x, w, d: d > 1,
            credit=HALF,
        ),
    ]
)
SIZE = "x.shape[1] - high + 1, x.shape[2] - wide + 1"
RARER = axes.mistakes(
    [
        *(
            Mistake(
                "dilation ignored",
                "The window's taps are next to each other. They should lie `dilation` pixels apart.",
                like,
                credit=HALF,
            )
            for like in [
                lambda x, w, d: grouped(x, w, 1),
                {"high : dilation": "fh", "wide : dilation": "fw"},
            ]
        ),
        *(
            Mistake(
                "dilation taken as a stride",
                "The windows still move one pixel at a time. It is the taps inside a window that are spread out.",
                like,
                credit=HALF,
            )
            for like in [
                lambda x, w, d: conv2d(x, w, stride=d, groups=len(x) // w.shape[1]),
                lambda x, w, d: grouped(x, w, d)[:, ::d, ::d],
            ]
        ),
        Mistake(
            "window taken as F × dilation",
            "F taps have F - 1 gaps between them, so they span (F - 1) * dilation + 1 pixels.",
            {SIZE: "x.shape[1] - fh * dilation + 1, x.shape[2] - fw * dilation + 1"},
            credit=SLIP,
        ),
        Mistake(
            "dilation left out of the size",
            "A dilated window is wider, so fewer of them fit.",
            {SIZE: "x.shape[1] - fh + 1, x.shape[2] - fw + 1"},
            credit=MOST,
        ),
        Mistake(
            "window one too narrow",
            "F taps span (F - 1) * dilation + 1 pixels. The last 1 is missing.",
            {"* dilation + 1": "* dilation"},
            credit=SLIP,
        ),
        common.missing_one(lambda *case: grouped(*case)[:, :-1, :-1]),
        *(
            Mistake(
                "group found from the depth",
                "A group has K / G filters, which need not be as many as its channels. Divide k by that.",
                like,
                credit=MOST,
            )
            for like in [
                {"k // per_group": "k // depth"},
                {"k // per_group": "k // (len(x) // depth)"},
                {"k // per_group": "k"},
            ]
        ),
        *(
            Mistake(
                "group's channels misplaced",
                "Group g starts at channel g times the depth of a filter.",
                like,
                credit=MOST,
            )
            for like in [
                {"per_group * depth": "per_group"},
                {"per_group * depth": "per_group * per_group"},
            ]
        ),
        Mistake(
            "channels dealt in turn",
            "The channels are going to the groups in turn, like cards. Neighbours belong together.",
            {"first : first + depth": "k // per_group :: len(x) // depth"},
            credit=MOST,
        ),
        Mistake(
            "fails with several groups",
            "It is right for one group. Check which group each filter is in, and at which channel that group starts.",
            only_when=lambda x, w, d: len(x) > w.shape[1],
            credit=HALF,
        ),
        Mistake(
            "fails with oblong filters",
            "It is right for square filters. FH goes with the rows, and FW with the columns.",
            only_when=lambda x, w, d: w.shape[2] != w.shape[3],
            credit=DETAIL,
        ),
        Mistake(
            "groups and dilation ignored",
            "This is an ordinary convolution of the first group's channels.",
            lambda x, w, d: grouped(x[: w.shape[1]], w, 1),
            credit=MISUNDERSTANDING,
        ),
        Mistake(
            "groups ignored, and dilation taken as a stride",
            "Every filter is reading the first group's channels. And a dilation spreads a window's taps, while the windows still move one pixel at a time.",
            lambda x, w, d: conv2d(x[: w.shape[1]], w, stride=d),
            credit=MISUNDERSTANDING,
        ),
    ]
)
CREDITS = {"flipped kernel": MOST}
