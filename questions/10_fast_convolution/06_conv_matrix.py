"""The other matrix

Write the function that gives a convolution's dense matrix, so that `matrix @ x.ravel()` is the
flattened feature map for any plane `x` of that shape. There is a stride and padding, but `x` comes
*without* its padding. Do not use a ready-made convolution, such as cnnlab's or SciPy's.<<dilated>>
"""

import numpy as np

from cnnlab.checks import Mistake, common
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import HALF, MOST, SLIP, SOME
from cnnlab.checks.form import borrow, vary
from cnnlab.ops import conv2d

shared = borrow("_shared")

POINTS = 3
DIFFICULTY = 2
VARIES_SINCE = 2
gap = vary(1, [2, 3])
dilated = ""
spread_out = ""
first_step = ""
if gap > 1:
    dilated = f" **The kernel is dilated: its weights lie {gap} pixels apart, down and across.**"
    spread_out = f"""spaced = np.zeros((np.array(kernel.shape) - 1) * {gap} + 1)
    spaced[::{gap}, ::{gap}] = kernel
    kernel = spaced
    """
    first_step = "A dilated kernel is a larger one, with zeros between its weights. "


SOLUTION = '''
def conv_matrix(kernel, shape, stride, padding):
    """kernel is (FH, FW) and shape is (H, W); the rest are whole numbers. Return (OH*OW, H*W)."""
    <<spread_out>>fh, fw = kernel.shape
    height, width = shape
    rows = []
    for top in range(0, height + 2 * padding - fh + 1, stride):
        for left in range(0, width + 2 * padding - fw + 1, stride):
            template = np.zeros((height + 2 * padding, width + 2 * padding))
            template[top : top + fh, left : left + fw] = kernel
            rows.append(template[padding : padding + height, padding : padding + width].ravel())
    return np.array(rows)
'''


WHY = """
<<first_step>>A row is one neuron's template, as in chapter 1, with the kernel drawn on it. Weights that fall on
the padding would only ever multiply zeros, so they are cut off, and the rows of border neurons hold
fewer weights. Now `matrix.T @ grad.ravel()` is the whole of `dx`, stride and padding included.
Chapter 12's transposed convolution takes its name from that product.
"""

HINTS = [
    "<<first_step>>Each row is a picture: zeros, with the kernel laid where that output's window is.",
    "Draw that picture at the padded size, cut off the border, and flatten what is left.",
]


def as_matrix(kernel, shape, stride, padding):
    """Column p is the layer's response to an image in which only pixel p is lit."""
    lit = np.eye(shape[0] * shape[1]).reshape(-1, 1, *shape)
    return conv2d(lit, kernel[None, None], None, stride, padding).reshape(len(lit), -1).T


def usual_cases(rng):
    yield integers(rng, 1, 2), (1, 4), 1, 0
    yield integers(rng, 1, 2), (1, 5), 2, 0
    yield integers(rng, 2, 2), (2, 2), 1, 1
    yield integers(rng, 2, 2), (3, 3), 1, 0
    yield reals(rng, 2, 2), (3, 4), 1, 0
    yield reals(rng, 2, 2), (4, 3), 1, 0
    yield reals(rng, 3, 3), (4, 4), 2, 1
    yield reals(rng, 2, 3), (5, 4), 2, 1
    yield reals(rng, 3, 2), (4, 7), 3, 2


def spaced(kernel):
    larger = np.zeros((np.array(kernel.shape) - 1) * gap + 1)
    larger[::gap, ::gap] = kernel
    return larger


def cases(rng):
    for kernel, shape, *settings in usual_cases(rng):
        growth = (max(kernel.shape) - 1) * (gap - 1)
        yield kernel, (shape[0] + growth, shape[1] + growth), *settings


dilating = shared.preparing(spaced)
reference = dilating(as_matrix)
FORBIDDEN = shared.CONVOLUTION
MISTAKES = shared.translated(
    [
        Mistake(
            "transposed",
            "This matrix carries gradients backwards. Forwards, each output has a row.",
            lambda *case: as_matrix(*case).T,
            credit=SLIP,
        ),
        shared.flipped_kernel(lambda w, shape, s, p: as_matrix(np.flip(w), shape, s, p)),
        Mistake(
            "padding taken as input",
            "Your matrix has columns for the padding, but it will be given x alone. A weight "
            "that lies on the padding meets a zero, and can be left out.",
            lambda w, shape, s, p: as_matrix(w, (shape[0] + 2 * p, shape[1] + 2 * p), s, 0),
            credit=MOST,
        ),
        shared.strided(only_when=lambda w, shape, s, p: s > 1),
        Mistake(
            "fails with padding",
            "It is right without padding. A weight that lies on the padding belongs in no "
            "column: beware of a negative index, which counts from the far end.",
            only_when=lambda w, shape, s, p: p > 0,
            credit=MOST,
        ),
        shared.oblong(only_when=lambda w, shape, s, p: shape[0] != shape[1]),
    ],
    dilating,
)


