r"""The matrix of a convolution on a ring

Write the $n \times n$ matrix $A$ for which `A @ x` is $z_i = \sum_m w_m\, x_{i+m}$, where the
indices go round the ring: $x_n$ means $x_0$, $x_{n+1}$ means $x_1$, and so on. The kernel may be longer than the ring, and then goes round it more than once.
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import HALF, MOST, SLIP, SOME
from cnnlab.checks.form import borrow

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 2


def circulant(w, n):
    """w is a 1-D array, and n a whole number. Return an (n, n) array."""
    matrix = np.zeros((n, n))
    for i, m in np.ndindex(n, len(w)):
        matrix[i, (i + m) % n] += w[m]
    return matrix


WHY = """
Row $i$ makes output $i$, so weight $m$ goes in the column of the input that it multiplies: $i + m$,
taken round the ring. A long kernel meets some inputs twice, and those weights add.
"""
HINTS = ["Which input does w[m] multiply in output i?", "(i + m) % n goes round the ring."]


def cases(rng):
    yield integers(rng, 2), 3
    for length, n in (3, 5), (4, 4), (1, 3), (5, 3), (7, 2):
        yield reals(rng, length), n


def replaced(w, n):
    matrix = np.zeros((n, n))
    for i, m in np.ndindex(n, len(w)):
        matrix[i, (i + m) % n] = w[m]
    return matrix


def not_joined(w, n):
    return sum(weight * np.eye(n, k=m) for m, weight in enumerate(w))


MISTAKES = [
    Mistake(
        "matrix transposed",
        "This is the transpose of A. Either rows and columns have changed places, or the index is i - m where it should be i + m.",
        lambda w, n: circulant(w, n).T,
        credit=MOST,
    ),
    Mistake(
        "ring not joined",
        "A weight that passes the last column wraps round.",
        not_joined,
        credit=SOME,
    ),
    shared.overwritten(replaced),
]
RARER = [
    shared.flipped_kernel(lambda w, n: circulant(w[::-1], n)),
    Mistake(
        "rows moved the wrong way",
        "Each row is the one above it moved one place to the right.",
        {"(i + m)": "(m - i)"},
        credit=HALF,
    ),
    *(
        Mistake(
            "kernel centred",
            "Output i starts at input i. The kernel is not centred on it.",
            like,
            credit=MOST,
        )
        for like in [
            {"(i + m)": "(i + m - len(w) // 2)"},
            {"(i + m)": "(i + m - (len(w) - 1) // 2)"},
        ]
    ),
    *(
        Mistake(
            "long kernel cut short",
            "A kernel longer than the ring goes round again, and its weights add.",
            like,
            credit=MOST,
        )
        for like in [
            lambda w, n: circulant(w[:n], n),
            {"    for i, m": "    np.zeros(n)[: len(w)] = w\n    for i, m"},
        ]
    ),
    Mistake(
        "ring not joined",
        "An index that passes the last column wraps round.",
        {" % n": ""},
        credit=SOME,
    ),
    Mistake(
        "ring of the wrong length",
        "The indices go round the n samples, and not round the kernel.",
        {"% n": "% len(w)"},
        credit=HALF,
    ),
    Mistake(
        "whole numbers only",
        "Your matrix has lost its fractions. An array of integers cuts off whatever is stored in it: make it with np.zeros(shape), which holds floats.",
        {"(n, n))": "(n, n), int)"},
        credit=SLIP,
    ),
    *(
        Mistake(
            "wrong column, and = for +=",
            "Weight m of output i multiplies input i + m. And where a long kernel meets an input twice, its weights add.",
            {"(i + m)": column, "+=": "="},
            credit=HALF,
        )
        for column in ["(i - m)", "(m - i)", "(i + m - len(w) // 2)"]
    ),
    Mistake(
        "fails with a long kernel",
        "It is right while the kernel fits on the ring. A longer one goes round again, and its weights add.",
        only_when=lambda w, n: len(w) > n,
        credit=MOST,
    ),
]
CREDITS = {"= for +=": SLIP}
