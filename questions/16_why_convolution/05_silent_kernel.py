r"""Design an anti-aliasing kernel

A stride of <<stride>> turns the wave of frequency $1/<<stride>>$ into a constant, and the wave of frequency $1/<<other>>$ is
too fast for it too. Find a kernel of at most <<most>> weights, as a list, that removes both waves
completely and leaves a constant signal as it is. So its gain must be 0 for both waves and 1 for the
constant, each to within 0.001.
"""

import numpy as np

from cnnlab.checks import Wrong, as_array
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, SLIP, SOME
from cnnlab.checks.form import borrow, vary
from cnnlab.checks.judging import reject_if_any

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 3
VARIES_SINCE = 2
stride, other = vary((3, 2), [(4, 3), (5, 2), (5, 3), (5, 4), (3, 5), (4, 5)])  # two periods
most = shared.word(stride + other + 2)
first = np.ones(stride, int)
second = np.ones(other, int)
merged = np.convolve(first, second)

ANSWER = (merged / merged.sum()).tolist()
SOLUTION = "silent_kernel = np.convolve(<<first.tolist()>>, <<second.tolist()>>) / <<merged.sum()>>"
WHY = """
Any <<shared.word(stride)>> samples in a row of the first wave add up to zero, so $<<first>>$ removes it. In the same
way $<<second>>$ removes the second. One kernel after the other multiplies their responses, so the merged
kernel $<<merged>>$ removes both. Its weights add up to <<merged.sum()>>, so we divide by <<merged.sum()>>.
"""
HINTS = [
    "What is the mean of a wave over one whole cycle?",
    "Find one kernel for each wave. What does applying one after the other do to the responses?",
]


NEARLY = 0.02  # a gain that weights rounded to two places may leave


def broken_rules(w):
    if len(w) > stride + other + 2:
        yield Wrong("too many weights", f"Give at most {most} weights.", credit=HALF)
    gains = {n: abs(w @ np.exp(2j * np.pi * np.arange(len(w)) / n)) for n in (stride, other)}
    passed = {period: gain for period, gain in gains.items() if not gain <= 1e-3}
    if passed:
        lines = [f"The gain at f = 1/{period} is {gain:.3g}." for period, gain in passed.items()]
        credit = credit_for_gains(w, *sorted(gains.values()))
        yield Wrong("a wave gets through", "\n".join(lines), credit=credit)
    if not abs(w.sum() - 1) <= 1e-3:
        message = f"It multiplies a constant signal by {w.sum():.3g}."
        can_be_scaled = abs(w.sum()) > NEARLY
        yield Wrong("constant changed", message, credit=SLIP if can_be_scaled else SOME)


def credit_for_gains(w, smaller, larger):
    """Return the credit for a kernel that has these gains for the two waves."""
    constant = abs(w.sum())
    is_rounded = np.allclose(w, w.round(3))
    if is_rounded and larger <= NEARLY * constant:
        return SLIP
    if smaller <= max(NEARLY * constant, 1e-3):
        return SOME
    is_a_blur = larger < constant / 2
    return MISUNDERSTANDING if is_a_blur else 0


def judge(answer, rng):
    w = as_array(answer, (None,))
    if abs(w).max() < NEARLY:
        raise Wrong(None, "Weights as small as these remove everything, a constant too.")
    reject_if_any(broken_rules(w))
    return "Both waves are gone, and a constant is unchanged."
