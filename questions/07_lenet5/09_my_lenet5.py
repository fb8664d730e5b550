"""Read digits with your own LeNet-5

Put it together, from your `table_conv` and `subsample`. Your function is given the trained
network's weights and one of MNIST's test digits.

`image` is a 28×28 array of whole numbers from 0 to 255.<<arrives>> Scale it so that 0 becomes $-0.1$ and 255
becomes $1.175$, and give it a border of background, to make it 32×32. `network` is a dict:

| key | value |
|:--|:--|
| `"C1"`, `"C3"`, `"C5"` | `(table, kernels, bias)` |
| `"S2"`, `"S4"` | `(coefficient, bias)` |
| `"F6"` | `(weight, bias)`, with `weight` of shape `(84, 120)` |
| `"codes"` | the ten bitmaps, flattened: `(10, 84)` |
"""

from functools import cache, partial

import numpy as np

from cnnlab import nn
from cnnlab.checks import Wrong, as_array
from cnnlab.checks.credit import HALF, SLIP
from cnnlab.checks.form import borrow, vary
from cnnlab.data.bundled import load_mnist, pretrained
from cnnlab.nn.lenet import C3_TABLE
from cnnlab.ops import relu, scaled_tanh

shared = borrow("_shared")

POINTS = 4
DIFFICULTY = 3
NEEDS = ["table_conv", "subsample"]
# How the picture arrives: in words, as the code that undoes it, and as what does it.
arrives, undo, arrive = vary(
    ("", "image", lambda image: image),
    [
        (
            " **It arrives transposed, so first swap its rows and columns.**",
            "image.T",
            np.transpose,
        ),
        (
            " **It arrives upside down, with its rows in reverse order, so first put that right.**",
            "image[::-1]",
            np.flipud,
        ),
        (
            " **It arrives as dark ink on white, so first take each pixel from 255.**",
            "255 - image",
            lambda image: 255 - image,
        ),
    ],
)

SOLUTION = '''
def my_lenet5(image, network):
    """Return the ten penalties. The smallest names the digit."""

    def squash(z):
        return 1.7159 * np.tanh(2 * z / 3)

    x = np.pad(<<undo>>, 2)[None] / 255 * 1.275 - 0.1
    x = squash(table_conv(x, *network["C1"]))  # (6, 28, 28)
    x = squash(subsample(x, *network["S2"], 2))  # (6, 14, 14)
    x = squash(table_conv(x, *network["C3"]))  # (16, 10, 10)
    x = squash(subsample(x, *network["S4"], 2))  # (16, 5, 5)
    x = squash(table_conv(x, *network["C5"]))  # (120, 1, 1)
    weight, bias = network["F6"]
    x = squash(weight @ x.ravel() + bias)  # (84,)
    return ((x - network["codes"]) ** 2).sum(axis=1)
'''

WHY = """
Padding with zeros *before* scaling makes the border background, at $-0.1$. The rest is the table at
the top of this page, line by line. That is all of LeNet-5's forward pass, in about thirty lines of
NumPy. The only thing that you were given is the 60,000 numbers, and the next two chapters show how
to find those.
"""

HINTS = [
    *(["Begin by undoing the change to the image: <<undo>>."] if undo != "image" else []),
    "Scale the image first, then pad it with -0.1, then give it a channel axis.",
    'table_conv(x, *network["C1"]) unpacks a layer\'s tuple into the arguments.',
    "Six layers, each followed by the squashing. C5 gives (120, 1, 1): flatten it for F6.",
]

LAYERS = ("C1", "S2", "C3", "S4", "C5", "F6")
DIGITS = 3  # few, because plain Python loops need a good part of a second for them

wired = borrow("table_conv").wired

subsampled = borrow("subsample").subsampled


@cache
def trained():
    """The pretrained LeNet-5 as plain data, and MNIST's test digits."""
    model = pretrained("lenet5")
    network = {"codes": nn.RBF.codes.astype(float)}
    for name in ("C1", "S2", "C3", "S4", "C5", "F6"):
        weight = model[name].weight.astype(float)
        bias = model[name].bias.astype(float)
        network[name] = weight, bias
        if weight.ndim == 4:
            used = C3_TABLE if name == "C3" else np.ones(weight.shape[:2], bool)
            network[name] = [np.flatnonzero(row).tolist() for row in used], weight[used], bias
    return network, load_mnist()[1][0]


