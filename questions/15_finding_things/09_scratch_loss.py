"""Make it find the scratches

The small network below learns to mark the scratches on photos, by the usual cross-entropy at each
pixel. Its loss falls, and its accuracy is splendid. Run it, and see what it has found.

Change nothing but the *loss*. Write `scratch_loss`, with which `find_scratches` reaches an IoU of
**at least 0.35** for the scratch class. Any loss that does so will pass. You may build on
`nn.pixel_cross_entropy`, whose third argument is a list with a weight for each class.

When the IoU is low, the pixels' precision and recall will tell you why.
"""

import numpy as np

import cnnlab
from cnnlab import nn
from cnnlab.checks import Wrong, as_array
from cnnlab.checks.credit import MISUNDERSTANDING, SLIP, SOME
from cnnlab.checks.form import borrow
from cnnlab.data.collages import backgrounds

POINTS = 4
DIFFICULTY = 2
REPAIR = True
TARGET = 0.35


def scratched_photos(count, part):
    """Return photos (count, 3, 28, 28) with a pale line on each, and masks that are 1 on it."""
    rng = np.random.default_rng(0)
    photos = backgrounds(count, 28, 28, part, rng)
    masks = np.zeros((count, 28, 28), int)
    along = np.arange(-4, 5)
    for mask in masks:
        row, column = rng.integers(4, 24, size=2)
        angle = rng.uniform(0, np.pi)
        rows = np.rint(row + along * np.sin(angle)).astype(int)
        columns = np.rint(column + along * np.cos(angle)).astype(int)
        mask[rows, columns] = 1
    return np.uint8(np.minimum(photos + 70 * masks[:, None], 255)), masks


def find_scratches(loss, seed=0):
    """Train with this loss. Return the found and the true masks of 200 other photos."""
    layers = [nn.Conv(8, 3, padding=1, bias=False), nn.BatchNorm(), nn.ReLU()]
    model = nn.Sequential([*layers, nn.Conv(2, 3, padding=1)], (3, 28, 28), seed)
    photos, masks = scratched_photos(960, "train")
    adam = nn.Adam(0.02)
    cnnlab.fit(model, photos, masks, 1, 8, seed, loss=loss, optimizer=adam, progress=False)
    photos, masks = scratched_photos(200, "validation")
    return model.scores(photos).argmax(axis=1) == 1, masks == 1


GIVEN = f"""from cnnlab import nn
from cnnlab.data.collages import backgrounds


{borrow("_shared").source_of(scratched_photos, find_scratches)}


found, true = find_scratches(nn.pixel_cross_entropy)
print(f"accuracy: {{np.mean(found == true):.0%}}")
print(f"IoU of the scratches: {{np.sum(found & true) / np.sum(found | true):.2f}}")"""


def scratch_loss(scores, masks):
    """scores is (N, 2, H, W), and masks is (N, H, W). Return the loss and its gradient."""
    return nn.pixel_cross_entropy(scores, masks, [1, 10])


WHY = r"""
About one pixel in a hundred is scratched, so the quickest way to lower the usual loss is to say
"no scratch" everywhere. A class weight makes a miss cost more than a false alarm. The balanced
weight, about 90, overshoots: the network then marks any pixel that has one chance in 90, so its
recall is high and its precision poor. IoU counts both kinds of mistake, and does best in between.

Another cure needs no weight. With $p$ for each pixel's probability of a scratch and $t$ for its
mask, lower $1 - 2\sum pt / (\sum p + \sum t)$. Like IoU, it gives nothing for background that is
rightly left alone. This is the *Dice loss*, a favourite in medical imaging.
"""

HINTS = [
    "What fraction of the pixels are scratched? What does it cost the network to miss them all?",
    "Chapter 9 met a rare class too. Try its cure, and print the precision and the recall.",
    "Too small a weight leaves the recall low, and too large a weight the precision.",
]


TWO_THINGS = "Return two things: the loss, and its gradient at the scores."


def checked(loss):
    """Return the learner's loss, made to raise `Wrong` for a result of the wrong form."""

    def checked_loss(scores, masks):
        result = loss(np.ascontiguousarray(scores), masks)
        if not isinstance(result, tuple) or len(result) != 2:
            raise Wrong(None, TWO_THINGS)
        return as_array(result[0], ()), as_array(result[1], scores.shape)

    return checked_loss


def probe():
    """Return scores that are all 0, and masks with a few scratched pixels."""
    masks = np.zeros((8, 28, 28), int)
    masks[:, 14, 10:19] = 1
    return np.zeros((8, 2, 28, 28)), masks


def reject_bare_loss(loss):
    """Raise `Wrong` if the answer returns one number. That earns credit if it is a new loss."""
    scores, masks = probe()
    leanings = [scores + np.reshape([0, lean], (2, 1, 1)) for lean in (-1, 1)]
    values = [loss(leaning, masks) for leaning in leanings]
    if not all(isinstance(value, float | np.floating) for value in values):
        return
    usual = [nn.pixel_cross_entropy(leaning, masks)[0] for leaning in leanings]
    is_new = np.ptp(values) > 0 and not np.allclose(values, usual)
    raise Wrong("no gradient", TWO_THINGS, credit=SLIP if is_new else 0)


def reject_unhelpful_balance(loss, report, pictures):
    """Raise `Wrong` unless a scratched pixel has a larger gradient than a background pixel."""
    scores, masks = probe()
    value, grad = loss(scores, masks)
    sizes = abs(grad).sum(axis=1)
    scratch = sizes[masks == 1].mean()
    background = sizes[masks == 0].mean()
    if np.isclose(scratch, background, rtol=1e-3, atol=0):
        is_new = grad.any() and not np.isclose(value, nn.pixel_cross_entropy(scores, masks)[0])
        raise Wrong(
            "scratches missed",
            f"{report} In the gradient, a scratched pixel still counts no more than any other.",
            pictures,
            credit=MISUNDERSTANDING if is_new else 0,
        )
    if scratch < background:
        raise Wrong(
            "background favoured",
            f"{report} A scratched pixel counts less than a background pixel. Which class is 0?",
            pictures,
            credit=SOME,
        )


def judge(answer, rng):
    if not callable(answer):
        raise Wrong(None, "The answer should be a function of scores and masks.")
    reject_bare_loss(answer)
    try:
        found, true = find_scratches(checked(answer))
    except FloatingPointError:
        raise Wrong(None, "The weights have overflowed. Is the gradient very large?") from None
    hits = np.sum(found & true)
    iou = hits / np.sum(found | true)
    recall = hits / true.sum()
    precision = hits / max(found.sum(), 1)
    report = f"The IoU is {iou:.2f}, with precision {precision:.2f} and recall {recall:.2f}."
    pictures = {"six true masks": np.hstack(1 * true[:6]), "found": np.hstack(1 * found[:6])}
    if iou >= TARGET:
        return f"{report} The same network now finds the scratches.", pictures
    reject_unhelpful_balance(checked(answer), report, pictures)
    if found.mean() > 0.5:
        raise Wrong(
            "marks everything",
            f"{report} It calls most of the photo a scratch. Does the background still count? "
            "Does your gradient point uphill, as a gradient should?",
            credit=SOME,
        )
    credit = float(np.interp(iou, [0, TARGET], [SOME, SLIP]))
    if recall < precision or hits == 0:
        raise Wrong(
            "scratches missed",
            f"{report} Missing a scratch still costs the network too little.",
            pictures,
            credit=credit,
        )
    raise Wrong(
        "too many false alarms",
        f"{report} It finds the scratches now, but a false alarm costs it too little.",
        pictures,
        credit=credit,
    )
