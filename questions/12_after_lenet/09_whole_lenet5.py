"""LeNet-5, from end to end

In set 7 you ran LeNet-5 forwards. Now run it both ways, on a batch, through nothing but your own
functions: no ready-made convolution or pooling. Your penalties and gradients are compared with the real ones. Then your function reads ten of
MNIST's test digits, and your gradients teach a copy of the network the
mirror image of one of them. That takes about a second if you loop over positions only, and longer
with more loops.

`x` is `(N, 1, 32, 32)`, already scaled and bordered. The layers are those at the top of
[set 7](07_lenet5.ipynb), and the loss is that of question 8.7: the true class's penalty, averaged
over the batch. `network` is a dict:

| key | value |
|:--|:--|
| `"C1"`, `"C3"`, `"C5"` | `(weight, bias)`, with `weight` of shape `(K, C, 5, 5)` |
| `"S2"`, `"S4"` | `(coefficient, bias)` |
| `"F6"` | `(weight, bias)`, with `weight` of shape `(84, 120)` |
| `"table"` | `(16, 6)`: 1 where C3 has a kernel, and 0 where it has none |
| `"codes"` | the ten bitmaps, flattened: `(10, 84)` |

C3's missing kernels are stored as zeros, so an ordinary convolution will run it. They are not
parameters, so their gradients must be zero.

First gather your tools. Copy in your `conv_batch` (4.4), `conv_backward` (8.4) and
`subsample_backward` (8.6), and your `subsample` (7.8), which must now take a batch.
"""

from collections.abc import Mapping
from functools import cache
from types import SimpleNamespace

import numpy as np

from cnnlab import nn, ops
from cnnlab.checks import Mistake, Wrong, as_array, as_fields
from cnnlab.checks.credit import DETAIL, HALF, MOST, SLIP, SOME
from cnnlab.checks.form import borrow
from cnnlab.checks.judging import reject_if_any
from cnnlab.data.bundled import load_mnist, pretrained
from cnnlab.nn.lenet import C3_TABLE

shared = borrow("_shared")

POINTS = 6
DIFFICULTY = 3

TOOLS = """
# Your functions from the earlier sets.
def conv_batch(x, weight, bias):
    k, _, fh, fw = weight.shape
    z = np.zeros((len(x), k, x.shape[2] - fh + 1, x.shape[3] - fw + 1))
    for i, j in np.ndindex(z.shape[2:]):
        fields = x[:, :, i : i + fh, j : j + fw]
        z[:, :, i, j] = fields.reshape(len(x), -1) @ weight.reshape(k, -1).T + bias
    return z


def conv_backward(grad, x, weight):
    fh, fw = weight.shape[2:]
    dx = np.zeros(x.shape)
    dweight = np.zeros(weight.shape)
    for i, j in np.ndindex(grad.shape[2:]):
        dweight += np.einsum("nk,ncab->kcab", grad[:, :, i, j], x[:, :, i : i + fh, j : j + fw])
        dx[:, :, i : i + fh, j : j + fw] += np.einsum("nk,kcab->ncab", grad[:, :, i, j], weight)
    return dx, dweight, grad.sum(axis=(0, 2, 3))


def block_sums(x):
    n, depth, height, width = x.shape
    return x.reshape(n, depth, height // 2, 2, width // 2, 2).sum(axis=(3, 5))


def subsample(x, coefficient, bias):
    return block_sums(x) * coefficient[:, None, None] + bias[:, None, None]


def subsample_backward(grad, x, coefficient):
    dx = (grad * coefficient[:, None, None]).repeat(2, axis=2).repeat(2, axis=3)
    return dx, (grad * block_sums(x)).sum(axis=(0, 2, 3)), grad.sum(axis=(0, 2, 3))


def dense(x, weight, bias):
    return x.reshape(len(x), -1) @ weight.T + bias


def dense_backward(grad, x, weight):
    return (grad @ weight).reshape(x.shape), grad.T @ x.reshape(len(x), -1), grad.sum(axis=0)
"""

