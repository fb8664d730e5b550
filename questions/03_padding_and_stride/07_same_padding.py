r""" "Same" padding, at any stride

Some libraries extend "same" to any stride. They ask for $\lceil W / S \rceil$ outputs, that is
$W / S$ rounded *up*, and add the fewest zeros that give that many. The zeros <<rule>>. Write the function that works out the
padding along one axis.
"""

from cnnlab.checks import Mistake
from cnnlab.checks.credit import DETAIL, HALF, MISUNDERSTANDING, MOST, SLIP, SOME
from cnnlab.checks.form import vary

POINTS = 3
DIFFICULTY = 3
rule, split = vary(
    (
        "are split evenly between the two ends, and if one is left over, it goes after the input",
        "zeros // 2",
    ),
    [
        (
            "are split evenly between the two ends, and **if one is left over, it goes before the input**",
            "(zeros + 1) // 2",
        ),
        (
            "are split unevenly: **a third, rounded down, go before the input**, and the rest after",
            "zeros // 3",
        ),
        (
            "go **before the input, except that one, if there are any, goes after it**",
            "max(0, zeros - 1)",
        ),
    ],
)


SOLUTION = '''
def same_padding(size, kernel_size, stride):
    """Return (zeros before, zeros after)."""
    outputs = (size + stride - 1) // stride
    needed = (outputs - 1) * stride + kernel_size
    zeros = max(0, needed - size)
    before = <<split>>
    return before, zeros - before
'''


WHY = """
The last window starts `(outputs - 1) * stride` along and needs $F$ more, and the zeros make up any
shortfall. There may be none, when $F < S$. Notice that the padding now depends on the input:
$F = 3$ and $S = 2$ give <<least_padding(5, 3, 2)>> for a width of 5, but <<least_padding(4, 3, 2)>> for a width of 4. A fixed $P = 1$ gives
as many outputs in both cases, but its windows do not always lie in the same places. Weights
moved between libraries can go wrong in just this way.
"""

HINTS = [
    "Find the number of outputs first. math.ceil rounds up, and so does -(-a // b).",
    "Where does the last window end? The zeros must make up the difference from the size.",
]


def least_padding(size, kernel_size, stride):
    total = max(0, shortfall(size, kernel_size, stride))
    before = eval(split, {"zeros": total})
    return before, total - before


def shortfall(size, kernel_size, stride):
    return (size - 1) // stride * stride + kernel_size - size


def cases(rng):
    yield from [(5, 3, 1), (5, 2, 1), (4, 3, 2), (5, 3, 2), (6, 1, 3), (7, 5, 3), (8, 2, 4)]
    for _ in range(6):
        yield tuple(rng.integers((9, 2, 1), (100, 12, 5)).tolist())


