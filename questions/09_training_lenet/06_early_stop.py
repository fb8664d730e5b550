"""Know when to stop

`errors` lists the validation error that a run would have after each epoch, counting from epoch 0.
**Early stopping** ends the run as soon as `patience` epochs in a row have failed to beat the best
error so far, and goes back to the weights of the best epoch.

Return the number of the last epoch that is run, and the number of the epoch whose weights are kept.
If patience never runs out, the last epoch that is run is the last one in the list.
"""

from functools import partial

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.cases import reals
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SLIP, SOME

POINTS = 2
DIFFICULTY = 2


def early_stop(errors, patience):
    """errors is a list, and patience is at least 1. Return (last epoch, best epoch)."""
    best = 0
    for epoch, error in enumerate(errors):
        if error < errors[best]:
            best = epoch
        if epoch - best == patience:
            break
    return epoch, best


WHY = """
Each epoch is compared with the best so far, and not with the one before: an error that jumps up and
then drifts down has gained nothing. No counter is needed, since the wait is `epoch - best`. The
kept epoch was chosen *because* its validation error was low, so that figure flatters it. This is
why the test set has to be a third set.
"""

HINTS = [
    "Remember the number of the best epoch so far. Compare each error with that one's.",
    "The wait so far is the present epoch's number less the best one's.",
]


def stopped(errors, patience, slack=0):
    best = 0
    for epoch, error in enumerate(errors):
        best = epoch if error < errors[best] + slack else best
        if epoch - best == patience:
            break
    return epoch, best


def cases(rng):
    yield [3.0, 2.0, 1.0], 1
    yield [3.0, 2.0, 2.5, 1.0], 1
    yield [2.0, 1.0, 1.0, 1.5, 0.5], 2
    yield [2.0, 4.0, 3.0, 2.5, 1.0], 2
    yield [3.0, 3.5, 2.0, 2.5, 1.0, 1.5], 2
    for epochs, patience in [(10, 2), (14, 3), (20, 4)]:
        yield (3 + 8 / np.arange(1, epochs + 1) + reals(rng, epochs)).round(1).tolist(), patience


reference = stopped


def never_reset(errors, patience):
    gains = [error < min(errors[:epoch], default=np.inf) for epoch, error in enumerate(errors)]
    failures = [epoch for epoch, gain in enumerate(gains) if not gain]
    last = failures[patience - 1] if len(failures) >= patience else len(errors) - 1
    return last, int(np.argmin(errors[: last + 1]))


def past_the_end(errors, patience):
    last, best = stopped(errors, patience)
    return last + (last - best < patience), best


MISTAKES = [
    Mistake(
        "a tie taken for a gain",
        "An error that only equals the best so far is no improvement.",
        lambda errors, patience: stopped(errors, patience, slack=1e-9),
        credit=SLIP,
    ),
    Mistake(
        "waits one too long",
        "With a patience of 1, the first epoch that brings no gain is the last.",
        lambda errors, patience: stopped(errors, patience + 1),
        credit=SLIP,
    ),
    Mistake(
        "looks into the future",
        "The best epoch has to be one that was run. Errors after the stop are never seen.",
        lambda errors, patience: (..., int(np.argmin(errors))),
        credit=HALF,
    ),
    Mistake(
        "counted from 1",
        "Here the first epoch is number 0.",
        lambda *case: np.add(stopped(*case), 1),
        credit=SLIP,
    ),
    Mistake(
        "fails when it never stops",
        "It is right unless the list runs out first. The last epoch is then the list's.",
        only_when=lambda errors, patience: np.subtract(*stopped(errors, patience)) < patience,
        credit=MOST,
    ),
    Mistake(
        "one past the last epoch",
        "When the list runs out, the last epoch is number len(errors) - 1.",
        past_the_end,
        credit=SLIP,
    ),
    Mistake(
        "wait never reset",
        "This counts every epoch that failed to gain. Only those in a row count, so a new best starts the wait again.",
        never_reset,
        credit=MOST,
    ),
]


def against_the_last(errors, patience, kept, slack=0):
    waited = 0
    best = 0
    for epoch in range(1, len(errors)):
        waited += 1
        if errors[epoch] < errors[epoch - 1] + slack:
            waited = 0
            best = epoch
        if waited == patience:
            break
    return epoch, kept(best, errors[: epoch + 1])


RARER = [
    *(
        Mistake(
            "compared with the epoch before",
            "An epoch must beat the best error so far, and not only the one before it.",
            partial(against_the_last, kept=kept, slack=slack),
            credit=HALF if slack == 0 else SOME,
        )
        for slack in (0, 1e-9)  # with some, a tie is taken for a gain too
        for kept in [
            lambda best, run: best,
            lambda best, run: int(np.argmin(run)),
        ]
    ),
    *(
        Mistake(
            "stops one too soon",
            "The run ends only when `patience` epochs in a row have failed, and the last of them is run too.",
            like,
            credit=SLIP,
        )
        for like in [
            {"== patience": "== max(patience - 1, 1)"},
            {"== patience": ">= patience - 1"},
            {"return epoch,": "return epoch - (epoch - best == patience),"},
        ]
    ),
    *(
        Mistake(
            "best epoch reported as the last",
            "The second result is the epoch with the best error, and not the last one.",
            like,
            credit=HALF,
        )
        for like in [
            {"return epoch, best": "return epoch, epoch"},
            {"return epoch, best": "return epoch, best if epoch - best == patience else epoch"},
        ]
    ),
    Mistake(
        "error for epoch",
        "The second result is the number of the best epoch, and not its error.",
        {"return epoch, best": "return epoch, errors[best]"},
        credit=MOST,
    ),
    Mistake(
        "largest error taken as best",
        "These are errors, so lower is better.",
        {"error < errors": "error > errors"},
        credit=MOST,
    ),
    Mistake(
        "never stops",
        "The run goes on to the end of the list, although its patience has run out.",
        {"break": "pass"},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "one past the last epoch",
        "The last epoch that is run is the one at which patience runs out, and not the next.",
        {"return epoch,": "return epoch + 1,"},
        credit=SLIP,
    ),
    Mistake(
        "a tie taken for a gain, and waits one too long",
        "An equal error is no improvement. And with a patience of 1, the first such epoch is the last.",
        lambda errors, patience: stopped(errors, patience + 1, slack=1e-9),
        credit=HALF,
    ),
]
