"""Test a claim

> "A transposed convolution makes a checkerboard if, and only if, its stride does not divide its
> kernel's size."

Refute both halves, in one dimension, with $S = <<s>>$ and an input that is all ones. Give a kernel of <<short>>
weights whose output, away from the ends, is `"flat"`, and a kernel of <<2 * s>> whose output is
`"striped"`. Every weight must be positive. Any two such kernels will pass.
"""

import numpy as np

from cnnlab.checks import Wrong, as_array, judge_parts
from cnnlab.checks.credit import SOME
from cnnlab.checks.form import borrow, vary
from cnnlab.checks.judging import reject_if_any

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 2
VARIES_SINCE = 2
s = vary(3, [2, 4, 5])
short = 2 * s - 1
rising = list(range(1, s + 1))
sums = shared.listed(f"$w_{i} + w_{i + s}$" for i in range(s))
many = shared.word(s)
nth = shared.ordinal(s - 1)

ANSWER = {"flat": rising + rising[-2::-1], "striped": rising + rising}

WHY = """
The outputs take turns to be <<sums>>, so they are flat exactly when
those <<many>> sums are equal. With <<shared.word(short)>> weights there is no $w_<<short>>$, and $w_<<s - 1>>$ has to do the work of
two: divided by <<s>>, the first kernel is linear interpolation. A size that the stride divides gives
each sum as many terms, which helps, but learned weights need not balance.
"""

HINTS = [
    "Write the kernel out several times, each <<s>> places further on, and add the columns.",
    "An output is the sum of every <<nth>> weight. There are <<many>> such sums.",
]


def middle_of_output(weights):
    return np.convolve(np.arange(6 * s) % s == 0, weights)[2 * s : 5 * s]


def broken_rules(kernel, should_be_flat):
    middle = middle_of_output(kernel)
    shown = {"the middle of the output": middle}
    is_flat = np.ptp(middle) <= 1e-6 * np.abs(middle).max()
    if kernel.min() <= 0:
        message = "Every weight must be above 0."
        yield Wrong("weight not positive", message, credit=SOME if kernel.any() else 0)
    if should_be_flat and not is_flat:
        message = f"The output repeats in {many}s, since the sums of every {nth} weight differ."
        yield Wrong("stripes remain", message, shown)
    if is_flat and not should_be_flat:
        message = f"This output is flat, since the sums of every {nth} weight are equal."
        yield Wrong("no stripes", message, shown)


def flat(weights):
    reject_if_any(broken_rules(as_array(weights, (short,)), should_be_flat=True))


def striped(weights):
    reject_if_any(broken_rules(as_array(weights, (2 * s,)), should_be_flat=False))


def judge(answer, rng):
    judge_parts(answer, flat=flat, striped=striped)
    shown = {
        f"{key}: the middle of the output": middle_of_output(as_array(answer[key], (len(example),)))
        for key, example in ANSWER.items()
    }
    return "So the sizes alone neither cause the pattern nor prevent it.", shown
