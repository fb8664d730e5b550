r"""Build max pooling out of ReLUs

A maximum is not a weighted sum, so no stack of linear layers can compute one. With ReLU it can be
done exactly. Design a network with two inputs $(a, b)$, at most three hidden neurons with ReLU, one
output and no biases, whose output is $\max(<<a>>, <<b>>)$ for *all* $a$ and $b$, negative ones too.

`"hidden"` is a list with a pair of weights for each hidden neuron, and `"output"` is a list with
one weight for each.
"""

import numpy as np

from cnnlab.checks import Mistake, Wrong, as_fields
from cnnlab.checks.cases import reals
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SLIP, SOME
from cnnlab.checks.form import vary
from cnnlab.checks.judging import reject_if_any

POINTS = 2
DIFFICULTY = 3
m, n = vary((1, 1), [(1, 2), (2, 1), (1, 3), (3, 1), (2, 3), (3, 2)])
a = f"{m if m > 1 else ''}a"
b = f"{n if n > 1 else ''}b"

ANSWER = {"hidden": [[m, -n], [0, n], [0, -n]], "output": [1, 1, -1]}

WHY = r"""
$\max(<<a>>, <<b>>) = <<b>> + \mathrm{ReLU}(<<a>> - <<b>>)$. One neuron cannot carry $<<b>>$ through, as it would lose the
negative values, but two can: $<<b>> = \mathrm{ReLU}(<<b>>) - \mathrm{ReLU}(-<<b>>)$. So max pooling is a
non-linearity in its own right. Average pooling is not: it is a convolution with fixed weights.
"""

HINTS = [
    f"The larger of {a} and {b} is {b}, plus the amount by which {a} exceeds it, if it does.",
    f"That leaves {b} itself to be carried through ReLUs, even when it is negative.",
]


def relu(x):
    return np.maximum(x, 0)


def slips(u, v):
    """Yield common wrong networks, each with what it makes of the two numbers to be compared."""
    yield Mistake(
        "smaller for larger", "That is the smaller of the two.", np.minimum(u, v), credit=HALF
    )
    yield Mistake(
        "inputs only added",
        "That adds the two, after ReLU. A neuron must compare them.",
        relu(u) + relu(v),
    )
    yield Mistake(
        "inputs only added",
        "That is the mean of the two, after ReLU. A neuron must compare them.",
        (relu(u) + relu(v)) / 2,
    )
    yield Mistake(
        "negative value lost",
        "One neuron cannot carry the sum through, because ReLU makes it 0 when it is negative.",
        (abs(u - v) + relu(u + v)) / 2,
        credit=HALF,
    )
    yield Mistake(
        "twice the maximum",
        "The sum and the distance between the two add up to twice the larger.",
        abs(u - v) + relu(u + v),
        credit=SOME,
    )
    for scale in 1, 1 / 2:
        yield Mistake(
            "excess only",
            "That measures only how far apart the two are.",
            scale * abs(u - v),
            credit=MISUNDERSTANDING,
        )
    for one, other in (u, v), (v, u):
        excess = relu(one - other)
        yield Mistake(
            "excess only",
            "That is how far one exceeds the other. The other is still to be added.",
            excess,
            credit=MISUNDERSTANDING,
        )
        yield Mistake(
            "negative value lost",
            "One neuron cannot carry an input through, because ReLU makes it 0 when it is negative.",
            excess + relu(other),
            credit=HALF,
        )
        yield Mistake(
            "negative value made positive",
            "The neuron that carries a negative input gives its size. Check the sign of its output weight.",
            excess + abs(other),
            credit=SLIP,
        )
        yield Mistake(
            "wrong input added",
            "The excess of one input is added to that same input.",
            excess + one,
            credit=MOST,
        )


def is_one_sign_out(hidden, output, pairs):
    """Return whether changing the sign of one weight would make the network right."""
    weights = np.column_stack([hidden, output])
    for place in np.ndindex(weights.shape):
        changed = weights.copy()
        changed[place] *= -1
        given = relu(pairs @ changed[:, :2].T) @ changed[:, 2]
        if np.allclose(given, (pairs * (m, n)).max(axis=1), atol=1e-5):
            return True
    return False


def wrong_output(hidden, output, pairs):
    """Return a `Wrong` for a network that fails on one of these pairs, or else None."""
    given = relu(pairs @ hidden.T) @ output
    wrong = ~np.isclose(given, (pairs * (m, n)).max(axis=1), atol=1e-5)
    if not wrong.any():
        return None
    a, b = pairs[wrong][0]
    message = f"For a = {a:g} and b = {b:g} it gives {given[wrong][0]:g}."
    for slip in slips(*(pairs * (m, n)).T):
        if np.allclose(given, slip.like, atol=1e-5):
            return Wrong(slip.name, f"{message} {slip.message}", credit=slip.credit)
    if is_one_sign_out(hidden, output, pairs):
        return Wrong("one sign out", f"{message} One weight has the wrong sign.", credit=MOST)
    if (pairs[wrong].min(axis=1) < 0).all():
        message += " It is right while neither is negative. What does ReLU do to one that is?"
        return Wrong("fails on negative inputs", message, credit=HALF)
    compares = np.isclose(hidden @ (n, m), 0) & hidden.any(axis=1) & (output != 0)
    return Wrong(None, message, credit=MISUNDERSTANDING if compares.any() else 0)


def judge(answer, rng):
    hidden, output = as_fields(answer, hidden=(None, 2), output=(None,))
    if len(hidden) != len(output):
        raise Wrong(None, f"{len(hidden)} hidden neurons need {len(hidden)} output weights.")
    pairs = np.vstack([[[1, 2], [2, 1], [1, 1], [-1, -2], [-2, 1], [1, -2]], reals(rng, 200, 2)])
    broken = []
    if wrong := wrong_output(hidden, output, pairs):
        broken.append(wrong)
    if len(hidden) > 3:
        message = f"It has {len(hidden)} neurons. Three will do."
        broken.append(Wrong("too many neurons", message, credit=MOST))
    reject_if_any(broken)
    return "It gives the larger of the two, whatever their signs."
