"""Find the two bugs

Suppose that one sample of a signal rises by 1. Each window that covers the sample multiplies it by one
weight. So the *sum* of the convolution's outputs rises by the total of those weights. This function is meant to give that total for each of the
`size` samples.

```python
def pixel_influence(size, kernel, stride, padding):
    totals = np.zeros(size + 2 * padding)
    for start in range(0, len(totals) - len(kernel) + 1, stride):
        totals[start : start + len(kernel)] = kernel
    return totals[padding:-padding]
```

It is right for a kernel of length 2 with $S = 2$ and $P = 1$, but it has two bugs. Mend them.
"""

import numpy as np

from cnnlab.checks import Mistake, common
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import HALF, MOST, SLIP, SOME
from cnnlab.checks.form import borrow

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 2
REPAIR = True


def pixel_influence(size, kernel, stride, padding):
    """kernel is a 1-D array, and the rest are whole numbers. Return `size` totals."""
    totals = np.zeros(size + 2 * padding)
    for start in range(0, len(totals) - len(kernel) + 1, stride):
        totals[start : start + len(kernel)] += kernel
    return totals[padding : padding + size]


WHY = """
When windows overlap, a sample meets several weights, so `=` must be `+=`. And with no padding,
`totals[0:-0]` is empty. You have just computed a gradient: that of the outputs' sum, with respect
to the input. Chapter 8's backward pass is this loop, with each copy of the kernel scaled.
"""

HINTS = [
    "Work out by hand what a kernel of ones should give: it is the number of reads.",
    "One bug needs windows that overlap. The other needs a padding of 0.",
]


def influence(size, kernel, stride, padding, keep=1):
    totals = np.zeros(size + 2 * padding)
    for start in range(0, len(totals) - len(kernel) + 1, stride):
        window = slice(start, start + len(kernel))
        totals[window] = keep * totals[window] + kernel
    return totals[padding : padding + size]


def cases(rng):
    for size, length, stride, padding in [(3, 2, 1, 1), (4, 2, 2, 0), (4, 2, 2, 1), (5, 3, 1, 0)]:
        yield size, integers(rng, length), stride, padding
    for size, length, stride, padding in [
        (8, 3, 2, 0),
        (9, 4, 3, 2),
        (10, 4, 5, 1),
        (7, 5, 2, 3),
        (6, 4, 1, 1),
    ]:
        yield size, reals(rng, length), stride, padding


reference = influence
MISTAKES = [
    shared.overwritten(lambda size, w, s, p: influence(size, w, s, p, keep=0)),
    shared.flipped_kernel(lambda size, w, s, p: influence(size, w[::-1], s, p)),
    Mistake(
        "fails without padding",
        "It is right unless the padding is 0. What does x[0:-0] select?",
        only_when=lambda size, w, s, p: p == 0,
        credit=HALF,
    ),
    Mistake(
        "padding left on",
        "These totals include the padding. Return only those of the samples.",
        lambda size, w, s, p: influence(size + 2 * p, w, s, 0),
        credit=HALF,
    ),
    common.stride_ignored(lambda size, w, s, p: influence(size, w, 1, p), credit=HALF),
    Mistake(
        "fails with padding",
        "It is right without padding. The samples begin after the padding, and there are `size` of them.",
        only_when=lambda size, w, s, p: p > 0,
        credit=HALF,
    ),
]
CROP = "padding : padding + size"
EMPTY_SLICE = {CROP: "padding:-padding"}
OVERWRITING = {"+=": "="}
NEW_BUGS = [
    {"len(kernel) + 1": "len(kernel)"},
    {"= kernel": "= kernel[::-1]"},
    {"= kernel": "= kernel.sum()"},
    {", stride):": "):"},
]
RARER = [
    shared.empty_crop(EMPTY_SLICE, credit=HALF),
    *(
        shared.cropped_at_one_end({CROP: crop}, credit=HALF)
        for crop in [
            ":size",
            "padding:size",
            "padding:",
            "padding : padding + size + 1",
            "padding : -padding - 1",
        ]
    ),
    *(
        Mistake(
            "both bugs remain",
            "One bug needs windows that overlap, and the other a padding of 0. Both are still there.",
            EMPTY_SLICE | OVERWRITING | change,
        )
        for change in [{}, *NEW_BUGS]
    ),
    *(
        Mistake(
            "one bug mended, and one added",
            "One of the two bugs is still there, and a part that was right has been changed.",
            bug | change,
            credit=SOME,
        )
        for bug in (EMPTY_SLICE, OVERWRITING)
        for change in NEW_BUGS
    ),
    common.missing_one({"len(kernel) + 1": "len(kernel)"}),
    Mistake(
        "windows counted",
        "This counts the windows that cover each sample. Add up their weights.",
        lambda size, w, s, p: influence(size, w**0, s, p),
        credit=HALF,
    ),
    Mistake(
        "whole kernel for one weight",
        "A window multiplies a sample by one of its weights, and not by their sum.",
        {"= kernel": "= kernel.sum()"},
        credit=HALF,
    ),
    Mistake(
        "fails when windows overlap",
        "It is right unless the kernel is longer than the stride. A sample then meets several weights.",
        only_when=lambda size, w, s, p: len(w) > s,
        credit=HALF,
    ),
    Mistake(
        "fails when a weight has a fraction",
        "It is right for whole-number weights. Can your totals hold fractions?",
        only_when=lambda size, w, s, p: (w % 1).any(),
        credit=SLIP,
    ),
]
CREDITS = {"flipped kernel": MOST}
