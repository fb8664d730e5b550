"""How much can the network do alone?

A post office lets the network sort every letter whose confidence is at least some threshold, and
passes the rest to a person. The letters that the network keeps must be read with an accuracy of at
least `target`.

Given its results on a validation set, find the largest number of those cases that any threshold
lets it keep, or 0 if no threshold will do.
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.credit import DETAIL, HALF, MISUNDERSTANDING, MOST, SLIP, SOME

POINTS = 3
DIFFICULTY = 2


def cases_kept(confidence, correct, target):
    """confidence is (N,) floats, and correct is (N,) booleans. Return a whole number."""
    for threshold in np.sort(confidence):  # the lowest keeps the most
        kept = correct[confidence >= threshold]
        if kept.mean() >= target:
            return len(kept)
    return 0


WHY = """
The search runs upwards from the lowest threshold, because the accuracy need not change steadily:
one confident error ruins the first few cases, and is diluted by later ones. Comparing with a
threshold, and not counting down a sorted list, keeps equal confidences together. The threshold has
now been fitted to these cases, so measure it on fresh ones before promising the target to anyone.
"""

HINTS = [
    "Only the confidences that occur are worth trying as thresholds.",
    "correct[confidence >= threshold] is the cases kept, and its mean is their accuracy.",
]


def meeting_target(confidence, correct, target):
    """For each threshold from the highest down: the cases that it keeps, and whether it will do."""
    kept = [correct[confidence >= threshold] for threshold in np.unique(confidence)[::-1]]
    return [(len(cases), cases.mean() >= target) for cases in kept]


def most_kept(confidence, correct, target):
    return max((n for n, good in meeting_target(confidence, correct, target) if good), default=0)


def until_first_dip(confidence, correct, target):
    rows = [(0, True), *meeting_target(confidence, correct, target), (0, False)]
    return rows[[good for _, good in rows].index(False) - 1][0]


def cases(rng):
    yield np.array([0.6, 0.9, 0.8]), np.array([False, True, True]), 0.9
    yield np.array([0.9, 0.7]), np.array([False, True]), 0.9
    yield np.array([0.7, 0.9]), np.array([False, True]), 0.5
    yield np.array([0.8, 0.9, 0.8, 0.8]), np.array([False, True, True, False]), 0.9
    yield np.array([0.8, 0.9, 0.8, 0.8]), np.array([True, True, False, True]), 0.9
    yield np.array([0.7, 0.9, 0.6, 0.8, 0.5]), np.array([True, True, True, False, False]), 0.7
    yield np.array([0.999993, 0.999997, 0.999995]), np.array([False, True, True]), 0.9
    for count, target in [(12, 0.71), (30, 0.83), (60, 0.77)]:  # no mean can equal these
        confidence = rng.uniform(0.3, 1, count).round(1)
        yield confidence, rng.random(count) < confidence, target


reference = most_kept


def strictly_above(confidence, correct, target):
    above = confidence > confidence.min()
    return most_kept(confidence[above], correct[above], target)


MISTAKES = [
    Mistake(
        "stops at the first dip",
        "The accuracy of the cases kept need not fall steadily. After one early error, "
        "a lower threshold can bring it back up.",
        until_first_dip,
        credit=HALF,
    ),
    Mistake(
        "target itself refused",
        "An accuracy that equals the target is good enough.",
        lambda confidence, correct, target: most_kept(confidence, correct, target + 1e-9),
        credit=DETAIL,
    ),
    Mistake(
        "fails with equal confidences",
        "It is right while the confidences all differ. A threshold cannot part two cases "
        "of equal confidence: it keeps both, or neither.",
        only_when=lambda confidence, *rest: len(set(confidence)) < len(confidence),
        credit=SLIP,
    ),
    Mistake(
        "fails with close confidences",
        "It is right unless two confidences are very close. Evenly spaced thresholds can step over both: try the confidences themselves.",
        only_when=lambda confidence, *rest: (np.diff(np.unique(confidence)) < 1e-3).any(),
        credit=MOST,
    ),
    Mistake(
        "fails when no threshold will do",
        "It is right unless every threshold misses the target. The answer is then 0.",
        only_when=lambda *case: most_kept(*case) == 0,
        credit=DETAIL,
    ),
    Mistake(
        "threshold itself refused",
        "A case whose confidence equals the threshold is kept. Without that, the least confident cases can never be.",
        strictly_above,
        credit=SLIP,
    ),
]


def by_rank(confidence, correct, target, order):
    rates = np.cumsum(correct[order]) / np.arange(1, len(order) + 1)
    return max(np.flatnonzero(rates >= target) + 1, default=0)


def by_rank_until_dip(confidence, correct, target, order):
    rates = np.cumsum(correct[order]) / np.arange(1, len(order) + 1)
    return np.logical_and.accumulate(rates >= target).sum()


RARER = [
    *(
        Mistake(
            "equal confidences parted",
            "This counts down a sorted list, and may stop between two equal confidences. A threshold keeps both, or neither.",
            like,
            credit=SLIP,
        )
        for like in [
            lambda c, *rest: by_rank(c, *rest, np.argsort(-c, kind="stable")),
            lambda c, *rest: by_rank(c, *rest, np.argsort(c, kind="stable")[::-1]),
            lambda c, *rest: by_rank(c, *rest, np.argsort(-c)),
            lambda c, *rest: by_rank(c, *rest, np.argsort(c)[::-1]),
            lambda c, ok, target: by_rank(c, ok, target, np.lexsort((ok, c))[::-1]),
        ]
    ),
    *(
        Mistake(
            "least confident kept",
            "The network keeps the cases at or above the threshold, so start from the most confident.",
            like,
            credit=SOME,
        )
        for like in [
            {">= threshold": "<= threshold", "np.sort(confidence)": "np.sort(confidence)[::-1]"},
            lambda c, *rest: by_rank(c, *rest, np.argsort(c, kind="stable")),
        ]
    ),
    *(
        Mistake(
            "first threshold that will do",
            "This returns at the first threshold that meets the target. Another may keep more.",
            like,
            credit=HALF,
        )
        for like in [
            {"np.sort(confidence)": "np.sort(confidence)[::-1]"},
            {"np.sort(confidence)": "confidence"},
        ]
    ),
    Mistake(
        "threshold for count",
        "That is the threshold. Return the number of cases that it keeps.",
        {"return len(kept)": "return threshold"},
        credit=MOST,
    ),
    Mistake(
        "right cases counted",
        "Count all the cases that are kept, and not only those read correctly.",
        {"return len(kept)": "return kept.sum()"},
        credit=SLIP,
    ),
    Mistake(
        "share for count",
        "That is a fraction of the cases. Return their number.",
        {"return len(kept)": "return len(kept) / len(correct)"},
        credit=SLIP,
    ),
    Mistake(
        "accuracy over all the cases",
        "The accuracy is that of the kept cases, so divide by their number.",
        {"kept.mean()": "kept.sum() / len(correct)"},
        credit=HALF,
    ),
    *(
        Mistake(
            "target used as the threshold",
            "The target is an accuracy. The threshold is a confidence, for you to find.",
            like,
            credit=MISUNDERSTANDING,
        )
        for like in [
            lambda c, ok, target: np.sum(c >= target),
            lambda c, ok, target: np.sum(ok[c >= target]),
        ]
    ),
    *(
        Mistake(
            "stops at the first dip, and parts equal confidences",
            "After one early error, a lower threshold can bring the accuracy back up. And a threshold keeps both of two equal confidences, or neither.",
            like,
            credit=SOME,
        )
        for like in [
            lambda c, *rest: by_rank_until_dip(c, *rest, np.argsort(-c, kind="stable")),
            lambda c, *rest: by_rank_until_dip(c, *rest, np.argsort(c, kind="stable")[::-1]),
            lambda c, ok, target: by_rank_until_dip(c, ok, target, np.lexsort((ok, c))[::-1]),
        ]
    ),
]
