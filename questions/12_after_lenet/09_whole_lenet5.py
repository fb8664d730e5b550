"""LeNet-5, from end to end

In set 7 you ran LeNet-5 forwards. Now run it both ways, on a batch, through nothing but your own
functions. Your penalties and gradients are compared with the real ones. Then your function reads ten of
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
from itertools import islice

import numpy as np

from cnnlab import nn, ops
from cnnlab.checks import Wrong, as_fields
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, SLIP
from cnnlab.checks.form import borrow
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


def run(answer, x, labels, network):
    """Call the learner's function, and make sure of the shapes of all that it returns."""
    result = answer(x, labels, network)
    if not isinstance(result, tuple | list) or len(result) != 2:
        raise Wrong(None, "The function should return a pair: (penalties, gradients).")
    penalties, given = result
    if not isinstance(given, Mapping):
        raise Wrong(None, "gradients should be a dict, with a pair for each layer.")
    arrays = {"penalties": penalties}
    shapes = {"penalties": (len(x), 10)}
    for name in TOP_DOWN:
        pair = given.get(name, (0 * network[name][0], 0 * network[name][1]))
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise Wrong(None, f"gradients[{name!r}] should be a pair: (dweight, dbias).")
        for part, array, like in zip(("dweight", "dbias"), pair, network[name]):
            arrays[f"{name}'s {part}"] = array
            shapes[f"{name}'s {part}"] = like.shape
    penalties, *parts = as_fields(arrays, **shapes)
    pairs = zip(TOP_DOWN, zip(parts[::2], parts[1::2]))
    return penalties, {name: pair for name, pair in pairs if name in given}


def close(right, given):
    """Equal but for rounding, which goes by the largest number in the array."""
    return bool(np.abs(given - right).max() <= 2e-3 * np.abs(right).max())


def with_slip(x, labels, network, bare=(), gains=(1.7159, 2 / 3), area=4, slope=None, **back):
    """Yield the penalties and then each layer's dbias, from the top down, with one slip.

    The layers in `bare` have no squashing. Going backwards, those in `skip` have none, and `C` or `S`
    changes the weights that such a layer sends its gradient through.
    """
    outer, inner = gains
    kept = []
    for name in reversed(TOP_DOWN):
        w, b = network[name]
        if "S" in name:
            z = area * ops.avg_pool2d(x, 2) * w[:, None, None] + b[:, None, None]
        else:
            w = w if w.ndim == 4 else w[:, :, None, None]
            z = ops.conv2d(x, w, b)
        kept.append((name, x, w, z))
        x = z if name in bare else outer * np.tanh(inner * z)
    yield ((x[:, None, :, 0, 0] - network["codes"]) ** 2).sum(axis=2)
    grad = 2 * (x - network["codes"][labels, :, None, None]) / len(x)
    for name, x, w, z in reversed(kept):
        if name not in back.get("skip", ()):
            grad = grad * (slope(z) if slope else ops.scaled_tanh_backward(1 + 0 * z, z))
        yield grad.sum((0, 2, 3))
        w = back.get(name[0], np.asarray)(w)
        if "S" in name:
            grad = np.kron(grad * w[:, None, None], np.ones((2, 2)))
        else:
            grad = ops.conv2d_backward(grad, x, w)[0]


def tanh_slope(z):
    return 1 - np.tanh(2 * z / 3) ** 2


def no_squashing(*names):
    return (
        "a squashing left out",
        f"The squashing is missing after {' and '.join(names)}.",
        {"bare": names},
    )


def no_slope(name):
    message = f"The gradient has not been multiplied by the derivative of {name}'s squashing."
    return "a squashing skipped going backwards", message, {"skip": [name]}


def wrong_slope(name, message, slope):
    return name, message, {"slope": slope}


