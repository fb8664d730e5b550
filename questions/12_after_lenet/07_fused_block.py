r"""Three layers in one

Once training is over, batch normalisation uses a fixed mean and deviation for each channel. A block
then computes

$$
y = <<"" if carry == 1 else carry>>x + \gamma \, \frac{z - \text{mean}}{\text{deviation}} + \beta,
$$

where $z$ is a convolution of $x$ with "same" padding and no bias, and $\gamma$ and $\beta$ are a learned scale and shift for each channel. All of this is linear, so one
convolution can do it. Find filters and biases for which
`cnnlab.conv2d(x, filters, biases, padding="same")` is $y$, for every $x$.
"""

from typing import NamedTuple

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import DETAIL, HALF, MOST, SLIP
from cnnlab.checks.form import vary
from cnnlab.ops.arrays import Array

POINTS = 3
DIFFICULTY = 3
VARIES_SINCE = 2
carry = vary(1, [0.25, 0.5, 0.75, 2])  # the weight of the skip connection


SOLUTION = '''
def fused_block(weight, mean, deviation, gamma, beta):
    """weight is (C, C, F, F), with F odd, and the rest are (C,). Return (filters, biases)."""
    scale = gamma / deviation
    filters = weight * scale[:, None, None, None]
    middle = weight.shape[-1] // 2
    for k in range(len(filters)):
        filters[k, k, middle, middle] += <<carry>>
    return filters, beta - scale * mean
'''


WHY = """
Multiplied out, the normalisation scales each filter and leaves a constant, which is its bias. The
skip connection is a convolution too: filter $k$ has a single <<carry>>, at the centre of its kernel for channel
$k$. Convolutions of the same input add, so the two merge. This block can therefore compute nothing
that a plain layer could not. What normalisation and skip connections change is how easily training finds
it.
"""

HINTS = [
    "Multiply out the bracket. What multiplies z, and what is left over?",
    "x is a convolution of x: filter k has one weight of 1. In which channel, and where?",
]


class Layer(NamedTuple):
    weight: Array
    bias: Array


def fused(weight, mean, deviation, gamma, beta, shortcut=carry):
    scale = gamma / deviation
    middle = weight.shape[-1] // 2
    filters = weight * scale[:, None, None, None]
    filters[:, :, middle, middle] += shortcut * np.eye(len(weight))
    return Layer(filters, beta - scale * mean)


def identity(weight):
    ones = np.ones(len(weight))
    return fused(0 * weight, ones, ones, ones, ones).weight


def cases(rng):
    yield integers(rng, 1, 1, 3, 3), *np.array([[3.0], [2], [4], [1]])
    yield integers(rng, 2, 2, 1, 1), *np.array([[1.0, -2], [2, 4], [6, -8], [5, 3]])
    for depth, f in [(2, 3), (3, 3), (4, 5)]:
        mean, deviation, gamma, beta = reals(rng, 4, depth)
        yield reals(rng, depth, depth, f, f), mean, deviation + 2.5, gamma, beta


reference = fused
MISTAKES = [
    Mistake(
        "skip connection left out",
        "These filters give the normalised branch. Which filters would give x itself?",
        lambda w, *rest: (fused(w, *rest).weight - identity(w), ...),
        credit=HALF,
    ),
    Mistake(
        "skip connection normalised",
        "The skip connection has been scaled along with the filters, but x is added afterwards.",
        lambda w, *rest: (fused(w + identity(w), *rest).weight - identity(w), ...),
        credit=SLIP,
    ),
    Mistake(
        "skip connection mixes channels",
        "Each output is getting the sum of all the channels of x. It should get its own.",
        lambda w, *rest: (
            fused(w, *rest).weight - identity(w) + identity(w).sum(axis=0),
            ...,
        ),
        credit=SLIP,
    ),
    Mistake(
        "scaled by input channel",
        "The scales are lying along the filters' depth. Each belongs to one whole filter, "
        "which is axis 0.",
        lambda w, *rest: (fused(w.swapaxes(0, 1), *rest).weight.swapaxes(0, 1), ...),
        credit=SLIP,
    ),
    Mistake(
        "mean not scaled",
        "The mean is taken off before the scaling, so it is scaled too.",
        lambda w, mean, deviation, gamma, beta: (..., beta - mean),
        credit=SLIP,
    ),
    Mistake(
        "mean added",
        "The mean is taken off, so it enters the bias with a minus sign.",
        lambda w, mean, *rest: (..., fused(w, -mean, *rest).bias),
        credit=DETAIL,
    ),
    Mistake(
        "weight replaced",
        f"The skip connection's {carry} has replaced a weight. It should be added to it.",
        lambda w, *rest: (np.where(identity(w), carry, fused(w, *rest).weight), ...),
        credit=SLIP,
    ),
]
RARER = [
    *(
        Mistake(
            "skip connection not at the centre",
            'With "same" padding, a pixel lies under the centre of its own window.',
            like,
            credit=MOST,
        )
        for like in [
            {"middle, middle] +=": "0, 0] +="},
            {"[k, k, middle, middle]": "[k, k]"},
            {"weight.shape[-1] // 2": "1"},
            {"weight.shape[-1] // 2": "(weight.shape[-1] + 1) // 2"},
            {"[k, k, middle, middle]": "[k]"},
        ]
    ),
    Mistake(
        "skip connection from one channel",
        f"Each output gets its own channel of x, so filter k has its {carry} in channel k.",
        {"[k, k, ": "[k, 0, "},
        credit=MOST,
    ),
    Mistake(
        "scales on the wrong axis",
        "The scales are lying along the kernel's columns, since broadcasting lines up the last axes. Give them the shape (C, 1, 1, 1).",
        {"scale[:, None, None, None]": "scale"},
        credit=SLIP,
    ),
    *(
        Mistake(
            "deviation taken for a variance",
            "`deviation` is already a standard deviation. Divide by it as it is.",
            like,
            credit=SLIP,
        )
        for like in [
            {"/ deviation": "/ np.sqrt(deviation)"},
            {"/ deviation": "/ deviation**2"},
            {"/ deviation": "/ np.sqrt(deviation + 1e-5)"},
        ]
    ),
    *(
        Mistake(
            "deviation left out",
            "z is divided by the deviation, so the filters and the mean both are.",
            like,
            credit=SLIP,
        )
        for like in [{" / deviation": ""}, {"scale * mean": "gamma * mean"}, {"scale[:": "gamma[:"}]
    ),
    *(
        Mistake(
            "gamma left out",
            "gamma multiplies the whole fraction, so it scales the filters and the mean.",
            like,
            credit=SLIP,
        )
        for like in [{"gamma / deviation": "1 / deviation"}, {"scale * mean": "mean / deviation"}]
    ),
    Mistake(
        "mean left out",
        "Taking off the mean leaves a constant, which belongs in the bias.",
        lambda w, mean, deviation, gamma, beta: (..., beta),
        credit=MOST,
    ),
    Mistake(
        "beta left out",
        "beta is a constant too, and belongs in the bias.",
        {"beta - scale": "-scale"},
        credit=SLIP,
    ),
    Mistake(
        "beta scaled",
        "beta is added after the scaling.",
        {"beta - scale * mean": "scale * (beta - mean)"},
        credit=SLIP,
    ),
]