SOLUTION = '''
def whole_lenet5(x, labels, network):
    """Return (penalties, gradients).

    penalties is (N, 10). gradients is a dict with a pair for each layer from "C1" to "F6",
    in the same shapes as that layer's pair in `network`.
    """
    forward = {"C": conv_batch, "S": subsample, "F": dense}
    backward = {"C": conv_backward, "S": subsample_backward, "F": dense_backward}
    kept = []
    for name in ("C1", "S2", "C3", "S4", "C5", "F6"):
        t = np.tanh(2 * forward[name[0]](x, *network[name]) / 3)
        kept.append((name, x, t))
        x = 1.7159 * t
    penalties = ((x[:, None] - network["codes"]) ** 2).sum(axis=2)

    grad = 2 * (x - network["codes"][labels]) / len(x)
    gradients = {}
    for name, x, t in reversed(kept):
        grad = grad * 1.7159 * (2 / 3) * (1 - t**2)
        grad, dweight, dbias = backward[name[0]](grad, x, network[name][0])
        if name == "C3":
            dweight = dweight * network["table"][:, :, None, None]
        gradients[name] = dweight, dbias
    return penalties, gradients
'''

WHY = """
The tools are those of the earlier sets, less the strides and padding that LeNet-5 does not use.
Going up, each layer keeps its input and its tanh. Coming down, each undoes its squashing, takes its
own gradients, and hands the rest on. The zeros in C3 are not enough to keep a kernel missing,
because a weight of zero still has a gradient: the table has to mask it. Add `w -= lr * dw` and a
loop over minibatches, and nothing in this book is left inside a box. The mirror image shows that
your gradients lead downhill. It does not show that the network has learned mirror writing, which
would take digits that it was not taught on.
"""

HINTS = [
    "Begin by returning (penalties, {}). Then add the layers' gradients from F6 downwards: "
    "the check says how far you have got.",
    "Going forwards, keep each layer's input and its sums z. Going back, you need both.",
    "C5's output is (N, 120, 1, 1). Flatten it for F6, and reshape its gradient back.",
]

TOP_DOWN = ("F6", "C5", "S4", "C3", "S2", "C1")
CONVOLUTIONS = ("C5", "C3", "C1")
SUBSAMPLINGS = ("S4", "S2")
FORWARD_SHARE = SOME  # of the points; the six layers' gradients share the rest

COMPARED = [3, 7, 4]  # not two digits, since then the 2 / N of the loss's gradient would be 1

# of the lesson in mirror writing
STEPS = 8
RATE = 0.002


@cache
def trained():
    """The pretrained LeNet-5, and MNIST's test digits with their labels."""
    return pretrained("lenet5"), *load_mnist()[1]


def plain(model):
    """A fresh copy of the network, as the learner's function gets it."""
    network = {"table": C3_TABLE.astype(float), "codes": nn.RBF.codes.astype(float)}
    for name in TOP_DOWN:
        network[name] = model[name].weight.astype(float), model[name].bias.astype(float)
    return network


def read(array, shape):
    """Return an array of this shape as floats, or None if it is anything else."""
    try:
        return as_array(array, shape)
    except Wrong:
        return None


def read_pair(pair, parameters):
    """Return a layer's (dweight, dbias), with None for either that is unreadable."""
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        return None, None
    return tuple(read(array, like.shape) for array, like in zip(pair, parameters))


def is_placeholder(pair, parameters):
    """Return whether a layer's gradients are blank, constant, or just its parameters."""
    if not isinstance(pair, tuple | list):
        return pair is None or pair is ...
    arrays = zip(read_pair(pair, parameters), parameters)
    return all(
        part is None
        or part is ...
        or (array is not None and (not np.ptp(array) or close(like, array)))
        for part, (array, like) in zip(pair, arrays)
    )


def run(answer, x, labels, network):
    """Call the learner's function. Return its penalties, and the gradients that it works out."""
    result = answer(x, labels, network)
    if isinstance(result, np.ndarray):
        result = result, {}
    if not isinstance(result, tuple | list) or len(result) != 2:
        raise Wrong(None, "The function should return a pair: (penalties, gradients).")
    penalties, given = result
    given = given if isinstance(given, Mapping) else {}
    gradients = {
        name: read_pair(given[name], network[name])
        for name in TOP_DOWN
        if not is_placeholder(given.get(name), network[name])
    }
    return as_fields({"penalties": penalties}, penalties=(len(x), 10))[0], gradients


def close(right, given):
    """Equal but for rounding, which goes by the largest number in the array."""
    return given is not None and bool(np.abs(given - right).max() <= 2e-3 * np.abs(right).max())


def is_multiple(right, given):
    """Return whether `given` is `right` times some factor other than 0."""
    if given is None or not right.any() or not given.any():
        return False
    return close(right * np.sum(given * right) / np.sum(right * right), given)


def block_sums(x):
    return 4 * ops.avg_pool2d(x, 2)


def spread(grad):
    return grad.repeat(2, axis=2).repeat(2, axis=3)


def tanh_slope(z):
    return 1 - np.tanh(2 * z / 3) ** 2


