"""Read digits with your own LeNet-5

Put it together, from your `table_conv` and `subsample`, with no ready-made convolution or pooling.
Your function is given the trained network's weights and one of MNIST's test digits.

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
from itertools import combinations

import numpy as np

from cnnlab import nn
from cnnlab.checks import Mistake, Wrong, as_array
from cnnlab.checks.credit import DETAIL, HALF, MOST, SLIP, SOME
from cnnlab.checks.form import borrow, vary
from cnnlab.checks.judging import reject_if_any
from cnnlab.checks.slips import BOOK_ANSWER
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
    for name in LAYERS:
        weight = model[name].weight.astype(float)
        bias = model[name].bias.astype(float)
        network[name] = weight, bias
        if weight.ndim == 4:
            used = C3_TABLE if name == "C3" else np.ones(weight.shape[:2], bool)
            network[name] = [np.flatnonzero(row).tolist() for row in used], weight[used], bias
    return network, load_mnist()[1][0]


def squared_distances(x, codes):
    return ((x - codes) ** 2).sum(axis=1)


def f6_output(
    image,
    network,
    pixels=(-0.1, 1.175),
    border=None,
    margins=(2, 2),
    squash=scaled_tanh,
    unsquashed=(),
):
    """F6's output, or with other options a slip's. The border is background unless given."""
    paper, ink = pixels
    x = paper + (ink - paper) * (image / 255)
    x = np.pad(x, margins, constant_values=paper if border is None else border)[None]
    for name in LAYERS:
        *_, weight, bias = network[name]
        if name == "F6":
            x = weight @ x.ravel() + bias
        else:
            x = wired(x, *network[name]) if "C" in name else subsampled(x, weight, bias, 2)
        x = x if name in unsquashed else squash(x)
    return x


def penalties(image, network, distances=squared_distances, **options):
    return distances(f6_output(image, network, **options), network["codes"])


def tanh_with(outer, inner, z):
    return outer * np.tanh(inner * z)


def slip(name, message, credit, **options):
    """A mistake whose `like` holds the options with which `penalties` makes it."""
    return Mistake(name, message, options, credit=credit)


SLIPS = [
    slip(
        "square root taken",
        "The penalty is the squared distance.",
        DETAIL,
        distances=lambda x, codes: np.linalg.norm(x - codes, axis=1),
    ),
    slip(
        "mean for sum",
        "The penalty is the sum of the squares, and not their mean.",
        DETAIL,
        distances=lambda x, codes: squared_distances(x, codes) / 84,
    ),
    slip(
        "signs reversed",
        "A penalty is a squared distance, so it is positive.",
        DETAIL,
        distances=lambda x, codes: -squared_distances(x, codes),
    ),
    slip(
        "differences not squared",
        "The penalty is the sum of the squared differences.",
        SLIP,
        distances=lambda x, codes: abs(x - codes).sum(axis=1),
    ),
    slip(
        "dot products for distances",
        "These are the dot products with the codes. A penalty is a squared distance.",
        MOST,
        distances=lambda x, codes: codes @ x,
    ),
    *(
        slip(
            "summed over the wrong axis",
            "Each class has one penalty, which is a sum over its own row of the codes.",
            DETAIL,
            distances=lambda x, codes, axis=axis: ((x - codes) ** 2).sum(axis),
        )
        for axis in (0, None, ())
    ),
    slip(
        "border on one side",
        "The border goes all round, so that the digit stays in the middle.",
        DETAIL,
        margins=(0, 4),
    ),
    slip(
        "border of zeros",
        "The border should be background, and after scaling the background is not 0.",
        DETAIL,
        border=0,
    ),
    slip(
        "ink scaled wrongly",
        "Full ink comes out as 1.075. The distance from -0.1 to 1.175 is more than 1.175.",
        DETAIL,
        pixels=(-0.1, 1.075),
    ),
    *(
        slip(
            "pixels scaled wrongly",
            "The pixels should run from -0.1 to 1.175, and yours have another range.",
            SLIP,
            pixels=pixels,
        )
        for pixels in [(0, 1), (0, 255), (-0.1, 0.9), (0, 1.275), (0, 1.175), (-0.1, 325.025)]
    ),
    slip("plain tanh", "LeNet-5's tanh is scaled, both inside and out.", SLIP, squash=np.tanh),
    *(
        slip(
            "a factor of the squashing wrong",
            "The squashing has two factors: 1.7159 before the tanh, and 2/3 inside it.",
            DETAIL,
            squash=partial(tanh_with, *factors),
        )
        for factors in [(1.7159, 1), (1, 2 / 3), (1.7159, 3 / 2)]
    ),
    slip("ReLU for the squashing", "LeNet-5 has a scaled tanh, and no ReLU.", MOST, squash=relu),
    *(
        slip(
            "a squashing left out",
            f"Every layer ends in the squashing function. It is missing after {shared.listed(names)}.",
            credit,
            unsquashed=names,
        )
        for names, credit in [
            *(((name,), DETAIL) for name in LAYERS),
            (("S2", "S4"), SLIP),
            (("C5", "F6"), SLIP),
            (("S2", "S4", "F6"), MOST),
            (LAYERS, HALF),
        ]
    ),
]


def close(given, right):
    return np.shape(given) == np.shape(right) and np.allclose(given, right, rtol=1e-3, atol=1e-3)


def slips_in(given, image, network):
    """Return the slip, or the two, that give these penalties. The list is empty if none do."""
    for slips in [*combinations(SLIPS, 1), *combinations(SLIPS, 2)]:
        options = {key: value for each in slips for key, value in each.like.items()}
        can_combine = len(options) == sum(len(each.like) for each in slips)
        if can_combine and close(given, penalties(image, network, **options)):
            return slips
    return []


def runs_the_network(answer, image, network):
    """Return whether the result depends on the layers at both ends, as no guess does."""
    result = answer(image, network)
    changed = [
        answer(image, network | {name: (*network[name][:-1], network[name][-1] + 1)})
        for name in ("C1", "F6")
    ]
    is_repeatable = np.array_equal(result, answer(image, network))
    return is_repeatable and not any(np.array_equal(result, other) for other in changed)


def reads_digits(answer, images, network):
    """Return whether the answer gives each image's digit, which a constant does not."""
    return all(
        np.array_equal(answer(arrive(image), network), penalties(image, network).argmin())
        for image in images
    )


