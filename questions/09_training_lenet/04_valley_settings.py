r"""Get down a narrow valley

The loss $L = \frac{1}{2}(<<factor>>p^2 + <<across>>\,q^2)$ is a valley: steep across, and gentle along its floor.
Start at $p = q = 1$. Choose a learning rate and a momentum that keep both $|p|$ and $|q|$ at or below
0.01 after each of the steps 51 to 60.

Any such pair will pass. This valley is narrower than the chapter's, whose settings will not do
here. You may well want to simulate it.
"""

import numpy as np

from cnnlab.checks import Wrong, as_fields
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SLIP, SOME
from cnnlab.checks.form import vary

POINTS = 2
DIFFICULTY = 2
VARIES_SINCE = 2
scale = vary(1, [2, 3, 4, 5, 6, 10])  # of the whole loss, so that the valley stays as narrow
factor = "" if scale == 1 else rf"{scale}\,"
across = 100 * scale

ANSWER = {"lr": 0.03 / scale, "momentum": 0.72}

WHY = r"""
With no momentum, each step multiplies $q$ by $1 - <<across>>\,\text{lr}$, so the rate must stay below
<<0.02 / scale:.2g>>. Then $p$ shrinks by at most 2% a step, and is still above a third after 51. The steepest
direction sets the limit, and the gentlest sets the time. Momentum adds up the steady gradients
along the floor, while those across it change sign and cancel. It can be overdone: the swings shrink
by no more than a factor of $\sqrt{\text{momentum}}$ a step, which at 0.9 is too slow here.
"""

HINTS = [
    "Write the loop, which is four lines, and plot p and q against the step.",
    "q stays stable while <<across>> * lr < 2 * (1 + momentum). Keep a little below that.",
    "Too little momentum leaves p creeping, and too much leaves both swinging.",
]

# The credit for a miss, by the most that |p| and |q| reach.
NEAR_MISSES = {0.015: SLIP, 0.025: MOST, 0.05: HALF, 0.1: SOME, 0.5: MISUNDERSTANDING}


def judge(answer, rng):
    lr, momentum = as_fields(answer, lr=(), momentum=())
    if lr <= 0 or not 0 <= momentum < 1:
        raise Wrong(None, "lr should be above 0, and momentum at least 0 and below 1.")
    path = [np.ones(2)]
    velocity = np.zeros(2)
    for _ in range(60):
        velocity = momentum * velocity + np.array([scale, across]) * path[-1]
        path.append(path[-1] - lr * velocity)
    gentle, steep = np.abs(path[51:]).max(axis=0)
    report = f"In steps 51 to 60, |p| is at most {gentle:.2g} and |q| at most {steep:.2g}."
    if not steep <= 1:
        raise Wrong("diverges", "q overshoots further at every swing: lr is too large for it.")
    worst = max(gentle, steep)
    credit = max((share for most, share in NEAR_MISSES.items() if worst <= most), default=0)
    if gentle > 0.01 and np.min(path, axis=0)[0] > 0:
        raise Wrong(
            "too slow", f"{report} p is still creeping along the valley's floor.", credit=credit
        )
    if worst > 0.01:
        raise Wrong(
            "still swinging",
            f"{report} The swings have not died away: "
            + (
                "the momentum is too large."
                if momentum > 0.82
                else "lr is too near its limit, or the momentum does not suit it."
            ),
            credit=credit,
        )
    return report
