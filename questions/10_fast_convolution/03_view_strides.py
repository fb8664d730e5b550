"""Follow the strides

```python
a = np.zeros(<<a.shape>>, np.float32)
b = a.transpose<<order>>
c = a[1, :, ::2, ::-1]
d = sliding_window_view(a[0, 0], (3, 3))[::<<down>>, ::<<across>>]
```

Without running this, give the strides of each array, in bytes, as a tuple.
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, SOME
from cnnlab.checks.form import vary

POINTS = 2
DIFFICULTY = 2
VARIES_SINCE = 2
depth = vary(3, [3, 4, 5])
height = vary(8, [6, 8, 10])
width = vary(10, [9, 11, 12, 15, 20])
order = vary((0, 2, 3, 1), [(0, 2, 3, 1), (0, 3, 1, 2), (1, 2, 3, 0), (2, 3, 1, 0)])
down, across = vary((2, 3), [(2, 3), (3, 2), (2, 4), (3, 4)])
a = np.zeros((2, depth, height, width), np.float32)
windows = np.lib.stride_tricks.sliding_window_view(a[0, 0], (3, 3))
views = {"a": a, "b": a.transpose(order), "c": a[1, :, ::2, ::-1], "d": windows[::down, ::across]}
image, plane, row, _ = a.strides

ANSWER = {key: view.strides for key, view in views.items()}

SOLUTION = """
view_strides = {
    "a": (<<depth>> * <<height>> * <<width>> * 4, <<height>> * <<width>> * 4, <<width>> * 4, 4),
    "b": <<ANSWER["b"]>>,
    "c": (<<plane>>, 2 * <<row>>, -4),
    "d": (<<down>> * <<row>>, <<across>> * 4, <<row>>, 4),
}
"""

WHY = """
All four use the same memory. The transpose reorders the strides of `a`. In `c`, the index removes the
first stride, the step doubles one, and the reversal makes one negative. `d` is a convolution's
windows at the stride <<down, across>>: the first two axes jump from window to window, and the last two move
inside one. So neither a flipped kernel nor a strided convolution needs a copy before im2col's own.
"""

HINTS = [
    "In a, the last axis steps by one number, and each other axis by all that follows it.",
    "A transpose reorders the strides, a step multiplies one, and an index removes one.",
]


def strides_of_a(given):
    """Return the learner's strides for a, or NaN if none could cross a plane, as in a shape."""
    return given["a"] if given["a"].max() >= height * width else np.full(4, np.nan)


FOLLOWS = {
    "b": lambda given: strides_of_a(given)[list(order)],
    "c": lambda given: strides_of_a(given)[1:] * [1, 2, -1],
    "d": lambda given: strides_of_a(given)[[2, 3, 2, 3]] * [down, across, 1, 1],
}
MISTAKES = [
    Mistake(
        "numbers for bytes",
        "These steps count numbers. Strides count bytes.",
        {key: tuple(n // 4 for n in strides) for key, strides in ANSWER.items()},
    ),
    Mistake(
        "view taken for a copy",
        "These are the strides of a fresh array of that shape. A view moves no number, "
        "so its steps are steps through the memory of a.",
        {key: views[key].copy().strides for key in "bcd"},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "direction lost",
        "The last axis runs backwards through memory, and a stride can say so.",
        {"c": (plane, 2 * row, 4)},
        credit=HALF,
    ),
    Mistake(
        "steps taken inside the window",
        "The slice skips windows. Inside one, the pixels are still neighbours.",
        {"d": 2 * (down * row, across * 4)},
        credit=SOME,
    ),
]
RARER = [
    Mistake(
        "eight bytes a number",
        "These are the strides for float64. A float32 takes four bytes.",
        {key: tuple(2 * n for n in strides) for key, strides in ANSWER.items()},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "shape for strides",
        "That is the shape. A stride is the number of bytes from one entry to the next along an axis.",
        {key: view.shape for key, view in views.items()},
    ),
    Mistake(
        "strides not reordered",
        "A transpose reorders the strides, just as it does the shape.",
        {"b": ANSWER["a"]},
    ),
    Mistake(
        "reordered the wrong way",
        "transpose lists, for each new place, the old axis that goes there.",
        {"b": a.transpose(np.argsort(order)).strides},
        credit=SOME,
    ),
    Mistake(
        "indexed axis kept",
        "A single index removes its axis, and that axis's stride with it.",
        {"c": (image, *ANSWER["c"]), "d": (image, plane, *ANSWER["d"])},
        credit=SOME,
    ),
    *(
        Mistake(
            "step ignored",
            "A slice with a step multiplies that axis's stride by the step.",
            like,
            credit=SOME,
        )
        for like in [{"c": (plane, row, -4), "d": windows.strides}, {"c": (plane, row, 4)}]
    ),
    Mistake(
        "step divides",
        "Skipping entries makes the stride longer, and not shorter.",
        {"c": (plane, row // 2, -4)},
        credit=SOME,
    ),
    Mistake(
        "window's axes left out",
        "The view has two axes for the windows' places, and two more inside a window.",
        {"d": ANSWER["d"][:2]},
        credit=SOME,
    ),
    *(
        Mistake(
            "steps on the wrong axes",
            "The slice acts on the first two axes, which run from window to window.",
            like,
            credit=MISUNDERSTANDING,
        )
        for like in [
            {"d": (row, 4, down * row, across * 4)},
            {"d": (across * row, down * 4, row, 4)},
        ]
    ),
    Mistake(
        "window taken for a copy",
        "Inside a window, the next row is still a whole row of a further on.",
        {"d": (down * row, across * 4, 12, 4)},
        credit=HALF,
    ),
    *(
        Mistake(
            "first axis fastest",
            "In NumPy it is the last axis that steps by one number.",
            like,
        )
        for like in [{"a": np.asfortranarray(a).strides}, {"a": a.strides[::-1]}]
    ),
    Mistake(
        "own length included",
        "An axis's stride is the size of all that follows it, without its own length.",
        {"a": (2 * image, image, plane, row)},
        credit=MISUNDERSTANDING,
    ),
    *(
        Mistake(
            "direction lost, and the wrong unit",
            "The last axis runs backwards through memory. And strides count bytes, of which a float32 takes four.",
            {"c": (height * width * size, 2 * width * size, size)},
            credit=HALF,
        )
        for size in (1, 8)
    ),
    Mistake(
        "indexed axis kept, and direction lost",
        "A single index removes its axis. And the last axis runs backwards through memory.",
        {"c": (image, plane, 2 * row, 4)},
        credit=MISUNDERSTANDING,
    ),
]
