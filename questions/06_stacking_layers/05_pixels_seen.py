"""Find the two bugs

The chapter found how *wide* a receptive field is. This function is meant to find *where* it is,
along one axis: the first and the last input pixel that neuron number `index` of the top layer
depends on. `layers` lists each layer's `(F, S, P)`, starting from the input. A pixel number that is
negative, or past the end, means padding.

```python
def pixels_seen(layers, index):
    first = last = index
    for f, s, p in layers:
        first = first * s - p
        last = last * s - p + f
    return first, last
```

For a 3×3 convolution and then a 2×2 pooling, `[(3, 1, 0), (2, 2, 0)]`, neuron 0 should see pixels 0
to 3. Mend the two bugs.
"""

import numpy as np

from cnnlab.checks import Mistake, common
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, SLIP, SOME

POINTS = 2
DIFFICULTY = 3
REPAIR = True


def pixels_seen(layers, index):
    """Return (first, last), with both ends included."""
    first = last = index
    for f, s, p in reversed(layers):
        first = first * s - p
        last = last * s - p + f - 1
    return first, last


WHY = """
Neuron $i$ of a layer reads cells $iS - P$ to $iS - P + F - 1$ of the layer below; the $-1$ was
missing. And `index` is a position in the *top* layer, so the walk must go downwards. The order
matters because a stride scales only what lies above it: pooling and then convolving sees 6 pixels,
where convolving and then pooling sees 4.
"""

HINTS = [
    "By hand: which pixels does neuron 0 of a single layer with F = 3 read?",
    "Draw a convolution and then a pooling, and follow one pooled cell down.",
]


def seen(layers, index, extra=0):
    first = last = index
    for f, s, p in reversed(layers):
        first = first * s - p
        last = last * s - p + f - 1 + extra
    return first, last


def cases(rng):
    yield [(3, 2, 1)], 2
    yield [(3, 1, 0), (2, 2, 0)], 1
    yield [(3, 2, 1), (5, 1, 2)], 0
    for depth in (2, 3, 3, 4, 5):
        layers = rng.integers((2, 1, 0), (6, 4, 2), (depth, 3)).tolist()
        yield list(map(tuple, layers)), int(rng.integers(9))


reference = seen
MISTAKES = [
    Mistake(
        "layers in the wrong order",
        "It is right for one layer. With several, the neuron's index belongs to the last "
        "layer, and has to be followed from there down to the input.",
        lambda layers, index: seen(layers[::-1], index),
        credit=HALF,
    ),
    Mistake(
        "one past the end",
        "A window of F cells that starts at cell 0 does not include cell F.",
        lambda layers, index: seen(layers, index, extra=1),
        credit=HALF,
    ),
    Mistake(
        "both bugs remain",
        "One bug shows with a single layer, and the other needs two that differ. "
        "Both are still there.",
        lambda layers, index: seen(layers[::-1], index, extra=1),
    ),
    Mistake(
        "padding added",
        "Padding moves each window towards lower pixel numbers, so it is taken off.",
        lambda layers, index: seen([(f, s, -p) for f, s, p in layers], index),
        credit=SLIP,
    ),
    Mistake(
        "padding cut off",
        "A negative pixel number means padding, and is part of the answer.",
        lambda *case: np.maximum(seen(*case), 0),
        credit=SLIP,
    ),
    Mistake(
        "1 taken off only once",
        "It is right for one layer. A window of F cells ends F - 1 after its start in every layer, so the 1 comes off inside the loop.",
        lambda layers, index: np.subtract(seen(layers, index, extra=1), (0, 1)),
        credit=HALF,
    ),
]
RARER = [
    common.padding_ignored({" - p": ""}, credit=HALF),
    common.stride_ignored({" * s": ""}, credit=HALF),
    *(
        Mistake(
            "padding taken off one end only",
            "Padding moves the whole window, so it comes off the first pixel and the last alike.",
            like,
            credit=SLIP,
        )
        for like in [{"last * s - p": "last * s + p"}, {"last * s - p": "last * s"}]
    ),
    Mistake(
        "last pixel worked out from the first",
        "The field ends where the window of the last cell ends, so follow the last cell down as well as the first.",
        {"last * s - p + f": "first + f"},
        credit=HALF,
    ),
    Mistake(
        "padding multiplied by the stride",
        "The padding is counted in cells of the layer below, so it comes off after the multiplication.",
        {" * s - p": " * s - p * s"},
        credit=HALF,
    ),
    *(
        Mistake(
            "one bug mended, and another made",
            "One of the two bugs is still there. The padding was right as it was.",
            remaining | padding,
            credit=SOME,
        )
        for remaining in [{"reversed(layers)": "layers"}, {"f - 1": "f"}]
        for padding in [{" - p": " + p"}, {" - p": ""}, {"last * s - p": "last * s + p"}]
    ),
    Mistake(
        "1 taken off only once, and one bug remains",
        "It is right for one layer. The 1 comes off in every layer, and the other bug needs two layers that differ.",
        lambda layers, index: np.subtract(seen(layers[::-1], index, extra=1), (0, 1)),
        credit=MISUNDERSTANDING,
    ),
]
