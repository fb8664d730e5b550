"""A convolution, backwards by hand

The kernel $w = <<w>>$, with a bias $b$, slides along $x = <<x>>$ at stride 2,
with no padding. The gradient of the loss at its two outputs is $<<g>>$.

Find the gradients at $w$ and at $x$, as lists, and the gradient at $b$.
"""

import numpy as np

from cnnlab.checks import Mistake, common
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, SLIP, SOME
from cnnlab.checks.form import borrow, vary_each

shared = borrow("_shared")

POINTS = 3
DIFFICULTY = 1
w = vary_each([1, -2, 3], [-3, -2, -1, 1, 2, 3])
x = vary_each([2, -1, 0, 3, 1, 4], range(-2, 6))
g = vary_each([2, -3], [-3, -2, -1, 1, 2, 3, 4])
signed = shared.signed


def gradients(w=w, stride=2):
    dx = np.pad(g[0] * w, (0, 3)) + np.pad(g[1] * w, (stride, 3 - stride))
    return {"dw": g[0] * x[:3] + g[1] * x[stride : stride + 3], "db": int(g.sum()), "dx": dx}


ANSWER = gradients()

WHY = """
The windows are $<<x[:3]>>$ and $<<x[2:5]>>$, so the gradient at $w$ is $<<g[0]>>$ times the first plus
$<<g[1]>>$ times the second. The bias is in both outputs, and gets $<<g[0]>> + <<signed(g[1])>>$. For $x$, lay
$<<g[0]>>$ times $w$ on the first window and $<<g[1]>>$ times $w$ on the second. The sample that they share gets
$<<g[0] * w[2]>> + <<signed(g[1] * w[0])>>$. The last sample was never
read, so its gradient is 0.
"""

HINTS = [
    "Write out both outputs in symbols: z0 = w0 x0 + w1 x1 + w2 x2 + b, and then z1.",
    "For each symbol, find the outputs that it is in, and what multiplies it there.",
]

MISTAKES = [
    shared.overwritten({"dx": [*g[0] * w[:2], *g[1] * w, 0]}),
    shared.flipped_kernel(gradients(w[::-1])),
    common.stride_ignored(gradients(stride=1)),
    Mistake(
        "averaged over the positions",
        "A shared parameter moves every output that uses it, and those effects add up.",
        {"dw": ANSWER["dw"] / 2, "db": ANSWER["db"] / 2},
        credit=SOME,
    ),
    Mistake(
        "unread sample left out",
        "A gradient has the shape of what it belongs to, even where it is zero.",
        {"dx": ANSWER["dx"][:-1]},
        credit=SLIP,
    ),
    Mistake(
        "terms not added",
        "There is one bias, so it has one gradient: the sum of its terms.",
        {"db": g},
        credit=MISUNDERSTANDING,
    ),
]
first = g[0] * w
second = g[1] * w
RARER = [
    shared.overwritten({"dw": g[1] * x[2:5], "db": int(g[1]), "dx": [*first, *second[1:], 0]}),
    shared.flipped_kernel({"dw": ANSWER["dw"][::-1]}),
    Mistake(
        "first window only",
        "That is the first output's term alone. Both outputs use this parameter.",
        {"dw": g[0] * x[:3], "db": int(g[0])},
        credit=SOME,
    ),
    *(
        Mistake(
            "gradient left out",
            "Each term is multiplied by the gradient at its output.",
            like,
            credit=MISUNDERSTANDING,
        )
        for like in [
            {"dw": x[:3] + x[2:5], "db": 2, "dx": np.pad(w, (0, 3)) + np.pad(w, (2, 1))},
            {"db": 1},
        ]
    ),
    Mistake(
        "windows do not overlap",
        "At stride 2 the second window starts two samples on, so the two share a sample.",
        gradients(stride=3),
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "signs lost",
        "A gradient keeps its sign, so terms of opposite signs partly cancel.",
        {"db": int(abs(g).sum()), "dw": abs(g[0]) * x[:3] + abs(g[1]) * x[2:5]},
        credit=SOME,
    ),
    Mistake(
        "stride ignored",
        "At stride 2 the second window starts two samples on. A gradient also has the shape of what it belongs to.",
        {"dx": gradients(stride=1)["dx"][:4]},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "averaged over the positions",
        "The sample that the windows share moves both outputs, and those effects add up.",
        {"dx": ANSWER["dx"] / [1, 1, 2, 1, 1, 1]},
        credit=HALF,
    ),
    Mistake(
        "terms not added",
        "Each weight has one gradient: the sum of its terms from the two windows.",
        {"dw": [g[0] * x[:3], g[1] * x[2:5]]},
        credit=SOME,
    ),
]
CREDITS = {"stride ignored": SOME, "= for +=": HALF, "flipped kernel": SOME}
