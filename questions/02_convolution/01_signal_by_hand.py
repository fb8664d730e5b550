"""A signal, by hand

Slide the kernel $w = <<w>>$, with bias $b = <<b>>$, along the signal $x = <<x>>$.
Use pencil and paper, and give all the outputs as a list.
"""

import numpy as np

from cnnlab.checks import Mistake, common
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SOME
from cnnlab.checks.form import borrow, vary, vary_each

shared = borrow("_shared")

POINTS = 1
DIFFICULTY = 1
w = vary_each([1, -2, 3], [-3, -2, -1, 1, 2, 3])
b = vary(1, [-3, -2, -1, 1, 2, 3])
x = vary_each([2, 0, -1, 3, 1, 4], range(-2, 6))
slide = shared.slide
products = shared.products

ANSWER = slide(x, w) + b

WHY = """
A kernel of 3 fits into 6 samples in $6 - 3 + 1 = 4$ places. With the bias, the first gives
$<<products(w, x)>> + <<shared.signed(b)>> = <<ANSWER[0]>>$, and the second
$<<products(w, x[1:])>> + <<shared.signed(b)>> = <<ANSWER[1]>>$. The other two follow in the same way.
"""

HINTS = [
    f"The first window is {x[:3].tolist()}. Multiply it by the kernel, pair by pair, and add up.",
    "Add the bias once. Then move one step right, until the kernel meets the far end.",
]

MISTAKES = [
    shared.flipped_kernel(slide(x, w[::-1]) + b),
    shared.no_bias(ANSWER - b),
    shared.bias_per_weight(ANSWER + 2 * b),
    shared.bias_in_kernel(slide(x, w + b)),
    common.missing_one(ANSWER[:-1]),
]
RARER = [
    shared.relu_applied(np.maximum(ANSWER, 0)),
    *map(
        shared.size_kept,
        [slide(np.pad(x, 1), w) + b, slide(np.pad(x, 2), w) + b, slide(np.pad(x, (0, 2)), w) + b],
    ),
    shared.windows_apart(ANSWER[::3]),
    Mistake(
        "bias of the wrong sign",
        "The bias is added, with the sign that it has.",
        ANSWER - 2 * b,
        credit=MOST,
    ),
    Mistake(
        "flipped kernel and no bias",
        "This is np.convolve's result: the kernel is reversed, which a CNN does not do, and no bias is added.",
        slide(x, w[::-1]),
        credit=MISUNDERSTANDING,
    ),
    *(
        Mistake(
            "minus signs lost",
            "A negative weight or sample has been taken as positive.",
            like,
            credit=MOST,
        )
        for like in [slide(x, abs(w)) + b, slide(abs(x), w) + b]
    ),
    Mistake(
        "bias added to the signal",
        "The bias has been added to the samples, and so is multiplied by the weights. A neuron adds it once, after the sum.",
        slide(x + b, w),
        credit=SOME,
    ),
    Mistake(
        "missing +1 and no bias",
        "The last window is missing, and no bias is added.",
        ANSWER[:-1] - b,
        credit=SOME,
    ),
]
CREDITS = {
    "flipped kernel": SOME,
    "bias left out": HALF,
    "bias added per weight": SOME,
    "bias added to the kernel": SOME,
    "missing +1": HALF,
    "ReLU applied": HALF,
    "padding added": SOME,
    "windows do not overlap": SOME,
}