def has_right_f6(answer, image, network):
    """Return whether an answer that gives only a label picks F6's true output from near misses."""
    steps = 0.002 * np.random.default_rng(0).normal(size=(4, 84))
    # The true output is code 8. Any error leans towards one of a pair of opposite steps.
    codes = f6_output(image, network) + np.vstack([steps, -steps, np.zeros(84), np.ones(84)])
    return answer(arrive(image), network | {"codes": codes}) == 8


def reject_label(answer, network):
    images = trained()[1][:DIGITS]
    message = "That is the right digit. Return all ten penalties."
    if not reads_digits(answer, images, network):
        credit = 0
    elif all(has_right_f6(answer, image, network) for image in images):
        credit = DETAIL
    else:
        message += " They will show that there is more to mend."
        credit = MOST
    raise Wrong("label for penalties", message, credit=credit)


def is_nearly_right(answer, network):
    """Return whether its penalties rise and fall with LeNet-5's. For one digit they may by chance."""
    _, images = trained()
    return all(
        shared.is_alike(as_array(answer(arrive(image), network), (10,)), penalties(image, network))
        for image in images[:DIGITS]
    )


def reject(answer, given, image, network):
    pictures = {"image": image, "expected": penalties(image, network).round(2)}
    if given.shape == (10,):
        pictures["yours"] = given.round(2)
    if close(given, penalties(arrive(image), network)):
        raise Wrong(BOOK_ANSWER.name, BOOK_ANSWER.message, pictures)
    slips = slips_in(given, image, network)
    reject_if_any(Wrong(each.name, each.message, pictures, each.credit) for each in slips)
    as_array(given, (10,))  # no slip accounts for another shape
    if is_nearly_right(answer, network):
        credit = MOST
    else:
        credit = SOME if runs_the_network(answer, arrive(image), network) else 0
    message = "The ten penalties are not LeNet-5's. Check each step against the table at the top."
    raise Wrong(None, message, pictures, credit)


def as_numbers(result):
    """Return the ten penalties, or an array of the shape that a sum over the wrong axis gives."""
    has_wrong_sum = getattr(result, "shape", None) in [(84,), (), (10, 84)]
    return as_array(result, result.shape if has_wrong_sum else (10,))


def judge(answer, rng):
    if not callable(answer):
        raise Wrong(None, "The answer should be a function of an image and a network.")
    network, images = trained()
    shown = {}
    for number, image in enumerate(rng.choice(images, DIGITS), 1):
        result = answer(arrive(image), network)
        right = penalties(image, network)
        if isinstance(result, int | np.integer) and result == right.argmin():
            reject_label(answer, network)
        given = as_numbers(result)
        if not close(given, right):
            reject(answer, given, image, network)
        shown[f"{number}: read as {given.argmin()}"] = image
    return "Your own functions have just read these digits, exactly as LeNet-5 does.", shown


FORBIDDEN = [*shared.CONVOLUTION, *shared.POOLING]
