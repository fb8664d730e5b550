"""Find the two bugs

This function is meant to cut out the pixels seen by the neuron with the largest output, or by the
first such neuron in a tie. Each neuron sees a square of side `field`, neighbouring neurons are `jump`
pixels apart, and the network has put `padding` zeros on each side of the image. A patch includes
any of those zeros that the neuron sees.

```python
def top_patch(image, feature_map, field, jump, padding):
    i, j = divmod(feature_map.argmax(), len(feature_map))
    top, left = i * jump - padding, j * jump - padding
    return image[top : top + field, left : left + field]
```

It works on the chapter's example, whose digits already had their border. Mend its two bugs.
"""

import numpy as np

from cnnlab.checks import Mistake, common
from cnnlab.checks.cases import reals
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SLIP
from cnnlab.checks.form import borrow
from cnnlab.shapes import output_size

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 2
REPAIR = True


def top_patch(image, feature_map, field, jump, padding):
    """image is (H, W), without its padding, and feature_map is (OH, OW). Return (field, field)."""
    i, j = divmod(feature_map.argmax(), feature_map.shape[1])
    top = i * jump
    left = j * jump
    return np.pad(image, padding)[top : top + field, left : left + field]


WHY = """
`argmax` counts along the rows, so it is divided by a row's length, and `len` gives the number of
rows. And a neuron at the border sees padding that `image` does not have: a negative `top` counts from
the far end, and gives an empty patch with no error. Leaving such patches out would be no cure,
since some filters respond most to the edge of the padding itself, and you would want to know that.
"""

HINTS = [
    "argmax counts row by row. In a map of 2 rows and 3 columns, where is number 3?",
    "What does image[-1:2] select? Padding the image first avoids the question.",
]


def patch(image, feature_map, field, jump, padding):
    top, left = jump * np.argwhere(feature_map == feature_map.max())[0]
    return np.pad(image, padding)[top : top + field, left : left + field]


def cases(rng):
    for shape, field, jump, padding, best in [
        ((3, 3), 2, 1, 1, (0, 1)),
        ((3, 4), 2, 1, 0, (1, 0)),
        ((4, 4), 2, 2, 0, (1, 0)),
        ((5, 5), 3, 2, 1, (2, 2)),
        ((6, 6), 3, 1, 1, (2, 3)),
        ((9, 6), 4, 2, 0, (2, 1)),
        ((7, 12), 5, 3, 2, (2, 0)),
    ]:
        feature_map = reals(rng, *(output_size(n, field, jump, padding) for n in shape))
        feature_map[best] = feature_map[-1, -1] = 3  # a tie
        feature_map[0, 0] = -4  # the largest in magnitude
        image = 1.0 + rng.permutation(shape[0] * shape[1]).reshape(shape)
        yield image, feature_map, field, jump, padding


reference = patch
MISTAKES = [
    Mistake(
        "largest magnitude",
        "This is the patch of the output that is furthest from zero, not of the largest.",
        lambda image, z, *rest: patch(image, np.abs(z), *rest),
        credit=SLIP,
    ),
    Mistake(
        "fails with padding",
        "It is right without padding. With it, a patch can hang over the edge: a slice "
        "is then cut short, or counts from the far end, and supplies no zeros.",
        only_when=lambda image, z, field, jump, padding: padding > 0,
        credit=HALF,
    ),
    shared.oblong(only_when=lambda image, *rest: len(image) != image.shape[1], credit=HALF),
    Mistake(
        "fails on oblong images and with padding",
        "It is right on a square image with no padding. One bug needs an oblong map, and "
        "the other a patch at the border.",
        only_when=lambda x, z, field, jump, padding: padding or len(x) != x.shape[1],
    ),
]
CUT = "np.pad(image, padding)[top : top + field, left : left + field]"
BARE = "image[top - padding : top - padding + field, left - padding : left - padding + field]"
ROW_LENGTH = {"shape[1]": "shape[0]"}
TAKEN_OFF_TWICE = {" * jump": " * jump - padding"}
CLIPPED = {
    "i * jump": "max(i * jump - padding, 0)",
    "j * jump": "max(j * jump - padding, 0)",
    "np.pad(image, padding)": "image",
}
RARER = [
    Mistake(
        "row length wrong",
        "argmax counts along the rows, so it is divided by a row's length, and not by the number of rows.",
        ROW_LENGTH,
        credit=HALF,
    ),
    *(
        Mistake(
            "image not padded",
            "The patch is cut from the image without its zeros. At the border a slice is then cut short, or counts from the far end.",
            like,
            credit=HALF,
        )
        for like in [{CUT: BARE}, {"np.pad(image, padding)": "image"}]
    ),
    Mistake(
        "both bugs remain",
        "One bug needs an oblong map, and the other a patch at the border. Both are still there.",
        ROW_LENGTH | {CUT: BARE},
    ),
    Mistake(
        "padding taken off twice",
        "Once the image is padded, a patch starts at i * jump in it. Taking the padding off as well moves it too far.",
        TAKEN_OFF_TWICE,
        credit=MOST,
    ),
    *(
        Mistake(
            "patch clipped at the border",
            "A patch that hangs over the edge keeps its place and its size, and holds zeros there.",
            like,
            credit=HALF,
        )
        for like in [
            CLIPPED,
            {
                CUT: "image[max(top - padding, 0) : top - padding + field, max(left - padding, 0) : left - padding + field]"
            },
        ]
    ),
    Mistake(
        "padding that is not zeros",
        "The edge has been repeated into the padding, which should hold zeros.",
        {"padding)[": "padding, 'edge')["},
        credit=SLIP,
    ),
    Mistake(
        "jump ignored",
        "Neighbouring neurons are `jump` pixels apart.",
        {" * jump": ""},
        credit=HALF,
    ),
    Mistake(
        "tie given to the last",
        "Of several neurons with the largest output, the first is wanted.",
        {"feature_map.argmax()": "feature_map.size - 1 - np.flip(feature_map).argmax()"},
        credit=SLIP,
    ),
    common.axes_swapped({"i, j = ": "j, i = "}, credit=HALF),
    *(
        Mistake(
            "neither bug quite mended",
            "It still fails on an oblong map, and a patch at the border is still in the wrong place.",
            ROW_LENGTH | attempt,
            credit=MISUNDERSTANDING,
        )
        for attempt in [TAKEN_OFF_TWICE, CLIPPED, {"np.pad(image, padding)": "image"}]
    ),
    *(
        Mistake(
            "row length wrong",
            "argmax counts along the rows of the feature map, so it is divided by the length of one of those.",
            {"feature_map.shape[1]": length},
            credit=HALF,
        )
        for length in ["10", "image.shape[1]"]
    ),
]
CREDITS = {"height and width swapped": SLIP}
