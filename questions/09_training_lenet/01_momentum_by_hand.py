"""Momentum, by hand

The loss is $L = w^2$, and $w$ starts at <<start>>. With a learning rate of <<lr>> and a momentum of <<momentum>>,
where is $w$ after each of the first three steps? Give a list of three numbers.
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.credit import DETAIL, HALF, MISUNDERSTANDING, MOST, SLIP, SOME
from cnnlab.checks.form import borrow, require, vary

shared = borrow("_shared")

POINTS = 1
DIFFICULTY = 1
VARIES_SINCE = 2
start = vary(4, [8, 12, 16, 24, 32, -8, -16, -32])
lr = vary(0.25, [0.125, 0.25, 0.75])
momentum = vary(0.5, [0.25, 0.5, 0.75])


def usual(v, g):
    return momentum * v + g


def path(velocity, step=lambda v, old, g: -lr * v):
    w = [start]
    v = 0
    for _ in range(3):
        old = v
        v = velocity(v, 2 * w[-1])
        w.append(w[-1] + step(v, old, 2 * w[-1]))
    return w[1:]


ANSWER = path(usual)
require(lr != momentum and not any(4 * w % 1 for w in ANSWER))  # no finer than quarters
plain = path(lambda v, g: g)
before = np.array([start, *ANSWER[:2]])
gradients = 2 * before
velocities = (before - ANSWER) / lr
story = "Each velocity is the momentum times the last one, plus the new gradient."
if ANSWER[1] == 0:
    story = f"""After two steps $w$ is at the
minimum, where plain descent would only have reached {plain[1]:g}. But the velocity carries it through and out
the other side."""

WHY = """
The gradients are <<shared.listed(gradients)>>, so the velocities are <<shared.listed(velocities)>>. <<story>> Momentum buys speed with overshoot.
"""

HINTS = [
    "Keep a table with three columns: the gradient 2w, then v, then the new w.",
    "When the gradient is zero, is the velocity?",
]

MISTAKES = [
    Mistake("momentum left out", "This is plain gradient descent.", plain, credit=MISUNDERSTANDING),
    Mistake(
        "stale gradient",
        "The gradient is found afresh at each step, where w then is.",
        path(lambda v, g: usual(v, 2 * start)),
        credit=SOME,
    ),
    Mistake(
        "gradient halved",
        "Only half of each gradient has reached the velocity. Check the derivative of w squared, and that you add all of it.",
        path(lambda v, g: usual(v, g / 2)),
        credit=MOST,
    ),
    Mistake("start included", "Give w after each step, and not before.", before, credit=SLIP),
]
RARER = [
    Mistake(
        "old velocity used",
        "The velocity is updated first, and the step uses the new one.",
        path(usual, lambda v, old, g: -lr * old),
        credit=SOME,
    ),
    Mistake(
        "steps uphill",
        "The gradient points uphill, so the step goes against it.",
        path(usual, lambda v, old, g: lr * v),
        credit=SOME,
    ),
    Mistake(
        "velocity never decays",
        "The old velocity is multiplied by the momentum before the gradient is added.",
        path(lambda v, g: v + g),
        credit=SOME,
    ),
    Mistake(
        "momentum on the gradient",
        "The momentum multiplies the old velocity, and not the gradient.",
        path(lambda v, g: v + momentum * g),
        credit=SOME,
    ),
    Mistake(
        "rate and momentum exchanged",
        "The momentum multiplies the old velocity, and the learning rate the step.",
        path(lambda v, g: lr * v + g, lambda v, old, g: -momentum * v),
        credit=HALF,
    ),
    Mistake(
        "learning rate left out",
        "The step is the velocity times the learning rate.",
        path(usual, lambda v, old, g: -v),
        credit=SOME,
    ),
    Mistake(
        "loss for gradient",
        "The velocity collects the derivative of the loss, and not its value.",
        path(lambda v, g: usual(v, g**2 / 4)),
        credit=SOME,
    ),
    Mistake(
        "stopped at the minimum",
        "The gradient is 0 at the minimum, but the velocity is not, so w moves on.",
        path(lambda v, g: usual(v, g) if g else 0),
        credit=HALF,
    ),
    Mistake(
        "velocities for positions",
        "These are the velocities. Give w after each step.",
        velocities,
        credit=HALF,
    ),
    Mistake(
        "start included", "Give w after each step, and not before.", [start, *ANSWER], credit=DETAIL
    ),
    Mistake(
        "velocity forgotten after one step",
        "The momentum multiplies the whole of the old velocity, and not only the last gradient.",
        [*ANSWER[:2], ANSWER[1] - lr * (momentum * gradients[1] + gradients[2])],
        credit=HALF,
    ),
]
