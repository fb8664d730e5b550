"""See far, and miss nothing

<<count.title()>> 1-D convolutions are stacked, each with a kernel of length <<f>> and stride 1. Choose their <<count>>
dilations so that a neuron at the top has a receptive field at least <<least>> samples wide, and depends on
*every* sample in it. Any such list will pass. Doubling the dilation at each layer is not enough.
"""

from cnnlab.checks import Wrong, as_array
from cnnlab.checks.credit import HALF
from cnnlab.checks.form import borrow, vary

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 2
VARIES_SINCE = 2
layers, f, least = vary((4, 3, 75), [(3, 5, 115), (5, 3, 225), (3, 7, 320), (4, 5, 580)])
count = shared.word(layers)
copies = shared.word(f)
grow = "treble" if f == 3 else f"grow {copies}fold"

ANSWER = [f**layer for layer in range(layers)]

WHY = """
A layer lays <<copies>> copies of the field so far, a dilation apart. They just touch when the dilation
equals the field's width, so the width can <<grow>> each time: <<", ".join(str(f * d) for d in ANSWER)>>. Nothing can do better,
since there are only $<<f>>^<<layers>> = <<f**layers>>$ paths from the neuron down to the input. Doubling reaches <<1 + (f - 1) * (2**layers - 1)>>, but it
reaches many samples by several paths, and so can combine neighbours in more ways.
"""

HINTS = [
    "A layer of dilation d lays <<copies>> copies of the field so far, d apart.",
    "The copies leave no gap while d is no more than the width of that field.",
]


def judge(answer, rng):
    dilations = as_array(answer, (layers,))
    if (dilations % 1).any() or dilations.min() < 1 or dilations.max() > 1000:
        raise Wrong(None, "A dilation is a whole number from 1 to 1000.")
    seen = {0}
    reach = f // 2 * int(dilations.sum())
    for dilation in map(int, dilations):
        seen = {offset + dilation * (tap - f // 2) for offset in seen for tap in range(f)}
    report = f"The field is {2 * reach + 1} samples wide"
    if holes := set(range(reach)) - seen:
        raise Wrong(
            "holes in the field",
            f"{report}, but the neuron depends on only {len(seen)} of them. The nearest that it "
            f"misses lies {min(holes)} from the centre.",
            credit=HALF if len(seen) > least / 2 else 0,
        )
    if 2 * reach + 1 < least:
        raise Wrong(
            "field too narrow",
            f"{report}, with no holes, but it must reach {least}. Some samples are read by several paths, which is allowed but wastes reach.",
            credit=HALF if len(seen) > least / 2 else 0,
        )
    return f"{report}, and the neuron depends on every one."
