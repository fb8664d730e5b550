"""Make saliency mislead

An image has two pixels, $(a, b)$. Design a network of at most three hidden neurons with ReLU, whose
margin is a weighted sum of their outputs. At $<<a, b>>$:

- the margin is <<f"exactly {wanted}" if wanted else "positive">>;
- its derivative is exactly 0 for $a$, and positive for $b$, so that saliency credits $b$ alone;
- and yet erasing $a$, which sets it to 0, makes the margin negative, while erasing $b$ leaves it
  positive.

`"hidden"` is a list with a pair of weights for each neuron. `"bias"` and `"output"` are lists with
one number for each. Any such network will pass.
"""

import numpy as np

from cnnlab.checks import Wrong, as_fields
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, SLIP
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


def judge(answer, rng):
    hidden, bias, output = as_fields(answer, hidden=(None, 2), bias=(None,), output=(None,))
    if not len(hidden) == len(bias) == len(output) <= 3:
        raise Wrong(None, "Give one to three neurons, each with a bias and an output weight.")
    whole, without_a, without_b = np.maximum([[a, b], [0, b], [a, 0]] @ hidden.T + bias, 0) @ output
    z = hidden @ (a, b) + bias
    derivative_a, derivative_b = (output * (z > 0)) @ hidden
    report = (
        f"The margin is {whole:g}, with the derivatives {derivative_a + 0:g} for a and {derivative_b + 0:g} for "
        f"b. It becomes {without_a:g} without a, and {without_b:g} without b."
    )
    if (np.isclose(z, 0) & (output != 0) & hidden.any(axis=1)).any():
        raise Wrong(
            "on a kink", f"One neuron's sum is exactly 0 at {a, b}, where ReLU has no derivative."
        )
    if whole <= 0:
        raise Wrong("wrong to begin with", f"{report} It should start above 0.")
    if not np.isclose(derivative_a, 0):
        raise Wrong(
            "a is credited",
            f"{report} A neuron that reads a is active at {a, b}, so a's derivative is not 0.",
        )
    if derivative_b <= 1e-8:
        raise Wrong("b is not credited", f"{report} The derivative for b should be above 0.")
    if without_a >= 0:
        raise Wrong(
            "erasing a does too little",
            f"{report} Without a, it should be below 0.",
            credit=MISUNDERSTANDING,
        )
    if without_b <= 0:
        raise Wrong(
            "erasing b does too much",
            f"{report} Without b, it should still be above 0.",
            credit=SLIP,
        )
    if wanted and not np.isclose(whole, wanted):
        raise Wrong(None, f"{report} It should start at {wanted}.", credit=HALF)
    return f"{report} The saliency map points at the pixel that does not decide."
