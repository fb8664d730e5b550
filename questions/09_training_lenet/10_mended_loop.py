"""Mend a run

A friend has 3,000 digits, read from ten folders, and has written the loop below to train LeNet on
them. The gradients are right and the optimiser is sensible, yet it learns nothing. Run it,
and see.

There are two faults, and the first hides the second. Track them down with the chapter's checks.
Then copy the loop into `mended_loop`, and mend it until the network reads **at least 80%** of 1,000
other digits. Any repair that does so will pass, except calling `cnnlab.fit`.
"""

import numpy as np

import cnnlab
from cnnlab import nn
from cnnlab.checks import Wrong
from cnnlab.checks.credit import HALF, MOST, SLIP
from cnnlab.checks.form import borrow

POINTS = 4
DIFFICULTY = 2
REPAIR = True
FORBIDDEN = ["cnnlab.fit"]
TARGET = 0.8
NEARLY = 0.7
ABOVE_CHANCE = 0.3
shared = borrow("_shared")


def friends_digits():
    """Return 3,000 images and their labels, as they came out of the folders."""
    (images, labels), _ = cnnlab.load_mnist()
    by_folder = np.argsort(labels[:3000], kind="stable")
    return images[by_folder], labels[by_folder]


def friends_loop(images, labels):
    model = cnnlab.modern_lenet(seed=0)
    optimizer = nn.SGD(0.02, momentum=0.9)
    bordered = np.pad(images, ((0, 0), (2, 2), (2, 2)))
    x = bordered[:, None].astype(np.float32)
    for step, batch in enumerate(np.arange(3000).reshape(100, 30)):
        values = model.activations(x[batch])
        loss, grad = nn.cross_entropy(values[-1], labels[batch])
        optimizer.step(model.parameters, model.backward(grad, values))
        if step % 15 == 0:
            print(f"step {step:>2}: loss {loss:.3g}")
    return dict(model.parameters)


GIVEN = f"""from cnnlab import nn


{shared.source_of(friends_digits, friends_loop)}


with np.errstate(all="ignore"):  # no warnings about overflow
    friends_loop(*friends_digits())"""


def mended_loop(images, labels):
    """Train a modern LeNet on the friend's digits. Return dict(model.parameters)."""
    model = cnnlab.modern_lenet(seed=0)
    optimizer = nn.SGD(0.02, momentum=0.9)
    x = model.prepare(images)  # bordered, and scaled to run from 0 to 1
    order = np.random.default_rng(0).permutation(3000)
    for batch in order.reshape(100, 30):
        values = model.activations(x[batch])
        _, grad = nn.cross_entropy(values[-1], labels[batch])
        optimizer.step(model.parameters, model.backward(grad, values))
    return dict(model.parameters)


WHY = """
The first loss is in the hundreds, where it should be near 2.3. No step has been taken yet, so the
learning rate is innocent: the pixels are still 0 to 255. Scale them, and the second fault shows.
Plot the loss at every step, and it leaps about every tenth. The digits came folder by folder, so ten
minibatches teach "it is always 0", the next ten "it is always 1", and each lesson undoes the last.
Shuffle the images and the labels together, or deal the classes out in turn, and the same hundred
steps read about nine digits in ten.
"""

HINTS = [
    "What should the first loss be, with ten classes? What could spoil it before any step?",
    "Once the first loss is below 5, plot the loss at every step. What happens where it leaps?",
    "Print the labels of a few minibatches.",
]


def accuracy_of(parameters):
    """Return the validation accuracy of a trained network, or 0 if it has blown up."""
    if shared.has_blown_up(parameters):
        return 0
    model = shared.with_parameters(cnnlab.modern_lenet(), parameters)
    (all_images, all_labels), _ = cnnlab.load_mnist()
    try:
        return model.accuracy(all_images[-1000:], all_labels[-1000:])
    except FloatingPointError:
        return 0


def would_pass(loop, images, labels):
    """Return whether a loop passes on data from which one of the two traps has been removed."""
    try:
        return accuracy_of(loop(images, labels)) >= TARGET
    except Wrong:  # it need not accept such data
        return False


def saw_scaled_pixels(parameters):
    """Return whether a network was trained on pixels of about 1, and not of about 255.

    In the first layer, a weight's gradient is the bias's times a pixel. So the distances that
    the two have moved give the size of the pixels, whatever the learning rate was.
    """
    start = cnnlab.modern_lenet(seed=0).parameters
    weights_moved = np.abs(parameters["conv1.weight"] - start["conv1.weight"]).mean()
    biases_moved = np.abs(parameters["conv1.bias"] - start["conv1.bias"]).mean()
    return weights_moved < 10 * biases_moved


def judge(answer, rng):
    if not callable(answer):
        raise Wrong(None, "The answer should be a function of images and labels.")
    images, labels = friends_digits()
    parameters = shared.parameters_of(answer(images, labels))
    accuracy = accuracy_of(parameters)
    report = f"Your network reads {accuracy:.0%} of the validation digits."
    if accuracy >= TARGET:
        return f"{report} Both faults are mended."
    if accuracy >= NEARLY:
        raise Wrong(
            "just short",
            f"{report} It is learning. Check the first loss, the rate and the number of steps.",
            credit=SLIP,
        )
    if accuracy == 0:
        report = "Your network's numbers have overflowed."
    order = np.random.default_rng(1).permutation(len(images))
    if would_pass(answer, images[order], labels[order]):
        raise Wrong(
            "minibatches of one class",
            f"{report} One fault is mended. For the other, look at what each minibatch holds.",
            credit=HALF,
        )
    if would_pass(answer, images / 255, labels):
        raise Wrong(
            "pixels not scaled",
            f"{report} One fault is mended. For the other, look at the very first loss.",
            credit=HALF,
        )
    if accuracy >= ABOVE_CHANCE:
        raise Wrong(
            "learns slowly",
            f"{report} Check the first loss, and go back to the friend's optimiser.",
            credit=HALF,
        )
    if accuracy > 0 and saw_scaled_pixels(parameters):
        raise Wrong(
            "scaled, but does not learn",
            f"{report} One fault is mended. Look at what each minibatch holds: has each image "
            "kept its own label?",
            credit=MOST,
        )
    raise Wrong("does not learn", f"{report} Check the first loss, and then read the loss curve.")
