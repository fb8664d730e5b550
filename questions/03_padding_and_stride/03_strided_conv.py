"""Your convolution, with all its settings

Write a convolution of one plane in which the kernel, the stride and the padding may each differ
between height and width: SH and SW are the two strides, and PH and PW the two paddings. Use NumPy, but not a ready-made convolution, such as cnnlab's or SciPy's. You may call
`cnnlab.output_size`.<<padding_note>>
"""

from functools import partial

import numpy as np

from cnnlab.checks import Mistake, common
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SLIP, SOME
from cnnlab.checks.form import borrow, vary
from cnnlab.ops import conv2d

shared = borrow("_shared")

POINTS = 3
DIFFICULTY = 2
fill = vary(0, [-3, -2, -1, 1, 2, 3, 5, 9])
padding_note = f" **Here the padding holds the value {fill}, and not zeros.**" if fill else ""
filled = f", constant_values={fill}" if fill else ""


SOLUTION = '''
def strided_conv(x, kernel, stride, padding):
    """x is (H, W), kernel is (FH, FW), stride is (SH, SW) and padding is (PH, PW). No bias."""
    fh, fw = kernel.shape
    sh, sw = stride
    ph, pw = padding
    padded = np.pad(x, ((ph, ph), (pw, pw))<<filled>>)
    height = (padded.shape[0] - fh) // sh + 1
    width = (padded.shape[1] - fw) // sw + 1
    z = np.zeros((height, width))
    for i, j in np.ndindex(z.shape):
        window = padded[i * sh : i * sh + fh, j * sw : j * sw + fw]
        z[i, j] = np.sum(window * kernel)
    return z
'''


WHY = """
Once the padding is on, it can be forgotten. The stride appears twice: in how many windows
there are, and in where each starts. The trap is `np.pad(x, padding)`, which reads a pair as
(before, after) and not as (height, width). It gives the right answer whenever the two are equal, so
a square test will not catch it.
"""

HINTS = [
    "Pad first. After that, forget the padding and work with the padded array's shape.",
    "Pad with np.pad(x, ((top, bottom), (left, right))<<filled>>).",
    "Window (i, j) starts at row i * SH and column j * SW.",
]


def strided(x, kernel, stride, padding):
    padded = np.pad(x, [(p, p) for p in padding], constant_values=fill)
    return conv2d(padded, kernel, stride=stride)


def cases(rng):
    for draw, size, kernel, stride, padding in [
        (integers, (2, 2), (2, 2), (1, 1), (1, 1)),
        (integers, (3, 3), (2, 2), (1, 1), (0, 0)),
        (integers, (2, 4), (1, 2), (1, 2), (0, 1)),
        (integers, (4, 4), (2, 2), (2, 2), (0, 0)),
        (integers, (3, 4), (2, 3), (1, 1), (1, 0)),
        (reals, (4, 4), (3, 3), (2, 2), (1, 1)),
        (reals, (5, 4), (3, 2), (1, 1), (0, 0)),
        (reals, (4, 4), (2, 2), (1, 1), (2, 1)),
        (reals, (5, 5), (2, 2), (1, 2), (0, 0)),
        (reals, (7, 5), (2, 3), (3, 1), (1, 2)),
        (reals, (6, 9), (3, 2), (2, 3), (2, 1)),
        (reals, (3, 8), (4, 3), (1, 2), (1, 1)),
    ]:
        yield draw(rng, *size), draw(rng, *kernel), stride, padding


def unstrided_starts(x, kernel, stride, padding):
    height, width = strided(x, kernel, stride, padding).shape
    return strided(x, kernel, (1, 1), padding)[:height, :width]


reference = strided
IMAGE = "x"
FORBIDDEN = shared.CONVOLUTION


