"""The loss, and its gradient

Return the softmax cross-entropy loss, as a mean over the batch, and its gradient with respect to the
scores. It must work even when the scores are in the thousands, where `np.exp` overflows.
The loss must also be right when the true class's score is thousands below the best, so that its
probability is too small for a float.
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import HALF, MOST, SLIP, SOME
from cnnlab.checks.form import borrow

POINTS = 2
DIFFICULTY = 2


def own_loss(scores, labels):
    """scores is (N, classes) and labels is (N,). Return (loss, dscores)."""
    shifted = scores - scores.max(axis=1, keepdims=True)
    log_p = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    target = np.eye(scores.shape[1], dtype=log_p.dtype)[labels]
    loss = -(log_p * target).sum() / len(labels)
    dscores = (np.exp(log_p) - target) / len(labels)
    return loss, dscores


WHY = """
Subtracting each row's largest score changes no probability, and makes the largest power $e^0 = 1$.
The gradient is $p - t$ for each image. It is divided by $N$ here, because the loss is a mean, and so
no layer has to divide again.
"""

HINTS = [
    "Subtract each image's largest score before you call np.exp.",
    "Find log p without p: it is the shifted score, minus the log of the sum of the exponentials.",
    "One image's gradient is its probabilities minus its one-hot target. The loss is a mean.",
]


def cases(rng):
    yield integers(rng, 1, 3), np.array([1])
    yield integers(rng, 2, 3), np.array([2, 0])
    yield reals(rng, 3, 3), np.array([1, 1, 0])
    yield reals(rng, 5, 10), rng.integers(10, size=5)
    yield reals(rng, 2, 4) + [[3000], [-3000]], np.array([3, 1])
    yield reals(rng, 3, 4) + [[1000], [2000], [0]], np.array([0, 1, 2])
    yield reals(rng, 2, 3) + [[2000, 0, 0], [0, 0, 0]], np.array([1, 2])


FORBIDDEN = borrow("_set").READY_MADE
MISTAKES = [
    Mistake(
        "gradient not divided by N",
        "This is the gradient of the sum of the images' losses. The loss is their mean.",
        lambda s, y: (..., own_loss(s, y)[1] * len(y)),
        credit=SLIP,
    ),
    Mistake(
        "sum for mean",
        "This loss is the sum over the images, and not their mean.",
        lambda s, y: (own_loss(s, y)[0] * len(y), ...),
        credit=SLIP,
    ),
    Mistake(
        "gradient's sign reversed",
        "Raising the right class's score lowers the loss, so its gradient must be negative.",
        lambda s, y: (..., -own_loss(s, y)[1]),
        credit=SLIP,
    ),
    Mistake(
        "fails on large scores",
        "It is right while the scores are small. Each image's scores can be moved by any amount "
        "without changing its probabilities.",
        only_when=lambda s, y: abs(s).max() > 100,
        credit=HALF,
    ),
    Mistake(
        "fails when a probability is tiny",
        "It is right unless the true class scores far below the best. Its probability then rounds to 0, which has no log. Work out log p directly: the shifted score, minus the log of the sum of the exponentials.",
        only_when=lambda s, y: own_loss(s, y)[0] > 100,
        credit=SLIP,
    ),
]
LOSS = "-(log_p * target).sum() / len(labels)"


def from_p(floor=0, shift=lambda s: s.max(1, keepdims=True), reduce=np.mean, divided=True):
    """As a learner first writes it: the probabilities, and then their logarithms."""

    def like(s, y):
        p = np.exp(s - shift(s))
        p = p / p.sum(1, keepdims=True)
        loss = -reduce(np.log(np.maximum(p[np.arange(len(y)), y], floor)))
        grad = p - np.eye(s.shape[1])[y]
        return loss, grad / len(y) if divided else grad

    return like


RARER = [
    *(
        Mistake(
            "log of a probability that is 0",
            "When the true class is far behind, its probability rounds to 0, which has no log. Work out log p directly: the shifted score, minus the log of the sum of the exponentials.",
            like,
            credit=SLIP,
        )
        for like in [from_p(), {LOSS: "-(np.log(np.exp(log_p)) * target).sum() / len(labels)"}]
    ),
    *(
        Mistake(
            "probability clipped",
            "A small constant keeps the log finite, but it caps the loss, which is then wrong when the true class is far behind. Work out log p directly.",
            like,
            credit=SLIP,
        )
        for like in [
            from_p(1e-7),
            from_p(1e-8),
            from_p(1e-9),
            from_p(1e-10),
            from_p(1e-12),
            from_p(1e-15),
            from_p(1e-30),
            from_p(1e-300),
        ]
    ),
    *(
        Mistake(
            "largest score not subtracted",
            "np.exp overflows on large scores. Subtract each image's largest score first, which changes no probability.",
            like,
            credit=HALF,
        )
        for like in [
            from_p(shift=lambda s: 0),
            {" - scores.max(axis=1, keepdims=True)": ""},
            {
                " - scores.max(axis=1, keepdims=True)": "",
                LOSS: "-log_p[np.arange(len(labels)), labels].mean()",
            },
        ]
    ),
    *(
        Mistake(
            "one maximum for the batch",
            "The batch's largest score is subtracted from every image, so a row far below it becomes 0 / 0. Subtract each image's own.",
            like,
            credit=MOST,
        )
        for like in [
            from_p(shift=np.max),
            {"scores.max(axis=1, keepdims=True)": "scores.max()"},
            {
                "scores.max(axis=1, keepdims=True)": "scores.max()",
                LOSS: "-log_p[np.arange(len(labels)), labels].mean()",
            },
        ]
    ),
    *(
        Mistake(
            "softmax over the wrong axis",
            "It is each image's probabilities that add up to 1, so the sum runs over axis 1.",
            like,
            credit=HALF,
        )
        for like in [
            {"axis=1": "axis=0"},
            {"sum(axis=1": "sum(axis=0"},
            {"sum(axis=1, keepdims=True)": "sum()"},
        ]
    ),
    *(
        Mistake(
            "keepdims left out",
            "A result of shape (N,) is lined up with the classes. Keep the axis, so that it lines up with the images.",
            like,
            credit=MOST,
        )
        for like in [{", keepdims=True": ""}, {"sum(axis=1, keepdims=True)": "sum(axis=1)"}]
    ),
    Mistake(
        "loss of the wrong sign",
        "The loss is minus the logarithm, so it is positive.",
        lambda s, y: (-own_loss(s, y)[0], ...),
        credit=SLIP,
    ),
    *(
        Mistake(
            "averaged over the classes too", "The mean is over the images only.", like, credit=SLIP
        )
        for like in [
            lambda s, y: (own_loss(s, y)[0] / s.shape[1], ...),
            lambda s, y: (..., own_loss(s, y)[1] / s.shape[1]),
        ]
    ),
    Mistake(
        "target not subtracted",
        "The gradient is the probabilities minus the one-hot target.",
        {"(np.exp(log_p) - target)": "np.exp(log_p)"},
        credit=HALF,
    ),
    *(
        Mistake(
            "whole columns taken",
            "[:, labels] takes those classes from every image. Pair each label with its own row number.",
            like,
            credit=HALF,
        )
        for like in [{LOSS: "-log_p[:, labels].mean()"}, {"- target)": "- target.max(0))"}]
    ),
    *(
        Mistake(
            "wrong logarithm", "The loss uses the natural logarithm, np.log.", like, credit=SLIP
        )
        for like in [
            lambda s, y: (own_loss(s, y)[0] / np.log(2), ...),
            lambda s, y: (own_loss(s, y)[0] / np.log(10), ...),
        ]
    ),
    *(
        Mistake(
            "gradient not returned",
            "This is the loss alone. Return its gradient too.",
            lambda s, y, both=both: both(s, y)[0],
            credit=SOME,
        )
        for both in [own_loss, from_p()]
    ),
    *(
        Mistake(
            "not a mean, and fails when a probability is tiny",
            "The loss is a mean over the images, and so its gradient is divided by N too. Also work out log p directly, since p may round to 0.",
            from_p(floor, reduce=reduce, divided=False),
            credit=HALF,
        )
        for floor in (0, 1e-8, 1e-9, 1e-10, 1e-12, 1e-15)
        for reduce in (np.mean, np.sum)
    ),
]
