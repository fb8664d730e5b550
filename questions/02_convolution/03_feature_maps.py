"""One kernel, many images

A network meets its images in stacks. Write `feature_maps`, which slides one kernel over every image
of a stack, adds the bias, and returns the stack of maps. Neither the images nor the kernel need be
square. In the docstring, FH and FW are the kernel's height and width, and OH and OW the output's. Use Python and NumPy, but not a ready-made convolution, such as cnnlab's or SciPy's.<<axes.note>>

Three nested loops will do. Can you manage with two?
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cnnlab.checks import Mistake, common
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import DETAIL, HALF, MOST, SLIP, SOME
from cnnlab.checks.form import borrow, vary

shared = borrow("_shared")

POINTS = 3
DIFFICULTY = 2
axes = shared.Axes("NHW", vary("NHW", ["HWN", "HNW", "WHN"]))


SOLUTION = '''
def feature_maps(images, kernel, bias):
    """images is <<axes.shape("N H W")>>, kernel is (FH, FW) and bias is a number. Return <<axes.shape("N OH OW")>>.

    The images hold floats, or uint8 as pictures do. The maps hold floats.
    """
    <<axes.first("images")>>count, height, width = images.shape
    fh, fw = kernel.shape
    maps = np.zeros((count, height - fh + 1, width - fw + 1))
    for i in range(maps.shape[1]):
        for j in range(maps.shape[2]):
            windows = images[:, i : i + fh, j : j + fw]
            maps[:, i, j] = (windows * kernel).sum(axis=(1, 2)) + bias
    return maps<<axes.back>>
'''


WHY = """
<<axes.why>>Every image is read at the same positions, so one slice takes window $(i, j)$ from them all.
Broadcasting multiplies each of those windows by the kernel. The sum then runs over axes 1 and 2
alone: summing over axis 0 as well would add different images together.
"""

HINTS = [
    *axes.first_hint("images"),
    "Work out the output's shape first, and make it with np.zeros.",
    "Output (i, j) reads rows i to i + FH - 1 and columns j to j + FW - 1.",
    "images[:, i : i + FH, j : j + FW] is that window in every image at once. "
    "Multiply by the kernel, and sum with axis=(1, 2).",
]


def slid(images, kernel, bias=0):
    windows = sliding_window_view(images, kernel.shape, axis=(-2, -1))
    return (windows * kernel).sum(axis=(-2, -1)) + bias


def usual_cases(rng):
    yield integers(rng, 1, 3, 3), integers(rng, 2, 2), 1.0
    yield integers(rng, 1, 3, 4), integers(rng, 2, 2), -2.0
    yield integers(rng, 1, 4, 3), integers(rng, 2, 3), 3.0
    yield integers(rng, 2, 3, 3), integers(rng, 2, 2), 2.0
    yield integers(rng, 1, 4, 4), integers(rng, 1, 3), -1.0
    yield rng.integers(200, 256, (1, 3, 3), np.uint8), np.abs(integers(rng, 2, 2)), 0.5
    yield reals(rng, 1, 4, 4), reals(rng, 2, 2), 0.25
    yield reals(rng, 3, 5, 5), reals(rng, 3, 3), 0.5
    yield reals(rng, 2, 4, 5), reals(rng, 4, 5), -0.25
    for _ in range(3):
        height, width = rng.permutation([5, 6, 7, 8])[:2]
        kernel = reals(rng, *rng.permutation([2, 3, 4])[:2])
        yield reals(rng, 2, height, width), kernel, float(reals(rng))
    yield reals(rng, 1, 3, 3), reals(rng, 2, 2), 1


reference = axes.function(slid)
cases = axes.cases(usual_cases)
FORBIDDEN = shared.CONVOLUTION
MISTAKES = axes.mistakes(
    [
        shared.flipped_kernel(lambda x, w, b: slid(x, np.flip(w), b)),
        common.missing_one(lambda x, w, b: slid(x, w, b)[:, :-1, :-1]),
        shared.no_bias(lambda x, w, b: slid(x, w)),
        shared.bias_per_weight(lambda x, w, b: slid(x, w, b * w.size)),
        shared.several_images(only_when=lambda x, w, b: len(x) > 1),
        shared.oblong(
            only_when=lambda x, w, b: x.shape[1] != x.shape[2] or w.shape[0] != w.shape[1]
        ),
        shared.bias_in_kernel(lambda x, w, b: slid(x, w + b)),
        Mistake(
            "fails on whole-number images",
            "It is right for images of floats. Pixels often come as uint8, which holds only whole numbers from 0 to 255. Does your output take its type from the images?",
            only_when=lambda x, w, b: x.dtype == np.uint8,
            credit=SLIP,
        ),
        shared.mean_for_sum(lambda x, w, b: slid(x, w / w.size, b)),
    ]
)


def looped(x, w, b, **slip):
    return shared.by_loops(x, w.shape, (1, 1), (0, 0), lambda v: (v * w).sum((1, 2)) + b, **slip)


def unfinished(x, w, b):
    maps = slid(x, w, b)
    maps[:, -1] = 0
    maps[:, :, -1] = 0
    return maps


IMAGES_TYPE = {"fw + 1))": "fw + 1), images.dtype)"}
RARER = [
    *axes.mistakes(shared.window_slips(looped, "oblong")),
    shared.images_mixed({"sum(axis=(1, 2))": "sum()"}),
    shared.kernel_transposed(axes.function(lambda x, w, b: slid(x, w.T, b))),
    *(
        Mistake(
            "output has the images' type",
            "The sums have been stored or worked out as uint8, which drops fractions and wraps round outside 0 to 255. Use floats: np.zeros(shape) holds them.",
            like,
            credit=SLIP,
        )
        for like in [
            IMAGES_TYPE,
            IMAGES_TYPE | {" + bias": "", "return maps": "return bias + maps"},
            {"windows * kernel": "windows * kernel.astype(images.dtype)"},
        ]
    ),
    Mistake(
        "matrix product for window sum",
        "@ and np.dot multiply rows by columns. A window is multiplied by the kernel entry by entry, with *.",
        {"windows * kernel": "windows @ kernel"},
        credit=SOME,
    ),
    *(
        Mistake(
            "one image for all",
            "Every map has been made from the same image. Is the loop's variable used, and is the output made anew for each image?",
            like,
            credit=HALF,
        )
        for like in [
            axes.function(lambda x, w, b: slid(0 * x + x[0], w, b)),
            axes.function(lambda x, w, b: slid(0 * x + x[-1], w, b)),
        ]
    ),
    Mistake(
        "last image only",
        "Only the last image's map is returned. Keep one for each image.",
        axes.function(lambda *case: slid(*case)[-1]),
        credit=HALF,
    ),
    Mistake(
        "last product only",
        "Each product is replacing the one before, when it should be added to it: use +=.",
        {"(windows * kernel).sum(axis=(1, 2))": "(windows * kernel)[:, -1, -1]"},
        credit=HALF,
    ),
    Mistake(
        "last row and column not filled",
        "The maps have the right size, but their last row and column are still 0. How far do the loops run?",
        axes.function(unfinished),
        credit=MOST,
    ),
    Mistake(
        "fails with a whole-number bias",
        "It is right when the bias is a float. Does your output take its type from the bias, as np.full(shape, bias) does?",
        only_when=lambda x, w, b: isinstance(b, int),
        credit=DETAIL,
    ),
    *(
        Mistake(
            "missing +1, and the bias wrong",
            "The last row and column of windows are missing, and the bias is not added exactly once.",
            axes.function(like),
            credit=HALF,
        )
        for like in [
            lambda x, w, b: slid(x, w)[:, :-1, :-1],
            lambda x, w, b: slid(x, w, b * w.size)[:, :-1, :-1],
        ]
    ),
]
CREDITS = {
    "flipped kernel": MOST,
    "bias added to the kernel": MOST,
    "bias added per weight": MOST,
    "mean for sum": MOST,
    "missing +1": MOST,
    "one size of the window for both axes": MOST,
    "one size of the input for both axes": MOST,
    "images mixed": HALF,
    "fails when height and width differ": MOST,
}
