"""im2col, with all its settings

The chapter's versions had square kernels, stride 1 and no padding. Write the general one, with NumPy
alone. Lay it out as the chapter first did:

- a column lists its patch channel by channel, and each channel row by row, as `weight[k].ravel()`
  lists a filter;
- the columns run image by image, and within an image row by row of the output.

It can be done with no loop. `sliding_window_view` has been imported for you.<<axes.note>>
"""

from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cnnlab.checks import Mistake, common
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import HALF, MOST, SLIP, SOME
from cnnlab.checks.form import borrow, vary

shared = borrow("_shared")

POINTS = 3
DIFFICULTY = 2
VARIES_SINCE = 2
axes = shared.Axes("NCHW", vary("NCHW", ["NHWC", "CHWN", "HWCN", "HWNC"]), results=0)


SOLUTION = '''
def im2col(x, window, stride, padding):
    """x is <<axes.shape("N C H W")>>, window is (FH, FW), stride is (SH, SW) and padding is a whole number.

    Return (C * FH * FW, N * OH * OW).
    """
    <<axes.first("x")>>x = np.pad(x, ((0, 0), (0, 0), (padding, padding), (padding, padding)))
    windows = sliding_window_view(x, window, axis=(2, 3))  # (N, C, rows, columns, FH, FW)
    windows = windows[:, :, :: stride[0], :: stride[1]]
    patch = x.shape[1] * window[0] * window[1]
    return windows.transpose(1, 4, 5, 0, 2, 3).reshape(patch, -1)
'''


WHY = """
<<axes.why>>Taking all the windows and then throwing most of them away sounds wasteful, but both steps are
views, and cost nothing. Only the padding and the last `reshape` copy. The transpose is what
matters: a reshape reads the axes in their order, so the three that make up a patch have to come
first.
"""

HINTS = [
    *axes.first_hint("x"),
    "Pad, take all the windows at stride 1, and keep every SH-th and SW-th of them.",
    "The windows have the axes (N, C, OH, OW, FH, FW). Which three belong in a column?",
    "Transpose to (C, FH, FW, N, OH, OW), and only then reshape.",
]


def unrolled(x, window, stride, padding, order="cabnij", short=0):
    """X_col. In `order`, a and b run inside a window, and i and j over its positions."""
    padded = np.pad(x, [(0, 0), (0, 0), (padding, padding), (padding, padding)])
    windows = sliding_window_view(padded, window, (2, 3))
    windows = windows[:, :, : -short or None : stride[0], : -short or None : stride[1]]
    ordered = np.einsum(f"ncijab->{order}", windows)
    return ordered.reshape(x.shape[1] * window[0] * window[1], -1)


def usual_cases(rng):
    for draw, shape, *settings in [
        (integers, (1, 1, 2, 2), (2, 2), (1, 1), 1),
        (integers, (1, 1, 2, 4), (2, 2), (1, 1), 0),
        (integers, (1, 1, 2, 4), (1, 2), (1, 2), 0),
        (integers, (1, 2, 2, 2), (2, 2), (1, 1), 0),
        (integers, (2, 1, 2, 3), (2, 2), (1, 1), 0),
        (reals, (2, 2, 4, 4), (2, 2), (2, 2), 0),
        (reals, (2, 3, 7, 5), (3, 2), (2, 1), 1),
        (reals, (3, 2, 5, 9), (2, 4), (2, 3), 2),
    ]:
        yield draw(rng, *shape), *settings


reference = axes.function(unrolled)
cases = axes.cases(usual_cases)
FORBIDDEN = shared.CONVOLUTION
MISTAKES = axes.mistakes(
    [
        Mistake(
            "patches as rows",
            "Your patches are rows. For W_row @ X_col they have to be columns.",
            lambda *case: unrolled(*case).T,
            credit=SLIP,
        ),
        Mistake(
            "reshaped, not reordered",
            "The right numbers are all there, in the wrong places. A reshape keeps their "
            "order, so first transpose the axes of a patch to the front.",
            lambda x, f, s, p: unrolled(x, f, s, p, "ncijab"),
            credit=HALF,
        ),
        Mistake(
            "reshaped, not transposed",
            "One patch after another has been poured into the rows. A reshape keeps the order "
            "of the numbers: make a row of each patch, and then transpose.",
            lambda x, f, s, p: unrolled(x, f, s, p, "nijcab"),
            credit=MOST,
        ),
        Mistake(
            "channels interleaved",
            "A column should list all of channel 0's window, and then all of channel 1's.",
            lambda x, f, s, p: unrolled(x, f, s, p, "abcnij"),
            credit=MOST,
        ),
        Mistake(
            "images interleaved",
            "The columns are right, but out of order. All of image 0's come first.",
            lambda x, f, s, p: unrolled(x, f, s, p, "cabijn"),
            credit=MOST,
        ),
        shared.strided(only_when=lambda x, f, s, p: max(s) > 1),
        common.padding_ignored(lambda x, f, s, p: unrolled(x, f, s, 0)),
        common.missing_one(lambda *case: unrolled(*case, short=1)),
        Mistake(
            "fails with padding",
            "It is right without padding. Zeros go on both sides of the last two axes, and the windows are counted on the padded input.",
            only_when=lambda x, f, s, p: p > 0,
            credit=MOST,
        ),
    ]
)


