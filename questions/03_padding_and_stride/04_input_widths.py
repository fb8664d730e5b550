"""The formula, backwards

A layer with $F = <<f>>$, $S = <<s>>$ and $P = <<p>>$ has produced a map <<outputs>> wide. How wide was its input? Give
the `(smallest, largest)` width that it could have had.
"""

from cnnlab.checks import Mistake, common
from cnnlab.checks.credit import DETAIL, HALF, SOME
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
        credit=HALF,
    ),
    Mistake(
        "one too many",
        "Try your larger width: it gives one output more.",
        (least, least + s),
        credit=HALF,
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
        credit=SOME,
    ),
    Mistake(
        "spare columns on the wrong side",
        "The formula run backwards gives the smallest width. The floor hides extra columns, and not missing ones.",
        (least - s + 1, least),
        credit=SOME,
    ),
    Mistake("largest first", "Give the smallest width first.", ANSWER[::-1], credit=DETAIL),
    Mistake(
        "window's size left out",
        "The last window needs F columns of its own.",
        (least - f, least - f + s - 1),
        credit=SOME,
    ),
    *(
        Mistake(
            "spare columns miscounted",
            "Your first width is right. How many columns can be added before another window fits? That depends on the stride.",
            like,
            credit=HALF,
        )
        for like in [(least, least + s - 2), (least, least + f - 1), (least, least + 1)]
    ),
    *(
        Mistake(
            "only multiplied by the stride",
            "The window and the padding change the size too. Run the whole formula backwards.",
            (outputs * s, outputs * s + spare),
            credit=credit,
        )
        for spare, credit in [(s - 1, HALF), (0, 0)]
    ),
    Mistake(
        "one width only",
        "That is one end of the range. Give the smallest width and the largest.",
        least,
        credit=HALF,
    ),
    Mistake(
        "every width listed",
        "Those are the widths. Give just the smallest and the largest.",
        tuple(range(least, least + s)),
        credit=DETAIL,
    ),
    *(
        Mistake(
            "smallest width wrong",
            "Your second width is right. Put the first through the formula, and then the width below it.",
            (smallest, ANSWER[1]),
            credit=HALF,
        )
        for smallest in (least - 1, least + 1, least - s + 1)
    ),
    Mistake(
        "steps and spare columns miscounted",
        "Put each of your widths through the formula. There is one step fewer than there are windows, and S more columns make room for another window.",
        (least + s, least + 2 * s),
        credit=SOME,
    ),
]
CREDITS = {"missing +1": HALF, "padding ignored": SOME}
