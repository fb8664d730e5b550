r"""Four layers

An image is <<height>> pixels high and <<width>> wide. Give the output's `(height, width)` for each of
these layers.

| layer | $F$ | $S$ | $P$ |
|:--|:--|:--|:--|
<<table>>
"""

from cnnlab.checks import Mistake, common
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, SOME
from cnnlab.checks.form import borrow, require, vary

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 1
height = vary(30, range(20, 41))
width = vary(45, range(41, 71))
layers = {
    "a": (vary(5, [3, 5, 7, 9]), 1, 0),
    "b": (vary(4, [2, 3, 4, 5]), 2, 1),
    "c": (vary(7, [5, 6, 7, 8]), vary(4, [3, 4, 5]), vary(2, [2, 3])),
    "d": (
        vary(3, [3, 5]),
        vary((1, 4), [(1, 2), (1, 3), (2, 1), (3, 2)]),
        vary((1, 0), [(1, 0), (0, 1), (2, 0)]),
    ),
}
table = "\n".join(f"| {name} | {f} | {s} | {p} |" for name, (f, s, p) in layers.items())


def axes(name):
    """The (size, F, S, P) of a layer's height, and of its width."""
    f, s, p = (n if isinstance(n, tuple) else (n, n) for n in layers[name])
    return zip((height, width), f, s, p)


def sizes(formula):
    return {name: tuple(formula(*axis) for axis in axes(name)) for name in layers}


ANSWER = sizes(lambda n, f, s, p: (n - f + 2 * p) // s + 1)
working = sizes(lambda n, f, s, p: f"({n} - {f} + 2 * {p}) // {s} + 1")
lines = "\n".join(f'    "{name}": ({h}, {w}),' for name, (h, w) in working.items())
floored = sum((n - f + 2 * p) % s > 0 for name in layers for n, f, s, p in axes(name))
require(floored >= 2)

SOLUTION = """
output_sizes = {
<<lines>>
}
"""

WHY = r"""
Each size is $\lfloor (W - F + 2P) / S \rfloor + 1$. They are <<ANSWER["a"]>>, <<ANSWER["b"]>>,
<<ANSWER["c"]>> and <<ANSWER["d"]>>. The floor matters in <<floored>> of the 8 numbers: there, the stride
does not divide the distance that the window can travel.
"""

HINTS = [
    "Treat height and width as two separate questions.",
    "Add the padding twice, take off F, divide by S and round down. Then add the first window.",
]

MISTAKES = [
    common.missing_one(sizes(lambda n, f, s, p: (n - f + 2 * p) // s)),
    common.axes_swapped({name: size[::-1] for name, size in ANSWER.items()}),
    common.one_sided_padding(sizes(lambda n, f, s, p: (n - f + p) // s + 1)),
    common.padding_ignored(sizes(lambda n, f, s, p: (n - f) // s + 1)),
    common.rounded_up(sizes(lambda n, f, s, p: -((f - n - 2 * p) // s) + 1)),
    common.stride_ignored(sizes(lambda n, f, s, p: n - f + 2 * p + 1)),
]


def layer_d(stride, padding):
    """Return the answer's last part, worked out with these pairs."""
    f = layers["d"][0]
    return {"d": tuple(map(shared.size, (height, width), (f, f), stride, padding))}


_, strides, paddings = layers["d"]
RARER = [
    shared.not_floored(sizes(lambda n, f, s, p: (n - f + 2 * p) / s + 1), credit=SOME),
    shared.plus_one_inside(sizes(lambda n, f, s, p: (n - f + 2 * p + 1) // s)),
    Mistake(
        "size only divided",
        "Dividing by the stride is not enough: the window and the padding change the size too.",
        sizes(lambda n, f, s, p: n // s),
    ),
    *(
        Mistake(
            "rounded to the nearest",
            "Only windows that fit are counted, so the division is always rounded down.",
            like,
            credit=SOME,
        )
        for like in [
            sizes(lambda n, f, s, p: round((n - f + 2 * p) / s + 1)),
            sizes(lambda n, f, s, p: round((n - f + 2 * p) / s) + 1),
        ]
    ),
    Mistake(
        "padding subtracted",
        "Padding makes the input larger, so it is added.",
        sizes(lambda n, f, s, p: (n - f - 2 * p) // s + 1),
        credit=MISUNDERSTANDING,
    ),
    *(
        Mistake(
            "pairs read the other way round",
            "In a pair, the first number is for the height and the second for the width.",
            like,
            credit=HALF,
        )
        for like in [
            layer_d(strides[::-1], paddings[::-1]),
            layer_d(strides[::-1], paddings),
            layer_d(strides, paddings[::-1]),
        ]
    ),
    *(
        Mistake(
            "one of a pair used for both",
            "This layer has a stride and a padding for the height, and others for the width.",
            like,
            credit=HALF,
        )
        for like in [
            layer_d([strides[0]] * 2, [paddings[0]] * 2),
            layer_d(strides, [paddings[0]] * 2),
        ]
    ),
    *map(
        shared.window_not_subtracted,
        [
            sizes(lambda n, f, s, p: (n + 2 * p) // s),
            sizes(lambda n, f, s, p: (n + 2 * p) // s + 1),
        ],
    ),
    Mistake(
        "area for shape",
        "That is the number of outputs. Give the height and the width.",
        {name: h * w for name, (h, w) in ANSWER.items()},
        credit=HALF,
    ),
    *(
        Mistake(
            "one size only",
            "That is one of the two sizes. Give the height and the width.",
            {name: size[axis] for name, size in ANSWER.items()},
            credit=HALF,
        )
        for axis in (0, 1)
    ),
]
CREDITS = {
    "missing +1": SOME,
    "rounded up": SOME,
    "padding on one side": MISUNDERSTANDING,
    "+1 before the division": HALF,
    "window's size not taken off": SOME,
}
