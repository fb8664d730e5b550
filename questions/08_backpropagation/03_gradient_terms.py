"""Count the terms

A batch of shape `<<n, c, height, width>>` meets <<many>> 3×3 filters, with $S = 2$ and $P = 0$. Every gradient
of this layer is a sum of products. Find

- `"weight"`: the number of terms in the gradient of one weight;
- `"most"` and `"fewest"`: the largest and the smallest number of terms in the gradient of one input
  value, counting those of all the filters. Some positions lie in more windows than others;
- `"work"`: the total number of terms in all of `dx` and `dweight` together.
"""

from cnnlab.checks import Mistake, common
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, SOME
from cnnlab.checks.form import borrow, vary

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 2
n = vary(32, [8, 16, 20, 50, 64])
c = vary(4, range(2, 9))
k = vary(10, range(5, 17))
# of the output
rows = vary(5, range(3, 7))
columns = vary(7, range(7, 12))
height = 2 * rows + 1
width = 2 * columns + 1
uses = n * rows * columns
many = shared.word(k)
forwards = uses * k * c * 9

ANSWER = {"weight": uses, "most": 4 * k, "fewest": k, "work": 2 * forwards}

SOLUTION = """
uses = <<n>> * <<rows>> * <<columns>>
gradient_terms = {"weight": uses, "most": 2 * 2 * <<k>>, "fewest": <<k>>, "work": 2 * uses * <<k>> * <<c>> * 9}
"""

WHY = """
The maps are <<rows>>×<<columns>>, so a weight is used <<uses:,>> times in the batch. Neighbouring windows share one row
or column, so a pixel lies in one, two or four windows, and <<many>> filters read each. Going forwards
there were <<forwards:,>> products of a weight and a pixel. Each gives one term to the weight and one to
the pixel, so the backward pass is twice the work of the forward pass.
"""

HINTS = [
    "A number's gradient has one term for each product that it was in, going forwards.",
    "Draw the windows along one row. In how many is column 2? And column 1?",
]

FOLLOWS = {"work": lambda given: 2 * given["weight"] * k * c * 9}
MISTAKES = [
    Mistake("one image", "Every image of the batch uses that weight.", {"weight": uses // n}),
    Mistake(
        "one image",
        "Every image of the batch adds its terms.",
        {"work": 2 * forwards // n},
        credit=SOME,
    ),
    common.stride_ignored({"weight": n * (height - 2) * (width - 2), "most": 9 * k}),
    Mistake(
        "one filter only",
        "Every filter reads the pixel, so each window sends back a term for each filter.",
        {"most": 4, "fewest": 1},
        credit=SOME,
    ),
    Mistake(
        "images mixed",
        "Unlike a weight, a pixel belongs to one image.",
        {"most": 4 * k * n, "fewest": k * n},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "one gradient only",
        "That is the forward pass's work. Each of its products has two factors, and both "
        "want a gradient.",
        {"work": forwards},
        credit=MISUNDERSTANDING,
    ),
]
unstrided = n * (height - 2) * (width - 2)
RARER = [
    common.stride_ignored({"work": 2 * unstrided * k * c * 9}),
    common.missing_one(
        {
            "weight": n * (rows - 1) * (columns - 1),
            "work": 2 * n * (rows - 1) * (columns - 1) * k * c * 9,
        }
    ),
    Mistake(
        "stride and filters ignored",
        "At stride 2 a pixel lies in fewer windows than at stride 1, and every filter reads each of them.",
        {"most": 9},
    ),
    Mistake("one axis only", "Windows overlap both down and across.", {"most": 2 * k}),
    Mistake(
        "images only",
        "The weight is used at every position of the output, in every image.",
        {"weight": n},
    ),
    *(
        Mistake(
            "other weights counted",
            "One weight belongs to one filter and one channel, and is used once at each position.",
            like,
        )
        for like in [
            {"weight": uses * k},
            {"weight": uses * c},
            {"weight": uses * 9},
            {"weight": uses * c * 9},
        ]
    ),
    Mistake(
        "input positions counted",
        "A weight is used once for each position of the output, not of the input.",
        {"weight": n * height * width},
    ),
    Mistake(
        "a pixel taken as unread",
        "Here the windows reach the last row and the last column, so every pixel is read.",
        {"fewest": 0},
    ),
    *(
        Mistake(
            "channels counted",
            "An input value lies in one channel, and each filter meets it with one weight.",
            like,
            credit=MISUNDERSTANDING,
        )
        for like in [{"most": 4 * k * c, "fewest": k * c}, {"most": 4 * c, "fewest": c}]
    ),
    Mistake(
        "depth left out of the count",
        "A filter has a 3×3 kernel for each channel.",
        {"work": 2 * forwards // c},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "one filter only",
        "Every filter adds its terms.",
        {"work": 2 * forwards // k},
        credit=SOME,
    ),
    Mistake(
        "dbias counted",
        "The question asks for the terms of dx and dweight only.",
        {"work": 2 * forwards + uses * k},
        credit=HALF,
    ),
    Mistake(
        "the two exchanged",
        "The most and the fewest are under each other's keys.",
        {"most": k, "fewest": 4 * k},
        credit=HALF,
    ),
    Mistake(
        "one gradient only",
        "Each product has two factors, and both want a gradient. Every image of the batch adds its terms, too.",
        {"work": forwards // n},
    ),
]
CREDITS = {"missing +1": 0, "stride ignored": 0}
