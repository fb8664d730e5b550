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
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, SLIP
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


def judge(answer, rng):
    kernel, bias = as_fields(answer, kernel=(3, 3), bias=())
    patches = np.array(list(np.ndindex((2,) * 9))).reshape(-1, 3, 3)
    z = (patches * kernel).sum(axis=(1, 2)) + bias
    z[np.abs(z) <= 1e-9 * np.abs(kernel).max()] = 0  # 0.1 + 0.1 + 0.1 - 0.3 is not quite 0
    wanted = (patches == CORNER).all(axis=(1, 2))
    if z[wanted] > z[~wanted].max() + 1e-9 and (z > 0).sum() != 1:
        if z[wanted] <= 0:
            message = f"The kernel is good, but on the corner z is {z[wanted][0]:g}: not above 0."
            raise Wrong("bias too low", message, credit=SLIP)
        message = f"The kernel is good, but with this bias {(z > 0).sum() - 1} other patches are above 0 too."
        raise Wrong("bias too high", message, credit=SLIP)
    if z[wanted] <= 0:
        if (z > 0).sum() == 1 and (patches[z > 0] == np.flip(CORNER)).all():
            raise Wrong(
                "flipped kernel", "It finds the opposite corner. A CNN does not flip.", credit=HALF
            )
        raise Wrong(
            "misses the corner", f"On the corner itself z is {z[wanted][0]:g}: not above 0."
        )
    alarms = patches[(z > 0) & ~wanted]
    if len(alarms):
        nearest = min(alarms, key=lambda patch: int((patch != CORNER).sum()))
        extra = (nearest > CORNER).any()
        raise Wrong(
            "extra ink goes unpunished" if extra else "fires on part of the corner",
            f"It fires on the corner, but also on {len(alarms)} of the other 511 patches. "
            + (
                "Ink in the wrong place must cost enough."
                if extra
                else "Every pixel of its ink must count."
            ),
            {"one false alarm": nearest, "your kernel": kernel},
            credit=MISUNDERSTANDING
            if len(alarms) < 32
            else 0,  # then it does pick out the corner's ink
        )
    return "It fires on the corner, and on none of the other 511 patches."
