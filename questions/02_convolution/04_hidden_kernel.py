r"""Read a kernel from one bright pixel

A 5-row, 7-column image is 0 everywhere, except for one pixel of value <<bright>> at its centre. An unknown
kernel and bias turn it into this feature map:

$$
<<z>>
$$

Find them both. Give the kernel as a list of rows.
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, SOME
from cnnlab.checks.form import borrow, require, vary, vary_each

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 2
kernel = vary_each([[1, 0, -2], [3, -1, 2]], range(-3, 4))
bias = vary(4, range(1, 10))
bright = vary(2, [2, 3, 4])
require(np.count_nonzero(kernel) >= 5)
image = np.zeros((5, 7), int)
image[2, 3] = bright
z = shared.slide(image, kernel) + bias

ANSWER = {"kernel": kernel, "bias": bias}

WHY = """
Five rows became four and seven columns became five, so the kernel has 2 rows and 3 columns. A
window that misses the bright pixel outputs the bias alone, which is therefore <<bias>>. The other six
outputs, less <<bias>> and divided by <<bright>>, are the six weights. But the *first* window to reach the pixel meets it
with its *last* weight, so they appear rotated by half a turn. This is the reason for the flip in a
mathematician's convolution: with it, a single bright pixel draws the kernel the right way up.
"""

HINTS = [
    "What is the output where the window misses the bright pixel altogether?",
    "The first window to reach the bright pixel meets it with its bottom right weight.",
]

MISTAKES = [
    Mistake(
        "flipped kernel",
        "You have read the weights off in the order in which they appear in the map. "
        "As the window moves right, which way does the bright pixel move inside it?",
        {"kernel": np.flip(kernel)},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "brightness ignored",
        "The bright pixel is not 1, so the map does not hold the weights themselves.",
        {"kernel": bright * kernel},
        credit=HALF,
    ),
    Mistake(
        "map copied",
        "This is the map less its bias. Two things still separate that from the kernel: "
        "how bright the pixel is, and which weight meets it first.",
        {"kernel": bright * np.flip(kernel)},
    ),
    Mistake(
        "bias left in",
        "Every number in the map includes the bias. Take it off first.",
        {"kernel": kernel + bias / bright},
        credit=SOME,
    ),
]
RARER = [
    *(
        Mistake(
            "bias left in",
            "Every number in the map includes the bias. Take it off first.",
            like,
        )
        for like in [
            {"kernel": np.flip(kernel) + bias / bright},
            {"kernel": bright * kernel + bias},
            {"kernel": bright * np.flip(kernel) + bias},
        ]
    ),
    *(
        Mistake(
            "divided before the bias came off",
            "The bias is not multiplied by the pixel. Take it off first, and then divide.",
            like,
            credit=SOME,
        )
        for like in [{"kernel": kernel + bias / bright - bias}, {"bias": bias / bright}]
    ),
    *(
        Mistake(
            "flipped one way only",
            "The weights appear turned by half a turn: both the rows and the columns are reversed.",
            like,
            credit=SOME,
        )
        for like in [{"kernel": kernel[::-1]}, {"kernel": kernel[:, ::-1]}]
    ),
    Mistake(
        "bias missed",
        "A window that misses the bright pixel outputs the bias alone, and those outputs are not 0.",
        {"bias": 0},
    ),
    Mistake(
        "kernel of the wrong size",
        "Find the kernel's size first, from the sizes of the image and of the map.",
        {"kernel": np.pad(kernel, ((0, 1), (0, 0)))},
        credit=HALF,
    ),
]
