r"""Partial derivatives

Let $L = u^2 + <<k>>uv$. Find $\partial L / \partial u$ and $\partial L / \partial v$, at $u = <<u>>$
and $v = <<v>>$.
"""

from cnnlab.checks import Mistake
from cnnlab.checks.credit import HALF, MISUNDERSTANDING
from cnnlab.checks.form import vary

POINTS = 1
DIFFICULTY = 1
k = vary(3, range(2, 8))
u = vary(4, range(3, 10))
v = vary(5, range(2, 10))

# Floats, so that a slope which is measured with a small step is accepted.
ANSWER = {"slope for u": float(2 * u + k * v), "slope for v": float(k * u)}
TOLERANCE = 1e-3

SOLUTION = """
two_slopes = {"slope for u": <<2 * u + k * v>>, "slope for v": <<k * u>>}
"""

WHY = r"""
With $v$ held still, the slope is $2u + <<k>>v = <<2 * u + k * v>>$. With $u$ held still, $u^2$ is a
constant and has no slope, which leaves $<<k>>u = <<k * u>>$.
"""

HINTS = [
    "For the slope for u, put in the value of v first. Then L has only one variable.",
    "A term that does not contain the variable is a constant, and its slope is 0.",
]

MISTAKES = [
    Mistake(
        "constant factor dropped",
        "The variable that is held still does not vanish from a product. It stays as a factor.",
        {"slope for u": 2 * u + k, "slope for v": k},
    ),
    Mistake(
        "constant term kept",
        "When only v changes, the first term does not change, so it adds nothing to the slope.",
        {"slope for v": u * u + k * u},
    ),
    Mistake(
        "a term left out",
        "That is the slope of the first term alone. The second term also changes with u.",
        {"slope for u": 2 * u},
    ),
]
RARER = [
    *(
        Mistake(
            "value for slope",
            "That is the value of L, or of one of its terms. Differentiate first, and then put the numbers in.",
            like,
        )
        for like in [
            {"slope for u": u * u + k * u * v, "slope for v": u * u + k * u * v},
            {"slope for v": k * u * v},
            {"slope for u": 2 * u + k * u * v},
        ]
    ),
    Mistake(
        "the two exchanged",
        "The two slopes are under each other's keys.",
        dict(zip(ANSWER, reversed(ANSWER.values()))),
        credit=HALF,
    ),
    Mistake(
        "wrong variable kept",
        "In the product, the variable that changes goes, and the one held still stays.",
        {"slope for u": 2 * u + k * u, "slope for v": k * v},
    ),
    Mistake(
        "first term's slope kept",
        "When only v changes, the first term does not change, so it adds nothing to the slope.",
        {"slope for v": 2 * u + k * u},
    ),
    *(
        Mistake(
            "slope of the square", "The slope of u squared is 2u.", like, credit=MISUNDERSTANDING
        )
        for like in [
            {"slope for u": u + k * v},
            {"slope for u": u * u + k * v},
            {"slope for u": 2 + k * v},
        ]
    ),
    Mistake(
        "a term left out",
        "That is the slope of the second term alone. The first also changes with u.",
        {"slope for u": k * v},
    ),
    Mistake(
        "coefficient dropped",
        "The number in front of the product stays in both slopes.",
        {"slope for u": 2 * u + v, "slope for v": u},
        credit=HALF,
    ),
    Mistake(
        "values of u and v exchanged",
        "The derivatives are right, but u has been given the value of v, and v that of u.",
        {"slope for u": 2 * v + k * u, "slope for v": k * v},
        credit=HALF,
    ),
    Mistake(
        "values not put in",
        "That is the derivative. Now put in the values of u and v.",
        {"slope for u": f"2u + {k}v", "slope for v": f"{k}u"},
        credit=HALF,
    ),
]