FORWARDS = [
    *(no_squashing(*names) for names in [("S2", "S4"), *zip(TOP_DOWN)]),
    ("mean for sum", "S2 and S4 add their blocks up.", {"area": 1}),
    *(
        (
            "a factor of the squashing wrong",
            "The squashing has 1.7159 before the tanh, and 2/3 inside it.",
            {"gains": gains},
        )
        for gains in [(1, 1), (1.7159, 1), (1, 2 / 3)]
    ),
]
BACKWARDS = [
    *map(no_slope, TOP_DOWN),
    *(
        wrong_slope(
            "a factor of the derivative lost",
            "The squashing's derivative has both its factors: the one before the tanh, and the one inside.",
            lambda z, factor=factor: factor * tanh_slope(z),
        )
        for factor in (1, 1.7159, 2 / 3)
    ),
    *(
        wrong_slope(
            "derivative from the activation",
            "1 - a**2 is the derivative of a plain tanh. Here a has a gain, so use the tanh itself.",
            lambda z, factor=factor: factor * (1 - ops.scaled_tanh(z) ** 2),
        )
        for factor in (1, 1.7159 * 2 / 3)
    ),
    wrong_slope(
        "derivative at the wrong place",
        "The squashing's derivative is taken at its output. It belongs at its input, z.",
        lambda z: 1.7159 * 2 / 3 * tanh_slope(ops.scaled_tanh(z)),
    ),
    wrong_slope(
        "factor of two lost",
        "Differentiate the penalty's square again.",
        lambda z: 1.7159 / 3 * tanh_slope(z),
    ),
    (
        "coefficient left out",
        "A subsampling layer's dx is multiplied by its coefficient.",
        {"S": np.ones_like},
    ),
    ("mean for sum", "A subsampling layer's dx is not divided by 4.", {"S": lambda w: w / 4}),
    (
        "flipped kernel",
        "A convolution's dx is that of its filters reversed.",
        {"C": lambda w: np.flip(w, (2, 3))},
    ),
]


def diagnose(slips, case, depth, given, so_far=""):
    """Name the slip, if any, whose result number `depth` is the one given."""
    for name, message, slip in slips:
        if close(next(islice(with_slip(*case, **slip), depth, None)), given):
            raise Wrong(name, f"{so_far} {message}".strip(), credit=HALF)


def compare(answer, model, x, labels):
    """Reject the answer at the first layer, from the top, at which it parts from cnnlab's."""
    penalties, gradients = run(answer, x, labels, plain(model))
    values = model.activations(x)
    if not close(values[-1], penalties):
        diagnose(FORWARDS, (x, labels, plain(model)), 0, penalties)
        raise Wrong(
            "forward pass wrong",
            "The penalties are not LeNet-5's, so the gradients have not been looked at. Does "
            "each of the six layers end in the squashing? Do S2 and S4 add their blocks up?",
            {"expected": values[-1].round(1), "yours": penalties.round(1)},
            credit=HALF if shared.is_alike(penalties, values[-1]) else 0,
        )
    right = model.backward(np.eye(10)[labels] / len(x), values)
    for done, name in enumerate(TOP_DOWN):
        so_far = f"Right so far: {', '.join(['the penalties', *TOP_DOWN[:done]])}."
        if name not in gradients:
            raise Wrong(
                "layer missing",
                f"{so_far} There are no gradients for {name} yet.",
                credit=MISUNDERSTANDING,
            )
        dweight, dbias = gradients[name]
        wanted = right[f"{name}.weight"]
        if close(len(x) * wanted, dweight):
            raise Wrong(
                "sum for mean", f"{so_far} {name}'s dweight is N times too large.", credit=SLIP
            )
        if not close(right[f"{name}.bias"], dbias):
            diagnose(BACKWARDS, (x, labels, plain(model)), done + 1, dbias, so_far)
            raise Wrong(
                "wrong gradient arrives",
                f"{so_far} {name}'s dbias is wrong, and that is only a sum of the gradient at its "
                f"output. So look just above: at {name}'s squashing, and at the dx that enters it.",
                credit=MISUNDERSTANDING,
            )
        if close(wanted, dweight):
            continue
        if name == "C3" and close(wanted, dweight * C3_TABLE[:, :, None, None]):
            message = f"{so_far} C3's missing kernels have gradients, so they would start to grow."
            raise Wrong("missing kernels trained", message, credit=SLIP)
        raise Wrong(
            "wrong weight gradient",
            f"{so_far} {name}'s dbias is right too, but not its dweight. That needs the layer's "
            "own input, which is the squashed output of the layer below.",
            credit=HALF,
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
    compare(answer, model, mirrored[[3, 7]], labels[[3, 7]])

    read = run(answer, upright, labels, plain(model))[0].argmin(axis=1)
    penalties = model.forward(mirrored)
    worst = (penalties.diagonal() - penalties.min(axis=1)).argmax(keepdims=True)
    before, *_, after = lesson(answer, mirrored[worst], worst, plain(model))
    label = worst[0]
    return (
        "Your penalties and all 60,000 gradients are LeNet-5's. Through your functions it read "
        f"{(read == labels).sum()} of these ten digits correctly.\n"
        f"It took the mirrored {label} for {before.argmin()}. Then {STEPS} steps on your gradients "
        f"moved the penalty for {label} from {before[label]:.0f} to {after[label]:.0f}, "
        f"and now it answers {after.argmin()}.",
        {f"{true} read as {read[true]}": digits[true] for true in labels}
        | {"in a mirror": digits[label, :, ::-1]},
    )


FORBIDDEN = [*shared.CONVOLUTION, *shared.POOLING]