reference = least_padding
MISTAKES = [
    Mistake(
        "odd zero on the wrong side",
        "The total is right, but the two ends have changed places.",
        lambda *case: least_padding(*case)[::-1],
        credit=DETAIL,
    ),
    Mistake(
        "stride ignored",
        "F - 1 zeros always give enough outputs, but with a stride fewer may do.",
        lambda size, f, s: least_padding(size, f, 1),
        credit=SOME,
    ),
    Mistake(
        "fails when no padding is needed",
        "It is right unless the last window already fits with room to spare. "
        "Padding cannot be negative.",
        only_when=lambda *case: shortfall(*case) < 0,
        credit=SLIP,
    ),
    Mistake(
        "fails when the total is odd",
        "It is right when the zeros split evenly. An odd total needs unequal sides.",
        only_when=lambda *case: sum(least_padding(*case)) % 2,
        credit=SLIP,
    ),
    Mistake(
        "total only",
        "That is the right total. Return how many go before, and how many after.",
        lambda *case: sum(least_padding(*case)),
        credit=MOST,
    ),
    Mistake(
        "outputs rounded down",
        "This is the padding for W / S rounded down. Round it up.",
        lambda size, f, s: least_padding(s, f + size // s * s - size, s),
        credit=MOST,
    ),
    Mistake(
        "one step too many",
        "This makes room for one window too many. n windows take n - 1 steps.",
        lambda size, f, s: least_padding(size, f + s, s),
        credit=MOST,
    ),
]
ROUNDED_UP = "(size + stride - 1) // stride"
UNCLIPPED = {"max(0, needed - size)": "needed - size"}
OTHER_SLIPS = [
    {ROUNDED_UP: "size // stride"},
    {ROUNDED_UP: "round(size / stride)"},
    {"zeros - before": "before"},
    {"before, zeros - before": "zeros / 2, zeros / 2"},
]
RARER = [
    Mistake(
        "negative padding",
        "When the last window already fits with room to spare, the total comes out below 0. No zeros are needed then.",
        UNCLIPPED,
        credit=SLIP,
    ),
    Mistake(
        "negative padding, and ends exchanged",
        "The total can come out below 0, when no zeros are needed. And the two ends have changed places.",
        UNCLIPPED | {"before, zeros - before": "zeros - before, before"},
        credit=MOST,
    ),
    Mistake(
        "shortfall made positive",
        "When the last window already fits with room to spare, no zeros are needed.",
        {"max(0, needed - size)": "abs(needed - size)"},
        credit=SLIP,
    ),
    *(
        Mistake(
            "odd zero lost",
            "Both ends get the same number, so an odd total comes out wrong. The second end takes whatever the first leaves.",
            like,
            credit=credit,
        )
        for like, credit in [
            ({"zeros - before": "before"}, MOST),
            (lambda *case: [max(least_padding(*case))] * 2, HALF),
        ]
    ),
    *(
        Mistake(
            "stride ignored and odd zero lost",
            "Half of F - 1 on each side suits only an odd kernel at stride 1. Work out the total from the number of outputs.",
            like,
            credit=MISUNDERSTANDING,
        )
        for like in [
            lambda size, f, s: [(f - 1) // 2] * 2,
            lambda size, f, s: [f // 2] * 2,
            lambda size, f, s: [(f - 1) / 2] * 2,
        ]
    ),
    Mistake(
        "one output too many",
        "W // S + 1 is too large when S divides W. Round W / S up instead.",
        {ROUNDED_UP: "size // stride + 1"},
        credit=MOST,
    ),
    Mistake(
        "outputs rounded to the nearest",
        "W / S is always rounded up.",
        {ROUNDED_UP: "round(size / stride)"},
        credit=MOST,
    ),
    Mistake(
        "zeros all at one end",
        "The total is right, but it is not split as the question says.",
        lambda *case: (0, sum(least_padding(*case))),
        credit=HALF,
    ),
    *(
        Mistake(
            "negative padding, and another slip",
            "The total can come out below 0, when no zeros are needed. Check also the number of outputs, and how the zeros are split.",
            UNCLIPPED | slip,
            credit=HALF,
        )
        for slip in OTHER_SLIPS
    ),
    *(
        Mistake(
            "input's size ignored",
            "F - S zeros are right only when S divides W. Work out where the last window ends.",
            like,
            credit=SOME,
        )
        for like in [
            {"needed - size": "kernel_size - stride"},
            {"max(0, needed - size)": "kernel_size - stride"},
        ]
    ),
    Mistake(
        "window's size ignored",
        "This pads the input to a multiple of the stride. The last window needs F places.",
        lambda size, f, s: least_padding(size, s, s),
        credit=SOME,
    ),
    Mistake(
        "as many outputs as inputs",
        "This makes room for W outputs. The question asks for W / S, rounded up.",
        {ROUNDED_UP: "size"},
        credit=SOME,
    ),
    Mistake(
        "most zeros, not fewest",
        "That many zeros give the right number of outputs, but fewer may do.",
        {"needed - size": "needed - size + stride - 1"},
        credit=MOST,
    ),
]
