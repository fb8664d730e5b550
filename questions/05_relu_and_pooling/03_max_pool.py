"""Your own max pooling

Write max pooling for a batch, with a window and a stride that may each differ between height and
width, and with `padding` cells on each side. A padded cell must never be chosen as the maximum, even among negative
numbers. Round the output's size down, and do not use a ready-made pooling, such as cnnlab's.<<axes.note>>
"""

import numpy as np

from cnnlab.checks import Mistake, common
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import DETAIL, HALF, MISUNDERSTANDING, MOST, SLIP, SOME
from cnnlab.checks.form import borrow, vary
from cnnlab.ops import max_pool2d

shared = borrow("_shared")

POINTS = 3
DIFFICULTY = 2
axes = shared.Axes("NCHW", vary("NCHW", ["NHWC", "CHWN", "HWCN", "HWNC"]))


SOLUTION = '''
def max_pool(x, window, stride, padding):
    """x is <<axes.shape("N C H W")>>, window is (FH, FW), stride is (SH, SW) and padding is a whole number.

    Return <<axes.shape("N C OH OW")>>.
    """
    <<axes.first("x")>>fh, fw = window
    sh, sw = stride
    sides = ((0, 0), (0, 0), (padding, padding), (padding, padding))
    x = np.pad(x.astype(float), sides, constant_values=-np.inf)
    height = (x.shape[2] - fh) // sh + 1
    width = (x.shape[3] - fw) // sw + 1
    out = np.zeros((*x.shape[:2], height, width))
    for i, j in np.ndindex(height, width):
        out[:, :, i, j] = x[:, :, i * sh : i * sh + fh, j * sw : j * sw + fw].max(axis=(2, 3))
    return out<<axes.back>>
'''


WHY = r"""
<<axes.why>>Zero is the harmless padding for a sum, because adding it changes nothing. For a maximum, the
harmless value is $-\infty$. Straight after a ReLU nothing is negative and zeros would do, which is
how that bug survives in real code until somebody reorders the layers.
"""

HINTS = [
    *axes.first_hint("x"),
    "np.pad(x, ..., constant_values=v) pads with v. Which v loses to every number?",
    "x[:, :, rows, columns].max(axis=(2, 3)) does one position of every slice at once.",
]


def padded_max(x, window, stride, padding, fill=-np.inf):
    sides = [(0, 0), (0, 0), (padding, padding), (padding, padding)]
    return max_pool2d(np.pad(x, sides, constant_values=fill), window, stride)


def usual_cases(rng):
    yield -np.abs(integers(rng, 1, 1, 2, 2)), (2, 2), (2, 2), 0
    yield -np.abs(integers(rng, 1, 1, 2, 2)), (2, 2), (1, 1), 1
    yield integers(rng, 1, 1, 3, 3), (2, 2), (1, 1), 0
    yield integers(rng, 1, 1, 2, 5), (1, 2), (1, 2), 0
    yield integers(rng, 1, 1, 4, 4), (2, 2), (2, 2), 0
    yield -1e20 * np.abs(integers(rng, 1, 1, 3, 3)), (2, 2), (2, 2), 1
    yield reals(rng, 2, 1, 4, 4), (2, 2), (2, 2), 0
    yield reals(rng, 1, 1, 4, 4), (2, 2), (2, 1), 0
    yield reals(rng, 1, 2, 4, 4), (2, 2), (2, 2), 0
    yield np.sign(reals(rng, 1, 1, 5, 7)), (3, 2), (2, 3), 0  # ties
    yield reals(rng, 2, 3, 7, 6) - 1, (3, 3), (2, 2), 1
    yield reals(rng, 3, 2, 5, 9) - 1, (2, 4), (1, 3), 1


reference = axes.function(padded_max)
cases = axes.cases(usual_cases)
FORBIDDEN = shared.POOLING


