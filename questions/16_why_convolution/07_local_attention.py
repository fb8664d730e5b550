r"""Give attention a window

Write the chapter's attention, with its division by $\sqrt{D}$, in which token $i$ may read only the tokens $j$ with $|i - j| \le$ `reach`.<<dilated>> Its
weights over those tokens must still add up to 1. This gives attention one of a convolution's two
assumptions. You may use `cnnlab.softmax`.
"""

from functools import partial

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.cases import reals
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SLIP, SOME
from cnnlab.checks.form import vary

POINTS = 3
DIFFICULTY = 3
VARIES_SINCE = 2
gap = vary(1, [2, 3, 4])
dilated = ""
skip = ""
if gap > 1:
    dilated = f" **The window is dilated: $i - j$ must also be a multiple of {gap}.**"
    skip = f"scores[(i - j) % {gap} != 0] = -np.inf\n    "


SOLUTION = '''
def local_attention(q, k, v, reach):
    """q and k are (tokens, D), v is (tokens, E), and reach is 0 or more. Return (tokens, E)."""
    scores = q @ k.T / np.sqrt(q.shape[1])
    i, j = np.indices(scores.shape)
    scores[abs(i - j) > reach] = -np.inf
    <<skip>>a = np.exp(scores - scores.max(axis=1, keepdims=True))
    return a / a.sum(axis=1, keepdims=True) @ v
'''


WHY = r"""
A score of $-\infty$ becomes a weight of exactly 0, and the softmax shares everything among the
others. A score of 0 would not do, since $e^0 = 1$. The window makes the layer local. Its weights
still depend on the tokens' contents, so it is still not a convolution.
"""
HINTS = [
    "Compute all the scores, and change the forbidden ones before the softmax.",
    "Which score does the softmax turn into a weight of exactly zero?",
]


def cases(rng):
    for tokens, d, e, reach in (3, 2, 1, 1), (4, 3, 2, 0), (5, 4, 3, 2), (6, 2, 5, 1), (3, 5, 2, 4):
        count = gap * (tokens - 1) + 1
        yield reals(rng, count, d), reals(rng, count, d), reals(rng, count, e), gap * reach


def attention(q, k, v, reach, blank=-np.inf, power=0.5, axis=1, after=False):
    apart = abs(np.subtract.outer(range(len(q)), range(len(q))))
    near = (apart <= reach) & (apart % gap == 0)
    a = np.exp(np.where(near | after, q @ k.T / q.shape[1] ** power, blank))
    return a / a.sum(axis, keepdims=True) * (near if after else 1) @ v


MISTAKES = [
    Mistake(
        "scores set to zero",
        "A score of 0 still gets a weight from the softmax.",
        lambda *case: attention(*case, blank=0),
        credit=HALF,
    ),
    Mistake(
        "masked after the softmax",
        "The weights that remain no longer add up to 1.",
        lambda *case: attention(*case, after=True),
        credit=HALF,
    ),
    Mistake(
        "scores not scaled",
        "The scores are too large. What does the chapter's formula divide them by?",
        lambda *case: attention(*case, power=0),
        credit=SLIP,
    ),
    Mistake(
        "softmax down the columns",
        "It is each reading token's weights that must add up to 1.",
        lambda *case: attention(*case, axis=0),
        credit=MOST,
    ),
    Mistake(
        "square root left out",
        "The scores have been divided by D. Divide them by its square root.",
        lambda *case: attention(*case, power=1),
        credit=SLIP,
    ),
    Mistake(
        "reach one short",
        "A token that is exactly `reach` away may be read too.",
        lambda q, k, v, reach: attention(q, k, v, max(reach - 1, 0)),
        credit=SLIP,
    ),
]
MASK = "abs(i - j) > reach"
SLICE_END = "A slice stops before its end, so it must end at i + reach + 1."


def by_slices(q, k, v, reach, window, subtract_max):
    """Attention token by token, where `window(i, reach)` is the slice that token i reads."""
    rows = []
    for i, query in enumerate(q):
        near = np.arange(len(k))[window(i, reach)]
        near = near[(near - i) % gap == 0]
        scores = k[near] @ query / np.sqrt(len(query))
        a = np.exp(scores - scores.max() if subtract_max else scores)
        rows.append(a / a.sum() @ v[near])
    return np.array(rows)


