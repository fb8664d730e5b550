r"""How small can an attack be?

A network prefers the right class to its rival by a margin of <<margin>>. Its input is a colour image
of <<side>>×<<side>> pixels, with values from 0 to 255. For every one of the input's numbers, the
margin's derivative is $+<<slope>>$ or $-<<slope>>$ for each grey level. Suppose that these derivatives hold
over the whole change, and that no value reaches 0 or 255.

You change every number by $\epsilon$ grey levels, up or down. Give:

- `"chosen"`: the $\epsilon$ that brings the margin to zero, if you choose each direction;
- `"random"`: the $\epsilon$ at which the *standard deviation* of the margin's change equals the
  margin, if a coin chooses each direction. The variances of independent terms add.

Give three significant figures, or let Python do the arithmetic.
"""

from cnnlab.checks import Mistake
from cnnlab.checks.credit import DETAIL, HALF, SLIP, SOME
from cnnlab.checks.form import vary

POINTS = 2
DIFFICULTY = 3
margin = vary(6, [3, 4, 8, 9])
side = vary(100, [80, 120, 150])
slope = vary(0.0005, [0.0002, 0.0004, 0.0008])
n = 3 * side**2

ANSWER = {"chosen": margin / (slope * n), "random": margin / (slope * n**0.5)}
TOLERANCE = 5e-3

WHY = r"""
There are $n = <<n>>$ numbers, and each moves the margin by $<<slope>>\,\epsilon$. Chosen well, the
$n$ moves add up. Chosen by a coin they mostly cancel, and their sum has a standard deviation of only
$\sqrt{n}$ moves. So noise must be $\sqrt{n}$, or about <<round(n**0.5)>>, times as strong as an
attack. The more pixels an image has, the wider this gap is.
"""

HINTS = [
    "Count the input's numbers. By how much does each one move the margin?",
    "For the coin, find the variance of one term, add the variances, and take the root.",
]

MISTAKES = [
    Mistake(
        "one channel counted",
        "Each pixel of a colour image is three numbers, and all three are changed.",
        {"chosen": margin / (slope * side**2), "random": margin / (slope * side)},
        credit=SLIP,
    ),
    Mistake(
        "random changes added up",
        "Changes in random directions mostly cancel. Their variances add, and not their sizes.",
        {"random": margin / (slope * n)},
    ),
    Mistake(
        "square root left out",
        "This sets a variance against the margin. The standard deviation is its square root.",
        {"random": margin / (slope**2 * n)},
        credit=SOME,
    ),
]
chosen, random = ANSWER.values()
RARER = [
    Mistake(
        "one channel counted",
        "Each pixel of a colour image is three numbers, and all three are changed.",
        {"random": random / 3**0.5},
        credit=HALF,
    ),
    Mistake(
        "one number changed",
        "Every number of the input is changed, and each moves the margin.",
        {"chosen": margin / slope, "random": margin / slope},
    ),
    *(
        Mistake(
            "scaled by 255",
            "The derivatives and epsilon are both measured in grey levels, so no 255 comes into it.",
            like,
            credit=HALF,
        )
        for like in [
            {"chosen": chosen / 255, "random": random / 255},
            {"chosen": chosen * 255, "random": random * 255},
        ]
    ),
    Mistake("square root left out", "That is epsilon squared.", {"random": random**2}, credit=SOME),
    Mistake(
        "random changes added up",
        "It is the chosen changes that add up in full. The square root belongs to the random ones.",
        {"chosen": random},
    ),
    *(
        Mistake(
            "a factor of two",
            "Each number moves by epsilon, and each move counts in full, whichever its direction.",
            like,
            credit=HALF,
        )
        for like in [
            {"chosen": 2 * chosen, "random": 2 * random},
            {"chosen": chosen / 2, "random": random / 2},
            {"random": random * 2**0.5},
        ]
    ),
    Mistake(
        "too few digits",
        "That is close. Give three significant figures, or let Python do the arithmetic.",
        {"random": round(random)},
        credit=DETAIL,
    ),
    *(
        Mistake(
            "root in the wrong place",
            "One term's variance is the square of its size. Add those, and take the root of the total.",
            {"random": value},
            credit=SOME,
        )
        for value in [
            margin / (slope * n) ** 0.5,
            (margin / (slope**2 * n)) ** 0.5,
            margin**2 / (slope**2 * n),
        ]
    ),
    Mistake(
        "upside down",
        "This divides the margin's change for one grey level by the margin. It should be the other way up.",
        {"chosen": 1 / chosen, "random": 1 / random},
        credit=HALF,
    ),
    Mistake(
        "one channel counted, and random changes added up",
        "Each pixel is three numbers. And changes in random directions mostly cancel: their variances add, and not their sizes.",
        {"random": 3 * chosen},
    ),
]