MISTAKES = axes.mistakes(
    [
        shared.maximum_from_zero(lambda *case: np.maximum(padded_max(*case), 0)),
        Mistake(
            "padded with zeros",
            "A zero from the padding has beaten the real values in its window. "
            "Pad with something that can never win.",
            lambda x, f, s, p: padded_max(x, f, s, p, fill=0),
            credit=MOST,
        ),
        common.padding_ignored(lambda x, f, s, p: padded_max(x, f, s, 0)),
        Mistake(
            "stride ignored",
            "The windows are moving by their own size. The stride may be smaller, or larger.",
            lambda x, f, s, p: padded_max(x, f, f, p),
            credit=HALF,
        ),
        common.missing_one(lambda *case: padded_max(*case)[..., :-1, :-1]),
        shared.several_channels(only_when=lambda x, f, s, p: x.shape[1] > 1),
        shared.oblong(only_when=lambda x, f, s, p: x.shape[2] != x.shape[3]),
        Mistake(
            "fails on very negative inputs",
            "It is right for numbers of ordinary size. Is there a value that loses to every number, however negative? A large negative constant does not.",
            only_when=lambda x, f, s, p: x.min() < -1e6,
            credit=DETAIL,
        ),
        shared.several_images(only_when=lambda x, f, s, p: len(x) > 1),
        Mistake(
            "fails with padding",
            "It is right without padding. Check that it goes on both sides of the height and the width only, and that the output's size counts it.",
            only_when=lambda x, f, s, p: p > 0,
            credit=MOST,
        ),
        Mistake(
            "one maximum for all",
            "Every slice has been given the same maximum. Take it over the window's rows and columns only, with axis=.",
            lambda *case: np.broadcast_to((z := padded_max(*case)).max((0, 1)), z.shape),
            credit=HALF,
        ),
        Mistake(
            "fails when the two strides differ",
            "It is right while SH equals SW. Check which one each row and each column uses.",
            only_when=lambda x, f, s, p: s[0] != s[1],
            credit=SLIP,
        ),
        shared.size_before_padding(
            lambda x, f, s, p: shared.corner(padded_max(x, f, s, p), padded_max(x, f, s, 0))
        ),
    ]
)


def looped(x, f, s, p, fill=-np.inf, neuron=lambda window: window.max((2, 3)), **slip):
    return shared.by_loops(x, f, s, (p, p), neuron, fill, **slip)


RARER = [
    *axes.mistakes(shared.window_slips(looped, "stride", "padding", "two strides", "oblong")),
    *map(
        shared.every_axis_padded,
        [
            {"sides, constant": "padding, constant"},
            axes.function(
                lambda x, f, s, p: looped(x, f, s, p, sides=lambda sides: p)[: len(x), : x.shape[1]]
            ),
        ],
    ),
    Mistake(
        "padded with plus infinity",
        "The padding wins every window that it is in. It should lose to every number.",
        {"-np.inf": "np.inf"},
        credit=MOST,
    ),
    Mistake(
        "padded with nan",
        "The maximum of a window that holds a nan is nan. Pad with something that loses to every number.",
        {"-np.inf": "np.nan"},
        credit=MOST,
    ),
    *(
        Mistake(
            "padded with a finite number",
            "A finite padding beats any value that is more negative still. Which value loses to every number?",
            {"-np.inf": fill},
            credit=DETAIL,
        )
        for fill in ("-1", "-999", "-1e9")
    ),
    Mistake(
        "one maximum for all, and padded with zeros",
        "Every slice has been given the same maximum: say with axis= what it runs over. And a zero of the padding can win a window.",
        {"-np.inf": "0", "max(axis=(2, 3))": "max()"},
        credit=SOME,
    ),
    Mistake(
        "average for maximum",
        "This is the mean of each window, and not its largest value.",
        {".max(": ".mean("},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "smallest for largest",
        "This is the smallest value of each window.",
        {".max(": ".min("},
        credit=MOST,
    ),
    Mistake(
        "largest magnitude",
        "The maximum is the largest value, not the one that is furthest from zero.",
        axes.function(lambda x, *rest: padded_max(abs(x), *rest)),
        credit=HALF,
    ),
    *(
        Mistake(
            "maximum over the channels or images",
            "Different slices share one maximum. Take it over the window's rows and columns only, with axis=.",
            like,
            credit=HALF,
        )
        for like in [
            {"max(axis=(2, 3))": "max(axis=(1, 2, 3))[:, None]"},
            {"max(axis=(2, 3))": "max(axis=(0, 2, 3))"},
        ]
    ),
    *(
        Mistake(
            "maximum started at a finite number",
            "A running maximum that starts from a constant keeps it, if every value is more negative still. Start from minus infinity.",
            axes.function(lambda *case, start=start: np.maximum(padded_max(*case), start)),
            credit=DETAIL,
        )
        for start in (-1, -999, -1e9)
    ),
    Mistake(
        "fails without padding",
        "It is right unless the padding is 0. What does x[0:-0] select?",
        only_when=lambda x, f, s, p: p == 0,
        credit=SLIP,
    ),
]
CREDITS = {
    "padding ignored": HALF,
    "stride ignored": HALF,
    "maximum started at zero": MOST,
    "every axis padded": MOST,
    "fails when height and width differ": MOST,
    "input not padded": HALF,
}
