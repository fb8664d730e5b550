"""Your convolution's backward pass

The chapter's backward pass had square filters and one stride. Write the general one, in which the
filters, the stride and the padding may each differ between height and width. Do not use a ready-made convolution, forwards or backwards.<<axes.note>>

Loop only over the output's rows and columns if you can: you will be running this on LeNet-5.
"""

from typing import NamedTuple

import numpy as np

from cnnlab import ops
from cnnlab.checks import Mistake, common
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import DETAIL, HALF, MOST, SLIP, SOME
from cnnlab.checks.form import borrow, vary
from cnnlab.ops.arrays import Array
from cnnlab.shapes import output_size

shared = borrow("_shared")

POINTS = 4
DIFFICULTY = 3
axes = shared.Axes("NCHW", vary("NCHW", ["NHWC", "CHWN", "HWCN", "CNHW"]), arrays=2)


SOLUTION = '''
def conv_backward(grad, x, weight, stride, padding):
    """grad is <<axes.shape("N K OH OW")>>, x is <<axes.shape("N C H W")>> and weight is (K, C, FH, FW).

    stride is (SH, SW) and padding is (PH, PW). Return (dx, dweight, dbias).
    """
    <<axes.first("grad", "x")>>fh, fw = weight.shape[2:]
    sh, sw = stride
    ph, pw = padding
    padded = np.pad(x, ((0, 0), (0, 0), (ph, ph), (pw, pw)))
    dpadded = np.zeros(padded.shape)
    dweight = np.zeros(weight.shape)
    for i, j in np.ndindex(grad.shape[2:]):
        rows = slice(i * sh, i * sh + fh)
        columns = slice(j * sw, j * sw + fw)
        here = grad[:, :, i, j]  # (N, K)
        dweight += np.einsum("nk,ncab->kcab", here, padded[:, :, rows, columns])
        dpadded[:, :, rows, columns] += np.einsum("nk,kcab->ncab", here, weight)
    dx = dpadded[:, :, ph : ph + x.shape[2], pw : pw + x.shape[3]]
    dbias = grad.sum(axis=(0, 2, 3))
    return dx<<axes.back>>, dweight, dbias
'''


WHY = """
<<axes.why>>At one position the layer is dense, so it has a dense layer's two products: one sums over the
images, and the other over the filters. Both are added with `+=`, for different reasons. The weights
are shared between positions, and the windows overlap. The stride only moves the slices, just as it
did going forwards. And the backward pass of padding is cropping: the zeros get gradients too, but
nothing can change them.
"""

HINTS = [
    *axes.first_hint("grad", "x"),
    "Keep the loops of your forward pass. At each position the layer is a dense layer.",
    "There, grad[:, :, i, j] is (N, K). With the windows it gives a term of dweight, and "
    "with the filters a term of dx.",
    "Build dx at the padded size, and cut the border off at the end.",
]


class ConvGradients(NamedTuple):
    dx: Array
    dweight: Array
    dbias: Array


def conv_back(grad, x, weight, stride, padding):
    return ConvGradients(*ops.conv2d_backward(grad, x, weight, stride, padding))


def bordered(x, padding, fill=0):
    return np.pad(x, [(0, 0), (0, 0), *zip(padding, padding)], constant_values=fill)


def inner(padded, padding):
    top, left = padding
    height, width = padded.shape[2:]
    return padded[:, :, top : height - top, left : width - left]


def dx_overwritten(grad, x, weight, stride, padding):
    dx = bordered(0 * x, padding)
    fh, fw = weight.shape[2:]
    for i, j in np.ndindex(grad.shape[2:]):
        top = i * stride[0]
        left = j * stride[1]
        dx[:, :, top : top + fh, left : left + fw] = np.tensordot(grad[:, :, i, j], weight, 1)
    return inner(dx, padding)


def last_position(grad):
    kept = np.zeros_like(grad)
    kept[:, :, -1, -1] = grad[:, :, -1, -1]
    return kept


def usual_cases(rng):
    for draw, (n, c, h, w), (k, fh, fw), stride, padding in [
        (integers, (1, 1, 1, 3), (1, 1, 2), (1, 1), (0, 0)),
        (integers, (1, 1, 1, 5), (1, 1, 2), (1, 2), (0, 0)),
        (integers, (2, 1, 2, 2), (1, 2, 2), (1, 1), (0, 0)),
        (integers, (1, 1, 2, 2), (1, 2, 2), (1, 1), (1, 1)),
        (reals, (1, 2, 4, 4), (2, 3, 3), (2, 2), (1, 1)),
        (reals, (2, 2, 3, 5), (3, 2, 3), (1, 1), (1, 2)),
        (reals, (2, 3, 8, 5), (4, 3, 2), (2, 1), (1, 0)),
        (reals, (3, 2, 5, 10), (2, 2, 4), (2, 3), (2, 1)),
    ]:
        size = map(output_size, (h, w), (fh, fw), stride, padding)
        yield (
            draw(rng, n, k, *size),
            draw(rng, n, c, h, w),
            draw(rng, k, c, fh, fw),
            stride,
            padding,
        )


reference = axes.function(conv_back)
cases = axes.cases(usual_cases)
FORBIDDEN = shared.CONVOLUTION


