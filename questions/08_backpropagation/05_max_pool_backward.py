"""Your max pooling's backward pass

Write the backward pass of the max pooling of question 5.3. Its windows may be oblong and may
overlap, and a padded place is never the maximum. Do not use a ready-made pooling, such as cnnlab's.<<rule>>
"""

from functools import partial

import numpy as np

from cnnlab.checks import Mistake, common
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import DETAIL, HALF, MISUNDERSTANDING, MOST, SLIP, SOME
from cnnlab.checks.form import borrow, vary
from cnnlab.shapes import output_size

shared = borrow("_shared")

POINTS = 3
DIFFICULTY = 2
# Which of several equal maxima wins: in words, as the solution's code, and by their indices.
rule, pick, winner = vary(
    ("", "a, b = np.unravel_index(values.argmax(), window)", lambda rows, columns: 0),
    [
        (
            " **In this question a tie goes to the last maximum, reading the window row by row.**",
            "a, b = np.argwhere(values == values.max())[-1]",
            lambda rows, columns: -1,
        ),
        (
            " **In this question a tie goes to the first maximum, reading the window column by column.**",
            "b, a = np.argwhere(values.T == values.max())[0]",
            lambda rows, columns: np.lexsort((rows, columns))[0],
        ),
    ],
)


SOLUTION = '''
def max_pool_backward(grad, x, window, stride, padding):
    """grad is (N, C, OH, OW) and x is (N, C, H, W). Return dx.

    window is (FH, FW), stride is (SH, SW) and padding is a whole number.
    """
    sides = ((0, 0), (0, 0), (padding, padding), (padding, padding))
    padded = np.pad(x.astype(float), sides, constant_values=-np.inf)
    dpadded = np.zeros(padded.shape)
    for n, c, i, j in np.ndindex(grad.shape):
        top = i * stride[0]
        left = j * stride[1]
        values = padded[n, c, top : top + window[0], left : left + window[1]]
        <<pick>>
        dpadded[n, c, top + a, left + b] += grad[n, c, i, j]
    return dpadded[:, :, padding : padding + x.shape[2], padding : padding + x.shape[3]]
'''


WHY = """
Exactly one entry of each window must win. The tempting mask `values == values.max()` picks every
tie, and multiplies the gradient by their number. Random test inputs never tie, so they never show
this, but the blank paper round a digit ties everywhere. With overlap, one value can win several
windows, so its gradients are added. A quick test of both: `dx.sum()` must equal `grad.sum()`.
"""

HINTS = [
    "Loop over the outputs: for n, c, i, j in np.ndindex(grad.shape).",
    "In a window called values, this finds the winner's row a and column b: <<pick>>",
]

bordered = borrow("conv_backward").bordered
inner = borrow("conv_backward").inner


def routed(grad, x, window, stride, padding, tie=None, assigned=None, fill=-np.inf):
    """Max pooling's backward pass, with any slips.

    `tie` is "first", "last", "all" or "shared", in place of the question's rule. `assigned` is
    "winner" or "window", for what is written with = in place of +=.
    """
    padded = bordered(x, (padding, padding), fill)
    dx = np.zeros(padded.shape)
    for n, c, i, j in np.ndindex(grad.shape):
        top = i * stride[0]
        left = j * stride[1]
        area = n, c, slice(top, top + window[0]), slice(left, left + window[1])
        tied = np.flatnonzero(padded[area] == padded[area].max())
        place = {"first": 0, "last": -1}.get(tie, winner(*np.divmod(tied, window[1])))
        winners = tied if tie in ("all", "shared") else tied[place]
        if assigned == "window":
            dx[area] = 0
        before = 0 if assigned else dx[area].flat[winners]
        dx[area].flat[winners] = before + grad[n, c, i, j] / (len(tied) if tie == "shared" else 1)
    return inner(dx, (padding, padding))


