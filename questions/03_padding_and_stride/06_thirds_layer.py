"""Design a layer

Choose one $F$, $S$ and $P$ that turn a width of <<small>> into <<sizes[0][1]>>, *and* a width of <<large>> into <<sizes[1][1]>>, and that
leave no column of either input unread. Any choice that does so will pass.
"""

import numpy as np

from cnnlab.checks import Wrong, as_fields
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, SOME
from cnnlab.checks.form import borrow, require, vary

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 2
stride = vary(3, [2, 3, 4, 5])
small = stride * vary(9, range(6, 11))
large = stride * vary(13, range(11, 20)) + 1
extra = vary(0, range(-1, 3))  # outputs, beyond the width divided by the stride and rounded up
sizes = [(small, small // stride + extra), (large, large // stride + 1 + extra)]
surplus = extra * stride - 1  # 2P - F
# The smallest such layer whose last window reaches the last column of the smaller input.
padding = max(stride - 1, stride + surplus)

ANSWER = {"F": 2 * padding - surplus, "S": stride, "P": padding}
require(ANSWER["F"] <= 12)

WHY = """
The second input has <<large - small>> more columns and gives <<sizes[1][1] - sizes[0][1]>> more outputs, which
$S = <<stride>>$ can do. Then <<small>> needs $2P - F$ to be from $<<surplus - stride + 1>>$ to $<<surplus>>$,
and <<large>> needs it to be from $<<surplus>>$ to $<<surplus + stride - 1>>$. So $2P - F = <<surplus>>$. On the
smaller input, the last window then stops $S - 1 = <<stride - 1>>$ short of the padded edge, so $P$ must be
at least <<stride - 1>>, or a column is lost. And $F$ must be at least $S$, or the windows leave gaps.
"""

HINTS = [
    "The stride sets the ratio of the sizes. With it fixed, what must 2P - F be?",
    "A small layer that gives the sizes may leave a column unread. If so, try a larger one.",
]

influence = borrow("pixel_influence").influence


def check_sizes(f, s, p):
    misfits = [(n, wanted) for n, wanted in sizes if shared.size(n, f, s, p) != wanted]
    if not misfits:
        return
    size, wanted = misfits[0]
    message = f"It turns a width of {size} into {shared.size(size, f, s, p)}, not {wanted}."
    if all(shared.size(n + p, f, s) == wanted for n, wanted in sizes):
        raise Wrong(
            "padding counted once",
            f"{message} It would fit if P zeros went on one side, but they go on each.",
            credit=HALF,
        )
    if len(misfits) == 1:
        raise Wrong("one width only", f"{message} It suits the other width.", credit=SOME)
    raise Wrong("wrong size", message, credit=MISUNDERSTANDING if s == stride else 0)


def check_every_column_is_read(size, f, s, p):
    unread = np.flatnonzero(influence(size, np.ones(f), s, p) == 0)
    if not len(unread):
        return
    seen = f"The sizes fit, but of {size} columns it never reads column {unread[-1]}."
    if f < s:
        message = f"{seen} A stride larger than F leaves gaps."
        raise Wrong("gaps between the windows", message, credit=SOME)
    message = f"{seen} The last window stops short of the edge."
    raise Wrong("pixels never read", message, credit=HALF)


def judge(answer, rng):
    fields = as_fields(answer, F=(), S=(), P=())
    f, s, p = map(int, fields)
    if [f, s, p] != fields or min(f, s, p + 1) < 1 or max(f, s, p) > 27:
        raise Wrong(None, "F and S are whole numbers from 1 to 27, and P is one from 0 to 27.")
    check_sizes(f, s, p)
    for size, _ in sizes:
        check_every_column_is_read(size, f, s, p)
    return "Both sizes fit, and every column is read."
