"""Train to a budget

You have one pass over 2,000 digits, and SGD. Choose a learning rate, a momentum and a batch size of
at least 8, with which the modern LeNet then reads at least 90% of 1,000 other digits. Your settings
are tried by this code:

```python
(images, labels), _ = cnnlab.load_mnist()
model = cnnlab.modern_lenet(seed=0)
sgd = cnnlab.nn.SGD(lr, momentum)
cnnlab.fit(model, images[:2000], labels[:2000], 1, batch_size, optimizer=sgd)
model.accuracy(images[2000:3000], labels[2000:3000])
```

Any settings that reach the target will pass. Change one at a time, and note what you learn from
each.
"""

from functools import cache

from cnnlab import nn
from cnnlab.checks import Wrong, as_fields
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SLIP, SOME
from cnnlab.data.bundled import load_mnist

POINTS = 3
DIFFICULTY = 2

ANSWER = {"lr": 0.05, "momentum": 0.7, "batch_size": 16}

WHY = r"""
With the digits fixed, what is scarce is steps. Batches of 64 give 32 of them, and batches of 16
give 125, each noisier but good enough. A steady gradient is multiplied by
$\text{lr} / (1 - \text{momentum})$, so that is the number to search, and here 0.1 to 0.2 does well.
Notice that you have been tuning on those 1,000 digits. They came from the training set, which
leaves the test set fit to judge the result.
"""

HINTS = [
    "The digits are fixed, but the number of steps is not.",
    "Think of lr / (1 - momentum) as the real rate, and search it by factors of three.",
]

# of the recipe: digits to train on, and the accuracy to reach
DIGITS = 2000
TARGET = 0.90
SMALLEST_BATCH = 8
# The credit for a miss, by the accuracy that it reaches.
NEAR_MISSES = {0.88: SLIP, 0.85: MOST, 0.8: HALF, 0.6: SOME, 0.4: MISUNDERSTANDING}


@cache
def digits():
    """Those to train on, and then 1,000 for validation. The test set stays out of it."""
    images, labels = load_mnist()[0]
    return images[: DIGITS + 1000].copy(), labels[: DIGITS + 1000]


@cache
def accuracy_after(lr, momentum, batch_size):
    images, labels = digits()
    model = nn.modern_lenet(seed=0)
    sgd = nn.SGD(lr, momentum)
    nn.fit(model, images[:DIGITS], labels[:DIGITS], 1, batch_size, optimizer=sgd, progress=False)
    return model.accuracy(images[DIGITS:], labels[DIGITS:])


def judge(answer, rng):
    lr, momentum, size = map(float, as_fields(answer, lr=(), momentum=(), batch_size=()))
    if lr <= 0 or not 0 <= momentum < 1 or size % 1 or not 1 <= size <= DIGITS:
        raise Wrong(
            "a setting out of range",
            "lr should be above 0, momentum at least 0 and below 1, and batch_size a whole "
            f"number from {SMALLEST_BATCH} to {DIGITS}.",
        )
    try:
        accuracy = accuracy_after(lr, momentum, max(int(size), SMALLEST_BATCH))
    except FloatingPointError:
        raise Wrong("steps too large", "The loss overflowed. Try a far smaller lr.") from None
    credit = max((share for least, share in NEAR_MISSES.items() if accuracy >= least), default=0)
    if size < SMALLEST_BATCH:
        message = f"batch_size should be at least {SMALLEST_BATCH}."
        raise Wrong("a setting out of range", message, credit=HALF * credit)
    steps = -(-DIGITS // int(size))
    stride = lr / (1 - momentum)
    report = f"After {steps} steps it reads {accuracy:.1%} of the validation digits."
    if accuracy >= TARGET:
        return report
    if steps < 50:
        report += " The same digits could be made to give more steps."
        if 0.01 <= stride <= 1:
            raise Wrong("too few steps", report, credit=credit)
    if stride > 0.5:
        message = f"{report} With this lr and momentum, a steady gradient is multiplied by {stride:.2g}. Make that smaller."
        raise Wrong("steps too large", message, credit=credit)
    if stride < 0.05:
        raise Wrong("steps too small", f"{report} It has not had time to get far.", credit=credit)
    raise Wrong(
        None,
        f"{report} Change one setting by a factor of two, and see which way it goes.",
        credit=credit,
    )