def unchanged(value):
    return value


# Each step of a layer at which a slip can be made, as it should be.
STEPS_OF_A_LAYER = {
    "bias": lambda bias, weight: bias,
    "sums": block_sums,
    "squash": ops.scaled_tanh,
    "penalty": lambda squares: squares.sum(axis=2),
    "slope": lambda z: 1.7159 * 2 / 3 * tanh_slope(z),
    "arriving": unchanged,
    "weight_backwards": unchanged,
    "spread": spread,
    "table": lambda dweight: dweight * C3_TABLE[:, :, None, None],
}


def steps_with(slips, name):
    """Return the steps of one layer, with those that these slips change."""
    steps = dict(STEPS_OF_A_LAYER)
    for each in slips:
        steps |= each.like.get(name, {})
    return SimpleNamespace(**steps)


def both_ways(x, labels, network, slips):
    """Return the penalties and the gradients of a LeNet-5 that makes these slips."""
    kept = []
    for name in reversed(TOP_DOWN):
        step = steps_with(slips, name)
        w, b = network[name]
        if name in SUBSAMPLINGS:
            z = step.sums(x) * w[:, None, None] + step.bias(b, w)[:, None, None]
        else:
            w = w if w.ndim == 4 else w[:, :, None, None]
            z = ops.conv2d(x, w, step.bias(b, w))
        kept.append((name, step, x, w, z))
        x = step.squash(z)
    penalties = steps_with(slips, "F6").penalty((x[:, None, :, 0, 0] - network["codes"]) ** 2)

    grad = 2 * (x - network["codes"][labels, :, None, None]) / len(x)
    gradients = {}
    for name, step, x, w, z in reversed(kept):
        grad = step.arriving(grad) * step.slope(z)
        dbias = grad.sum(axis=(0, 2, 3))
        w = step.weight_backwards(w)
        if name in SUBSAMPLINGS:
            dweight = (grad * block_sums(x)).sum(axis=(0, 2, 3))
            grad = step.spread(grad * w[:, None, None])
        else:
            grad, dweight, _ = ops.conv2d_backward(grad, x, w)
        if name == "C3":
            dweight = step.table(dweight)
        gradients[name] = dweight.reshape(network[name][0].shape), dbias
    return penalties, gradients


def slip(name, message, credit, layers=TOP_DOWN, **steps):
    """A mistake whose `like` holds the steps that it changes in each of these layers."""
    return Mistake(name, message, dict.fromkeys(layers, steps), credit=credit)


def wrong_squashing(outer, inner):
    return slip(
        "a factor of the squashing wrong",
        "The squashing has 1.7159 before the tanh, and 2/3 inside it.",
        DETAIL,
        squash=lambda z: outer * np.tanh(inner * z),
        slope=lambda z: outer * inner * (1 - np.tanh(inner * z) ** 2),
    )


