"""The worst small change

For a linear classifier with two classes, the saliency map is exact for changes of any size.
`derivatives` is that map: the margin's derivative for each pixel. Multiply each pixel's change by its
derivative, and add up: that is the change in the margin.

You may change *every* pixel by up to `step`, so long as it stays between <<low>> and <<high>>. Return the image
whose margin is the lowest possible. Leave alone any pixel that makes no difference.
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.cases import reals
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SLIP, SOME
from cnnlab.checks.form import vary

POINTS = 2
DIFFICULTY = 2
VARIES_SINCE = 2
low, high = vary((0, 1), [(-1, 1), (0, 255), (-0.5, 0.5), (-2, 2)])


SOLUTION = '''
def worst_nudge(image, derivatives, step):
    """image and derivatives are (H, W), and step is a positive number. Return (H, W)."""
    return np.clip(image - step * np.sign(derivatives), <<low>>, <<high>>)
'''


WHY = """
Each pixel has its own allowance, so each goes as far as it can against its derivative, however small
that derivative is. Only the sign matters. Short of the limits, the margin falls by `step` × the sum of
all the derivatives' magnitudes, so hundreds of changes that are each too faint to see can add up to a
different answer. Such an image is called an *adversarial example*. For a CNN the derivatives hold only
nearby, but you can try your function on the chapter's `saliency`.
"""

HINTS = [
    "The margin changes by the sum of derivative times change. Each term is a problem apart.",
    "For one pixel whose derivative is -0.001, what is the best change?",
]


def nudged(image, derivatives, step):
    return np.clip(image - step * np.sign(derivatives), low, high)


def unit_cases(rng):
    yield np.array([[0.0, 0.5, 1], [0.5, 0.9, 0.5]]), np.array([[2.0, -3, -1], [0, 4, 0.5]]), 0.25
    yield np.full((2, 4), 0.5), np.array([[1e-3, -1e-3, 0.1, -0.1], [1, -1, 5, -5]]), 0.2
    for shape, step in [((3, 3), 0.1), ((3, 5), 0.3), ((6, 4), 0.05)]:
        yield (reals(rng, *shape) / 2 + 0.5).clip(0, 1), reals(rng, *shape).round(1), step


def cases(rng):
    for image, derivatives, step in unit_cases(rng):
        yield low + (high - low) * image, derivatives, (high - low) * step


reference = nudged
MISTAKES = [
    Mistake(
        "uphill",
        "This raises the margin as far as it can. A gradient points uphill.",
        lambda x, derivatives, step: nudged(x, -derivatives, step),
        credit=MOST,
    ),
    Mistake(
        "not clipped",
        f"Some pixels have left the range from {low} to {high}.",
        lambda x, derivatives, step: x - step * np.sign(derivatives),
        credit=MOST,
    ),
    Mistake(
        "step scaled by the derivative",
        "That is a step of gradient descent. Here each pixel has the same allowance, and "
        "nothing is saved by leaving part of it unused.",
        lambda x, derivatives, step: np.clip(x - step * derivatives, low, high),
        credit=SOME,
    ),
    Mistake(
        "not clipped",
        f"Some pixels have gone above {high}.",
        lambda x, derivatives, step: np.maximum(x - step * np.sign(derivatives), low),
        credit=SLIP,
    ),
    Mistake(
        "idle pixels changed",
        "A pixel whose derivative is 0 makes no difference, and should be left alone.",
        lambda x, derivatives, step: nudged(x, np.where(derivatives > 0, 1, -1), step),
        credit=SLIP,
    ),
]
RARER = [
    *(
        Mistake("not clipped", f"Some pixels have gone below {low}.", like, credit=SLIP)
        for like in [
            lambda x, derivatives, step: np.minimum(x - step * np.sign(derivatives), high),
            lambda x, derivatives, step: np.clip(
                x - step * np.sign(derivatives), 2 * low - high, high
            ),
        ]
    ),
    Mistake(
        "idle pixels changed",
        "A pixel whose derivative is 0 makes no difference, and should be left alone.",
        lambda x, derivatives, step: nudged(x, np.where(derivatives < 0, -1, 1), step),
        credit=SLIP,
    ),
    *(
        Mistake(
            "pixels moved one way only",
            "A pixel with a positive derivative goes down, and one with a negative derivative goes up.",
            like,
            credit=HALF,
        )
        for like in [
            lambda x, derivatives, step: nudged(x, np.maximum(derivatives, 0), step),
            lambda x, derivatives, step: nudged(x, np.minimum(derivatives, 0), step),
        ]
    ),
    *(
        Mistake(
            "step scaled by the derivative",
            "Each pixel has the same allowance, and nothing is saved by leaving part of it unused.",
            like,
            credit=SOME,
        )
        for like in [
            {"np.sign(derivatives)": "derivatives / abs(derivatives).max()"},
            {"np.sign(derivatives)": "derivatives / np.linalg.norm(derivatives)"},
            {"np.sign(derivatives)": "derivatives"},
            {"step * np.sign(derivatives)": "np.clip(derivatives, -step, step)"},
        ]
    ),
    *(
        Mistake(
            "change for image",
            "That is the change alone. Return the changed image.",
            like,
            credit=HALF,
        )
        for like in [
            lambda x, *rest: nudged(x, *rest) - x,
            lambda x, derivatives, step: -step * np.sign(derivatives),
        ]
    ),
    Mistake(
        "step ignored",
        "A pixel may change by `step` at most.",
        lambda x, derivatives, step: nudged(x, derivatives, high - low),
        credit=SOME,
    ),
    Mistake(
        "uphill and not clipped",
        f"This raises the margin, and some pixels leave the range from {low} to {high}.",
        lambda x, derivatives, step: x + step * np.sign(derivatives),
        credit=SOME,
    ),
    Mistake(
        "idle pixels changed, and not clipped",
        f"A pixel whose derivative is 0 should be left alone, and all must stay from {low} to {high}.",
        lambda x, derivatives, step: np.where(derivatives > 0, x - step, x + step),
        credit=HALF,
    ),
    *(
        Mistake(
            "step scaled, and another slip",
            "Each pixel has the same allowance, whatever the size of its derivative. Check also which way it moves, and that it stays in range.",
            like,
            credit=MISUNDERSTANDING,
        )
        for like in [
            lambda x, derivatives, step: x - step * derivatives,
            lambda x, derivatives, step: x + step * derivatives,
            lambda x, derivatives, step: np.clip(x + step * derivatives, low, high),
        ]
    ),
]
