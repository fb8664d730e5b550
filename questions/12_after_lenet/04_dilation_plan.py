"""See far, and miss nothing

<<count.title()>> 1-D convolutions are stacked, each with a kernel of length <<f>> and stride 1. Choose their <<count>>
dilations so that a neuron at the top has a receptive field at least <<least>> samples wide, and depends on
*every* sample in it. Any such list will pass. Doubling the dilation at each layer is not enough.
"""

from cnnlab.checks import Wrong, as_array
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SOME
from cnnlab.checks.form import borrow, vary
from cnnlab.checks.judging import reject_if_any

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


def credit_for(share):
    """Return the credit for a plan that gets this share of the way."""
    if share >= 0.9:
        return MOST
    if share > 1 / 2:
        return HALF
    return MISUNDERSTANDING if share > 1 / 4 else 0


def broken_rules(dilations, seen, width):
    if len(dilations) != layers:
        message = f"There are {count} layers, so give {count} dilations."
        yield Wrong("wrong number of layers", message, credit=HALF)
    credit = credit_for(len(seen) / least)
    if holes := set(range(width // 2)) - seen:
        yield Wrong(
            "holes in the field",
            f"The field is {width} samples wide, but the neuron depends on only {len(seen)} of "
            f"them. The nearest that it misses lies {min(holes)} from the centre.",
            credit=min(credit, SOME),
        )
    elif width < least:
        yield Wrong(
            "field too narrow",
            f"The field is {width} samples wide, with no holes, but it must reach {least}. Some "
            "samples are read by several paths, which is allowed but wastes reach.",
            credit=credit,
        )


def judge(answer, rng):
    dilations = as_array(answer, (None,))
    if abs(len(dilations) - layers) > 1:
        raise Wrong(None, f"The answer should be a list of {count} dilations.")
    if (dilations % 1).any() or dilations.min() < 1 or dilations.max() > 1000:
        raise Wrong(None, "A dilation is a whole number from 1 to 1000.")
    seen = {0}
    for dilation in map(int, dilations):
        seen = {offset + dilation * (tap - f // 2) for offset in seen for tap in range(f)}
    width = 2 * max(seen) + 1
    reject_if_any(broken_rules(dilations, seen, width))
    return f"The field is {width} samples wide, and the neuron depends on every one."
