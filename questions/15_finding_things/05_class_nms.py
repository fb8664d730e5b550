"""Suppression, class by class

A rider and a bicycle can have almost the same box, and both should be kept. Write non-maximum
suppression in which a box can be removed only by a kept box *of its own class*, and only if their
IoU is above `limit`. No two confidences are equal.<<note>>
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.credit import DETAIL, HALF, MISUNDERSTANDING, MOST, SLIP, SOME
from cnnlab.checks.form import borrow, vary

shared = borrow("_shared")

POINTS = 3
DIFFICULTY = 2
VARIES_SINCE = 2
layout = vary("edges", ["corner", "centre"])
note = ""
convert = ""
first_step = ""
if layout != "edges":
    place = {"corner": "top, left", "centre": "centre's row, centre's column"}[layout]
    note = f" **Here a box is ({place}, height, width).**"
    corners = {"corner": "boxes[:, :2]", "centre": "boxes[:, :2] - boxes[:, 2:] / 2"}[layout]
    convert = f"corners = {corners}\n    boxes = np.hstack([corners, corners + boxes[:, 2:]])\n    "
    first_step = "First turn each box into (top, left, bottom, right). "
inset = 0.5 if layout == "centre" else 0  # how far into a box its place is


SOLUTION = '''
def class_nms(boxes, confidences, classes, limit):
    """boxes is (M, 4), and confidences and classes are (M,).

    Return the indices of the boxes that are kept, the most confident first.
    """

    def iou(a, b):
        sides = np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2])
        shared = np.prod(np.maximum(sides, 0))
        return shared / (np.prod(a[2:] - a[:2]) + np.prod(b[2:] - b[:2]) - shared)

    <<convert>>kept = []
    for i in np.argsort(-confidences):
        if all(classes[i] != classes[k] or iou(boxes[i], boxes[k]) <= limit for k in kept):
            kept.append(int(i))
    return kept
'''


WHY = """
<<first_step>>Each box is compared only with those that were *kept*, so a removed box removes nothing. Each side of
the intersection must be clipped at 0 before the two are multiplied. For boxes that lie apart along a
diagonal both sides are negative, and their product would be a positive area.
"""

HINTS = [
    "<<first_step>>Go through np.argsort(-confidences), and build a list of the indices that you keep.",
    "Test your IoU on two boxes that lie apart along a diagonal. It should be 0.",
]


def suppressed(boxes, confidences, classes, limit, removed_too=False, floor=0):
    low = boxes[:, :2]
    high = boxes[:, 2:]
    sides = np.minimum(high[:, None], high) - np.maximum(low[:, None], low)
    overlap = np.maximum(sides, floor).prod(2)
    areas = (high - low).prod(1)
    union = areas[:, None] + areas - overlap
    clash = (overlap > limit * union) & (union > 0) & (classes[:, None] == classes)
    order = np.argsort(-confidences).tolist()
    kept = []
    for rank, i in enumerate(order):
        kept += [] if clash[i, order[:rank] if removed_too else kept].any() else [i]
    return kept


def usual_cases(rng):
    row = np.array([[0.0, 0, 10, 10], [0, 4, 10, 14], [0, 8, 10, 18]])
    yield row[:2], np.array([0.6, 0.9]), np.array([0, 0]), 0.3
    yield row[:2], np.array([0.6, 0.9]), np.array([0, 1]), 0.3
    yield row, np.array([0.9, 0.8, 0.7]), np.array([1, 1, 1]), 0.3
    yield np.array([[0.0, 0, 4, 4], [8, 8, 12, 12]]), np.array([0.9, 0.8]), np.array([2, 2]), 0.3
    yield np.array([[0.0, 0, 1, 1], [2, 2, 3, 3]]), np.array([0.9, 0.8]), np.array([2, 2]), 0.3
    # An IoU of exactly the limit, and one that is just below it.
    yield np.array([[0.0, 0, 4, 4], [0, 0, 4, 2]]), np.array([0.9, 0.8]), np.array([0, 0]), 0.5
    yield np.array([[0.0, 0, 2, 2], [0, 1, 2, 3]]), np.array([0.9, 0.8]), np.array([0, 0]), 0.4
    for count, limit in (8, 0.1), (14, 0.25), (20, 0.5):
        corners = rng.uniform(0, 8, (count, 2))
        boxes = np.hstack([corners, corners + rng.uniform(5, 9, (count, 2))])
        yield boxes, (1 + rng.permutation(count)) / 25, rng.integers(2, size=count), limit


def as_asked(boxes):
    sizes = boxes[:, 2:] - boxes[:, :2]
    return boxes if layout == "edges" else np.hstack([boxes[:, :2] + inset * sizes, sizes])


def as_edges(boxes):
    corners = boxes[:, :2] - inset * boxes[:, 2:]
    return boxes if layout == "edges" else np.hstack([corners, corners + boxes[:, 2:]])


def cases(rng):
    return [(as_asked(boxes), *rest) for boxes, *rest in usual_cases(rng)]


from_edges = shared.preparing(as_edges)
reference = from_edges(suppressed)
MISTAKES = shared.translated(
    [
        Mistake(
            "classes ignored",
            "A box has been removed by a box of another class.",
            lambda b, c, classes, limit: suppressed(b, c, 0 * classes, limit),
            credit=HALF,
        ),
        Mistake(
            "removed boxes still suppress",
            "A box has been removed by one that was itself removed. Compare only with kept boxes.",
            lambda *case: suppressed(*case, removed_too=True),
            credit=MOST,
        ),
        Mistake(
            "least confident first",
            "This starts from the least confident box. np.argsort puts the smallest first.",
            lambda b, confidences, *rest: suppressed(b, -confidences, *rest),
            credit=MOST,
        ),
        Mistake(
            "negative sides multiplied",
            "Two boxes that do not touch have been given an overlap. Their intersection's height and "
            "width are both negative, and so their product is positive.",
            lambda *case: suppressed(*case, floor=-np.inf),
            credit=SLIP,
        ),
        Mistake(
            "not in order of confidence",
            "The right boxes are kept, but they are listed by index.",
            lambda *case: sorted(suppressed(*case)),
            credit=DETAIL,
        ),
    ],
    from_edges,
)
RARER = shared.translated(
    [
        Mistake(
            "tie removed",
            "A box is removed only if the IoU is above the limit. One that equals it is kept.",
            {"<= limit": "< limit"},
            credit=DETAIL,
        ),
        Mistake(
            "not sorted by confidence",
            "The boxes are taken in the order given. Start from the most confident.",
            {"np.argsort(-confidences)": "range(len(boxes))"},
            credit=HALF,
        ),
        Mistake(
            "listed class by class",
            "The right boxes are kept, but they are grouped by class. List them all by confidence.",
            lambda b, c, classes, limit: sorted(
                suppressed(b, c, classes, limit), key=classes.__getitem__
            ),
            credit=DETAIL,
        ),
        Mistake(
            "only other classes suppress",
            "A box is removed by a box of its own class, and not of another.",
            {"classes[i] != classes[k]": "classes[i] == classes[k]"},
            credit=HALF,
        ),
        Mistake(
            "one box for each class",
            "A box of the same class removes another only if their IoU is above the limit.",
            {" or iou(boxes[i], boxes[k]) <= limit": ""},
            credit=MISUNDERSTANDING,
        ),
        Mistake(
            "limit applied to the confidence",
            "The limit is for the IoU of two boxes. The confidences only set the order.",
            lambda boxes, c, classes, limit: [i for i in np.argsort(-c) if c[i] > limit],
            credit=MISUNDERSTANDING,
        ),
        Mistake(
            "nothing removed",
            "Every box is kept. One that overlaps a kept box of its class too much must go.",
            {"<= limit": "<= 1"},
            credit=SOME,
        ),
        Mistake(
            "test the wrong way round",
            "It is a large overlap that removes a box.",
            {"<= limit": "> limit"},
            credit=MOST,
        ),
        Mistake(
            "intersection counted twice",
            "The union is the sum of the two areas, less the part that they share.",
            {" - shared)": ")"},
            credit=SLIP,
        ),
        Mistake(
            "end pixel included",
            "As in a slice, a box's height is bottom - top, with no 1 added.",
            lambda boxes, *rest: suppressed(boxes + [0, 0, 1, 1], *rest),
            credit=DETAIL,
        ),
        *(
            Mistake(
                "compared with one kept box only",
                "A box must be compared with every box that has been kept.",
                like,
                credit=HALF,
            )
            for like in [
                {"for k in kept)": "for k in kept[-1:])"},
                {"for k in kept)": "for k in kept[:1])"},
            ]
        ),
        Mistake(
            "ranks for indices",
            "These are places in the sorted list. Return each box's index in the list that you were given.",
            lambda b, c, *rest: [int((c > c[i]).sum()) for i in suppressed(b, c, *rest)],
            credit=SLIP,
        ),
        Mistake(
            "boxes for indices",
            "These are the kept boxes themselves. Return their indices.",
            lambda boxes, *rest: boxes[suppressed(boxes, *rest)],
            credit=DETAIL,
        ),
        *(
            Mistake(
                "negative sides multiplied",
                "Two boxes that do not touch have been given an overlap. Clip the intersection's height and width at 0, each before they are multiplied.",
                like,
                credit=SLIP,
            )
            for like in [
                {"np.prod(np.maximum(sides, 0))": "max(np.prod(sides), 0)"},
                {"np.maximum(sides, 0)": "sides"},
                {"np.maximum(sides, 0)": "abs(sides)"},
            ]
        ),
    ],
    from_edges,
)
