r"""Batch normalisation by hand

One channel has these values in a minibatch of two images:

$$
<<first>> \qquad <<second>>
$$

Its parameters are $\gamma = <<gamma>>$ and $\beta = <<beta>>$. Its running mean is <<old>>, and its
running variance is 16. Take $\epsilon = 0$. Find

- `"training"`: the output for the value <<x>>, in training mode;
- `"inference"`: the output for that value in inference mode, before this step changes anything;
- `"running mean"`: the running mean after this step, which moves it a tenth of the way.
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SOME
from cnnlab.checks.form import vary

POINTS = 3
DIFFICULTY = 1
mean = vary(8, range(7, 15))
old = vary(3, range(1, 6))
gamma = vary(2, [3, 4, 6])
beta = vary(1, [-2, -1, 2, 3])
first, second = mean + np.array([[[7, 1]], [[-1, -7]]])  # a standard deviation of 5
x = mean + 7

ANSWER = {
    "training": round(gamma * 7 / 5 + beta, 6),
    "inference": gamma * (x - old) / 4 + beta,
    "running mean": round(old + 0.1 * (mean - old), 6),
}

WHY = r"""
The four values have a mean of <<mean>>, and a variance of $(49 + 1 + 1 + 49)/4 = 25$. So in training
$\hat{x} = 7/5$. Inference uses the running statistics, and $\hat{x} = (<<x>> - <<old>>)/4$. Both are
then multiplied by $\gamma$, and $\beta$ is added. The running mean moves from <<old>> towards
<<mean>>, and reaches <<ANSWER["running mean"]>>.
"""

HINTS = [
    "A channel has one mean and one variance, taken over all its positions in all the images.",
    "Subtract a mean, and divide by the root of a variance. The mode says which mean and variance.",
]

MISTAKES = [
    Mistake(
        "divided by the variance",
        "To get a variance of 1, divide by the square root of the variance.",
        {"training": gamma * 7 / 25 + beta, "inference": gamma * (x - old) / 16 + beta},
        credit=HALF,
    ),
    Mistake(
        "one image's statistics",
        "This uses the mean and variance of the first image alone. The batch shares them.",
        {"training": gamma + beta},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "gamma and beta left out",
        "This is the standardised value. The layer then scales it and shifts it.",
        {"training": 7 / 5, "inference": (x - old) / 4},
        credit=HALF,
    ),
    Mistake(
        "batch statistics in inference",
        "In inference mode, the other values in the batch play no part.",
        {"inference": gamma * 7 / 5 + beta},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "moved nine tenths of the way",
        "The running mean keeps most of its old value at each step.",
        {"running mean": old + 0.9 * (mean - old)},
        credit=SOME,
    ),
]
hats = {"training": 7 / 5, "inference": (x - old) / 4}
RARER = [
    *(
        Mistake(
            "variance over M - 1",
            "This variance divides by one less than the number of values. Take the plain mean.",
            like,
            credit=HALF,
        )
        for like in [
            {"training": gamma * 7 / (100 / 3) ** 0.5 + beta},
            {"training": round(gamma * 7 / (100 / 3) ** 0.5 + beta, 2)},
        ]
    ),
    Mistake(
        "squares not averaged",
        "The variance is the mean of the squared distances, and not their sum.",
        {"training": gamma * 7 / 10 + beta},
        credit=HALF,
    ),
    Mistake(
        "beta left out",
        "After the scaling, beta is added.",
        {key: gamma * hat for key, hat in hats.items()},
        credit=MOST,
    ),
    Mistake(
        "gamma left out",
        "The standardised value is multiplied by gamma.",
        {key: hat + beta for key, hat in hats.items()},
        credit=HALF,
    ),
    Mistake(
        "gamma and beta exchanged",
        "gamma multiplies, and beta is added.",
        {key: beta * hat + gamma for key, hat in hats.items()},
        credit=HALF,
    ),
    Mistake(
        "beta added too soon",
        "beta is added after the multiplication by gamma.",
        {key: gamma * (hat + beta) for key, hat in hats.items()},
        credit=HALF,
    ),
    Mistake(
        "mean not subtracted",
        "The mean is taken off before the division.",
        {"training": gamma * x / 5 + beta, "inference": gamma * x / 4 + beta},
        credit=SOME,
    ),
    Mistake(
        "running statistics in training",
        "In training mode, the mean and the variance are those of the batch.",
        {"training": ANSWER["inference"]},
        credit=MISUNDERSTANDING,
    ),
    *(
        Mistake(
            "batch statistics in inference",
            "In inference mode, both the mean and the variance are the running ones.",
            like,
            credit=SOME,
        )
        for like in [
            {"inference": gamma * 7 / 4 + beta},
            {"inference": gamma * (x - old) / 5 + beta},
        ]
    ),
    Mistake(
        "running mean already moved",
        "The question asks for inference before this step changes the running mean.",
        {"inference": gamma * (x - ANSWER["running mean"]) / 4 + beta},
        credit=HALF,
    ),
    Mistake(
        "old mean kept in full",
        "Moving a tenth of the way adds a tenth of the difference, and not of the batch's mean.",
        {"running mean": old + 0.1 * mean},
        credit=SOME,
    ),
    *(
        Mistake(
            "running mean replaced",
            "The running mean moves only a tenth of the way.",
            like,
            credit=MISUNDERSTANDING,
        )
        for like in [{"running mean": mean}, {"running mean": 0.1 * mean}]
    ),
    *(
        Mistake(
            "moved towards the wrong mean",
            "It moves towards the mean of all four values.",
            like,
            credit=SOME,
        )
        for like in [
            {"running mean": old + 0.1 * (x - old)},
            {"running mean": old + 0.1 * (mean + 4 - old)},
        ]
    ),
    Mistake(
        "moved the wrong way",
        "The running mean moves towards the batch's mean.",
        {"running mean": old - 0.1 * (mean - old)},
        credit=SOME,
    ),
    Mistake(
        "running statistics already moved",
        "The question asks for inference before this step changes the running statistics.",
        {"inference": gamma * (x - ANSWER["running mean"]) / (16 + 0.1 * (25 - 16)) ** 0.5 + beta},
        credit=HALF,
    ),
]
