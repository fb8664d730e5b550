"""Dropout by hand

A dropout layer has $p = <<p>>$, and its input is $x = (<<a>>, <<b>>, <<c>>, <<d>>)$. In one training
step it drops the second value and keeps the others. The gradient at its output is $(3, 6, -9, 12)$.

Give three lists: the `"output"` in that step, the `"gradient"` at $x$, and the output for the same
$x$ in `"inference"`.
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SOME
from cnnlab.checks.form import vary

POINTS = 3
DIFFICULTY = 1
p = vary(0.25, [0.2, 0.6, 0.75, 0.8])
a = vary(6, range(1, 10))
b = vary(2, range(1, 10))
c = vary(-3, range(-9, 0))
d = vary(9, range(1, 10))
x = np.array([a, b, c, d])
g = np.array([3, 6, -9, 12])
kept = np.array([1, 0, 1, 1])


def listed(values):
    return np.round(values, 6).tolist()


ANSWER = {
    "output": listed(x * kept / (1 - p)),
    "gradient": listed(g * kept / (1 - p)),
    "inference": x.tolist(),
}

SOLUTION = """
mask = np.array([1, 0, 1, 1]) / (1 - <<p>>)
dropout_by_hand = {
    "output": mask * <<x.tolist()>>,
    "gradient": mask * [3, 6, -9, 12],
    "inference": <<x.tolist()>>,
}
"""

WHY = """
A value is kept with probability <<round(1 - p, 2)>>, so the mask is 0 in the second place and
1/<<round(1 - p, 2)>> in the others. The output is $x$ times the mask, and the gradient is $g$ times
the same mask. Inference changes nothing, because training has already made up for the dropped values.
"""

HINTS = [
    "Write down the mask first. Its mean over many steps must be 1.",
    "The output is the input times the mask, so the mask is also the derivative.",
]

MISTAKES = [
    Mistake(
        "not rescaled",
        "What is kept still has its old magnitude. The mask also enlarges it, forwards and backwards, so that the mean is as in inference.",
        {"output": listed(x * kept), "gradient": listed(g * kept)},
        credit=HALF,
    ),
    Mistake(
        "divided by p",
        "p is the probability of being dropped. The scale depends on the chance of being kept.",
        {"output": listed(x * kept / p), "gradient": listed(g * kept / p)},
        credit=SOME,
    ),
    Mistake(
        "gradient for a dropped value",
        "The dropped value had no effect on the loss in this step.",
        {"gradient": listed(g / (1 - p))},
        credit=HALF,
    ),
    Mistake(
        "scaled in inference",
        "The chapter's dropout does its scaling in training. Scaling now would do it twice.",
        {"inference": listed(x * (1 - p))},
        credit=SOME,
    ),
]
RARER = [
    Mistake(
        "multiplied by the chance of being kept",
        "The kept values are made larger, so that the mean is as before. Divide by that chance.",
        {"output": listed(x * kept * (1 - p)), "gradient": listed(g * kept * (1 - p))},
        credit=SOME,
    ),
    *(
        Mistake(
            "scaled the wrong way",
            "The kept values are divided by the chance of being kept.",
            like,
            credit=SOME,
        )
        for like in [
            {"output": listed(x * kept * p), "gradient": listed(g * kept * p)},
            {"output": listed(x * kept * (1 + p)), "gradient": listed(g * kept * (1 + p))},
        ]
    ),
    Mistake(
        "gradient passed unchanged",
        "The gradient goes through the same mask as the values did.",
        {"gradient": g},
    ),
    Mistake(
        "nothing dropped",
        "The second value is dropped in this step.",
        {"output": listed(x / (1 - p))},
        credit=SOME,
    ),
    *(
        Mistake(
            "scaled in inference",
            "The chapter's dropout does its scaling in training. In inference it changes nothing.",
            like,
            credit=MISUNDERSTANDING,
        )
        for like in [{"inference": listed(x / (1 - p))}, {"inference": listed(x * p)}]
    ),
    *(
        Mistake(
            "dropped in inference",
            "In inference nothing is dropped.",
            like,
            credit=MISUNDERSTANDING,
        )
        for like in [{"inference": listed(x * kept)}, {"inference": ANSWER["output"]}]
    ),
    Mistake(
        "dropped value left out",
        "A dropped value becomes 0, and keeps its place in the list.",
        {key: np.delete(ANSWER[key], 1) for key in ("output", "gradient")},
        credit=MOST,
    ),
    Mistake(
        "gradient multiplied by the input",
        "The layer multiplies x by the mask, so its derivative is the mask alone.",
        {"gradient": listed(g * x * kept / (1 - p))},
        credit=SOME,
    ),
    Mistake(
        "another value dropped",
        "It is the second value that is dropped, counting from 1.",
        {
            "output": listed(x * np.roll(kept, 1) / (1 - p)),
            "gradient": listed(g * np.roll(kept, 1) / (1 - p)),
        },
        credit=MOST,
    ),
]
