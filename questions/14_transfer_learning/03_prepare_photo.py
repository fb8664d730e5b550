"""Prepare a photo

A photo arrives as most libraries load it: uint8, with its channels last. Cut out the largest square
from its middle, scale it to run from 0 to 1, subtract each channel's `mean`, divide by its `std`,
and put the channels first. If an odd number of rows or columns must go, cut the extra one from the
bottom or the right. Do not resize it.<<note>>
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.credit import DETAIL, HALF, MOST, SLIP, SOME
from cnnlab.checks.form import borrow, vary

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 2
VARIES_SINCE = 2
stored = vary("RGB", ["BGR", "BGRA", "ARGB", "ABGR"])
picks = [stored.index(channel) for channel in "RGB"]
note = ""
reorder = ""
if stored != "RGB":
    alpha = " A is transparency, which is to be dropped." if "A" in stored else ""
    note = f" **Its channels are stored as {stored}, but `mean`, `std` and the result are RGB.**{alpha}"
    reorder = f"photo = photo[:, :, {picks}]\n    "


SOLUTION = '''
def prepare_photo(photo, mean, std):
    """photo is (H, W, <<len(stored)>>), and mean and std are arrays of (3,). Return (3, side, side)."""
    <<reorder>>height, width, _ = photo.shape
    side = min(height, width)
    top = (height - side) // 2
    left = (width - side) // 2
    square = photo[top : top + side, left : left + side]
    return ((square / 255 - mean) / std).transpose(2, 0, 1)
'''


def prepared(photo, mean, std):
    side = min(photo.shape[:2])
    top, left = (np.array(photo.shape[:2]) - side) // 2
    return np.moveaxis((photo[top:, left:][:side, :side] / 255 - mean) / std, 2, 0)


WHY = """
While the channels are last, `mean` and `std` broadcast along them with no reshaping. `transpose`
then moves that axis to the front. `reshape` would give the same shape with the pixels scrambled,
and no error. None of these slips stops a pretrained network from answering. It only answers worse.
"""

HINTS = [
    "Find the square's side, and from it the first row and the first column to keep.",
    "Subtract and divide while the channels are still last. Then move that axis to the front.",
]


def cases(rng):
    for height, width in [(1, 3), (2, 2), (2, 5), (7, 4), (3, 3), (5, 9), (6, 3), (3, 4), (8, 2)]:
        photo = rng.integers(0, 256, (height, width, len(stored)), np.uint8)
        yield photo, rng.permutation([0.4, 0.5, 0.6]), rng.permutation([0.2, 0.25, 0.5])


def cornered(photo, mean, std):
    side = min(photo.shape[:2])
    return prepared(photo[:side, :side], mean, std)


def reshaped(*case):
    x = prepared(*case)
    return x.transpose(1, 2, 0).reshape(x.shape)


def unscaled(photo, mean, std):
    return prepared(photo * 255.0, mean, std)


from_rgb = shared.preparing(lambda photo: photo[:, :, picks])
reference = from_rgb(prepared)
MISTAKES = shared.translated(
    [
        Mistake(
            "not scaled to 1",
            "The mean and std are for pixels that run from 0 to 1.",
            unscaled,
            credit=MOST,
        ),
        Mistake(
            "cut from the corner",
            "This square is not from the photo's middle.",
            cornered,
            credit=MOST,
        ),
        Mistake(
            "reshape for transpose",
            "The numbers are right, but in the wrong places. A reshape keeps their order in memory.",
            reshaped,
            credit=MOST,
        ),
        Mistake(
            "rows and columns swapped",
            "Each channel is transposed. The channels must move, and rows stay before columns.",
            lambda *case: prepared(*case).swapaxes(1, 2),
            credit=SLIP,
        ),
    ],
    from_rgb,
)
TOP = "(height - side) // 2"
LEFT = "(width - side) // 2"
RARER = shared.translated(
    [
        *(
            Mistake(
                "extra row cut from the wrong side",
                "When an odd number must go, the extra one comes off the bottom or the right, so the start is rounded down.",
                like,
                credit=DETAIL,
            )
            for like in [
                {"side) // 2": "side + 1) // 2"},
                {TOP: "height // 2 - side // 2", LEFT: "width // 2 - side // 2"},
                {TOP: "round((height - side) / 2)", LEFT: "round((width - side) / 2)"},
            ]
        ),
        Mistake(
            "cut from the corner",
            "All the spare rows or columns are coming off one side. Half of them come off each.",
            {" // 2": ""},
            credit=MOST,
        ),
        Mistake(
            "not cropped",
            "This is the whole photo. Cut out the largest square from its middle.",
            {"photo[top : top + side, left : left + side]": "photo"},
            credit=HALF,
        ),
        *(
            Mistake(
                "odd side lost",
                "Going side // 2 each way from the middle loses a row and a column when the side is odd.",
                like,
                credit=SLIP,
            )
            for like in [
                {
                    "top + side, left : left + side": "top + side // 2 * 2, left : left + side // 2 * 2"
                },
                {
                    "top : top + side, left : left + side": "height // 2 - side // 2 : height // 2 + side // 2, width // 2 - side // 2 : width // 2 + side // 2"
                },
            ]
        ),
        shared.empty_crop({"top + side, left : left + side": "-top, left : -left"}),
        Mistake(
            "offsets exchanged",
            "The rows are cut by the spare height, and the columns by the spare width.",
            {"top = (height": "top = (width", "left = (width": "left = (height"},
            credit=SLIP,
        ),
        Mistake(
            "channels left last",
            "The channels are still on the last axis. Move them to the front.",
            {".transpose(2, 0, 1)": ""},
            credit=SLIP,
        ),
        Mistake(
            "axes moved the wrong way",
            "transpose lists, for each new place, the old axis that goes there.",
            {"(2, 0, 1)": "(1, 2, 0)"},
            credit=SLIP,
        ),
        Mistake(
            "divided by 256",
            "The largest uint8 is 255, and that should become 1.",
            {"255": "256"},
            credit=DETAIL,
        ),
        *(
            Mistake(
                "scaled by the photo's own maximum",
                "Divide by 255, whatever this photo's brightest pixel is.",
                like,
                credit=SLIP,
            )
            for like in [{"255": "square.max()"}, {"255": "photo.max()"}]
        ),
        *(
            Mistake(
                "steps in the wrong order",
                "First scale to 1, then subtract the mean, and then divide by std.",
                like,
                credit=MOST,
            )
            for like in [
                {"(square / 255 - mean) / std": "(square - mean) / std / 255"},
                {"(square / 255 - mean) / std": "square / 255 / std - mean"},
                {"(square / 255 - mean) / std": "square / 255 - mean / std"},
            ]
        ),
        *(
            Mistake(
                "a step left out",
                "Both the mean and std are needed: subtract the one, and then divide by the other.",
                like,
                credit=MOST,
            )
            for like in [{" / std)": ")"}, {" - mean": ""}]
        ),
        Mistake(
            "mean and std on the wrong axis",
            "With the channels first, broadcasting lays mean and std along the columns. Apply them before you move the channels.",
            {
                "((square / 255 - mean) / std).transpose(2, 0, 1)": "(square.transpose(2, 0, 1) / 255 - mean) / std"
            },
            credit=MOST,
        ),
        Mistake(
            "scaled by the photo's own range",
            "Divide by 255, whatever this photo's darkest and brightest pixels are.",
            {"square / 255": "(square - square.min()) / np.ptp(square)"},
            credit=SLIP,
        ),
        Mistake(
            "extra row kept",
            "The same number is coming off each end, so the result is not square when an odd number must go.",
            {"top + side, left : left + side": "height - top, left : width - left"},
            credit=SLIP,
        ),
        Mistake(
            "cut from the corner, and not scaled to 1",
            "This square is not from the photo's middle. And the mean and std are for pixels that run from 0 to 1.",
            lambda photo, *rest: cornered(photo * 255.0, *rest),
            credit=SOME,
        ),
    ],
    from_rgb,
)
CREDITS = {"slice that ends at -0": MOST}