def penalties(image, network, border=-0.1, squash=scaled_tanh, unsquashed=(), summary=np.square):
    x = np.pad(image / 255 * 1.275 - 0.1, 2, constant_values=border)[None]
    for name in LAYERS:
        *_, weight, bias = network[name]
        if name == "F6":
            x = weight @ x.ravel() + bias
        else:
            x = wired(x, *network[name]) if "C" in name else subsampled(x, weight, bias, 2)
        x = x if name in unsquashed else squash(x)
    return summary(x - network["codes"]).sum(axis=1)


def judge(answer, rng):
    if not callable(answer):
        raise Wrong(None, "The answer should be a function of an image and a network.")
    network, images = trained()
    shown = {}
    for number, image in enumerate(rng.choice(images, DIGITS), 1):
        result = answer(arrive(image), network)
        right = penalties(image, network)
        if isinstance(result, int | np.integer) and result == right.argmin():
            raise Wrong(
                "label for penalties",
                "That is the right digit. Return all ten penalties.",
                credit=SLIP,
            )
        given = as_array(result, (10,))
        if not np.allclose(given, right, rtol=1e-3, atol=1e-3):
            pictures = {"image": image, "expected": right.round(2), "yours": given.round(2)}
            name, message = diagnose(given, image, network)
            unnamed = HALF if shared.is_alike(given, right) else 0
            raise Wrong(name, message, pictures, credit=SLIP if name else unnamed)
        shown[f"{number}: read as {given.argmin()}"] = image
    return "Your own functions have just read these digits, exactly as LeNet-5 does.", shown


def slips(image, network):
    """Each known mistake's name, message and penalties. They are worked out one at a time."""
    like = partial(penalties, image, network)
    right = penalties(image, network)

    def scaled(paper, ink, border):
        return penalties((paper + (ink - paper) * (image / 255) + 0.1) * 200, network, border)

    yield "square root taken", "The penalty is the squared distance.", np.sqrt(right)
    yield "mean for sum", "The penalty is the sum of the squares, and not their mean.", right / 84
    yield "signs reversed", "A penalty is a squared distance, so it is positive.", -right
    yield (
        "differences not squared",
        "The penalty is the sum of the squared differences.",
        like(summary=abs),
    )
    message = "The border should be background, and after scaling the background is not 0."
    yield "border of zeros", message, like(border=0)
    message = "Full ink comes out as 1.075. The distance from -0.1 to 1.175 is more than 1.175."
    yield "ink scaled wrongly", message, scaled(-0.1, 1.075, -0.1)
    message = "The pixels should run from -0.1 to 1.175, and yours have another range."
    for paper, ink in (0, 1), (0, 255), (-0.1, 0.9), (0, 1.275), (0, 1.175), (-0.1, 325.025):
        for border in {0, -0.1}:
            yield "pixels scaled wrongly", message, scaled(paper, ink, border)
    yield "plain tanh", "LeNet-5's tanh is scaled, both inside and out.", like(squash=np.tanh)
    message = "The squashing has two factors: 1.7159 before the tanh, and 2/3 inside it."
    for outer, inner in (1.7159, 1), (1, 2 / 3), (1.7159, 3 / 2):
        yield (
            "a factor of the squashing wrong",
            message,
            like(squash=lambda z, outer=outer, inner=inner: outer * np.tanh(inner * z)),
        )
    yield "ReLU for the squashing", "LeNet-5 has a scaled tanh, and no ReLU.", like(squash=relu)
    for names in ("S2", "S4"), ("C5", "F6"), LAYERS, *((name,) for name in LAYERS):
        message = f"Every layer ends in the squashing function. It is missing after {' and '.join(names)}."
        yield "a squashing left out", message, like(unsquashed=names)
    means = {name: (network[name][0] / 4, network[name][1]) for name in ("S2", "S4")}
    yield "mean for sum", "S2 and S4 add their blocks up.", penalties(image, network | means)


def diagnose(given, image, network):
    for name, message, like in slips(image, network):
        if np.allclose(given, like, rtol=1e-3, atol=1e-3):
            return name, message
    return (
        None,
        "The ten penalties are not LeNet-5's. Check each step against the table at the top.",
    )


FORBIDDEN = [*shared.CONVOLUTION, *shared.POOLING]
