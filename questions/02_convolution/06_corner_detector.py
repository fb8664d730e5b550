r"""Design a corner detector

If each pixel of a 3×3 patch is 0 or 1, there are 512 such patches. Choose a 3×3 kernel and a bias whose
output is above zero on this patch, the <<place>> corner of a <<arm>> of ink, and on none of the other
511:

$$
<<CORNER>>
$$

Any kernel and bias that do the job will pass.
"""

import numpy as np

from cnnlab.checks import Wrong, as_fields
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SLIP, SOME
from cnnlab.checks.form import vary

POINTS = 2
DIFFICULTY = 2
top_left = np.array([[0, 0, 0], [0, 1, 1], [0, 1, 1]])
turns = vary(0, range(4))
arm = vary("block", ["block", "line"])
CORNER = np.rot90(
    top_left if arm == "block" else np.array([[1, 1, 1], [1, 0, 0], [1, 0, 0]]), turns
)
place = ["top left", "bottom left", "bottom right", "top right"][turns]
ink = int(CORNER.sum())

ANSWER = {"kernel": 2 * CORNER - 1, "bias": 0.5 - ink}

WHY = """
With $+1$ where the corner has ink and $-1$ where it has none, the corner's weighted sum is <<ink>>, and
every pixel that differs from the corner costs 1. So no other patch scores more than <<ink - 1>>, and a bias
of $<<0.5 - ink>>$ puts zero between the two. The kernel says what to look for, and the bias how close a
match must be. Zeros in place of the $-1$s would not do: a solid block of ink would score <<ink>> as well.
"""

HINTS = [
    "Choose weights for which no patch scores as much as the corner does.",
    "Reward ink where the corner has it, and punish ink where it has none.",
    "Find the best score and the second best. The bias puts zero between them.",
]


PATCHES = np.array(list(np.ndindex((2,) * 9))).reshape(-1, 3, 3)
IS_CORNER = (PATCHES == CORNER).all(axis=(1, 2))


def judge(answer, rng):
    kernel, bias = as_fields(answer, kernel=(3, 3), bias=())
    z = (PATCHES * kernel).sum(axis=(1, 2)) + bias
    z[np.abs(z) <= 1e-9 * np.abs(kernel).max()] = 0  # 0.1 + 0.1 + 0.1 - 0.3 is not quite 0
    on_corner = z[IS_CORNER].item()
    alarms = PATCHES[(z > 0) & ~IS_CORNER]
    if on_corner > 0 and not len(alarms):
        return "It fires on the corner, and on none of the other 511 patches."
    if on_corner > z[~IS_CORNER].max() + 1e-9:
        raise wrong_bias(bias, on_corner, alarms)
    if len(alarms) == 1 and on_corner <= 0 and (alarms == np.flip(CORNER)).all():
        message = "It finds the opposite corner. A CNN does not flip."
        raise Wrong("flipped kernel", message, credit=HALF)
    if on_corner <= 0:
        message = f"On the corner itself z is {on_corner:g}: not above 0."
        raise Wrong("misses the corner", message, credit=credit_for_shape(kernel))
    raise false_alarms(kernel, alarms)


def wrong_bias(bias, on_corner, alarms):
    """Return the rejection of a kernel that some other bias would make right."""
    # A bias of 0 is no attempt at a threshold.
    if on_corner <= 0:
        message = f"The kernel is good, but on the corner z is {on_corner:g}: not above 0."
        return Wrong("bias too low", message, credit=SLIP if bias else HALF)
    message = f"The kernel is good, but with this bias it fires on {len(alarms)} of the other 511 patches."
    return Wrong("bias too high", message, credit=MOST if bias else HALF)


def false_alarms(kernel, alarms):
    """Return the rejection of a kernel that no bias would make right."""
    nearest = min(alarms, key=lambda patch: int((patch != CORNER).sum()))
    pictures = {"one false alarm": nearest, "your kernel": kernel}
    seen = f"It fires on the corner, but also on {len(alarms)} of the other 511 patches."
    if len(alarms) < 8:
        credit = HALF
    elif len(alarms) < 32:  # as few as fire on the corner's ink, whatever lies beside it
        credit = SOME
    else:
        credit = credit_for_shape(kernel)
    if (nearest > CORNER).any():
        message = f"{seen} Ink in the wrong place must cost enough."
        return Wrong("extra ink goes unpunished", message, pictures, credit)
    message = f"{seen} Every pixel of its ink must count."
    return Wrong("fires on part of the corner", message, pictures, credit)


def credit_for_shape(kernel):
    """Return a little credit if the kernel's largest weights lie where the corner has ink."""
    has_its_shape = kernel[CORNER == 1].min() > kernel[CORNER == 0].max()
    return MISUNDERSTANDING if has_its_shape else 0