def looped(x, window, stride, padding, **slip):
    def patches(windows):
        return windows.reshape(len(x), -1).T

    columns = shared.by_loops(x, window, stride, [padding] * 2, patches, **slip)
    return columns.reshape(len(columns), -1)


RARER = axes.mistakes(
    [
        common.stride_ignored(lambda x, f, s, p: unrolled(x, f, (1, 1), p)),
        *map(
            common.axes_swapped,
            [
                lambda x, f, s, p: unrolled(x, f, s[::-1], p),
                lambda x, f, s, p: unrolled(x, f[::-1], s, p),
            ],
        ),
        *map(
            shared.one_axis_strided,
            [
                lambda x, f, s, p: unrolled(x, f, (s[0], 1), p),
                lambda x, f, s, p: unrolled(x, f, (1, s[1]), p),
            ],
        ),
        Mistake(
            "one stride for both axes",
            "The same stride is being used down and across, but the two may differ.",
            lambda x, f, s, p: unrolled(x, f, (s[0], s[0]), p),
            credit=SLIP,
        ),
        *(
            Mistake(
                "stride on the wrong axes",
                "The stride skips windows, so it slices the two axes that count them: those after the images and the channels.",
                like,
                credit=SLIP,
            )
            for like in [
                {"windows[:, :, ::": "windows[::"},
                {"windows[:, :, ::": "windows[..., ::"},
            ]
        ),
        *map(
            shared.every_axis_padded,
            [
                lambda x, f, s, p: unrolled(np.pad(x, p), f, s, 0),
                {
                    "((0, 0), (0, 0), (padding, padding), (padding, padding))": "padding",
                    "x.shape[1] *": "(x.shape[1] - 2 * padding) *",
                },
            ],
        ),
        Mistake(
            "patch read by columns",
            "A column lists each channel of its patch row by row.",
            lambda *case: unrolled(*case, "cbanij"),
            credit=MOST,
        ),
        Mistake(
            "positions in column order",
            "The columns run along a row of the output first, and then down.",
            lambda *case: unrolled(*case, "cabnji"),
            credit=SLIP,
        ),
        *(
            Mistake(
                "reshaped, not reordered",
                "The right numbers are all there, in the wrong places. Before the reshape, the channels and the two axes of a window must lie together.",
                like,
                credit=HALF,
            )
            for like in [
                lambda *case: unrolled(*case, "ncijab").reshape(unrolled(*case).T.shape).T,
                lambda *case: unrolled(*case, "cnijab"),
                lambda *case: unrolled(*case, "ncabij"),
            ]
        ),
        Mistake(
            "stride and padding ignored",
            "This is the chapter's version. Neither the stride nor the padding has any effect.",
            lambda x, f, s, p: unrolled(x, f, (1, 1), 0),
            credit=SOME,
        ),
        shared.size_before_padding(partial(looped, size=lambda n, f, s, p: shared.size(n, f, s))),
        common.stride_ignored(partial(looped, span=lambda i, f, s: slice(i, i + f))),
        common.one_sided_padding(partial(looped, size=lambda n, f, s, p: shared.size(n + p, f, s))),
        shared.plus_one_inside(
            partial(looped, size=lambda n, f, s, p: shared.size(n, f, 1, p) // s)
        ),
        Mistake(
            "patches as rows, and padding ignored",
            "Your patches are rows, where they have to be columns, and the padding has no effect.",
            lambda x, f, s, p: unrolled(x, f, s, 0).T,
            credit=HALF,
        ),
    ]
)
CREDITS = {
    "padding ignored": MOST,
    "padding on one side": SLIP,
    "stride ignored": MOST,
    "fails with a stride": MOST,
}
