"""A block that shrinks

A residual block can change the shape, if its skip connection changes the shape too. This one gets
a <<size>>×<<size>>×<<depth>> volume.

- Its main path is a 3×3 convolution with $S = 2$, batch normalisation, ReLU, a 3×3 convolution with
  $S = 1$, and batch normalisation. Both convolutions have $P = 1$ and <<k>> filters.
- Its skip connection is a 1×1 convolution with $P = 0$, and batch normalisation.

No convolution has a bias. Find the output's `"width"`, the number of trained `"parameters"` in the
whole block, and the number of `"running"` statistics that must be saved with them.
"""

from cnnlab.checks import Mistake, common
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, SOME
from cnnlab.checks.form import vary

POINTS = 3
DIFFICULTY = 2
size = vary(15, range(9, 40, 2))
depth = vary(16, [8, 12, 20])
k = vary(32, [24, 40, 48, 64])
main = 9 * depth * k + 9 * k * k
skip = depth * k

ANSWER = {"width": (size - 1) // 2 + 1, "parameters": main + skip + 6 * k, "running": 6 * k}

WHY = r"""
The two paths are added, so the 1×1 convolution also needs <<k>> filters and a stride of 2. Both
paths then give a width of <<ANSWER["width"]>>. The main path has <<main:,>> weights, and the skip
connection only <<skip:,>>. Each of the three normalisations has a $\gamma$ and a $\beta$ for each
channel, which is <<6 * k>> more. They keep as many running statistics: a mean and a variance for
each channel.
"""

HINTS = [
    "The two paths are added. What does that tell you about the 1×1 convolution?",
    "Batch normalisation holds four numbers for each channel. Which of them have gradients?",
]

MISTAKES = [
    common.missing_one({"width": (size - 1) // 2}),
    Mistake(
        "skip connection not counted",
        "This skip connection has layers of its own, and they count too.",
        {"parameters": main + 4 * k, "running": 4 * k},
        credit=HALF,
    ),
    Mistake(
        "gamma and beta not counted",
        "This counts the convolutions alone. Batch normalisation has parameters too.",
        {"parameters": main + skip},
        credit=HALF,
    ),
    Mistake(
        "running statistics counted as parameters",
        "Running statistics are saved, but no gradient trains them.",
        {"parameters": main + skip + 12 * k},
        credit=HALF,
    ),
    Mistake(
        "biases counted",
        "These convolutions have no biases, since subtracting the mean would remove them.",
        {"parameters": main + skip + 9 * k},
        credit=HALF,
    ),
    Mistake(
        "one statistic a channel",
        "Inference needs both to centre a channel and to scale it.",
        {"running": 3 * k},
        credit=HALF,
    ),
    Mistake(
        "second convolution too shallow",
        "The second 3×3 convolution reads the first one's output, and not the block's input.",
        {"parameters": 18 * depth * k + skip + 6 * k},
        credit=HALF,
    ),
    Mistake(
        "skip connection not counted",
        "The skip connection has a batch normalisation too.",
        {"parameters": main + skip + 4 * k},
        credit=HALF,
    ),
]
parameters = ANSWER["parameters"]
RARER = [
    common.stride_ignored({"width": size}),
    *(
        Mistake(
            "not rounded down",
            "Only windows that fit are counted. Use the size formula, with its floor.",
            like,
            credit=SOME,
        )
        for like in [{"width": size / 2}, {"width": ANSWER["width"] + 1}]
    ),
    Mistake(
        "halved twice",
        "Only the first convolution has a stride.",
        {"width": (ANSWER["width"] + 1) // 2},
        credit=MISUNDERSTANDING,
    ),
    common.padding_ignored({"width": (size - 3) // 2 - 1}),
    *(
        Mistake(
            "skip connection not counted",
            "The skip connection's 1×1 convolution has weights too.",
            like,
            credit=HALF,
        )
        for like in [{"parameters": parameters - skip}, {"parameters": main}]
    ),
    Mistake(
        "one parameter a channel",
        "Batch normalisation trains both a gamma and a beta for each channel.",
        {"parameters": parameters - 3 * k},
        credit=HALF,
    ),
    Mistake(
        "skip convolution taken as 3×3",
        "The skip connection's filters are 1×1.",
        {"parameters": parameters + 8 * skip},
        credit=HALF,
    ),
    *(
        Mistake(
            "filter of the wrong depth",
            "The first convolution and the skip connection both read the block's input.",
            like,
            credit=HALF,
        )
        for like in [
            {"parameters": parameters + k * k - skip},
            {"parameters": parameters + 9 * (k * k - skip)},
            {"parameters": parameters + 10 * (k * k - skip)},
        ]
    ),
    Mistake(
        "one normalisation only",
        "The block has three batch normalisations.",
        {"parameters": parameters - 4 * k, "running": 2 * k},
        credit=SOME,
    ),
    *(
        Mistake(
            "statistics for each layer",
            "Each channel has a mean and a variance of its own.",
            like,
            credit=MISUNDERSTANDING,
        )
        for like in [{"running": 6}, {"running": 2}]
    ),
    Mistake(
        "gamma and beta counted as statistics",
        "gamma and beta are trained. The running statistics are the means and the variances.",
        {"running": 12 * k},
        credit=SOME,
    ),
    Mistake(
        "halved and rounded down",
        "An odd width does not simply lose its last pixel. Put it through the size formula.",
        {"width": size // 2},
        credit=SOME,
    ),
    Mistake(
        "normalisation of the wrong depth",
        "Each batch normalisation follows a convolution, so it has as many channels as that has filters.",
        {"running": 4 * k + 2 * depth, "parameters": parameters - 2 * k + 2 * depth},
        credit=HALF,
    ),
]
# A wrong count of the weights, together with a wrong count of the numbers for each channel.
wrong_weights = [main, main + 9 * skip, 18 * depth * k + skip, 18 * depth * k, 18 * k * k + k * k]
totals = {weights + n * k for weights in wrong_weights for n in (0, 2, 3, 4, 6, 9, 12)}
named = {mistake.like.get("parameters") for mistake in MISTAKES + RARER}
RARER += [
    Mistake(
        "several terms miscounted",
        "More than one term is out. List the three convolutions, each with the depth that it reads, and then the three normalisations.",
        {"parameters": total},
        credit=SOME,
    )
    for total in sorted(totals - named)
]
CREDITS = {"missing +1": SOME}
