r"""A formula as `einsum`

This formula makes each output channel $k$ from a weighted sum of the input channels $c$. Write it
as a function, and try to do so with one call of `np.einsum`.

$$
z_{k,i,j} = \sum_c w_{k,c} \, x_{<<",".join(letters)>>}
$$
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.cases import reals
from cnnlab.checks.credit import HALF, SOME
from cnnlab.checks.form import vary

POINTS = 1
DIFFICULTY = 2
VARIES_SINCE = 2
letters = vary("cij", ["ijc", "icj", "jic"])  # the indices of x
SIZES = str.maketrans("cij", "CHW")


SOLUTION = '''
def mix_channels(w, x):
    """w is (K, C), and x is (<<", ".join(letters).translate(SIZES)>>). Return (K, H, W)."""
    return np.einsum("kc,<<letters>>->kij", w, x)
'''


WHY = """
Copy the indices from the formula: `kc` for w, `<<letters>>` for x, and `kij` for the result. The letter `c`
is missing after the arrow, so it is summed over. Chapter 4 calls this a layer of 1×1 filters.
"""

HINTS = [
    "Write down the indices of w, a comma, and the indices of x.",
    "After the arrow, write the indices of z. The letter that is left out is summed over.",
]


def usual_cases(rng):
    yield np.array([[1, 2], [0, -1]]), np.arange(8).reshape(2, 2, 2)
    for k, c, height, width in (3, 3, 2, 4), (2, 3, 4, 5), (4, 2, 3, 1):
        yield reals(rng, k, c), reals(rng, c, height, width)


def cases(rng):
    return [(w, np.einsum(f"cij->{letters}", x)) for w, x in usual_cases(rng)]


MISTAKES = [
    Mistake(
        "axes of w exchanged",
        "The first axis of w is the output's channel, and the second is the input's.",
        lambda w, x: np.einsum(f"ck,{letters}->kij", w, x),
        credit=HALF,
    ),
    Mistake(
        "wrong letter summed",
        "This sums over the output's channels. The letter under the formula's Σ is the one to drop.",
        lambda w, x: np.einsum(f"kc,{letters}->cij", w, x),
        credit=SOME,
    ),
    Mistake(
        "two letters for one axis",
        "The channels of w and of x have been summed apart. Axes are paired only if they have the same letter.",
        lambda w, x: np.einsum(f"kc,{letters.replace('c', 'd')}->kij", w, x),
        credit=SOME,
    ),
    Mistake(
        "nothing summed",
        "The result still has an axis for c. A letter is summed over only if it is left out after the arrow.",
        lambda w, x: np.einsum(f"kc,{letters}->kcij", w, x),
        credit=SOME,
    ),
]
RARER = [
    *(
        Mistake(
            "letters in another order",
            "The letters after the arrow give the result's axes, in order: k, i, j. With no arrow, NumPy sorts them alphabetically.",
            like,
            credit=HALF,
        )
        for like in [{"->kij": ""}, {"->kij": "->kji"}]
    ),
    *(
        Mistake(
            "too much summed",
            "Only c is summed over. The letters k, i and j all stay after the arrow.",
            like,
            credit=SOME,
        )
        for like in [{"->kij": "->k"}, {"->kij": "->ij"}]
    ),
    Mistake(
        "channels on the wrong axis",
        "The letters of x follow its axes. See where c stands in the formula.",
        {f"kc,{letters}": "kc,ijc" if letters == "cij" else "kc,cij"},
        credit=HALF,
    ),
]