FORWARDS = [
    *(
        slip(
            "a squashing left out",
            f"The squashing is missing after {shared.listed(layers)}.",
            MOST if layers == SUBSAMPLINGS else SLIP,
            layers,
            squash=unchanged,
            slope=np.ones_like,
        )
        for layers in [SUBSAMPLINGS, *zip(TOP_DOWN)]
    ),
    *(wrong_squashing(*factors) for factors in [(1, 1), (1.7159, 1), (1, 2 / 3)]),
    slip(
        "mean for sum", "S2 and S4 add their blocks up.", DETAIL, sums=lambda x: block_sums(x) / 4
    ),
    slip(
        "bias multiplied",
        "In S2 and S4, the coefficient is multiplying the bias too.",
        DETAIL,
        SUBSAMPLINGS,
        bias=np.multiply,
    ),
    slip(
        "bias added per channel",
        "A convolution adds its bias once, and not once for each channel.",
        DETAIL,
        CONVOLUTIONS,
        bias=lambda bias, weight: bias * weight.shape[1],
    ),
    slip(
        "square root taken",
        "A penalty is the squared distance.",
        DETAIL,
        ["F6"],
        penalty=lambda squares: np.sqrt(squares.sum(axis=2)),
    ),
]
BACKWARDS = [
    slip(
        "missing kernels trained",
        "C3's missing kernels have gradients, so they would start to grow.",
        DETAIL,
        table=unchanged,
    ),
    slip(
        "sum for mean",
        "The gradients are N times too large.",
        DETAIL,
        ["F6"],
        arriving=lambda grad: grad * len(grad),
    ),
    slip(
        "factor of two lost",
        "Differentiate the penalty's square again.",
        DETAIL,
        ["F6"],
        arriving=lambda grad: grad / 2,
    ),
    slip(
        "factor 2 / N lost",
        "The gradient starts from the derivative of a square, and from a mean over the batch. Each gives it a factor.",
        SLIP,
        ["F6"],
        arriving=lambda grad: grad * len(grad) / 2,
    ),
    slip(
        "penalty averaged",
        "A penalty is the sum of the squares, and not their mean.",
        DETAIL,
        ["F6"],
        penalty=lambda squares: squares.mean(axis=2),
    ),
    *(
        slip(
            "a squashing skipped going backwards",
            f"The gradient has not been multiplied by the squashing's derivative in {shared.listed(layers)}.",
            credit,
            layers,
            slope=np.ones_like,
        )
        for layers, credit in [
            *(([name], DETAIL) for name in TOP_DOWN),
            (SUBSAMPLINGS, SLIP),
            (TOP_DOWN[1:], MOST),
            (TOP_DOWN, HALF),
        ]
    ),
    *(
        slip(
            "a factor of the derivative lost",
            "The squashing's derivative has both its factors: the one before the tanh, and the one inside.",
            DETAIL,
            slope=lambda z, factor=factor: factor * tanh_slope(z),
        )
        for factor in (1, 1.7159, 2 / 3)
    ),
    *(
        slip(
            "derivative from the activation",
            "1 - a**2 is the derivative of a plain tanh. Here a has a gain, so use the tanh itself.",
            SLIP,
            slope=lambda z, factor=factor: factor * (1 - ops.scaled_tanh(z) ** 2),
        )
        for factor in (1, 1.7159 * 2 / 3)
    ),
    *(
        slip(
            "derivative of a plain tanh",
            "The derivative's tanh has the same 2/3 inside it as the squashing's.",
            SLIP,
            slope=lambda z, factor=factor: factor * (1 - np.tanh(z) ** 2),
        )
        for factor in (1, 1.7159 * 2 / 3)
    ),
    slip(
        "derivative at the wrong place",
        "The squashing's derivative is taken at its output. It belongs at its input, z.",
        SLIP,
        slope=lambda z: 1.7159 * 2 / 3 * tanh_slope(ops.scaled_tanh(z)),
    ),
    slip(
        "coefficient left out",
        "A subsampling layer's dx is multiplied by its coefficient.",
        DETAIL,
        SUBSAMPLINGS,
        weight_backwards=np.ones_like,
    ),
    slip(
        "mean for sum",
        "A subsampling layer's dx is not divided by 4.",
        DETAIL,
        spread=lambda grad: spread(grad) / 4,
    ),
    slip(
        "gradient tiled",
        "Each gradient of a subsampling layer goes to its own block. np.tile lays whole maps side by side.",
        DETAIL,
        spread=lambda grad: np.tile(grad, (2, 2)),
    ),
]


def agreement(expected, given):
    """Count the arrays that are right but for a factor, and count again those that are right."""
    pairs = [(expected[0], given[0])]
    for name, pair in given[1].items():
        pairs += zip(expected[1][name], pair)
    return sum(is_multiple(*pair) + close(*pair) for pair in pairs)


def find_slips(case, given):
    """Return the slips that account for most of a result, adding the best one while any helps."""
    found = []
    while True:
        expected = both_ways(*case, found)
        candidates = BACKWARDS if is_multiple(expected[0], given[0]) else FORWARDS
        scores = {each: agreement(both_ways(*case, [*found, each]), given) for each in candidates}
        best = max(scores, key=scores.get)
        if scores[best] <= agreement(expected, given):
            return found
        found.append(best)


def runs_the_network(answer, x, labels, network):
    """Return whether the penalties depend on the first layer, as no guess does."""
    weight, bias = network["C1"]
    networks = network, network, network | {"C1": (weight, bias + 1)}
    first, again, changed = (run(answer, x, labels, each)[0] for each in networks)
    return np.array_equal(first, again) and not np.array_equal(first, changed)


