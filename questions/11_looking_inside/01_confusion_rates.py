"""Read a confusion matrix

A network sorts drawings into three classes. On 100 test images it gives:

| | called circle | called square | called star |
|:--|--:|--:|--:|
| **circle** | <<joined(table[0], "|")>> |
| **square** | <<joined(table[1], "|")>> |
| **star** | <<joined(table[2], "|")>> |

Give each of these as a fraction from 0 to 1, such as `2 / 3`, or as a decimal that is right to three places:

- its `"accuracy"`;
- `"found"`: the recall for squares, which is the chance that a square is called a square;
- `"trusted"`: the precision for squares, which is the chance that something called a square is one;
- `"balanced"`: the accuracy to expect in use, where the three classes will be equally common.
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.credit import DETAIL, HALF, MISUNDERSTANDING, SOME
from cnnlab.checks.form import require, vary, vary_each

POINTS = 2
DIFFICULTY = 1
VARIES_SINCE = 2
totals = np.array(vary([80, 15, 5], [[80, 12, 8], [75, 15, 10], [70, 20, 10], [72, 16, 12]]))
table = vary_each([[0, 6, 2], [3, 0, 3], [0, 1, 0]], range(7))
np.fill_diagonal(table, 0)
np.fill_diagonal(table, totals - table.sum(axis=1))
right = table.diagonal()
recalls = right / totals
require(recalls.min() > 0.5)
precisions = right / table.sum(axis=0)
accuracy = right.sum() / 100
found = recalls[1]
trusted = precisions[1]
balanced = recalls.mean()
require(accuracy - balanced > 0.05 and abs(found - trusted) > 0.02 and max(found, trusted) < 1)


def joined(numbers, sign):
    return f" {sign} ".join(map(str, numbers))


ANSWER = {"accuracy": accuracy, "found": found, "trusted": trusted, "balanced": balanced}

SOLUTION = """
confusion_rates = {
    "accuracy": (<<joined(right, "+")>>) / 100,
    "found": <<right[1]>> / (<<joined(table[1], "+")>>),
    "trusted": <<right[1]>> / (<<joined(table[:, 1], "+")>>),
    "balanced": (<<joined(map("{} / {}".format, right, totals), "+")>>) / 3,
}
"""

WHY = """
Recall divides by a row's total, and precision by a column's.
The <<accuracy:.0%>> is mostly a score on circles: answering "circle" every time would earn <<totals[0]>>%.
With equal classes the same network gets <<balanced:.0%>>, although nothing about it has changed. A new mixture
of classes is a distribution shift too.
"""

HINTS = [
    "Add up each row and each column first. Which total does each question divide by?",
    "Each class keeps its own rate of success. When classes are equally common, the rates count equally.",
]

FOLLOWS = {"balanced": lambda given: (recalls[0] + given["found"] + recalls[2]) / 3}
TOLERANCE = 2e-3
MISTAKES = [
    Mistake(
        "rows and columns swapped",
        "A row holds the images that truly are of one class. A column holds those that "
        "were called by one name.",
        {"found": trusted, "trusted": found, "balanced": precisions.mean()},
        credit=SOME,
    ),
    Mistake(
        "divided by all the images",
        "The question is about some of the images only. Divide by the number of those.",
        {"found": right[1] / 100, "trusted": right[1] / 100},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "mixture ignored",
        "The network is better at circles, and there will be fewer of them.",
        {"balanced": accuracy},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "per cent for a fraction",
        "Give a fraction from 0 to 1.",
        {key: 100 * rate for key, rate in ANSWER.items()},
        credit=DETAIL,
    ),
    Mistake(
        "too few digits",
        "That is close. Give three decimal places, or a fraction.",
        {"trusted": round(trusted, 2), "balanced": round(balanced, 2)},
        credit=DETAIL,
    ),
]
RARER = [
    Mistake(
        "error for accuracy",
        "That is the share that is wrong.",
        {key: 1 - rate for key, rate in ANSWER.items()},
        credit=MISUNDERSTANDING,
    ),
    *(
        Mistake(
            "another class",
            "That is the figure for circles, or for stars.",
            like,
            credit=SOME,
        )
        for like in [{"found": recalls[k], "trusted": precisions[k]} for k in (0, 2)]
    ),
    Mistake(
        "right ones left out of the total",
        "The total includes the squares that were called squares.",
        {"found": found / (1 - found), "trusted": trusted / (1 - trusted)},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "classes counted equally",
        "Accuracy on these test images counts each image once, whatever its class.",
        {"accuracy": balanced},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "one class only",
        "The accuracy counts the whole diagonal.",
        {"accuracy": right[0] / 100},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "rates not averaged",
        "Each class has a third of the images, so take the mean of the three rates.",
        {"balanced": 3 * balanced},
        credit=HALF,
    ),
    Mistake(
        "chance level",
        "That is what guessing would get. The network keeps its own rate on each class.",
        {"balanced": 1 / 3},
    ),
    Mistake(
        "found and trusted averaged",
        "The balanced accuracy is the mean of the three classes' rates of being found.",
        {"balanced": (found + trusted) / 2},
        credit=MISUNDERSTANDING,
    ),
]
