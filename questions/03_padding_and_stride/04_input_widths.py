"""The formula, backwards

A layer with $F = <<f>>$, $S = <<s>>$ and $P = <<p>>$ has produced a map <<outputs>> wide. How wide was its input? Give
the `(smallest, largest)` width that it could have had.
"""

from cnnlab.checks import Mistake, common
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, SLIP
from cnnlab.checks.form import require, vary

POINTS = 1
DIFFICULTY = 2
f = vary(7, range(3, 10))
s = vary(4, range(2, 6))
p = vary(3, range(1, 4))
outputs = vary(13, range(6, 26))
require(s <= f and p < f)
covered = (outputs - 1) * s + f
least = covered - 2 * p

ANSWER = (least, least + s - 1)

WHY = r"""
There are <<outputs - 1>> steps between <<outputs>> windows, which so cover
$<<outputs - 1>> \cdot <<s>> + <<f>> = <<covered>>$ columns. Of those, <<2 * p>> are padding, which leaves
<<least>>. Up to $S - 1 = <<s - 1>>$ more columns can be added before another window fits. So a
strided layer forgets its input's exact size, which will matter in chapter 12, when we run one in
reverse.
"""

HINTS = [
    "How many steps lie between the first window and the last?",
    "The narrowest input ends with the last window. How much more can be left unread?",
]

MISTAKES = [
    Mistake(
        "one input assumed",
        "Your first width is right. But the floor hides a few more columns.",
        (least, least),
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "one too many",
        "Try your larger width: it gives one output more.",
        (least, least + s),
        credit=SLIP,
    ),
    common.padding_ignored((covered, covered + s - 1)),
    common.one_sided_padding((least + p, least + p + s - 1)),
]
RARER = [
    common.missing_one((least + s, least + 2 * s - 1)),
    Mistake(
        "padding added",
        "The padding is part of what the windows cover, so it is taken off to find the input.",
        (covered + 2 * p, covered + 2 * p + s - 1),
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "spare columns on the wrong side",
        "The formula run backwards gives the smallest width. The floor hides extra columns, and not missing ones.",
        (least - s + 1, least),
        credit=MISUNDERSTANDING,
    ),
    Mistake("largest first", "Give the smallest width first.", ANSWER[::-1], credit=SLIP),
    Mistake(
        "window's size left out",
        "The last window needs F columns of its own.",
        (least - f, least - f + s - 1),
        credit=MISUNDERSTANDING,
    ),
    *(
        Mistake(
            "spare columns miscounted",
            "Your first width is right. How many columns can be added before another window fits? That depends on the stride.",
            like,
            credit=MISUNDERSTANDING,
        )
        for like in [(least, least + s - 2), (least, least + f - 1), (least, least + 1)]
    ),
    *(
        Mistake(
            "only multiplied by the stride",
            "The window and the padding change the size too. Run the whole formula backwards.",
            like,
        )
        for like in [(outputs * s, outputs * s + s - 1), (outputs * s, outputs * s)]
    ),
]
CREDITS = {"missing +1": HALF}
