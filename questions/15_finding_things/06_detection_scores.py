"""Score a detector

Some scenes hold <<objects>> digits in all. A detector makes these six detections.

| confidence | nearest true digit | IoU with it | same class? |
|:--|:--|:--|:--|
<<table>>

By the chapter's rules, find the `"precision"` and the `"recall"` at a confidence threshold of <<threshold>>. Then find the
average precision `"ap"`, from all six: the sum, over the detections, of the precision at that point
times the rise in recall. Give fractions, such as `3 / 7`.
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.credit import HALF, MOST, SOME
from cnnlab.checks.form import borrow, require, vary

shared = borrow("_shared")

POINTS = 3
DIFFICULTY = 2
VARIES_SINCE = 2
objects = vary(8, [7, 9, 10, 11, 12])
repeat = vary(2, range(1, 5))  # the row that finds digit A again
mislabelled = vary(4, range(1, 5))
threshold = vary(0.5, [0.5, 0.65, 0.75])
require(repeat != mislabelled)
confidences = [0.95, 0.9, 0.8, 0.7, 0.6, 0.3]
digits = list("ABCDE")
digits.insert(repeat, "A")
table = "\n".join(
    f"| {confidences[row]:.2f} | {digits[row]} | {iou} | {'no' if row == mislabelled else 'yes'} |"
    for row, iou in enumerate([0.8, 0.7, 0.6, 0.9, 0.8, 0.7])
)
hits = np.array([row not in (repeat, mislabelled) for row in range(6)])
passed = sum(confidence > threshold for confidence in confidences)
right = int(hits[:passed].sum())
require(right < passed)
so_far = hits.cumsum()
precisions = so_far / np.arange(1, 7)
total = precisions[hits].sum()
rises = np.flatnonzero(hits)
fractions = [f"{so_far[row]}/{row + 1}" if precisions[row] < 1 else "1" for row in rises]
word = shared.word
ceiling = "one half" if objects == 8 else f"4/{objects}"


def ap(hits):
    return sum(sum(hits[:n]) / n for n, hit in enumerate(hits, 1) if hit) / objects


def with_hit(row):
    return hits | (np.arange(6) == row)


ANSWER = {"precision": right / passed, "recall": right / objects, "ap": total / objects}

SOLUTION = """
detection_scores = {"precision": <<right>> / <<passed>>, "recall": <<right>> / <<objects>>, "ap": (<<" + ".join(fractions).replace("/", " / ")>>) / <<objects>>}
"""

WHY = """
The <<shared.ordinal(repeat)>> detection is a false positive, because A is already taken. So is the <<shared.ordinal(mislabelled)>>, which has the
wrong class. <<word(passed).title()>> detections pass the threshold, and <<word(right)>> of them <<"is" if right == 1 else "are">> right. Recall rises by 1/<<objects>> at
the <<shared.listed(map(shared.ordinal, rises))>> detections, where the precision is <<shared.listed(fractions)>>. <<word(objects - 4).title()>> digits
are never found, so the AP could not have been above <<ceiling>>.
"""

TOLERANCE = 2e-3
HINTS = [
    "Go down the table, and mark each row as a true or a false positive. A digit can be taken once.",
    "After each row, write down the precision and the recall so far. Where does recall rise?",
]

MISTAKES = [
    Mistake(
        "one false positive counted as right",
        "This counts one true positive too many. A true positive needs the right class, and a "
        "digit that no more confident detection has taken.",
        {"precision": (right + 1) / passed},
        credit=HALF,
    ),
    Mistake(
        "one true positive too many",
        "This counts one digit too many. Check the threshold, the classes and the repeats.",
        {"recall": (right + 1) / objects},
        credit=HALF,
    ),
    Mistake(
        "threshold ignored",
        "This counts all six detections, but not all of them are confident enough.",
        {"precision": 4 / 6},
        credit=HALF,
    ),
    Mistake(
        "divided by the wrong total",
        "Precision is a fraction of the detections. Recall is a fraction of all the true digits, "
        "including those that the table never mentions.",
        {"precision": right / objects, "recall": right / passed},
        credit=HALF,
    ),
    Mistake(
        "missed digits ignored",
        "This is the mean precision at the true positives. Digits that are never found must "
        "lower the AP too: by how much does recall rise each time?",
        {"ap": total / 4},
        credit=HALF,
    ),
    Mistake(
        "repeat counted in the AP",
        "This counts digit A twice. Once a digit is taken, another detection of it is a false positive.",
        {"ap": ap(with_hit(repeat))},
        credit=MOST,
    ),
]
RARER = [
    Mistake(
        "both false positives counted as right",
        "A true positive needs the right class, and a digit that no more confident detection has taken.",
        {"precision": 1, "recall": passed / objects, "ap": 6 / objects},
        credit=SOME,
    ),
    Mistake(
        "wrong class counted in the AP",
        "A detection of the wrong class is a false positive, however well its box fits.",
        {"ap": ap(with_hit(mislabelled))},
        credit=MOST,
    ),
    Mistake(
        "threshold applied to the AP",
        "The AP uses all six detections, whatever their confidence.",
        {"ap": ap(hits[:passed])},
        credit=HALF,
    ),
    *(
        Mistake(
            "missed digits ignored",
            "Recall is a fraction of all the true digits, including those that the table never mentions.",
            like,
            credit=HALF,
        )
        for like in [
            {"recall": right / 4, "ap": total / 5},
            {"recall": 4 / 5},
            {"recall": right / 5},
        ]
    ),
    Mistake(
        "divided by the detections",
        "Recall rises by one over the number of true digits, at each true positive.",
        {"ap": total / 6, "precision": right / 6},
        credit=SOME,
    ),
    *(
        Mistake(
            "every precision counted",
            "A false positive does not raise the recall, so its precision adds nothing.",
            like,
            credit=SOME,
        )
        for like in [{"ap": precisions.sum() / 6}, {"ap": precisions.sum() / objects}]
    ),
    Mistake(
        "rise in recall left out",
        "Each precision is multiplied by the rise in recall.",
        {"ap": total},
        credit=SOME,
    ),
    Mistake(
        "recall for its rise",
        "Each precision is multiplied by the rise in recall at that point, and not by the recall so far.",
        {"ap": (precisions * so_far)[hits].sum() / objects},
        credit=SOME,
    ),
    Mistake(
        "repeat not counted at all",
        "A second detection of a digit is a false positive, so it lowers the precision.",
        {"precision": right / (passed - (repeat < passed)), "ap": ap(np.delete(hits, repeat))},
        credit=HALF,
    ),
]
