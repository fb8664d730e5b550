"""A transposed convolution, by hand

Work out the transposed convolution of $x = <<x>>$ with the kernel $w = <<w>>$, for
$S = 2$, $P = 1$ and no bias. Give it as a list. Its length is part of the question.
"""

import numpy as np

from cnnlab.checks import Mistake, common
from cnnlab.checks.credit import HALF, SLIP, SOME
from cnnlab.checks.form import borrow, vary_each

shared = borrow("_shared")

POINTS = 1
DIFFICULTY = 1
VARIES_SINCE = 2
x = vary_each([3, -1, 2], [-3, -2, -1, 2, 3, 4])
w = vary_each([1, 4, -2], [-3, -2, -1, 1, 2, 4, 5])
copies = np.outer(x, w)


def laid(copies, stride=2, keep=1, order=range(3)):
    """Return the output before it is trimmed. With keep=0, a copy replaces what it covers."""
    total = np.zeros(2 * stride + 3, int)
    for i in order:
        place = slice(i * stride, i * stride + 3)
        total[place] = keep * total[place] + copies[i]
    return total


whole = laid(copies)

ANSWER = whole[1:-1].tolist()

WHY = """
The inputs lay down $<<copies[0]>>$, $<<copies[1]>>$ and $<<copies[2]>>$, two places apart. They add up to
$<<whole>>$, and $P = 1$ takes one sample off each end. It is question 8.1's `dx`
again: a convolution with these settings takes five samples to three, and this takes three back to
five.
"""

HINTS = [
    "Write the kernel three times, scaled by each input, and each S places further on.",
    "Add the three rows, and then take P samples off each end.",
]

MISTAKES = [
    Mistake(
        "ends not trimmed",
        "This is the result for P = 0. Here padding takes samples off the output.",
        whole,
        credit=HALF,
    ),
    Mistake(
        "padding added",
        "This layer runs a convolution backwards, so its padding is taken off, not put on.",
        np.pad(whole, 1),
        credit=SOME,
    ),
    shared.overwritten(laid(copies, keep=0)[1:-1]),
    Mistake(
        "flipped kernel",
        "Each input lays down the kernel just as it is written.",
        laid(copies[:, ::-1])[1:-1],
        credit=HALF,
    ),
    common.stride_ignored(laid(copies, stride=1)[1:-1]),
]
RARER = [
    *(
        Mistake("one end trimmed", "P samples come off each end.", like, credit=SLIP)
        for like in [whole[1:], whole[:-1]]
    ),
    Mistake(
        "too much trimmed",
        "P samples come off each end, which is 2P in all.",
        whole[2:-2],
        credit=HALF,
    ),
    *(
        Mistake(
            "copies laid end to end",
            "The copies start S places apart, so with a longer kernel they overlap, and add.",
            like,
            credit=SOME,
        )
        for like in [copies.ravel()[1:-1], copies.ravel()]
    ),
    *map(shared.overwritten, [laid(copies, keep=0, order=[2, 1, 0])[1:-1], laid(copies, keep=0)]),
    common.stride_ignored(laid(copies, stride=1)),
    Mistake(
        "flipped kernel",
        "Each input lays down the kernel just as it is written. The ends are still to be trimmed, too.",
        laid(copies[:, ::-1]),
        credit=HALF,
    ),
    Mistake(
        "ordinary convolution",
        "That is an ordinary convolution, which shrinks its input. Here each input lays down a scaled copy of the kernel.",
        np.correlate(np.pad(x, 1), w)[::2],
    ),
    Mistake(
        "input and kernel exchanged",
        "Each input lays down the kernel, and not the other way round.",
        laid(copies.T)[1:-1],
    ),
]
CREDITS = {"stride ignored": SOME}