def by_entries(kernel, shape, stride, padding, place=None, inside=None, corner=None, row=None):
    """As a learner's loops fill it in. Each option replaces one step with a slip."""
    height, width = shape
    corner = corner or (lambda i: i * stride - padding)
    down, across = (shared.size(n, f, stride, padding) for n, f in zip(shape, kernel.shape))
    matrix = np.zeros((down * across, height * width))
    for i, j, a, b in np.ndindex(down, across, *kernel.shape):
        r = corner(i) + a
        c = corner(j) + b
        if inside(r, c) if inside else 0 <= r < height and 0 <= c < width:
            output = i * (down if row else across) + j
            matrix[output, place(r, c) if place else r * width + c] = kernel[a, b]
    return matrix


RARER = shared.translated(
    [
        *map(
            common.stride_ignored,
            [
                lambda w, shape, s, p: as_matrix(w, shape, 1, p),
                lambda w, shape, s, p: by_entries(w, shape, s, p, corner=lambda i: i - p),
            ],
        ),
        common.padding_ignored(lambda w, shape, s, p: as_matrix(w, shape, s, 0)),
        Mistake(
            "padding not taken off",
            "x comes without its padding, so a window starts `padding` pixels before i * stride.",
            lambda w, shape, s, p: by_entries(w, shape, s, p, corner=lambda i: i * s),
            credit=MOST,
        ),
        *(
            Mistake(
                "negative indices wrap round",
                "Weights that lie on the padding above or to the left have landed on other pixels. A negative index counts from the far end: leave those weights out.",
                like,
                credit=MOST,
            )
            for like in [
                lambda w, shape, s, p: by_entries(
                    w, shape, s, p, inside=lambda r, c: r < shape[0] and c < shape[1]
                ),
                lambda w, shape, s, p: by_entries(
                    w,
                    shape,
                    s,
                    p,
                    lambda r, c: r % shape[0] * shape[1] + c % shape[1],
                    lambda r, c: r < shape[0] and c < shape[1],
                ),
            ]
        ),
        Mistake(
            "weights spill into the next row",
            "A weight on the padding at the side has landed in another row. Test its row and its column apart, before you flatten them.",
            lambda w, shape, s, p: by_entries(
                w, shape, s, p, inside=lambda r, c: 0 <= r * shape[1] + c < shape[0] * shape[1]
            ),
            credit=MOST,
        ),
        Mistake(
            "weights on the padding kept",
            "A weight that lies on the padding belongs in no column. Test its row and its column, and leave it out.",
            lambda w, shape, s, p: by_entries(w, shape, s, p, inside=lambda r, c: True),
            credit=MOST,
        ),
        *(
            Mistake(
                "row length wrong",
                "A step down a flattened plane skips one whole row. Is a row as long as the height, or as the width?",
                like,
                credit=SLIP,
            )
            for like in [
                lambda w, shape, s, p: by_entries(w, shape, s, p, lambda r, c: r * shape[0] + c),
                lambda *case: by_entries(*case, row=True),
            ]
        ),
        Mistake(
            "plane flattened by columns",
            "x.ravel() goes row by row.",
            lambda w, shape, s, p: by_entries(w, shape, s, p, lambda r, c: c * shape[0] + r),
            credit=SLIP,
        ),
        shared.empty_crop({"padding + height": "-padding", "padding + width": "-padding"}),
        *map(
            shared.cropped_at_one_end,
            [
                {"padding + height": "", "padding + width": ""},
            ],
        ),
        common.missing_one({" + 1, stride": ", stride"}),
        Mistake(
            "stride and padding ignored",
            "This is the matrix for stride 1 and no padding. Neither setting has any effect.",
            lambda w, shape, s, p: as_matrix(w, shape, 1, 0),
            credit=SOME,
        ),
        Mistake(
            "first row and column left out",
            "The weights on the plane's first row and column are missing. Index 0 is inside the plane.",
            lambda w, shape, s, p: by_entries(
                w, shape, s, p, inside=lambda r, c: 0 < r < shape[0] and 0 < c < shape[1]
            ),
            credit=SLIP,
        ),
    ],
    dilating,
)
CREDITS = {
    "flipped kernel": MOST,
    "stride ignored": MOST,
    "padding ignored": HALF,
    "fails with a stride": MOST,
    "fails when height and width differ": MOST,
}
