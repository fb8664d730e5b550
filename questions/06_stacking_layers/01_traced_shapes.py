"""Trace the shapes

<<NETWORK>>

Give the output shapes of pool1, conv2 and pool2, and as `"filter2"` the shape of *one* of conv2's
filters.
"""

from functools import partial
from itertools import product

from cnnlab.checks import Mistake, common
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, SLIP, SOME
from cnnlab.checks.form import borrow, vary

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 1
height = vary(40, range(36, 49, 4))
width = vary(56, range(52, 73, 4))
k1 = vary(12, range(6, 17, 2))
f1 = vary(5, [5, 7, 9])
k2 = vary(20, range(18, 33, 2))
classes = vary(5, range(3, 10))
s2 = vary(2, [2, 3])
NETWORK = f"""This network sorts colour photos of shape `{3, height, width}` into {shared.word(classes)} classes. A ReLU
follows each convolution.

| layer | $K$ | $F$ | $S$ | $P$ |
|:--|--:|--:|--:|--:|
| conv1 | {k1} | {f1} | 1 | 0 |
| pool1 | | 2 | 2 | |
| conv2 | {k2} | 3 | {s2} | 1 |
| pool2 | | 2 | 2 | |
| dense, {classes} neurons | | | | |"""
# For the next two questions, which need the table again if their numbers are their own.
AGAIN = vary('This is about the network of "Trace the shapes".', [NETWORK])


def run(n, stride=s2, padding=1):
    """One size: of the input, and after each of the four windows."""
    sizes = [n]
    for window in (f1, 1, 0), (2, 2, 0), (3, stride, padding), (2, 2, 0):
        sizes.append(shared.size(sizes[-1], *window))
    return sizes


def shapes(heights, widths):
    return {
        "pool1": (k1, heights[2], widths[2]),
        "conv2": (k2, heights[3], widths[3]),
        "pool2": (k2, heights[4], widths[4]),
    }


heights = run(height)
widths = run(width)

ANSWER = shapes(heights, widths) | {"filter2": (k1, 3, 3)}

SOLUTION = """
traced_shapes = {
    "pool1": <<ANSWER["pool1"]>>,
    "conv2": <<ANSWER["conv2"]>>,
    "pool2": <<ANSWER["pool2"]>>,
    "filter2": <<ANSWER["filter2"]>>,
}
"""

WHY = """
From the input on, the heights are <<tuple(heights)>>, and the widths <<tuple(widths)>>. A pooling that
meets an odd size drops a row or a column. A filter of conv2 is <<k1>> deep because conv1 has <<k1>>
filters.
"""

HINTS = [
    "Work down the table, applying chapter 3's formula to the height and to the width.",
    "A convolution sets the depth to K. ReLU and pooling leave it alone.",
]

