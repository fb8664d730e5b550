"""Slide it over a larger photo

<<net.AGAIN>>

Its dense layer is rewritten as a convolution, and the network is given a photo of
shape `<<3, height, width>>`. Find

- the `"shape"` of its output;
- the `"jump"`: how far, in input pixels, the receptive field moves from one output to the next;
- the `"field"`: the width, in input pixels, of the receptive field of one neuron of *pool2*, away
  from the borders.
"""

from cnnlab.checks import Mistake, common
from cnnlab.checks.credit import DETAIL, HALF, MISUNDERSTANDING, SLIP, SOME
from cnnlab.checks.form import borrow, vary

POINTS = 3
DIFFICULTY = 3
net = borrow("traced_shapes", drawn=True)
height = vary(60, range(60, 81, 4))
width = vary(100, range(88, 129, 4))
rows = net.run(height)[4]
columns = net.run(width)[4]
head = net.heights[4], net.widths[4]
down = rows - head[0] + 1
across = columns - head[1] + 1
fields = net.f1, net.f1 + 1, net.f1 + 5, net.f1 + 5 + 2 * net.s2

ANSWER = {"shape": (net.classes, down, across), "jump": 4 * net.s2, "field": fields[-1]}

WHY = """
pool2 now gives `<<net.k2, rows, columns>>`. The dense layer has become <<net.classes>> filters of shape
`<<net.k2, *head>>`, which fit in $<<rows>> - <<head[0]>> + 1 = <<down>>$ by $<<columns>> - <<head[1]>> + 1 = <<across>>$
places. The jump is the product of the strides, 2 × <<net.s2>> × 2 = <<4 * net.s2>>. Layer by layer, the field
is <<fields>>.
"""

HINTS = [
    "Trace the larger photo as far as pool2. The head is a filter of pool2's old size.",
    "Start from R = 1 and J = 1. Each window adds (F - 1) * J to R, then multiplies J.",
]

MISTAKES = [
    common.axes_swapped({"shape": (net.classes, across, down)}),
    common.missing_one({"shape": (net.classes, down - 1, across - 1)}),
    Mistake(
        "head taken as 1 by 1",
        "The dense layer's filters are as large as the volume that it was built for.",
        {"shape": (net.classes, rows, columns)},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "a stride missed",
        "Convolutions can have strides too.",
        {"jump": 4},
        credit=SOME,
    ),
    Mistake(
        "strides added",
        "Each stride multiplies the jump.",
        {"jump": 4 + net.s2},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "jump ignored",
        "After a stride, neighbouring cells are several input pixels apart.",
        {"field": net.f1 + 4},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "one layer short", "That is what a neuron of conv2 sees.", {"field": fields[2]}, credit=HALF
    ),
    Mistake(
        "last layer left out",
        "That is the shape after pool2. The dense layer, now a convolution, is still to come.",
        {"shape": (net.k2, rows, columns)},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "jump multiplied too soon",
        "Each window has been widened by the jump after its own stride. Its cells are spaced by the jump of the layer below, so update R before J.",
        {"field": net.f1 + 2 + 8 * net.s2},
        credit=SOME,
    ),
]
unstrided = net.run(height, stride=1)[4], net.run(width, stride=1)[4]
unstrided_head = net.run(net.height, stride=1)[4], net.run(net.width, stride=1)[4]
RARER = [
    *(
        Mistake(
            "a stride missed",
            "Convolutions can have strides too.",
            {
                "shape": (net.classes, unstrided[0] - fh + 1, unstrided[1] - fw + 1),
                "jump": 4,
                "field": net.f1 + 7,
            },
            credit=SOME,
        )
        for fh, fw in [head, unstrided_head]
    ),
    *(
        Mistake(
            "one output assumed",
            "A convolution slides, so on a larger photo the head gives a map of scores.",
            like,
            credit=MISUNDERSTANDING,
        )
        for like in [{"shape": (net.classes, 1, 1)}, {"shape": (net.classes,)}]
    ),
    Mistake(
        "depth kept",
        "The head has one filter for each class.",
        {"shape": (net.k2, down, across)},
        credit=SOME,
    ),
    Mistake(
        "head moved by its own size",
        "The head slides one cell of pool2 at a time.",
        {"shape": (net.classes, rows // head[0], columns // head[1])},
        credit=MISUNDERSTANDING,
    ),
    *(
        Mistake(
            "one stride only",
            "The jump is the product of every stride from the input up.",
            like,
            credit=MISUNDERSTANDING,
        )
        for like in [{"jump": 2}, {"jump": 1}]
    ),
    Mistake(
        "strides added",
        "Each stride multiplies the jump.",
        {"jump": 5 + net.s2},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "windows added",
        "Windows overlap, so each adds F - 1 cells, and each cell is a jump wide.",
        {"field": net.f1 + 7},
        credit=MISUNDERSTANDING,
    ),
    *(
        Mistake(
            "F for F - 1", "A window of F cells adds F - 1 jumps to the field.", like, credit=HALF
        )
        for like in [{"field": net.f1 + 8 + 4 * net.s2}, {"field": net.f1 + 9 + 4 * net.s2}]
    ),
    Mistake(
        "field started at 0",
        "A neuron of the input already covers one pixel, so the field starts at 1.",
        {"field": fields[-1] - 1},
        credit=SLIP,
    ),
    *(
        Mistake(
            "one layer too far",
            "That is what an output of the head sees. The question is about a neuron of pool2.",
            like,
            credit=HALF,
        )
        for like in [
            {"field": fields[-1] + (head[1] - 1) * 4 * net.s2},
            {"field": fields[-1] + (head[0] - 1) * 4 * net.s2},
        ]
    ),
    Mistake(
        "windows multiplied",
        "Fields do not multiply. Each window adds (F - 1) times the jump.",
        {"field": 12 * net.f1},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "field for jump",
        "The jump is how far the field moves, and not how wide it is.",
        {"jump": fields[-1], "field": 4 * net.s2},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "depth left out of the shape",
        "The height and the width are right, but a shape begins with the depth.",
        {"shape": (down, across)},
        credit=HALF,
    ),
    Mistake(
        "pair for a width",
        "That is right for both axes. Give it as one number.",
        {key: (ANSWER[key], ANSWER[key]) for key in ("jump", "field")},
        credit=DETAIL,
    ),
]


def misjudged_shapes():
    """Yield the answer for each slip in the sizes, made in both photos or only in the smaller."""
    sizes = height, width, net.height, net.width
    for traces in zip(*map(net.misjudged, sizes)):
        high, wide, head_high, head_wide = (trace[-1] for trace in traces)
        yield {"shape": (net.classes, high - head_high + 1, wide - head_wide + 1)}
        yield {"shape": (net.classes, rows - head_high + 1, columns - head_wide + 1)}


RARER += net.new_mistakes(net.wrong_size, misjudged_shapes(), MISTAKES + RARER)
CREDITS = {"missing +1": HALF}
