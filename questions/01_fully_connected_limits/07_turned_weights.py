"""A twin for turned images

The camera has been mounted on its side, and every image now arrives turned a quarter turn <<direction>>, as by `np.rot90(image, <<turns>>)`. There is no need to retrain. Write a function that takes the
weights of the first dense layer, and returns weights that give every neuron, on each *turned*
image, the sum that it had on the upright one. Images are flattened row by row, after the turn.
"""

import numpy as np

from cnnlab.checks import Mistake, common
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SLIP, SOME
from cnnlab.checks.form import borrow, vary

shared = borrow("_shared")

POINTS = 3
DIFFICULTY = 3
turns, direction = vary((-1, "clockwise"), [(1, "**anticlockwise**")])


SOLUTION = '''
def turned_weights(weight, height, width):
    """weight is (neurons, height * width), for upright images of that height and width."""
    return np.array([np.rot90(row.reshape(height, width), <<turns>>).ravel() for row in weight])
'''


WHY = """
A neuron's weights form a template of the image's own shape. Turn the template as the image was
turned, and each weight lies on the same pixel as before. To a dense layer, a turn is only one more
shuffle: it is no harder than the chapter's random one, and no easier.
"""

HINTS = [
    "A neuron's weights are a picture too: reshape a row to (height, width).",
    "The sum is unchanged if every weight still meets the pixel that it met before.",
]


def turned(weight, height, width, turns=turns):
    templates = weight.reshape(-1, height, width)
    return np.rot90(templates, turns, axes=(1, 2)).reshape(weight.shape)


def cases(rng):
    yield integers(rng, 1, 4), 2, 2
    yield integers(rng, 1, 6), 2, 3
    for neurons, height, width in [(2, 2, 2), (3, 3, 3), (2, 4, 3), (4, 2, 5)]:
        yield reals(rng, neurons, height * width), height, width


reference = turned
MISTAKES = [
    Mistake(
        "turned the wrong way",
        "These weights suit a picture turned the other way. Each weight has to travel "
        "with its pixel.",
        lambda w, height, width: turned(w, height, width, -turns),
        credit=MOST,
    ),
    Mistake(
        "transposed, not turned",
        "A transpose is a reflection in the diagonal, not a quarter turn.",
        lambda w, height, width: w.reshape(-1, height, width).mT.reshape(w.shape),
        credit=SOME,
    ),
    shared.oblong(only_when=lambda w, height, width: height != width),
    Mistake(
        "weights unchanged",
        "The pixels have moved, so the weights must move too.",
        lambda w, height, width: w,
    ),
    Mistake(
        "whole matrix turned",
        "Each row is one neuron, and must be turned alone, as a picture.",
        lambda w, height, width: np.rot90(w, turns),
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "wrong axes turned",
        "np.rot90 turns the first two axes unless you give it others. In a stack of templates, the first axis counts the neurons.",
        lambda w, height, width: np.rot90(w.reshape(-1, height, width), turns).reshape(w.shape),
        credit=HALF,
    ),
]
RARER = [
    common.axes_swapped(lambda w, height, width: turned(w, width, height)),
    Mistake(
        "turned by half a turn",
        "These weights are in reverse order, which is half a turn and not a quarter.",
        lambda w, height, width: w[:, ::-1],
        credit=SOME,
    ),
    *(
        Mistake(
            "mirrored, not turned",
            "Each template has been mirrored. A quarter turn also swaps its rows and columns.",
            like,
            credit=SOME,
        )
        for like in [
            lambda w, height, width: w.reshape(-1, height, width)[:, ::-1].reshape(w.shape),
            lambda w, height, width: w.reshape(-1, height, width)[:, :, ::-1].reshape(w.shape),
        ]
    ),
    Mistake(
        "order applied backwards",
        "Each weight has been sent to the place that its new value should come from. Try it on the pixel numbers.",
        lambda w, height, width: turned(w, width, height, -turns),
        credit=HALF,
    ),
    Mistake(
        "left as pictures",
        "The turned templates are right. Flatten each one again, to one row for each neuron.",
        lambda w, height, width: turned(w, height, width).reshape(-1, width, height),
        credit=SLIP,
    ),
    Mistake(
        "one neuron only",
        "This treats the weights as one picture. Each row is a picture of its own.",
        lambda w, height, width: np.rot90(w.reshape(height, width), turns).ravel(),
        credit=HALF,
    ),
    Mistake(
        "turned the wrong way, and left as pictures",
        "Each weight has to travel with its pixel. Then flatten each template again, to one row.",
        lambda w, height, width: turned(w, height, width, -turns).reshape(-1, width, height),
        credit=HALF,
    ),
]
CREDITS = {"fails when height and width differ": MOST}