FOLLOWS = {
    "conv2": lambda given: (k2, *shared.size(given["pool1"][1:], 3, s2, 1)),
    "pool2": lambda given: given["conv2"] // (1, 2, 2),
}
MISTAKES = [
    common.axes_swapped(shapes(widths, heights)),
    Mistake(
        "depth pooled",
        "Pooling leaves the depth as it was.",
        {"pool1": (k1 // 2, heights[2], widths[2]), "pool2": (k2 // 2, heights[4], widths[4])},
        credit=SOME,
    ),
    common.padding_ignored(shapes(run(height, padding=0), run(width, padding=0))),
    common.stride_ignored(shapes(run(height, stride=1), run(width, stride=1))),
    common.rounded_up(
        {
            "conv2": (k2, *(-((1 - n) // s2) + 1 for n in (heights[2], widths[2]))),
            "pool2": (k2, (heights[3] + 1) // 2, (widths[3] + 1) // 2),
        }
    ),
    Mistake(
        "filter of the wrong depth",
        "A filter is as deep as the volume that it reads.",
        {"filter2": (k2, 3, 3)},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "filter of the wrong depth",
        "conv2 does not read the photo, but the volume just below it.",
        {"filter2": (3, 3, 3)},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "all the filters",
        "That is the shape of all the filters together. Give the shape of one.",
        {"filter2": (k2, k1, 3, 3)},
        credit=SOME,
    ),
    Mistake(
        "depth left out",
        "A filter is a volume, as deep as the one that it reads.",
        {"filter2": (3, 3)},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "size kept",
        "conv1 has no padding, so it makes the maps smaller.",
        {"pool1": (k1, height // 2, width // 2)},
        credit=SOME,
    ),
]


WINDOWS = (f1, 1, 0), (2, 2, 0), (3, s2, 1), (2, 2, 0)


def misjudged(n):
    """Yield what `run` gives, for each slip in the size of one layer, one kind of layer or all."""
    slips = [
        lambda n, f, s, p: shared.size(n + s - 1, f, s, p),  # rounded up
        lambda n, f, s, p: shared.size(n, f, s, p) - 1,
        lambda n, f, s, p: shared.size(n, f, s, 0),
        lambda n, f, s, p: shared.size(n, f, 1, p),
        lambda n, f, s, p: n // s,
    ]
    places = [{0}, {1}, {2}, {3}, {0, 2}, {1, 3}, {0, 1, 2, 3}]
    for slip, wrong_layers in product(slips, places):
        sizes = [n]
        for layer, window in enumerate(WINDOWS):
            rule = slip if layer in wrong_layers else shared.size
            sizes.append(rule(sizes[-1], *window))
        yield sizes


wrong_size = partial(
    Mistake,
    "wrong size carried forward",
    "The method is right, but it rests on a wrong size for a layer. Trace the shapes again.",
    credit=SLIP,
)


def new_mistakes(make, likes, known):
    """Return `make` of those parts of each answer that no `known` mistake already gives."""
    seen = {part for mistake in known for part in mistake.like.items()}
    mistakes = []
    for like in likes:
        if new := like.items() - seen:
            mistakes.append(make(dict(new)))
            seen |= new
    return mistakes


def traced(size):
    sizes = [[height], [width]]
    for axis in sizes:
        for window in WINDOWS:
            axis.append(size(axis[-1], *window))
    return shapes(*sizes)


RARER = [
    shared.not_floored(traced(lambda n, f, s, p: (n - f + 2 * p) / s + 1)),
    *map(
        common.missing_one,
        [
            traced(lambda n, f, s, p: (n - f + 2 * p) // s),
            traced(lambda n, f, s, p: (n - f + 2 * p) // s + (f == 2)),
        ],
    ),
    common.rounded_up(traced(lambda n, f, s, p: shared.size(n + s - 1, f, s, p))),
    Mistake(
        "pooling at stride 1",
        "The poolings have a stride of 2, so each halves the size.",
        traced(lambda n, f, s, p: shared.size(n, f, 1 if f == 2 else s, p)),
        credit=MISUNDERSTANDING,
    ),
    *(
        Mistake(
            "depth not set by K",
            "A convolution's output has one map for each filter, whatever the depth of its input.",
            like,
            credit=SOME,
        )
        for like in [
            {name: (3, *ANSWER[name][1:]) for name in ("pool1", "conv2", "pool2")},
            {name: (k1, *ANSWER[name][1:]) for name in ("conv2", "pool2")},
            {"pool1": (3 * k1, *ANSWER["pool1"][1:]), "conv2": (3 * k1 * k2, *ANSWER["conv2"][1:])},
        ]
    ),
    Mistake(
        "depth last",
        "In this book a shape lists the depth first.",
        {name: (*shape[1:], shape[0]) for name, shape in ANSWER.items()},
        credit=SLIP,
    ),
    Mistake(
        "pooling left out",
        "That is conv1's output. pool1 then halves its height and width.",
        {"pool1": (k1, heights[1], widths[1])},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "depth left out",
        "A filter is a volume, as deep as the one that it reads.",
        {"filter2": (1, 3, 3)},
        credit=MISUNDERSTANDING,
    ),
    shared.window_not_subtracted(
        traced(lambda n, f, s, p: (n + 2 * p) // s if f == 3 else shared.size(n, f, s, p))
    ),
    Mistake(
        "depth left out of the shape",
        "The height and the width are right, but a shape begins with the depth.",
        {name: ANSWER[name][1:] for name in ("pool1", "conv2", "pool2")},
        credit=HALF,
    ),
]
CREDITS = {
    "missing +1": HALF,
    "rounded up": HALF,
    "missing floor": HALF,
    "padding ignored": SOME,
    "stride ignored": SOME,
}
