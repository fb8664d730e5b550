"""Two boxes by hand

A true box is <<true>>, and a detector reports <<found>>. Find the area of their `"intersection"`,
the area of their `"union"`, and their `"iou"`. Give the last as a fraction, such as `3 / 7`.
"""

from cnnlab.checks import Mistake
from cnnlab.checks.credit import DETAIL, HALF, MISUNDERSTANDING, SOME
from cnnlab.checks.form import vary

POINTS = 3
DIFFICULTY = 1
height = vary(10, range(8, 15))
width = vary(6, range(5, 10))
down = vary(2, [1, 3, 4])
across = vary(1, [2, 3])
true = (2, 3, 2 + height, 3 + width)
found = (2 + down, 3 + across, 3 + height, 6 + width)
tall = height - down
wide = width - across
shared = tall * wide
areas = (height * width, (tall + 1) * (wide + 3))
union = sum(areas) - shared

ANSWER = {"intersection": shared, "union": union, "iou": shared / union}

SOLUTION = """
iou_by_hand = {"intersection": <<shared>>, "union": <<union>>, "iou": <<shared>> / <<union>>}
"""

WHY = """
The intersection runs from the larger top and left to the smaller bottom and right, so it is
<<tall>> high and <<wide>> wide. The boxes have areas of <<areas[0]>> and <<areas[1]>>. Their sum
counts the intersection twice, so the union is <<sum(areas)>> − <<shared>> = <<union>>.
"""

TOLERANCE = 1.5e-3
HINTS = [
    "Draw the two boxes. Their intersection is a box too: find its four edges.",
    "If you add the two areas, which part have you counted twice?",
]

shared_with_ends = (tall + 1) * (wide + 1)
union_with_ends = (height + 1) * (width + 1) + (tall + 2) * (wide + 4) - shared_with_ends

FOLLOWS = {
    "union": lambda given: union + shared - given["intersection"],
    "iou": lambda given: given["intersection"] / given["union"],
}
MISTAKES = [
    Mistake(
        "intersection counted twice",
        "The sum of the two areas includes the shared part twice.",
        {"union": sum(areas), "iou": shared / sum(areas)},
    ),
    Mistake(
        "enclosing box",
        "This uses the smallest box round both. Its corners belong to neither.",
        {"union": (height + 1) * (width + 3), "iou": shared / ((height + 1) * (width + 3))},
    ),
    Mistake(
        "end pixel included",
        "As in a slice, the bottom row and the right column are not part of a box.",
        {
            "intersection": shared_with_ends,
            "union": union_with_ends,
            "iou": shared_with_ends / union_with_ends,
        },
        credit=HALF,
    ),
    Mistake(
        "divided by the true box",
        "By that measure, a box round the whole picture would be perfect.",
        {"iou": shared / areas[0]},
        credit=MISUNDERSTANDING,
    ),
]


def overlap(shared):
    return {
        "intersection": shared,
        "union": sum(areas) - shared,
        "iou": shared / (sum(areas) - shared),
    }


enclosing = (height + 1) * (width + 3)
RARER = [
    Mistake(
        "end pixel included",
        "As in a slice, the bottom row and the right column are not part of a box.",
        overlap(shared_with_ends),
        credit=HALF,
    ),
    Mistake(
        "intersection taken off twice",
        "The shared part belongs to the union once.",
        {"union": union - shared, "iou": shared / (union - shared)},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "ratio upside down",
        "IoU is the intersection over the union, so it is at most 1.",
        {"iou": union / shared},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "divided by the detected box",
        "By that measure, any tiny box inside the true one would be perfect.",
        {"iou": shared / areas[1]},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "Dice score",
        "That is twice the intersection over the sum of the areas. IoU divides by the union.",
        {"iou": 2 * shared / sum(areas)},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "enclosing box",
        "The intersection runs from the larger top and left to the smaller bottom and right.",
        {"intersection": enclosing},
        credit=MISUNDERSTANDING,
    ),
    *(
        Mistake(
            "box read as corner and size",
            "A box is (top, left, bottom, right). Its last two numbers are edges, and not a height and a width.",
            like,
            credit=SOME,
        )
        for like in [
            {"intersection": (true[2] - down) * (true[3] - across)},
            {"union": true[2] * true[3] + found[2] * found[3] - shared},
        ]
    ),
    Mistake(
        "per cent for a fraction",
        "Give a fraction from 0 to 1.",
        {"iou": 100 * shared / union},
        credit=DETAIL,
    ),
    *(
        Mistake(
            "one edge misplaced",
            "One side of the intersection is right. It runs from the larger top and left to the smaller bottom and right.",
            {"intersection": area},
            credit=SOME,
        )
        for area in [tall * width, tall * (wide + 3), height * wide, (tall + 1) * wide]
    ),
]