def unknown_fault(right, gradients):
    """Return the fault of the first layer, from the top, whose gradients are wrong, if any is."""
    wrong = [name for name, pair in gradients.items() if not all(map(close, right[name], pair))]
    if not wrong:
        return None
    name = wrong[0]
    dweight, dbias = gradients[name]
    # The gradient that reaches a layer is right if either of its own is, but for a factor.
    reached = sum(any(map(is_multiple, right[each], pair)) for each, pair in gradients.items())
    credit = DETAIL if reached == len(gradients) else SLIP if reached else MOST
    if dweight is None or dbias is None:
        message = f"gradients[{name!r}] should be (dweight, dbias): finite numbers, in the shapes of that layer's pair in `network`."
        return Wrong("gradient of the wrong shape", message, credit=credit)
    if close(right[name][1], dbias):
        message = (
            f"{name}'s dbias is right, but not its dweight. That needs the layer's own input, "
            "which is the squashed output of the layer below."
        )
        return Wrong("wrong weight gradient", message, credit=credit)
    if close(right[name][0], dweight):
        message = f"{name}'s dweight is right, but not its dbias, which is a sum over the images and the positions."
        return Wrong("wrong bias gradient", message, credit=credit)
    message = (
        f"From the top, {name} is the first layer whose dbias is wrong, and that is only a sum of "
        f"the gradient at its output. So look just above: at {name}'s squashing, and at the dx that enters it."
    )
    return Wrong("wrong gradient arrives", message, credit=credit)


def faults(answer, case):
    """Yield each fault of the answer once, allowing for the slips that come before it."""
    given = penalties, gradients = run(answer, *case)
    expected = both_ways(*case, [])
    is_right = agreement(expected, given) == 2 * (1 + 2 * len(gradients))
    slips = [] if is_right else find_slips(case, given)
    for name in dict.fromkeys(each.name for each in slips):
        alike = [each for each in slips if each.name == name]
        message = "\n".join(dict.fromkeys(each.message for each in alike))
        yield Wrong(name, message, credit=min(each.credit for each in alike))
    right_penalties, right_gradients = both_ways(*case, slips)
    if not close(right_penalties, penalties):
        if shared.is_alike(penalties, right_penalties):
            credit = SLIP
        else:
            credit = HALF if runs_the_network(answer, *case) else 0
        yield Wrong(
            "forward pass wrong",
            "The penalties are not LeNet-5's, so the gradients have not been looked at. Does "
            "each of the six layers end in the squashing? Do S2 and S4 add their blocks up?",
            {"expected": expected[0].round(1), "yours": penalties.round(1)},
            credit=credit,
        )
    elif fault := unknown_fault(right_gradients, gradients):
        yield fault
    if missing := [name for name in TOP_DOWN if name not in gradients]:
        so_far = (
            f"Right so far: {shared.listed(['the penalties', *gradients])}. " if is_right else ""
        )
        yield Wrong(
            "layer missing",
            f"{so_far}The dict has no gradients for {shared.listed(missing)} yet.",
            credit=FORWARD_SHARE + (1 - FORWARD_SHARE) * len(gradients) / len(TOP_DOWN),
        )


def by_name(pairs):
    return {f"{name}[{i}]": pairs[name][i] for name in TOP_DOWN for i in (0, 1)}


def lesson(answer, x, label, network):
    """Train `network` on one image with the learner's gradients: its penalties at each step."""
    adam = nn.Adam(RATE)
    for _ in range(STEPS + 1):
        penalties, gradients = run(answer, x, label, network)
        yield penalties[0]
        adam.step(by_name(network), by_name(gradients))


def judge(answer, rng):
    if not callable(answer):
        raise Wrong(None, "The answer should be a function of x, labels and a network.")
    model, images, all_labels = trained()
    labels = np.arange(10)
    digits = images[[rng.choice(np.flatnonzero(all_labels == label)) for label in labels]]
    upright, mirrored = (model.prepare(x).astype(float) for x in (digits, digits[:, :, ::-1]))
    reject_if_any(faults(answer, (mirrored[COMPARED], labels[COMPARED], plain(model))))

    read_as = run(answer, upright, labels, plain(model))[0].argmin(axis=1)
    penalties = model.forward(mirrored)
    worst = (penalties.diagonal() - penalties.min(axis=1)).argmax(keepdims=True)
    before, *_, after = lesson(answer, mirrored[worst], worst, plain(model))
    label = worst[0]
    return (
        "Your penalties and all 60,000 gradients are LeNet-5's. Through your functions it read "
        f"{(read_as == labels).sum()} of these ten digits correctly.\n"
        f"It took the mirrored {label} for {before.argmin()}. Then {STEPS} steps on your gradients "
        f"moved the penalty for {label} from {before[label]:.0f} to {after[label]:.0f}, "
        f"and now it answers {after.argmin()}.",
        {f"{true} read as {read_as[true]}": digits[true] for true in labels}
        | {"in a mirror": digits[label, :, ::-1]},
    )


FORBIDDEN = [*shared.CONVOLUTION, *shared.POOLING]
