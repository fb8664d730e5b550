"""Test a claim

> "Max pooling makes a network invariant to a shift of one pixel."

Take a signal of <<word(length)>> numbers, and max-pool it in <<groups>>, which gives <<word(outputs)>>. To shift it, put a 0 in
front and drop the last number. Find one signal whose shift goes `unnoticed`, so that <<every>> outputs stay the same, and one whose shift is `noticed`, so that <<every>> change.

Each needs at least <<word(positive)>> positive numbers, and no negative ones. Any two such signals will pass.
"""

import numpy as np

from cnnlab.checks import Wrong, as_array, judge_parts
from cnnlab.checks.credit import HALF, MOST, SOME
from cnnlab.checks.form import borrow, vary
from cnnlab.checks.judging import reject_if_any
from cnnlab.ops import max_pool2d

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 2
outputs, size = vary((4, 2), [(3, 2), (5, 2), (2, 3), (3, 3), (4, 3)])
length = outputs * size
word = shared.word
groups = {2: "pairs", 3: "threes"}[size]
every = "both" if outputs == 2 else f"all {word(outputs)}"
positive = length - outputs + 1
low = np.arange(1, length - outputs + 1).reshape(outputs, -1)
high = np.arange(positive, length + 1)[:, None]
ANSWER = {"unnoticed": np.hstack([high, low]).ravel(), "noticed": np.hstack([low, high]).ravel()}
before, after = (
    x.reshape(outputs, -1).max(axis=1)
    for x in (ANSWER["noticed"], np.append(0, ANSWER["noticed"][:-1]))
)


WHY = """
In the first, each maximum starts on the left of its window, so one step leaves it in the same window;
and the value that comes in is too small to matter. The second has the same numbers with each
maximum on the right, so every one crosses into the next window: $<<before>>$ becomes
$<<after>>$. A real feature map has some maxima of each kind, which is why the invariance is only
partial.
"""

HINTS = [
    "After the shift, each window loses its right value and gains its left neighbour.",
    "For no change, each maximum must start on the left, and beat what comes in.",
]


def unfit(x):
    """Yield a `Wrong` for each rule about a signal's numbers that it breaks."""
    if x.min() < 0:
        yield Wrong("a negative number", "No number may be negative.", credit=HALF)
    count = np.count_nonzero(x > 0)
    if count < positive:
        # A signal that is nearly all zeros avoids the problem.
        credit = HALF if count >= outputs else 0
        message = f"It needs at least {word(positive)} positive numbers."
        yield Wrong("too few positive numbers", message, credit=credit)


def pool_twice(x):
    """Return which outputs a shift changes, and pictures of that."""
    signals = np.array([x, np.append(0, x[:-1])])
    pooled = max_pool2d(signals, (1, size))
    return pooled[0] != pooled[1], {"signal, then shifted": signals, "each pooled": pooled}


def credit_for_outputs(are_wrong):
    """Return the credit for a signal of which these outputs do not behave as asked."""
    return SOME if are_wrong.sum() == 1 else 0


def unnoticed(signal):
    x = as_array(signal, (length,))
    changed, shown = pool_twice(x)
    broken = list(unfit(x))
    if changed.any():
        credit = credit_for_outputs(changed)
        broken.append(Wrong("the shift shows", "The shift changes the output.", shown, credit))
    reject_if_any(broken)


def noticed(signal):
    x = as_array(signal, (length,))
    changed, shown = pool_twice(x)
    broken = list(unfit(x))
    if not changed.all():
        credit = credit_for_outputs(~changed)
        broken.append(Wrong("an output is unchanged", "Not every output changes.", shown, credit))
    reject_if_any(broken)


def judge(answer, rng):
    try:
        judge_parts(answer, unnoticed=noticed, noticed=unnoticed)
    except Wrong:
        judge_parts(answer, unnoticed=unnoticed, noticed=noticed)
        return "The same pooling is blind to one shift, and changed throughout by the other."
    raise Wrong("the two exchanged", "Each signal does what the other should.", credit=MOST)