MISTAKES = axes.mistakes(
    [
        Mistake(
            "= for +=",
            "In dx, where windows overlap, a later one has replaced what an earlier one put "
            "there. Their contributions should add up.",
            lambda *case: (dx_overwritten(*case), ..., ...),
            credit=SLIP,
        ),
        Mistake(
            "flipped kernel",
            "dx is that of the filters reversed. When each output adds a filter to its own "
            "window, nothing is flipped: each weight goes back to the pixel that it met.",
            lambda g, x, w, s, p: (conv_back(g, x, np.flip(w, (2, 3)), s, p).dx, ..., ...),
            credit=MOST,
        ),
        Mistake(
            "padding left on",
            "dx has the padded input's shape. The zeros were not part of x: cut them off.",
            lambda g, x, w, s, p: (conv_back(g, bordered(x, p), w, s, (0, 0)).dx, ..., ...),
            credit=SLIP,
        ),
        Mistake(
            "= for +=",
            "dweight holds the last position's term alone. A shared weight collects one from "
            "every position.",
            lambda g, *rest: (..., conv_back(last_position(g), *rest).dweight, ...),
            credit=SLIP,
        ),
        Mistake(
            "averaged over the batch",
            "dweight has been divided by N. If the loss is a mean, that 1/N is already in "
            "grad: a layer only adds up.",
            lambda g, *rest: (..., conv_back(g / len(g), *rest).dweight, ...),
            credit=SLIP,
        ),
        Mistake(
            "bias gradient averaged",
            "dbias is a mean. The bias is added to every output of its map, so it is a sum.",
            lambda g, *rest: (..., ..., g.mean((0, 2, 3))),
            credit=DETAIL,
        ),
        Mistake(
            "fails without padding",
            "It is right unless a padding is 0. What does x[0:-0] select?",
            only_when=lambda g, x, w, s, p: 0 in p,
            credit=SLIP,
        ),
        Mistake(
            "fails with padding",
            "It is right without padding. The windows were cut from the padded input, so "
            "both dweight and dx have to be worked out on that.",
            only_when=lambda g, x, w, s, p: max(p) > 0,
            credit=MOST,
        ),
        shared.strided(only_when=lambda g, x, w, s, p: max(s) > 1),
        shared.oblong(only_when=lambda g, x, w, s, p: x.shape[2] != x.shape[3]),
        Mistake(
            "= for +=",
            "In dx, each filter's contribution has replaced the one before. They should add up.",
            lambda g, x, w, s, p: (dx_overwritten(g[:, -1:], x, w[-1:], s, p), ..., ...),
            credit=SLIP,
        ),
        *shared.bias_gradient_slips(),
        shared.overwritten(
            lambda g, x, w, s, p: (
                inner(shared.last_tap_only(g, bordered(x, p), w, s), p),
                ...,
                ...,
            )
        ),
    ]
)
RARER = [
    *axes.mistakes(shared.conv_backward_slips(conv_back)),
    shared.empty_crop({"ph + x.shape[2]": "-ph", "pw + x.shape[3]": "-pw"}),
    *map(
        shared.cropped_at_one_end,
        [
            {"ph : ph + x": ": x", "pw : pw + x": ": x"},
            {"ph + x.shape[2]": "", "pw + x.shape[3]": ""},
            {"ph + x": "x", "pw + x": "x"},
        ],
    ),
    common.stride_ignored({"i * sh": "i", "j * sw": "j"}),
    *map(
        common.axes_swapped,
        [
            {"sh, sw =": "sw, sh ="},
            {"ph, pw =": "pw, ph ="},
            {"ph : ph + x": "pw : pw + x", "pw : pw + x.shape[3]": "ph : ph + x.shape[3]"},
        ],
    ),
    Mistake(
        "one stride for both axes",
        "The same stride is being used down and across, but the two may differ.",
        {"j * sw": "j * sh"},
        credit=SLIP,
    ),
    Mistake(
        "one padding for both axes",
        "The same padding is being used down and across, but the two may differ.",
        {"    padded = np": "    pw = ph\n    padded = np"},
        credit=SLIP,
    ),
    Mistake(
        "dweight from the unpadded input",
        "The windows were cut from the padded input, so dweight has to use that too.",
        {"here, padded[": "here, x["},
        credit=MOST,
    ),
    *(
        Mistake(
            "gradient not started at zero",
            "The sums are added to a copy of x or of weight. Start each gradient from zeros.",
            like,
            credit=MOST,
        )
        for like in [
            {"np.zeros(padded.shape)": "padded.copy()"},
            {"np.zeros(weight.shape)": "weight.copy()"},
        ]
    ),
    Mistake(
        "padding ignored",
        "The windows were cut from the padded input, so both dweight and dx have to be worked out on that.",
        {"ph, pw = padding": "ph = pw = 0"},
        credit=HALF,
    ),
    Mistake(
        "averaged over the batch",
        "dweight and dbias have been divided by N. If the loss is a mean, that 1/N is already in grad: a layer only adds up.",
        {"dbias = grad.sum": "dweight /= len(x)\n    dbias = (grad / len(x)).sum"},
        credit=SLIP,
    ),
    Mistake(
        "dx left at zero",
        "Nothing is added to dx. Each output sends its gradient, times its filter, back to its window.",
        {"dpadded[:, :, rows, columns] += ": ""},
        credit=HALF,
    ),
    Mistake(
        "dx left at zero, and padding ignored",
        "Nothing is added to dx. And the windows were cut from the padded input, so dweight has to use that too.",
        {"dpadded[:, :, rows, columns] += ": "", "ph, pw = padding": "ph = pw = 0"},
        credit=SOME,
    ),
]
CREDITS = {
    "averaged over the positions": SLIP,
    "averaged over the batch": SLIP,
    "= for +=": SLIP,
    "gradient left out": HALF,
    "stride ignored": HALF,
    "slice that ends at -0": SLIP,
    "bias gradient summed over the wrong axes": DETAIL,
    "fails with a stride": MOST,
    "fails when height and width differ": MOST,
}
