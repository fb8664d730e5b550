"""The share of the points that a wrong function keeps."""

import ast
from typing import Any

import numpy as np

from cnnlab.checks import credit, watch
from cnnlab.checks.compare import share_right
from cnnlab.checks.diagnosis import Comparison, Diagnosis, is_a_guess
from cnnlab.checks.questions import Design, Question

CHANCE = 1 / 4  # the share of right numbers that a trivial case or two can account for


def credit_for_attempt(question: Question, answer: Any) -> float:
    """Return the credit for how much of the work is written, even if none of it runs.

    An attempt is whole if it reads all its arguments, and is as long as the solution.
    """
    needed = watch.count_operations(ast.parse(question.solution))
    if not needed:
        return 0
    written, arguments_read = watch.beside(answer, watch.outline_of)
    # A judge stops at the first fault, so there the rest of the work is never seen to be right.
    whole = credit.HALF if isinstance(question, Design) else credit.SOME
    return whole * min(1, written / needed) * min(1, float(arguments_read))


def credit_for_function(comparison: Comparison, diagnosis: Diagnosis, attempt: float) -> float:
    """Return its mistake's credit or, if a fault is not known, the credit for what it shows."""
    mistake = diagnosis.mistake
    if is_a_guess(comparison):
        return 0
    if mistake and diagnosis.is_only_fault:
        return mistake.credit
    pairs = zip(comparison.expected, comparison.trials)
    tolerance = comparison.question.tolerance
    right = np.mean([share_right(expected, trial.value, tolerance) for expected, trial in pairs])
    shown = attempt + (credit.SLIP - attempt) * float(right) if right > CHANCE else attempt
    return min(shown, mistake.credit) if mistake else shown
