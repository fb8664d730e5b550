"""The whole network, forwards and backwards

Join your functions into the network in the table at the top. Write the ReLUs yourself, and flatten
with `reshape(N, -1)`. `x` is `(N, 1, 28, 28)`, with values from 0 to 1.

Return the loss, and a dict of gradients with the same keys as `params`. If some are wrong, look
first at the one that the backward pass meets first.
"""

from contextlib import suppress

import numpy as np

from cnnlab import ops
from cnnlab.checks import Wrong, as_array
from cnnlab.checks.credit import DETAIL, HALF, MOST, SLIP, SOME
from cnnlab.checks.form import borrow

POINTS = 5
DIFFICULTY = 3

NEEDS = [
    "own_dense",
    "own_dense_backward",
    "own_conv",
    "own_conv_backward",
    "own_pool",
    "own_pool_backward",
    "own_loss",
]
(
    own_dense,
    own_dense_backward,
    own_conv,
    own_conv_backward,
    own_pool,
    own_pool_backward,
    own_loss,
) = (getattr(borrow(name), name) for name in NEEDS)


def own_gradients(params, x, labels):
    """Return (loss, grads)."""
    # What the backward pass will need, by layer.
    inputs = {}
    outputs = {}
    for name in "conv1", "conv2":
        inputs[name] = x
        z = own_conv(x, params[f"{name}.weight"], params[f"{name}.bias"])
        outputs[name] = np.maximum(z, 0)
        x = own_pool(outputs[name])
    last_volume = x.shape
    x = x.reshape(len(x), -1)
    for name in "dense1", "dense2", "dense3":
        inputs[name] = x
        z = own_dense(x, params[f"{name}.weight"], params[f"{name}.bias"])
        x = z if name == "dense3" else np.maximum(z, 0)
        outputs[name] = x

    loss, grad = own_loss(x, labels)
    grads = {}
    for name in "dense3", "dense2", "dense1":
        if name != "dense3":
            grad = grad * (outputs[name] > 0)
        grad, dweight, dbias = own_dense_backward(grad, inputs[name], params[f"{name}.weight"])
        grads[f"{name}.weight"] = dweight
        grads[f"{name}.bias"] = dbias
    grad = grad.reshape(last_volume)
    for name in "conv2", "conv1":
        grad = own_pool_backward(grad, outputs[name]) * (outputs[name] > 0)
        grad, dweight, dbias = own_conv_backward(grad, inputs[name], params[f"{name}.weight"])
        grads[f"{name}.weight"] = dweight
        grads[f"{name}.bias"] = dbias
    return loss, grads


WHY = """
The forward pass keeps each layer's input, and each ReLU's output. The backward pass meets the same
steps in reverse order: in a convolution's block, first the pooling, then the ReLU, then the
convolution. A ReLU's output is positive exactly where its input was, so it can serve as the mask. The
last layer has no ReLU, because scores may be negative.
"""

HINTS = [
    "Write the forward pass first, with a name for every value. Return (loss, params) for now, and "
    "the check will tell you whether the loss is right.",
    "Then go through your forward lines from the last to the first, and write one backward line for "
    "each. Do not forget the ReLUs and the reshape.",
]

shared = borrow("_set")
own_start = borrow("own_start").own_start
FORBIDDEN = shared.READY_MADE
HIDDEN = ("conv1", "conv2", "dense1", "dense2")


def expected(
    params,
    x,
    labels,
    relus=HIDDEN,
    skipped=(),
    gate=None,
    order=(0, 1, 2, 3),
    share=1,
    by_z=False,
    unrectified=(),
):
    """The loss and gradients by cnnlab's operators, or by those with one slip.

    `relus` are the layers that end in a ReLU, and the backward pass misses those in `skipped`.
    With `by_z`, pooling looks for its winners among the sums, before their ReLU. The layers in
    `unrectified` take those sums for their input, going backwards.
    """
    kept = []
    grads = {}
    for name in shared.WEIGHTS:
        w = params[f"{name}.weight"]
        b = params[f"{name}.bias"]
        x = x.transpose(order).reshape(len(x), -1) if name == "dense1" else x
        z = ops.conv2d(x, w, b) if "conv" in name else ops.dense(x, w, b)
        kept.append((name, x, w, z, a := z.clip(0) if name in relus else z))
        x = ops.max_pool2d(a, 2) if "conv" in name else a
    loss = ops.softmax_cross_entropy(x, labels)
    grad = ops.softmax_cross_entropy_backward(x, labels) * share
    for name, x, w, z, a in reversed(kept):
        if "conv" in name:
            grad = ops.max_pool2d_backward(
                grad.reshape(a[..., ::2, ::2].shape), z if by_z else a, 2
            )
        if gate:
            grad = gate(name, grad, z)
        elif name in relus and name not in skipped:
            grad = grad * (z > 0)
        x = kept[list(shared.WEIGHTS).index(name) - 1][3] if name in unrectified else x
        backward = ops.conv2d_backward if "conv" in name else ops.dense_backward
        grad, grads[f"{name}.weight"], grads[f"{name}.bias"] = backward(grad, x, w)
    return loss, grads


def hidden(gate):
    return {"gate": lambda name, grad, z: gate(grad, z) if name in HIDDEN else grad}


