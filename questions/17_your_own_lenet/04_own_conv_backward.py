"""The convolution, backwards

Write the backward pass of your `own_conv`. Training will call it as often, so here too, loops over
the images, the filters or the channels would keep you waiting.
"""

import numpy as np

from cnnlab import ops
from cnnlab.checks import Mistake
from cnnlab.checks.credit import DETAIL, HALF, MOST, SLIP
from cnnlab.checks.form import borrow

shared = borrow("_shared")

POINTS = 4
DIFFICULTY = 3


def own_conv_backward(grad, x, weight):
    """grad is (N, K, H2, W2). Return (dx, dweight, dbias)."""
    windows = np.lib.stride_tricks.sliding_window_view(x, weight.shape[2:], axis=(2, 3))
    dweight = np.einsum("nkij,ncijab->kcab", grad, windows, optimize=True)
    shares = np.einsum("kcab,nkij->abncij", weight, grad, optimize=True)
    dx = np.zeros(x.shape, shares.dtype)
    height, width = grad.shape[2:]
    for a, b in np.ndindex(weight.shape[2:]):
        dx[:, :, a : a + height, b : b + width] += shares[a, b]
    return dx, dweight, grad.sum(axis=(0, 2, 3))


WHY = """
`dweight` is each window times its gradient, added over the images and the positions. For `dx`, take
one place in the kernel, row `a` and column `b`. Going forwards, that weight read the input shifted
by `(a, b)`. So going backwards, it sends `grad` times itself to the same shifted block. The blocks
overlap, so they are added. This loops over the kernel's 25 places and not over the output's 576,
which is why it is faster than chapter 8's version.
"""

HINTS = [
    "At one position the layer is dense, so your own_dense_backward can do the work there.",
    "Add each position's share into dx and dweight with +=.",
]


SIZES = borrow("own_conv").SIZES


def cases(rng):
    for draw, (n, c, h, w), k, f in SIZES:
        yield draw(rng, n, k, h - f + 1, w - f + 1), draw(rng, n, c, h, w), draw(rng, k, c, f, f)


def overwritten(grad, x, weight):
    dx = np.zeros(x.shape)
    f = weight.shape[2]
    for i, j in np.ndindex(grad.shape[2:]):
        dx[:, :, i : i + f, j : j + f] = np.tensordot(grad[:, :, i, j], weight, 1)
    return dx


def last_window(grad, x, weight):
    f = weight.shape[2]
    return np.tensordot(grad[:, :, -1, -1].T, x[:, :, -f:, -f:], 1)


FORBIDDEN = borrow("_set").READY_MADE


MISTAKES = [
    shared.overwritten(lambda *case: (overwritten(*case), ..., ...)),
    Mistake(
        "= for +=",
        "dweight holds only the last position's share. A weight collects one from every position.",
        lambda *case: (..., last_window(*case), ...),
        credit=SLIP,
    ),
    Mistake(
        "flipped kernel",
        "dx is that of the kernels reversed. Flip them if you slide them over grad. Do not flip "
        "them if each output adds them to its own window.",
        lambda g, x, w: (ops.conv2d_backward(g, x, np.flip(w, (2, 3)))[0], ..., ...),
        credit=SLIP,
    ),
    Mistake(
        "averaged over the batch",
        "dweight has been divided by N. The loss does that once, so a layer only adds up.",
        lambda g, x, w: (..., ops.conv2d_backward(g / len(g), x, w)[1], ...),
        credit=SLIP,
    ),
    Mistake(
        "bias gradient averaged",
        "dbias is a mean. The bias is added to every output of its map, so it is a sum.",
        lambda g, x, w: (..., ..., g.mean(axis=(0, 2, 3))),
        credit=DETAIL,
    ),
    *shared.bias_gradient_slips(),
    shared.overwritten(lambda *case: (shared.last_tap_only(*case), ..., ...)),
]
RARER = [
    *shared.conv_backward_slips(ops.conv2d_backward),
    *(
        Mistake(
            "gradient not started at zero",
            "The sums are added to a copy of x or of weight. Start each gradient from zeros.",
            like,
            credit=SLIP,
        )
        for like in [
            lambda g, x, w: (ops.conv2d_backward(g, x, w)[0] + x, ..., ...),
            lambda g, x, w: (..., ops.conv2d_backward(g, x, w)[1] + w, ...),
        ]
    ),
    Mistake(
        "kernel transposed",
        "dx is that of the kernels with their rows and columns swapped.",
        lambda g, x, w: (ops.conv2d_backward(g, x, w.mT)[0], ..., ...),
        credit=SLIP,
    ),
    Mistake(
        "filters and channels exchanged",
        "dx adds up over the filters, and keeps the channels. Check the letters, or the transpose.",
        lambda g, x, w: (ops.conv2d_backward(g, x, w.swapaxes(0, 1))[0], ..., ...),
        credit=MOST,
    ),
    Mistake(
        "averaged over the batch",
        "dweight and dbias have been divided by N. The loss does that once, so a layer only adds up.",
        lambda g, x, w: (..., *ops.conv2d_backward(g / len(g), x, w)[1:]),
        credit=SLIP,
    ),
    Mistake(
        "dx left at zero",
        "dx is still all zeros. Each output sends its gradient, times the filter, back to its window.",
        lambda g, x, w: (0 * x, ..., ...),
        credit=HALF,
    ),
]
CREDITS = {
    "averaged over the positions": SLIP,
    "= for +=": SLIP,
    "averaged over the batch": SLIP,
    "gradient left out": MOST,
    "bias gradient summed over the wrong axes": DETAIL,
}
