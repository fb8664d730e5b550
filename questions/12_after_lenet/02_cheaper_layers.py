"""Four ways from <<c>> channels to <<k>>

Each of these takes a volume of depth <<c>> to one of depth <<k>>, with a receptive field of 3×3. Count
the parameters of each. Every filter has a bias.

- `"ordinary"`: one 3×3 convolution;
- `"grouped"`: the same, in <<groups>> groups;
- `"separable"`: a depthwise 3×3 convolution, with one filter a channel, and then a 1×1 convolution;
- `"bottleneck"`: a 1×1 convolution down to <<neck>> channels, a 3×3 that keeps <<neck>>, and a 1×1 up to <<k>>.
"""

from cnnlab.checks import Mistake
from cnnlab.checks.credit import HALF, SOME
from cnnlab.checks.form import borrow, vary

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 2
VARIES_SINCE = 2
c = vary(32, [16, 24, 40, 48, 64])
k = vary(64, [72, 80, 96, 128])
groups = vary(4, [2, 4, 8])
neck = vary(8, [4, 6, 10, 12])
share, unseen = {
    2: ("half", "half"),
    4: ("a quarter", "three quarters"),
    8: ("an eighth", "seven eighths"),
}[groups]


def layer(f, depth, filters):
    return (f * f * depth + 1) * filters


read = c // groups
ordinary = layer(3, c, k)
grouped = layer(3, read, k)
depthwise = layer(3, 1, c)
mixing = layer(1, c, k)
separable = depthwise + mixing
down = layer(1, c, neck)
middle = layer(3, neck, neck)
up = layer(1, neck, k)
bottleneck = down + middle + up

ANSWER = {
    "ordinary": ordinary,
    "grouped": grouped,
    "separable": separable,
    "bottleneck": bottleneck,
}
unbiased = {
    "ordinary": ordinary - k,
    "grouped": grouped - k,
    "separable": separable - c - k,
    "bottleneck": bottleneck - 2 * neck - k,
}

SOLUTION = """
cheaper_layers = {
    "ordinary": (9 * <<c>> + 1) * <<k>>,
    "grouped": (9 * <<read>> + 1) * <<k>>,
    "separable": (9 + 1) * <<c>> + (<<c>> + 1) * <<k>>,
    "bottleneck": (<<c>> + 1) * <<neck>> + (9 * <<neck>> + 1) * <<neck>> + (<<neck>> + 1) * <<k>>,
}
"""

WHY = """
They are <<ordinary:,>>, <<grouped:,>>, <<separable:,>> and <<bottleneck:,>>. Each saving gives something up. A grouped output never sees
<<unseen>> of the channels. The separable pair looks for only one spatial pattern in each
channel, and spends <<mixing / separable:.0%>> of its parameters on mixing them. The bottleneck squeezes everything through
<<neck>> numbers at each position.
"""

HINTS = [
    "For every layer: how many filters are there, and how many channels does one read?",
    "A filter has F * F weights for each channel that it reads, and one bias.",
]

MISTAKES = [
    shared.bias_not_counted(unbiased),
    Mistake(
        "biases divided too",
        "Grouping makes each filter shallower, but there are as many filters as before.",
        {"grouped": ordinary // groups},
        credit=SOME,
    ),
    Mistake(
        "one group only",
        f"That is one of the {shared.word(groups)} groups.",
        {"grouped": grouped // groups},
    ),
    Mistake(
        "mixing left out",
        "That is the depthwise layer alone, which cannot change the depth.",
        {"separable": depthwise},
    ),
    Mistake(
        "depthwise filters too deep",
        "A depthwise filter reads one channel.",
        {"separable": layer(3, c, c) + mixing},
    ),
    *(
        Mistake(
            "some biases left out",
            "One of its layers has been counted without biases. Every filter has one.",
            like,
            credit=HALF,
        )
        for like in [
            {"separable": separable - c, "bottleneck": bottleneck - neck},
            {"separable": separable - k, "bottleneck": bottleneck - k},
        ]
    ),
]
RARER = [
    shared.bias_per_kernel({"ordinary": 10 * c * k, "grouped": 10 * read * k}),
    shared.one_bias_a_layer(
        {key: count + layers for (key, count), layers in zip(unbiased.items(), [1, 1, 2, 3])}
    ),
    shared.side_for_area({"ordinary": (3 * c + 1) * k, "grouped": (3 * read + 1) * k}, credit=0),
    shared.depth_not_counted({"ordinary": 10 * k}, credit=0),
    *(
        Mistake(
            "groups ignored",
            f"In {groups} groups, a filter reads only {share} of the channels.",
            like,
        )
        for like in [{"grouped": ordinary}, {"grouped": groups * ordinary}]
    ),
    *(
        Mistake(
            "divided by the groups twice",
            f"Each filter reads {share} of the channels, but there are still {k} filters.",
            like,
        )
        for like in [{"grouped": (grouped - k) // groups + k}, {"grouped": (grouped - k) // groups}]
    ),
    Mistake(
        "a bias for each input",
        "There is one bias for each filter, and not for each input channel.",
        {
            "ordinary": ordinary - k + c,
            "grouped": grouped - k + c,
            "bottleneck": bottleneck - k + c,
        },
        credit=HALF,
    ),
    *(
        Mistake(
            "depthwise layer too wide",
            "The depthwise layer has one filter for each input channel, so it keeps the depth.",
            like,
        )
        for like in [{"separable": 10 * k + mixing}, {"separable": 10 * k + layer(1, k, k)}]
    ),
    *(
        Mistake("a layer left out", "One of its layers has not been counted.", like)
        for like in [
            {"separable": mixing, "bottleneck": down + middle},
            {"bottleneck": middle + up},
            {"bottleneck": down + up},
        ]
    ),
    *(
        Mistake(
            "middle layer of the wrong depth",
            f"The 3×3 layer is an ordinary one, and each of its filters reads all {neck} channels below it.",
            like,
        )
        for like in [
            {"bottleneck": down + 10 * neck + up},
            {"bottleneck": down + layer(3, c, neck) + up},
        ]
    ),
    *(
        Mistake(
            "1×1 counted as 3×3",
            "A 1×1 filter has one weight for each channel that it reads.",
            like,
        )
        for like in [
            {
                "separable": depthwise + ordinary,
                "bottleneck": layer(3, c, neck) + middle + layer(3, neck, k),
            },
            {"bottleneck": down + middle + layer(3, neck, k)},
        ]
    ),
    Mistake(
        "last layer of the wrong depth",
        f"The last 1×1 layer reads the {neck} channels below it.",
        {"bottleneck": down + middle + mixing},
    ),
    Mistake(
        "some biases left out",
        "Some of its layers have been counted without biases. Every filter has one.",
        {"bottleneck": bottleneck - 2 * neck},
        credit=HALF,
    ),
]