GROUPS = [HIDDEN, HIDDEN[:2], HIDDEN[2:], *zip(HIDDEN)]
FORWARDS = [
    (
        "ReLU on the scores",
        "The last layer, dense3, has no ReLU after it.",
        {"relus": shared.WEIGHTS},
    ),
    *(
        (
            "ReLU left out",
            f"The forward pass has no ReLU after {' and '.join(group)}.",
            {"relus": set(HIDDEN) - set(group)},
        )
        for group in GROUPS
    ),
    (
        "flattened in another order",
        "Flatten with reshape(N, -1), with the channels still first.",
        {"order": (0, 2, 3, 1)},
    ),
]
BACKWARDS = [
    *(
        (
            "ReLUs skipped going backwards",
            f"A ReLU passes no gradient back where its input was negative. That is missing for {' and '.join(group)}. Is there a mask, and does it test > 0?",
            {"skipped": group, "by_z": by_z},
        )
        for group in GROUPS
        for by_z in (False, True)
    ),
    (
        "ReLU on the scores",
        "dense3 has no ReLU, so its gradient is not masked.",
        {"gate": lambda name, grad, z: grad * (z > 0)},
    ),
    (
        "ReLU applied to the gradient",
        "Going backwards, ReLU looks at the sign of its own input, and not at that of the gradient.",
        hidden(lambda grad, z: grad.clip(0)),
    ),
    (
        "gradient multiplied by the activation",
        "ReLU's derivative is 1 or 0, and not its output.",
        hidden(lambda grad, z: grad * z.clip(0)),
    ),
    *(
        (
            "layer's input taken before its ReLU",
            f"The backward pass of {' and '.join(group)} is given the sums below it. It needs the input that it had: those sums after their ReLU.",
            {"unrectified": group},
        )
        for group in [("dense2", "dense3"), ("dense2",), ("dense3",)]
    ),
    ("divided by N twice", "own_loss has already divided the gradient by N.", {"share": 1 / 3}),
]


def close(given, right, tolerance=1e-3):
    return np.linalg.norm(given - right) <= tolerance * np.linalg.norm(right)


def is_aligned(given, right):
    """Return whether two vectors are less than 60 degrees apart."""
    return given @ right > np.linalg.norm(given) * np.linalg.norm(right) / 2


def read_gradients(grads):
    """Return those of the answer's gradients that are finite arrays of the right shape."""
    readable = {}
    for name, shape in shared.SHAPES.items():
        with suppress(Wrong):
            readable[name] = as_array(grads.get(name), shape)
    return readable


def credit_for_slip(slip):
    """Return less for a slip that leaves out several ReLUs, which is no oversight."""
    missing = {*slip.get("skipped", ()), *(set(HIDDEN) - set(slip.get("relus", HIDDEN)))}
    if len(missing) == len(HIDDEN):
        return HALF
    return MOST if len(missing) > 1 else SLIP


def reject_loss(their_loss, given, case):
    """Raise Wrong for a wrong loss, with the name of the slip that gives it."""
    params, x, labels = case
    # Half of the credit is for a backward pass that at least starts in the right direction.
    right_start = expected(*case)[1]["dense3.bias"]
    goes_back = len(given) == len(params) and is_aligned(given["dense3.bias"], right_start)
    share = 1 if goes_back else HALF
    for name, message, slip in FORWARDS:
        if close(their_loss, expected(*case, **slip)[0], 1e-5):
            raise Wrong(name, message, credit=credit_for_slip(slip) * share)
    if close(their_loss, expected(params, x / 255, labels)[0], 1e-5):
        raise Wrong("pixels divided by 255", "x already runs from 0 to 1.", credit=DETAIL * share)
    message = "The loss is wrong, so look at the forward pass first."
    raise Wrong("wrong loss", message, credit=HALF if goes_back else 0)


def reject_gradients(given, case):
    """Raise Wrong if any gradient is wrong. The forward pass, and each right one, earn credit."""

    def differing(grads):
        return [key for key in grads if key not in given or not close(given[key], grads[key])]

    wrong = differing(expected(*case)[1])
    if not wrong:
        return
    for name, message, slip in BACKWARDS:
        if not differing(expected(*case, **slip)[1]):
            raise Wrong(name, message, credit=credit_for_slip(slip))
    first = wrong[0]
    if first in given:
        advice = "Look at that layer, and at the steps between it and the layer after it."
    else:
        advice = f"It should be in the dict, as finite numbers of shape {shared.SHAPES[first]}."
    # One slip spoils every gradient after it, so a whole pass that starts rightly earns more.
    share_right = 1 - len(wrong) / len(shared.SHAPES)
    is_whole = len(given) == len(shared.SHAPES) and all(grad.any() for grad in given.values())
    least = MOST if is_whole and share_right else SOME
    raise Wrong(
        "wrong gradient",
        f"The loss is right. Going backwards, the first wrong gradient is {first}. {advice}",
        credit=max(least, SOME + HALF * share_right),
    )


def judge(answer, rng):
    if not callable(answer):
        raise Wrong(None, "The answer should be a function of params, x and labels.")
    for count in 3, 1:
        start = own_start(rng)
        params = {name: w + rng.normal(0, 0.02, w.shape) for name, w in start.items()}
        case = params, rng.random((count, 1, 28, 28)), rng.integers(10, size=count)
        result = answer(*case)
        if not isinstance(result, tuple | list) or len(result) != 2:
            raise Wrong(None, "Return two things: the loss, and a dict of gradients.")
        their_loss = as_array(result[0], ())
        given = read_gradients(result[1]) if isinstance(result[1], dict) else {}
        if not close(their_loss, expected(*case)[0]):
            reject_loss(their_loss, given, case)
        reject_gradients(given, case)
    return "The loss and all 44,426 gradients are right."