def slice_slips(name, message, window):
    """An empty slice gives zeros, or an error if its maximum is taken. Return a mistake for each."""
    likes = [partial(by_slices, window=window, subtract_max=each) for each in (False, True)]
    return [Mistake(name, message, like, credit=SLIP) for like in likes]


RARER = [
    Mistake(
        "window ignored",
        "Every token is reading every other. Those further than `reach` must get no weight.",
        {MASK: "i < 0"},
        credit=MISUNDERSTANDING,
    ),
    *(
        Mistake(
            "window on one side only",
            "A token reads `reach` tokens on each side: those before it, and those after it.",
            like,
            credit=MOST,
        )
        for like in [
            {MASK: "i - j > reach"},
            {MASK: "j - i > reach"},
            {MASK: "(i - j > reach) | (j > i)"},
        ]
    ),
    Mistake(
        "window one short on the right",
        SLICE_END,
        {MASK: "(i - j > reach) | (j - i >= reach)"},
        credit=SLIP,
    ),
    *slice_slips(
        "window one short on the right",
        SLICE_END,
        lambda i, reach: slice(max(0, i - reach), i + reach),
    ),
    *slice_slips(
        "slice starts below zero",
        "For the first tokens, i - reach is negative, and a negative index counts from the far end.",
        lambda i, reach: slice(i - reach, i + reach + 1),
    ),
    Mistake(
        "reach one short",
        "A token that is exactly `reach` away may be read too.",
        {"> reach": ">= reach"},
        credit=SLIP,
    ),
    Mistake(
        "reach one too long",
        "A token may read only those that are at most `reach` away.",
        {"> reach": "> reach + 1"},
        credit=SLIP,
    ),
    Mistake(
        "mask the wrong way round",
        "It is the tokens outside the window whose scores are removed.",
        {"> reach": "<= reach"},
        credit=MOST,
    ),
    *(
        Mistake(
            "scaled by the wrong size", "D is the length of a query or a key.", like, credit=SLIP
        )
        for like in [{"q.shape[1]": "v.shape[1]"}, {"q.shape[1]": "len(q)"}]
    ),
    Mistake(
        "multiplied by the root",
        "The scores are divided by the root of D.",
        {"/ np.sqrt": "* np.sqrt"},
        credit=SLIP,
    ),
    Mistake(
        "queries and keys exchanged",
        "Row i of the scores is token i's query against every key.",
        {"q @ k.T": "k @ q.T"},
        credit=SLIP,
    ),
    *(
        Mistake(
            "keepdims left out",
            "The row sums have the shape (tokens,), so they divide the columns. Keep their axis.",
            like,
            credit=MOST,
        )
        for like in [
            {"a.sum(axis=1, keepdims=True)": "a.sum(axis=1)"},
            {
                "a.sum(axis=1, keepdims=True)": "a.sum(axis=1)",
                " - scores.max(axis=1, keepdims=True)": "",
            },
        ]
    ),
    Mistake(
        "one softmax for all",
        "It is each reading token's weights that must add up to 1.",
        {"axis=1, keepdims=True": ""},
        credit=HALF,
    ),
    *(
        Mistake(
            "weights not normalised", "Each token's weights must add up to 1.", like, credit=HALF
        )
        for like in [
            {" / a.sum(axis=1, keepdims=True)": ""},
            {" / a.sum(axis=1, keepdims=True)": "", " - scores.max(axis=1, keepdims=True)": ""},
        ]
    ),
    Mistake(
        "values left out",
        "These are the weights. The output is their weighted sum of the values.",
        {" @ v": ""},
        credit=MOST,
    ),
    Mistake(
        "scores set to zero, and not scaled",
        "A score of 0 still gets a weight from the softmax. And what are the scores divided by?",
        lambda *case: attention(*case, blank=0, power=0),
        credit=SOME,
    ),
    Mistake(
        "masked after the softmax, and not scaled",
        "The weights that remain no longer add up to 1. And what are the scores divided by?",
        lambda *case: attention(*case, after=True, power=0),
        credit=SOME,
    ),
]
