"""Axes

`x` has the shape `<<(n, c, h, w)>>`. Give the shape of each result, as a tuple.

| | |
|:--|:--|
| a | `x.sum(axis=1)` |
| b | `x.max(axis=(2, 3))` |
| c | `x.mean(axis=0, keepdims=True)` |
"""

from cnnlab.checks import Mistake
from cnnlab.checks.credit import SOME
from cnnlab.checks.form import vary

POINTS = 1
DIFFICULTY = 1
n = vary(8, range(9, 20))
c = vary(3, [2, 4, 6])
h = vary(20, range(21, 30))
w = vary(30, range(31, 50))

ANSWER = {"a": (n, h, w), "b": (n, c), "c": (1, c, h, w)}

WHY = """
The axes are numbered from 0, and those that are named disappear. So a is <<ANSWER["a"]>> and b is
<<ANSWER["b"]>>. With `keepdims=True` the axis stays, with length 1, so c is <<ANSWER["c"]>>.
"""

HINTS = [
    "Write the numbers 0, 1, 2 and 3 under the four lengths.",
    "Cross out each axis that is named. With keepdims=True, change its length instead.",
]

MISTAKES = [
    Mistake(
        "named axes kept",
        "The axes that you name are the ones that disappear. All the others stay.",
        {"a": (c,), "b": (h, w), "c": (n, 1, 1, 1)},
    ),
    Mistake(
        "axes counted from 1",
        "The first axis is axis 0, so axis 1 is the second.",
        {"a": (c, h, w), "b": (n, w)},
    ),
    Mistake(
        "keepdims ignored",
        "With keepdims=True, the result has as many axes as x has.",
        {"c": (c, h, w)},
        credit=SOME,
    ),
]
RARER = [
    Mistake(
        "axis kept without keepdims",
        "Without keepdims=True, an axis that is named disappears.",
        {"a": (n, 1, h, w), "b": (n, c, 1, 1)},
        credit=SOME,
    ),
    *(
        Mistake(
            "one of two axes removed",
            "Every axis in the tuple disappears.",
            like,
        )
        for like in [{"b": (n, c, h)}, {"b": (n, c, w)}]
    ),
    Mistake(
        "length kept",
        "With keepdims=True the axis stays, but its length becomes 1.",
        {"c": (n, c, h, w)},
    ),
    *(
        Mistake(
            "wrong axis kept at 1",
            "The axis of length 1 stays in its own place, and axis 0 is the first.",
            like,
        )
        for like in [{"c": (n, 1, h, w)}, {"c": (c, h, w, 1)}]
    ),
]