MISTAKES = [
    shared.flipped_kernel(lambda x, w, s, p: strided(x, np.flip(w), s, p)),
    common.stride_ignored(lambda x, w, s, p: strided(x, w, (1, 1), p)),
    common.stride_ignored(unstrided_starts),
    common.padding_ignored(lambda x, w, s, p: strided(x, w, s, (0, 0))),
    common.one_sided_padding(lambda x, w, s, p: conv2d(x, w, None, s, [(0, p[0]), (0, p[1])])),
    common.one_sided_padding(lambda x, w, s, p: conv2d(x, w, None, s, [(p[0], 0), (p[1], 0)])),
    common.missing_one(lambda x, w, s, p: strided(x, w, s, p)[:-1, :-1]),
    Mistake(
        "pair read as (before, after)",
        "np.pad(x, (a, b)) puts a zeros before and b zeros after, on every axis. To pad "
        "the axes differently, give it one (before, after) pair for each.",
        lambda x, w, s, p: strided(np.pad(x, p, constant_values=fill), w, s, (0, 0)),
        credit=SLIP,
    ),
    Mistake(
        "fails when the two paddings differ",
        "It is right while PH equals PW. Check the shape of the padded input: np.pad takes ((top, bottom), (left, right)), and reads a single pair as (before, after).",
        only_when=lambda x, w, s, p: p[0] != p[1],
        credit=SLIP,
    ),
    Mistake(
        "fails when the two strides differ",
        "It is right while SH equals SW. Check which one each row and each column uses.",
        only_when=lambda x, w, s, p: s[0] != s[1],
        credit=SLIP,
    ),
    Mistake(
        "fails with padding",
        "It is right without padding. Check that it goes on both sides, and that the output's size counts it.",
        only_when=lambda x, w, s, p: max(p) > 0,
        credit=HALF,
    ),
    shared.strided(only_when=lambda x, w, s, p: max(s) > 1),
    shared.oblong(only_when=lambda x, w, s, p: x.shape[0] != x.shape[1]),
    shared.size_before_padding(
        lambda x, w, s, p: shared.corner(strided(x, w, s, p), strided(x, w, s, (0, 0)))
    ),
]


def looped(x, w, s, p, **slip):
    return shared.by_loops(x, w.shape, s, p, lambda window: (window * w).sum(), fill, **slip)


def first_for_both(pair):
    return pair[0], pair[0]


RARER = [
    *shared.window_slips(looped, "stride", "padding", "two strides", "two paddings", "oblong"),
    shared.mean_for_sum(lambda x, w, s, p: strided(x, w / w.size, s, p)),
    *(
        Mistake(
            "padding copied from the image",
            "The padding holds copies of the image's own pixels. It should hold a constant.",
            like,
            credit=SLIP,
        )
        for like in [
            lambda x, w, s, p: strided(np.pad(x, [*zip(p, p)], "edge"), w, s, (0, 0)),
            lambda x, w, s, p: strided(np.pad(x, [*zip(p, p)], "reflect"), w, s, (0, 0)),
        ]
    ),
    shared.empty_crop({"    z = np.zeros": "    padded[ph:-ph, pw:-pw] = x\n    z = np.zeros"}),
    Mistake(
        "height's settings for both axes",
        "One size of window, one stride and one padding serve both axes here, but each may differ between them.",
        partial(looped, window=first_for_both, stride=first_for_both, padding=first_for_both),
        credit=SOME,
    ),
    Mistake(
        "height's settings for both axes",
        "One stride and one padding serve both axes here, but each may differ between them.",
        partial(looped, stride=first_for_both, padding=first_for_both),
        credit=HALF,
    ),
    Mistake(
        "stride and padding ignored",
        "This is the result for a stride of 1 and no padding.",
        lambda x, w, s, p: strided(x, w, (1, 1), (0, 0)),
        credit=MISUNDERSTANDING,
    ),
]
CREDITS = {
    "stride ignored": HALF,
    "padding ignored": HALF,
    "flipped kernel": MOST,
    "padding counted twice": MOST,
    "slice that ends at -0": SLIP,
    "padding on one side": MOST,
}