def cases(rng):
    for x, window, stride, padding in [
        (np.array([[[[1.0, 5, 2]]]]), (1, 2), (1, 1), 0),
        (np.array([[[[1.0, 3], [3, 2]]]]), (2, 2), (2, 2), 0),
        (-np.abs(integers(rng, 1, 1, 2, 2)), (2, 2), (2, 2), 1),
        (-1e20 * np.arange(1.0, 10).reshape(1, 1, 3, 3), (2, 2), (2, 2), 1),
        (integers(rng, 1, 1, 2, 4), (2, 2), (2, 2), 0),
        (reals(rng, 2, 2, 4, 4), (2, 2), (2, 2), 0),
        (np.sign(integers(rng, 1, 2, 5, 7)), (3, 2), (2, 3), 0),
        (reals(rng, 2, 3, 7, 6) - 1, (3, 3), (2, 2), 1),
        (integers(rng, 3, 2, 5, 9), (2, 4), (1, 3), 1),
    ]:
        size = map(output_size, x.shape[2:], window, stride, (padding, padding))
        yield integers(rng, *x.shape[:2], *size), x, window, stride, padding


reference = routed
FORBIDDEN = shared.POOLING
MISTAKES = [
    Mistake(
        "gradient given to every tie",
        "Where a window's maximum occurs more than once, each has been given the whole gradient, which counts it several times over. Only one should get it.",
        partial(routed, tie="all"),
        credit=MOST,
    ),
    Mistake(
        "tie given to the wrong one",
        "Where a window's maximum occurs more than once, the last has been given the gradient, reading row by row. That is not the rule here.",
        partial(routed, tie="last"),
        credit=DETAIL,
    ),
    Mistake(
        "tie given to the wrong one",
        "Where a window's maximum occurs more than once, the first has been given the gradient, reading row by row. That is not the rule here.",
        partial(routed, tie="first"),
        credit=DETAIL,
    ),
    Mistake(
        "gradient shared among ties",
        "Sharing is a sound rule too, but here one maximum takes it all.",
        partial(routed, tie="shared"),
        credit=SLIP,
    ),
    shared.overwritten(partial(routed, assigned="winner")),
    shared.overwritten(partial(routed, assigned="window")),
    Mistake(
        "padded with zeros",
        "A zero of the padding has won a window, and its gradient was cut off with the "
        "border. Pad as the forward pass did, with something that can never win.",
        partial(routed, fill=0),
        credit=MOST,
    ),
    Mistake(
        "fails without padding",
        "It is right unless the padding is 0. What does x[0:-0] select?",
        only_when=lambda g, x, f, s, p: p == 0,
        credit=SLIP,
    ),
    Mistake(
        "fails on very negative inputs",
        "It is right for numbers of ordinary size. Is there a value that loses to every number, however negative? A large negative constant does not.",
        only_when=lambda g, x, f, s, p: x.min() < -1e6,
        credit=DETAIL,
    ),
    Mistake(
        "fails with padding",
        "It is right without padding. Find the winners in the padded input, and cut the border off dx at the end.",
        only_when=lambda g, x, f, s, p: p > 0,
        credit=MOST,
    ),
    Mistake(
        "gradient left out",
        "Each winner gets 1. It should get the gradient at its output.",
        lambda g, *rest: routed(g**0, *rest),
        credit=HALF,
    ),
    Mistake(
        "padding left on",
        "dx has the padded input's shape. The border was not part of x: cut it off.",
        lambda g, x, f, s, p: routed(g, bordered(x, (p, p), -np.inf), f, s, 0),
        credit=SLIP,
    ),
]


def two_by_two(grad, x, window, stride, padding):
    """The chapter's backward pass, which takes no notice of the last three arguments."""
    corners = [np.s_[:, :, m::2, n::2] for m, n in np.ndindex(2, 2)]
    winners = np.argmax([x[corner] for corner in corners], axis=0)
    dx = np.zeros(x.shape)
    for place, corner in enumerate(corners):
        dx[corner] += grad * (winners == place)
    return dx


