"""Make saliency mislead

An image has two pixels, $(a, b)$. Design a network of at most three hidden neurons with ReLU, whose
margin is a weighted sum of their outputs. At $<<a, b>>$:

- the margin is <<f"exactly {wanted}" if wanted else "positive">>;
- its derivative is exactly 0 for $a$, and positive for $b$, so that saliency credits $b$ alone;
- and yet erasing $a$, which sets it to 0, makes the margin negative, while erasing $b$ leaves it
  positive.

`"hidden"` is a list with a pair of weights for each neuron. `"bias"` and `"output"` are lists of
each neuron's bias, and of its weight in the margin. Any such network will pass.
"""

from math import prod
from typing import NamedTuple

import numpy as np

from cnnlab.checks import Wrong, as_fields
from cnnlab.checks.credit import HALF, MOST, SLIP, SOME
from cnnlab.checks.form import vary

POINTS = 2
DIFFICULTY = 3
VARIES_SINCE = 2
a = vary(1, [1, 2, 3])
b = vary(1, [2, 3, 4])
wanted = vary(None, range(6, 13))  # the margin, if any positive one will not do
margin = wanted or 2

ANSWER = {"hidden": [[0, 1], [-2, 0]], "bias": [margin - b, 1], "output": [1, -margin - 1]}

WHY = r"""
The margin is $\mathrm{ReLU}(b + <<margin - b>>) - <<margin + 1>>\,\mathrm{ReLU}(1 - 2a)$. The second neuron objects when $a$
is missing, but at $a = <<a>>$ it is silent, and a silent neuron passes no gradient. The margin is <<margin>>,
falls to <<margin - b>> without $b$, and to $-1$ without $a$. Evidence that is more than enough has a derivative of 0.
That is why the chapter tested its saliency maps by erasing pixels.
"""

HINTS = [
    "A neuron that is silent at <<a, b>> adds nothing to either derivative.",
    "Let one neuron wake up when a is erased, and vote against. Another reads only b.",
]


class Behaviour(NamedTuple):
    """A network's margin, its two derivatives, and what it becomes when a pixel is erased."""

    whole: float
    derivative_a: float
    derivative_b: float
    without_a: float
    without_b: float


def behaviour(hidden, bias, output):
    whole, without_a, without_b = np.maximum([[a, b], [0, b], [a, 0]] @ hidden.T + bias, 0) @ output
    is_active = hidden @ (a, b) + bias > 0
    derivative_a, derivative_b = (output * is_active) @ hidden + 0  # so that -0 prints as 0
    return Behaviour(whole, derivative_a, derivative_b, without_a, without_b)


def broken_rules(seen):
    is_blind = np.isclose(seen.derivative_a, 0)
    if seen.whole <= 0:
        yield Wrong("wrong to begin with", "It should start above 0.", credit=HALF)
    elif wanted and not np.isclose(seen.whole, wanted):
        yield Wrong(None, f"It should start at {wanted}.", credit=HALF)
    if not is_blind:
        message = f"A neuron that reads a is active at {a, b}, so a's derivative is not 0."
        yield Wrong("a is credited", message, credit=SOME)
    if seen.derivative_b <= 1e-8:
        yield Wrong("b is not credited", "The derivative for b should be above 0.", credit=HALF)
    if seen.without_a >= 0:
        # The main idea is a pixel that matters, though its derivative is 0.
        has_idea = is_blind and seen.without_a < seen.whole
        message = "Without a, it should be below 0."
        yield Wrong("erasing a does too little", message, credit=MOST if has_idea else SOME)
    if seen.without_b <= 0 < seen.whole:
        message = "Without b, it should still be above 0."
        yield Wrong("erasing b does too much", message, credit=SLIP)


def judge(answer, rng):
    hidden, bias, output = as_fields(answer, hidden=(None, 2), bias=(None,), output=(None,))
    if not len(hidden) == len(bias) == len(output):
        raise Wrong(None, "Give one to three neurons, each with a bias and an output weight.")
    seen = behaviour(hidden, bias, output)
    report = (
        f"The margin is {seen.whole:g}, with the derivatives {seen.derivative_a:g} for a and "
        f"{seen.derivative_b:g} for b. It becomes {seen.without_a:g} without a, and "
        f"{seen.without_b:g} without b."
    )
    if seen.whole == seen.without_a == seen.without_b:
        raise Wrong("neither pixel matters", f"{report} It should depend on both.")
    faults = list(broken_rules(seen))
    if len(hidden) > 3:
        faults.append(Wrong("too many neurons", "Three neurons are the most allowed.", credit=MOST))
    if (np.isclose(hidden @ (a, b) + bias, 0) & (output != 0) & hidden.any(axis=1)).any():
        message = f"One neuron's sum is exactly 0 at {a, b}, where ReLU has no derivative."
        faults.append(Wrong("on a kink", message, credit=SLIP))
    if faults:
        message = " ".join([report, *(fault.message for fault in faults)])
        raise Wrong(faults[0].name, message, credit=prod(fault.credit for fault in faults))
    return f"{report} The saliency map points at the pixel that does not decide."
