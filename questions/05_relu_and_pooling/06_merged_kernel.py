"""Two convolutions are one, even with a stride

A signal $x$ is convolved with the kernel `first` at stride $S$, which gives $y$. Then $y$ is
convolved with `second` at stride 1, which gives $z$.<<dilated>> There is no bias, padding or ReLU. One kernel,
at stride $S$, takes $x$ straight to $z$. Write the function that finds it. Its length should be the
number of values of $x$, from the first to the last, that one value of $z$ depends on.
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import DETAIL, HALF, MISUNDERSTANDING, MOST, SLIP, SOME
from cnnlab.checks.form import borrow, vary

shared = borrow("_shared")

POINTS = 3
DIFFICULTY = 3
gap = vary(1, [2, 3, 4])  # the second kernel's dilation
dilated = ""
if gap > 1:
    dilated = f" **Its weights lie {gap} values of $y$ apart, and skip those between.**"
step, times = ("stride", "") if gap == 1 else (f"{gap} * stride", gap)


SOLUTION = '''
def merged_kernel(first, second, stride):
    """first and second are 1-D arrays. Return a 1-D array."""
    kernel = np.zeros(len(first) + (len(second) - 1) * <<step>>)
    for m, weight in enumerate(second):
        kernel[m * <<step>> : m * <<step>> + len(first)] += weight * first
    return kernel
'''


WHY = r"""
$z_0$ is a weighted sum of $y_0, y_<<gap>>, \dots$, and $y_m$ is `first` laid on $x$ at position $mS$. So
the copies of `first` are laid down $<<times>>S$ apart, and add where they overlap. The length,
$F_1 + <<times>>(F_2 - 1)S$, shows that a stride stretches the reach of every later layer. Chapter 6 builds
on that.
"""

HINTS = [
    "Write out z[0] in terms of x, for two kernels of length 2 and a stride of 2.",
    "Each weight of the second kernel lays down a scaled copy of the first. Where?",
]


def merged(first, second, stride):
    spaced = np.zeros((len(second) - 1) * gap * stride + 1)
    spaced[:: gap * stride] = second
    return np.convolve(first, spaced)


def cases(rng):
    for first, second, stride in [(2, 2, 1), (2, 2, 2), (3, 2, 2)]:
        yield integers(rng, first), integers(rng, second), stride
    for first, second, stride in [(3, 4, 1), (2, 3, 3), (5, 3, 2), (9, 3, 1), (4, 1, 2), (4, 5, 3)]:
        yield reals(rng, first), reals(rng, second), stride
    yield integers(rng, 3).astype(int), reals(rng, 2), 1


def replaced(first, second, stride):
    kernel = np.zeros(len(merged(first, second, stride)))
    for m, weight in enumerate(second):
        kernel[m * gap * stride :][: len(first)] = weight * first
    return kernel


def replaced_by_gaps_too(first, second, stride):
    """As `replaced`, from a loop that also runs over the zeros between the spaced weights."""
    kernel = np.zeros(len(merged(first, second, stride)))
    for m, weight in enumerate(merged([1], second, stride)):
        kernel[m : m + len(first)] = weight * first
    return kernel


reference = merged
MISTAKES = [
    Mistake(
        "stride ignored",
        "This is right for a stride of 1. How far apart, on the input, are the two "
        "windows that make neighbouring values of y?",
        lambda first, second, stride: merged(first, second, 1),
        credit=SOME,
    ),
    shared.overwritten(replaced),
    Mistake(
        "flipped kernel",
        "The second kernel is acting in reverse: its first weight should scale the "
        "leftmost copy of the first kernel.",
        lambda first, second, stride: merged(first, second[::-1], stride),
        credit=MOST,
    ),
    Mistake(
        "kernels swapped",
        "The stride spaces out copies of the first kernel, and the second scales them.",
        lambda first, second, stride: merged(second, first, stride),
        credit=HALF,
    ),
    shared.strided(only_when=lambda first, second, stride: stride > 1),
    shared.overwritten(replaced_by_gaps_too),
]


def truncated_as_added(first, second, stride):
    """The kernel, if it is added up in an array of integers."""
    kernel = np.zeros(len(merged(first, second, stride)), int)
    for m, weight in enumerate(second):
        place = kernel[m * gap * stride :][: len(first)]
        place[:] = place + weight * first
    return kernel


def padded_to(length):
    def like(first, second, stride):
        kernel = np.zeros(length(len(first), len(second), gap * stride))
        for m, weight in enumerate(second):
            kernel[m * gap * stride :][: len(first)] += weight * first
        return kernel

    return like


RARER = [
    *(
        Mistake(
            "flipped kernel",
            "A kernel is acting in reverse. Each copy of the first kernel is laid down just as it is written, and from left to right.",
            like,
            credit=MOST,
        )
        for like in [
            lambda first, second, stride: merged(first[::-1], second, stride),
            lambda *case: merged(*case)[::-1],
        ]
    ),
    *(
        Mistake(
            "kernel too long",
            "The weights are right, but zeros follow them. F2 copies have F2 - 1 steps between them, and the last needs F1 places.",
            like,
            credit=SLIP,
        )
        for like in [
            padded_to(lambda f1, f2, s: f1 + f2 * s),
            padded_to(lambda f1, f2, s: f1 + f2 * s - 1),
            padded_to(lambda f1, f2, s: f1 + (f2 - 1) * s + 1),
        ]
    ),
    Mistake(
        "stride left out of the length",
        "The copies lie a stride apart, but the length is that for a stride of 1, so they run off the end.",
        padded_to(lambda f1, f2, s: f1 + f2 - 1),
        credit=MOST,
    ),
    Mistake(
        "stride ignored",
        "The length is right, but the copies of the first kernel lie one place apart. They should be a stride apart.",
        lambda first, second, stride: np.pad(
            np.convolve(first, second), (0, (len(second) - 1) * (gap * stride - 1))
        ),
        credit=HALF,
    ),
    Mistake(
        "weights repeated",
        "The second kernel's weights have been repeated to fill the gaps between them. The gaps should hold zeros.",
        lambda first, second, stride: np.convolve(first, np.repeat(second, gap * stride)),
        credit=SOME,
    ),
    Mistake(
        "fails on integer kernels",
        "It is right for kernels of floats. Does your result take its type from the first kernel?",
        only_when=lambda first, second, stride: first.dtype.kind == "i",
        credit=DETAIL,
    ),
    Mistake(
        "whole numbers only",
        "The weights have lost their fractions. An array of integers cuts off whatever is stored in it: make the kernel with np.zeros(length), which holds floats.",
        truncated_as_added,
        credit=SLIP,
    ),
    *(
        Mistake(
            "stride applied to the kernel",
            "This keeps every S-th weight of a kernel. The stride drops no weights: it sets how far apart the copies of the first kernel lie.",
            like,
            credit=MISUNDERSTANDING,
        )
        for like in [
            lambda first, second, stride: np.convolve(first, second)[::stride],
            lambda first, second, stride: np.convolve(first[::stride], second),
        ]
    ),
    Mistake(
        "stride ignored",
        "The stride has no effect, and the second kernel is acting in reverse. Each of its weights lays down a copy of the first kernel, from left to right.",
        lambda first, second, stride: np.correlate(first, second, "full"),
        credit=MISUNDERSTANDING,
    ),
    *(
        Mistake(
            "weights only multiplied",
            "These are the products of the weights. Each belongs at the place of x that it multiplies, and those at one place add up.",
            like,
            credit=MISUNDERSTANDING,
        )
        for like in [
            lambda first, second, stride: np.outer(second, first).ravel(),
            lambda first, second, stride: np.outer(first, second).ravel(),
            lambda first, second, stride: np.outer(first, second),
        ]
    ),
]
CREDITS = {"= for +=": MOST}