EVERY_TIE = "Each of several equal maxima gets the whole gradient, though only one should."
REPLACED = "Where windows overlap, a later one replaces what an earlier one put there."
ZEROS = "A zero of the padding can win a window."
RARER = [
    shared.empty_crop({"padding + x.shape[2]": "-padding", "padding + x.shape[3]": "-padding"}),
    *map(
        shared.cropped_at_one_end,
        [
            {"padding : padding + x": ": x"},
            {"padding + x.shape[2]": "", "padding + x.shape[3]": ""},
        ],
    ),
    common.stride_ignored({"i * stride[0]": "i", "j * stride[1]": "j"}),
    *map(
        common.axes_swapped,
        [
            {"i * stride[0]": "i * stride[1]", "j * stride[1]": "j * stride[0]"},
            {"top + a, left + b": "top + b, left + a"},
        ],
    ),
    Mistake(
        "one stride for both axes",
        "The same stride is being used down and across, but the two may differ.",
        {"j * stride[1]": "j * stride[0]"},
        credit=SLIP,
    ),
    Mistake(
        "winner found with the wrong side",
        "argmax counts along the window's rows, so it is divided by the window's width, and not by its height.",
        {
            "        dpadded[n, c, top": "        a, b = divmod(a * window[1] + b, window[0])\n        dpadded[n, c, top"
        },
        credit=SLIP,
    ),
    Mistake(
        "window's corner left out",
        "The winner's row and column are counted inside its window. Add where the window starts.",
        {"top + a, left + b": "a, b"},
        credit=HALF,
    ),
    *(
        Mistake(
            "gradient spread over the window",
            "Only a window's largest value reaches the output, so only that one gets a gradient.",
            like,
            credit=MISUNDERSTANDING,
        )
        for like in [
            {"top + a, left + b]": "top : top + window[0], left : left + window[1]]"},
            {
                "top + a, left + b] +=": "top : top + window[0], left : left + window[1]] += 1 / values.size *"
            },
        ]
    ),
    Mistake(
        "gradient multiplied by the maximum",
        "The derivative of a maximum is 1, so the winner gets the gradient as it is.",
        {"+= grad": "+= values.max() * grad"},
        credit=HALF,
    ),
    Mistake(
        "smallest for largest",
        "The gradient is going to each window's smallest value.",
        lambda g, x, *rest: routed(g, -x, *rest),
        credit=MOST,
    ),
    *(
        Mistake(
            "padded with a finite number",
            "A finite padding beats any value that is more negative still, and its gradient is cut off with the border. Which value loses to every number?",
            like,
            credit=DETAIL,
        )
        for like in [{"-np.inf": "-999"}, {"-np.inf": "-1"}]
    ),
    Mistake(
        "maximum for gradient",
        "Each winner gets its own value back. It should get the gradient at its output.",
        {"+= grad[n, c, i, j]": "+= values.max()"},
        credit=SOME,
    ),
    Mistake(
        "gradient not started at zero",
        "The gradients are added to a copy of the input. Start from zeros.",
        {"np.zeros(padded.shape)": "padded.copy()"},
        credit=MOST,
    ),
    *(
        Mistake(
            "every tie, and = for +=",
            f"{EVERY_TIE} {REPLACED}",
            partial(routed, tie="all", assigned=assigned),
            credit=HALF,
        )
        for assigned in ("winner", "window")
    ),
    Mistake(
        "every tie, and padded with zeros",
        f"{EVERY_TIE} {ZEROS}",
        partial(routed, tie="all", fill=0),
        credit=HALF,
    ),
    Mistake(
        "= for +=, and padded with zeros",
        f"{REPLACED} {ZEROS}",
        partial(routed, assigned="winner", fill=0),
        credit=HALF,
    ),
    Mistake(
        "every tie, = for +=, and padded with zeros",
        f"{EVERY_TIE} {REPLACED} {ZEROS}",
        partial(routed, tie="all", assigned="window", fill=0),
        credit=SOME,
    ),
    Mistake(
        "only 2×2 windows",
        "This is the chapter's backward pass, for 2×2 windows at stride 2. Use window, stride and padding.",
        two_by_two,
        credit=MISUNDERSTANDING,
    ),
]
CREDITS = {"stride ignored": HALF, "= for +=": SLIP, "slice that ends at -0": SLIP}
