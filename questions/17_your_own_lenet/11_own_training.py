"""Train it

Write the training loop, with your `own_start`, `own_gradients` and `own_step`. It is given
20,000 of MNIST's training digits. `images` is `(20000, 28, 28)`, with whole numbers from 0 to 255,
so divide by 255 and add a channel axis.

Start the velocity at zero, and return the trained parameters. They are put in the network, which reads 10,000 validation digits.
To pass, **it must get more than 97% right, after less than a minute of training.** You choose the
batch size, the learning rate, its schedule and the number of epochs.

You see no result until your function has finished. So first try it yourself, on
1,000 digits from `cnnlab.load_mnist()`. Print the loss, and see how long it takes.
"""

import time

import numpy as np

from cnnlab.checks import Wrong
from cnnlab.checks.credit import DETAIL, HALF, MOST, SLIP
from cnnlab.checks.form import borrow
from cnnlab.checks.judging import reject_if_any
from cnnlab.data.bundled import load_mnist

POINTS = 6
DIFFICULTY = 3

NEEDS = [*borrow("own_gradients").NEEDS, "own_step", "own_start", "own_gradients"]
own_step, own_start, own_gradients = (getattr(borrow(name), name) for name in NEEDS[-3:])


def own_training(images, labels):
    """Return the trained params."""
    params = own_start(0)
    velocity = {name: np.zeros_like(w) for name, w in params.items()}
    rng = np.random.default_rng(0)
    order = np.concatenate([rng.permutation(len(images)) for epoch in range(2)])
    for start in range(0, len(order), 32):
        chosen = order[start : start + 32]
        x = images[chosen, None].astype(np.float32) / 255
        _, grads = own_gradients(params, x, labels[chosen])
        done = start / len(order)
        eta = 0.03 * min(done / 0.1, (1 - done) / 0.9)  # warm up, then fall to zero
        params, velocity = own_step(params, velocity, grads, eta, 0.9)
    return params


WHY = """
One epoch only just passes 97%, and two reach about 98%. The warm-up keeps the first steps from killing ReLUs, and the
falling rate lets the weights settle at the end. Every step, from the pixels to the trained weights,
was computed by a function on this page.

To go further, train on all 60,000 digits for a few epochs, add chapter 9's augmentation, and replace
your optimiser with Adam.
"""

HINTS = [
    "Start with minibatches of 32, a momentum of 0.9 and a learning rate of about 0.02.",
    "If you are just under 97%, let the learning rate fall to zero, or train for a second epoch.",
    "If it is too slow, time each of your layers on a batch of 32. Use float32 throughout.",
]

DIGITS = 20_000
SECONDS = 60
TARGET = 0.97
shared = borrow("_set")
has_blown_up = borrow("_shared").has_blown_up
FORBIDDEN = shared.READY_MADE


def credit_for_accuracy(accuracy):
    for least, credit in (0.965, DETAIL), (0.94, SLIP), (0.85, MOST):
        if accuracy > least:
            return credit
    return HALF


def judge(answer, rng):
    if not callable(answer):
        raise Wrong(None, "The answer should be a function of images and labels.")
    (images, labels), _ = load_mnist()
    wall = time.perf_counter()
    work = time.process_time()
    result = answer(images[:DIGITS], labels[:DIGITS])
    # The lesser of the two clocks, so that neither a busy machine nor many threads count against it.
    seconds = min(time.perf_counter() - wall, time.process_time() - work)
    faults = []
    if isinstance(result, tuple) and result and isinstance(result[0], dict):
        result = result[0]
        message = "Return the parameters alone, with nothing beside them."
        faults.append(Wrong("more than the parameters", message, credit=DETAIL))
    if has_blown_up(result):
        raise Wrong(
            "diverged",
            "The weights have become nan or infinite. Check that the pixels are divided by 255, "
            "and then try a smaller learning rate.",
            credit=HALF,
        )
    params = shared.as_parameters(result)
    model = shared.network({name: w.astype(np.float32) for name, w in params.items()})
    accuracy = model.accuracy(images[-10_000:], labels[-10_000:])
    report = f"Your network reads {accuracy:.2%} of the validation digits."
    if not any(params[f"{name}.bias"].any() for name in shared.WEIGHTS):
        raise Wrong(
            "weights never updated",
            f"{report} Its biases are still all 0. own_step returns new dicts: keep them.",
        )
    if accuracy < 0.3:
        raise Wrong(
            "no better than guessing",
            f"{report} Print the loss as it trains. If it stays near 2.3, try another learning "
            "rate, and check that you divide by 255 and that each image keeps its own label. If it falls, check that you return the newest parameters.",
            credit=HALF,
        )
    if accuracy <= TARGET:
        message = f"{report} It is learning, but it must pass 97%."
        faults.append(Wrong("not accurate enough", message, credit=credit_for_accuracy(accuracy)))
    if seconds > SECONDS:
        message = f"Training took {seconds:.0f} seconds, which is too long."
        faults.append(
            Wrong(None, message if accuracy <= TARGET else f"{report} {message}", credit=SLIP)
        )
    reject_if_any(faults)
    filters = {f"conv1, filter {k}": w[0].round(2) for k, w in enumerate(params["conv1.weight"])}
    return f"{report} You wrote every line of it. Here are the first filters it learned.", filters
