r"""A feature map, by hand

Work out the feature map for

$$
x = <<x>>, \qquad w = <<w>>, \qquad b = <<b>>.
$$

Give it as a list of rows, in the form `[[1, 2], [3, 4]]`. Its size is part of the question.
"""

import numpy as np

from cnnlab.checks import Mistake, common
from cnnlab.checks.credit import HALF, MOST, SOME
from cnnlab.checks.form import borrow, require, vary, vary_each

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 1
x = vary_each([[1, 3, 0, 2], [0, 2, 4, -1], [5, 1, 0, 3]], range(-1, 6))
w = vary_each([[2, -1], [0, 1]], range(-2, 3))
b = vary(-1, [-3, -2, -1, 1, 2, 3])
require(np.count_nonzero(w) >= 3)
slide = shared.slide
products = shared.products

ANSWER = slide(x, w) + b

WHY = r"""
The map has $3 - 2 + 1 = 2$ rows and $4 - 2 + 1 = 3$ columns. Each entry is the sum of a
window's pixels, each times the weight that lies on it, plus the bias. For the last window that is
$<<products(w, x[1:, 2:])>> + <<shared.signed(b)>> = <<ANSWER[-1, -1]>>$.
"""

HINTS = [
    "How many places has a kernel 2 high in 3 rows? And one 2 wide in 4 columns?",
    f"The top left window is {x[:2, :2].tolist()}. Multiply it by the kernel, add up, and add the bias.",
]

MISTAKES = [
    shared.flipped_kernel(slide(x, np.flip(w)) + b),
    shared.no_bias(ANSWER - b),
    shared.bias_per_weight(ANSWER + 3 * b),
    shared.bias_in_kernel(slide(x, w + b)),
    common.axes_swapped(ANSWER.T),
    common.missing_one(ANSWER[:-1, :-1]),
    Mistake(
        "bias of the wrong sign",
        "The bias is added, with the sign that it has.",
        ANSWER - 2 * b,
        credit=MOST,
    ),
]
RARER = [
    shared.relu_applied(np.maximum(ANSWER, 0)),
    shared.kernel_transposed(slide(x, w.T) + b),
    *map(shared.windows_apart, [ANSWER[::2, ::2], ANSWER[:, ::2]]),
    *map(shared.size_kept, [slide(np.pad(x, 1), w) + b, slide(np.pad(x, (0, 1)), w) + b]),
    *map(common.missing_one, [ANSWER[:, :-1], ANSWER[:-1]]),
    *map(shared.flipped_kernel, [slide(x, w[::-1]) + b, slide(x, w[:, ::-1]) + b]),
    Mistake(
        "flipped kernel and no bias",
        "The kernel is reversed, which a CNN does not do, and no bias is added.",
        slide(x, np.flip(w)),
        credit=SOME,
    ),
    *(
        Mistake(
            "minus signs lost",
            "A negative weight or pixel has been taken as positive.",
            like,
            credit=MOST,
        )
        for like in [slide(x, abs(w)) + b, slide(abs(x), w) + b]
    ),
    Mistake(
        "missing +1 and no bias",
        "The last column of windows is missing, and no bias is added.",
        ANSWER[:, :-1] - b,
        credit=SOME,
    ),
]
CREDITS = {
    "bias left out": MOST,
    "bias added per weight": HALF,
    "missing +1": HALF,
    "kernel transposed": HALF,
    "ReLU applied": MOST,
    "height and width swapped": MOST,
    "padding added": HALF,
    "windows do not overlap": SOME,
}
