"""An MLP of any depth

The chapter's MLP had exactly two layers. Write `deep_scores` for any number of them, from one
upwards, with a ReLU between each layer and the next. Flatten each image <<flattening>>, and use its
numbers as they come, without scaling them. Use NumPy, and none of cnnlab's layers.
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import HALF, MOST, SLIP, SOME
from cnnlab.checks.form import borrow, vary
from cnnlab.ops import softmax

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 2
# How an image becomes a row, in words and as the code that comes before the reshape.
flattening, turn, arranged = vary(
    ("row by row", "", lambda x: x),
    [
        ("**column by column**", ".transpose(0, 2, 1)", lambda x: x.transpose(0, 2, 1)),
        ("row by row, **from the bottom row up**", "[:, ::-1]", lambda x: x[:, ::-1]),
        ("row by row, **each row from right to left**", "[:, :, ::-1]", lambda x: x[:, :, ::-1]),
    ],
)


SOLUTION = '''
def deep_scores(images, layers):
    """images is (N, H, W). Return the class scores, (N, classes).

    layers is a list of (weight, bias) pairs: weight is (neurons, inputs) and bias is (neurons,).
    """
    a = images<<turn>>.reshape(len(images), -1)
    for weight, bias in layers[:-1]:
        a = np.maximum(0, a @ weight.T + bias)
    weight, bias = layers[-1]
    return a @ weight.T + bias
'''


WHY = """
Each row of `a` is one image, and each row of `weight` one neuron, so `a @ weight.T` pairs every
image with every neuron. The last layer stays outside the loop because it has no ReLU. With a single
layer the loop runs no times, and this is chapter 0's linear classifier.
"""

HINTS = [
    "images<<turn>>.reshape(len(images), -1) makes one row of each image.",
    "Loop over layers[:-1] with a ReLU, and deal with layers[-1] after the loop.",
]


def scores(images, layers, floor=0):
    x = arranged(images).reshape(len(images), -1)
    for weight, bias in layers:
        z = x @ weight.T + bias
        x = np.maximum(z, floor)
    return z


def cases(rng):
    for draw, shape, widths in [
        (integers, (1, 1, 2), [2]),
        (integers, (2, 1, 2), [3, 2]),
        (integers, (2, 2, 2), [3, 2]),
        (reals, (3, 2, 3), [4]),
        (reals, (3, 3, 2), [6, 6]),
        (reals, (4, 3, 4), [7, 5, 3]),
        (reals, (5, 4, 2), [6, 8, 7, 4]),
        (reals, (2, 28, 28), [5, 4, 3]),
    ]:
        inputs = [shape[1] * shape[2], *widths]
        yield draw(rng, *shape), [(draw(rng, n, m), draw(rng, n)) for m, n in zip(inputs, widths)]


reference = scores
FORBIDDEN = ["cnnlab.dense", "cnnlab.nn"]
MISTAKES = [
    Mistake(
        "ReLU on the scores",
        "Your scores are never negative. ReLU follows every layer but the last.",
        lambda images, layers: np.maximum(scores(images, layers), 0),
        credit=MOST,
    ),
    Mistake(
        "ReLU left out",
        "This is the result with no ReLU between the layers.",
        lambda images, layers: scores(images, layers, -np.inf),
        credit=HALF,
    ),
    shared.no_bias(lambda images, layers: scores(images, [(w, 0 * b) for w, b in layers])),
    Mistake(
        "pixels divided by 255",
        "Use the numbers as they come, without scaling them.",
        lambda images, layers: scores(images / 255, layers),
        credit=SLIP,
    ),
    Mistake(
        "fails unless there are two layers",
        "It is right for two layers, but the list may have any length.",
        only_when=lambda images, layers: len(layers) != 2,
        credit=SOME,
    ),
    Mistake(
        "flattened in another order",
        "The pixels are meeting the wrong weights. Check the order of the flattening.",
        lambda images, layers: scores(images.mT, layers),
        credit=MOST,
    ),
    Mistake(
        "last bias left out",
        "Every bias is added but that of the last layer.",
        lambda images, layers: scores(images, layers) - layers[-1][1],
        credit=SLIP,
    ),
    Mistake(
        "stops after one layer",
        "These are the outputs of the first layer. Is the return indented into the loop?",
        lambda images, layers: np.maximum(scores(images, layers[:1]), 0 if layers[1:] else -np.inf),
        credit=HALF,
    ),
]
RARER = [
    Mistake(
        "weights not transposed",
        "Each neuron's weights are a row of weight, so a @ weight pairs the wrong axes. Transpose it.",
        {"weight.T": "weight"},
        credit=SLIP,
    ),
    *(
        Mistake(
            "images flattened together",
            "The whole batch has become one row. Keep one row for each image.",
            like,
            credit=SOME,
        )
        for like in [
            {"reshape(len(images), -1)": "ravel()"},
            {"reshape(len(images), -1)": "reshape(1, -1)"},
        ]
    ),
    Mistake(
        "bias after the ReLU",
        "The bias is part of the weighted sum, so it is added before the ReLU.",
        {"weight.T + bias)": "weight.T) + bias"},
        credit=MOST,
    ),
    Mistake(
        "ReLU on the input",
        "The pixels go into the first layer as they are. ReLU comes between the layers.",
        lambda images, layers: scores(np.maximum(images, 0), layers),
        credit=MOST,
    ),
    Mistake(
        "ReLU after the first layer only",
        "A ReLU follows every layer but the last, however many there are.",
        {"np.maximum(0, a": "np.maximum(0 if weight is layers[0][0] else -np.inf, a"},
        credit=HALF,
    ),
    Mistake(
        "one ReLU too few",
        "The ReLU before the last layer is missing. Only the last layer's own output has none.",
        {"np.maximum(0, a": "np.maximum(-np.inf if weight is layers[-2][0] else 0, a"},
        credit=MOST,
    ),
    Mistake(
        "last layer left out",
        "These are the last hidden layer's outputs. The last layer is still to come.",
        {"return a @ weight.T + bias": "return a"},
        credit=HALF,
    ),
    Mistake(
        "probabilities for scores",
        "These have been through a softmax. Return the scores themselves.",
        lambda *case: softmax(scores(*case)),
        credit=MOST,
    ),
    Mistake(
        "labels for scores",
        "These are the winning classes. Return the scores themselves.",
        lambda *case: scores(*case).argmax(1),
        credit=MOST,
    ),
    Mistake(
        "fails with one layer",
        "It is right unless there is only one layer, which then gives the scores itself.",
        only_when=lambda images, layers: len(layers) == 1,
        credit=SLIP,
    ),
    Mistake(
        "fails unless the images are 28×28",
        "It is right for digits, but the images may have any size.",
        only_when=lambda images, layers: images.shape[1:] != (28, 28),
        credit=SLIP,
    ),
    Mistake(
        "every layer reads the image",
        "Only the first layer reads the pixels. Each later one reads the output of the one before.",
        {"a = np.maximum(": "unused = np.maximum("},
        credit=SOME,
    ),
]
