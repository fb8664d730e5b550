"""Mean IoU

Write the mean IoU of a batch of masks. For each class, count its intersection and its union over
the *whole batch*, and divide. Then take the mean over the classes, with the background as one of
them. A class that is in neither `found` nor `true` has no IoU: leave it out of the mean.
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SLIP, SOME

POINTS = 2
DIFFICULTY = 2


def mean_iou(found, true, classes):
    """found and true are (N, H, W), with labels from 0 to classes - 1. Return one number."""
    scores = []
    for k in range(classes):
        union = np.sum((found == k) | (true == k))
        if union:
            scores.append(np.sum((found == k) & (true == k)) / union)
    return np.mean(scores)


WHY = """
Each class has one vote, however few pixels it has, so a large background cannot hide the mistakes
on small objects. A class that is predicted but is not really there has a union, and an IoU of 0, so
it does count. Only when the union is empty is there nothing to judge.
"""

HINTS = [
    "For class k, found == k and true == k are two regions. Combine them with & and |.",
    "Test the union before you divide by it.",
]


def counts(found, true, classes):
    """Each class's intersection, union and true area."""
    ours, theirs = (mask.reshape(-1, 1) == np.arange(classes) for mask in (found, true))
    return (ours & theirs).sum(0), (ours | theirs).sum(0), theirs.sum(0)


def reference(found, true, classes, absent=None, only_true=False):
    shared, union, area = counts(found, true, classes)
    scores = np.where(union > 0, shared / np.maximum(union, 1), absent or 0)
    return (
        scores.mean() if absent is not None else scores[(area if only_true else union) > 0].mean()
    )


def cases(rng):
    yield np.array([[[0, 0, 1, 1]]]), np.array([[[0, 0, 0, 1]]]), 2
    yield np.array([[[0, 2, 1, 1]]]), np.array([[[0, 0, 0, 1]]]), 3
    yield np.array([[[0, 0, 2, 2]]]), np.array([[[0, 2, 2, 2]]]), 4
    yield np.array([[[0, 0, 1, 1]]]), np.array([[[0, 2, 1, 1]]]), 3
    for shape, classes in ((2, 3, 4), 3), ((3, 6, 5), 5):
        true = rng.integers(classes, size=shape)
        yield np.where(rng.random(shape) < 0.5, true, true[::-1, ::-1]), true, classes


def without_background(*case):
    shared, union, _ = (count[1:] for count in counts(*case))
    return np.mean(shared[union > 0] / union[union > 0])


MISTAKES = [
    Mistake(
        "pixel accuracy",
        "This is the accuracy, the fraction of pixels that are right, in which the largest class counts most.",
        lambda found, true, classes: np.mean(found == true),
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "absent class scored 0",
        "A class that is in neither mask has lowered the mean. It should be left out.",
        lambda *case: reference(*case, absent=0),
        credit=MOST,
    ),
    Mistake(
        "absent class scored 1",
        "A class that is in neither mask has raised the mean. It should be left out.",
        lambda *case: reference(*case, absent=1),
        credit=MOST,
    ),
    Mistake(
        "invented class ignored",
        "A class that was predicted, but is not in the true masks, must count too.",
        lambda *case: reference(*case, only_true=True),
        credit=MOST,
    ),
    Mistake(
        "averaged over the images",
        "This is the mean of each image's own score. Count over the whole batch, and then divide.",
        lambda found, true, classes: np.mean([reference(*p, classes) for p in zip(found, true)]),
        credit=HALF,
    ),
    Mistake(
        "background left out",
        "Class 0, the background, counts as one of the classes.",
        without_background,
        credit=MOST,
    ),
]
UNION = "np.sum((found == k) | (true == k))"
RARER = [
    Mistake(
        "intersection counted twice",
        "The sum of the two areas includes the shared part twice.",
        {UNION: "np.sum(found == k) + np.sum(true == k)"},
        credit=MOST,
    ),
    *(
        Mistake(
            "divided by one mask's area",
            "The union counts the pixels that have this class in either mask.",
            like,
            credit=HALF,
        )
        for like in [{UNION: "np.sum(true == k)"}, {UNION: "np.sum(found == k)"}]
    ),
    Mistake(
        "empty union divided by",
        "A class that is in neither mask gives 0 / 0, and that nan spoils the mean. Leave it out.",
        {"if union:": "if True:"},
        credit=MOST,
    ),
    Mistake(
        "absent class scored 0",
        "The sum is divided by all the classes, but one that is in neither mask should be left out.",
        {"np.mean(scores)": "np.sum(scores) / classes"},
        credit=MOST,
    ),
    Mistake(
        "classes pooled",
        "This divides all the intersections by all the unions, so large classes count most. Divide for each class, and then take the mean.",
        lambda *case: counts(*case)[0].sum() / counts(*case)[1].sum(),
        credit=SOME,
    ),
    *(
        Mistake(
            "missed class ignored",
            "A class with no overlap has an IoU of 0, and counts. Only an empty union is left out.",
            like,
            credit=MOST,
        )
        for like in [
            {"if union:": "if np.any((found == k) & (true == k)):"},
            {"if union:": "if np.any(found == k):"},
            {"if union:": "if np.any(found == k) and np.any(true == k):"},
        ]
    ),
    Mistake(
        "last class left out",
        "The labels run from 0 to classes - 1, and range(classes) has them all.",
        {"range(classes)": "range(classes - 1)"},
        credit=SLIP,
    ),
    Mistake(
        "sum for mean",
        "This is the sum of the classes' IoUs.",
        {"np.mean(": "np.sum("},
        credit=SLIP,
    ),
    Mistake(
        "not averaged",
        "These are the IoUs of the classes. Return their mean.",
        {"np.mean(scores)": "scores"},
        credit=MOST,
    ),
    Mistake(
        "Dice score",
        "That is twice the intersection over the sum of the areas. IoU divides by the union.",
        {UNION: "(np.sum(found == k) + np.sum(true == k)) / 2"},
        credit=HALF,
    ),
    *(
        Mistake(
            "wrong classes in the mean",
            "The background counts as a class, and a class that is in neither mask does not.",
            {"range(classes)": "range(1, classes)"} | absent,
            credit=HALF,
        )
        for absent in [
            {"if union:": "if True:"},
            {"np.mean(scores)": "np.sum(scores) / (classes - 1)"},
        ]
    ),
]
