"""Assess a function. The feedback shows the smallest case that it fails."""

import inspect
from collections.abc import Iterable
from typing import Any

import numpy as np

from cnnlab.checks import markup
from cnnlab.checks.cases import count_numbers, generator
from cnnlab.checks.compare import describe, differences, numeric, wrong_cells
from cnnlab.checks.diagnosis import Comparison, diagnose
from cnnlab.checks.method_marks import credit_for_function
from cnnlab.checks.questions import Function, Wrong
from cnnlab.checks.result import RIGHT, Assessment, Part
from cnnlab.checks.trial import IN_PLACE, Trial, check_returned, run_case

MOST_DIFFERENCES = 3  # how many wrong items of one result are drawn


def assess_function(question: Function, answer: Any, attempt: float) -> Assessment:
    """Run the answer on the question's cases, and diagnose any that it fails.

    `attempt` is its `credit_for_attempt`.
    """
    if not callable(answer):
        raise Wrong(
            "not a function",
            f"The answer should be a function, but yours is {describe(answer)}. Give check the "
            "function's name with no brackets after it, and keep that name for the function.",
        )
    cases = sorted(question.cases(generator(question.id)), key=count_numbers)
    if not cases or not all(isinstance(case, tuple) for case in cases):
        raise ValueError(f"The cases of {question.id!r} must be tuples of arguments, such as (x,).")
    trials = [run_case(answer, case, question.forbidden) for case in cases]
    check_returned(trials)
    comparison = Comparison(question, trials)
    if comparison.failed:
        assessment = _assess_failure(comparison, attempt)
    else:
        assessment = Assessment([RIGHT], f"Right on all {len(cases)} cases.")
    return charged_for_changes(assessment, trials)


def charged_for_changes(assessment: Assessment, trials: Iterable[Trial]) -> Assessment:
    """Return the assessment, with no more than a slip's credit if an argument was changed."""
    if not any(trial.changed_arguments for trial in trials):
        return assessment
    parts = [Part(min(assessment.share, IN_PLACE.credit), IN_PLACE.name)]
    if assessment.share == 1:
        return Assessment(parts, IN_PLACE.message)
    return Assessment(parts, f"{IN_PLACE.message}\n{assessment.message}", assessment.evidence)


def _assess_failure(comparison: Comparison, attempt: float) -> Assessment:
    question = comparison.question
    trials = comparison.trials
    diagnosis = diagnose(comparison)
    share = credit_for_function(comparison, diagnosis, attempt)
    mistake, shown, _ = diagnosis
    trial = trials[shown]
    expected = comparison.expected[shown]
    lines = [mistake.message] if mistake else []
    if trial.error:
        lines.append(trial.error)
    elif not mistake:
        lines.append(_explain(expected, trial.value, question.tolerance))
    failures = len(comparison.failed)
    heading = f"It fails {failures} of {len(trials)} cases. The smallest that shows it:"
    evidence = markup.text(heading) + _draw_trial(question, trial, expected)
    return Assessment([Part(share, mistake.name if mistake else None)], "\n".join(lines), evidence)


def _explain(expected: Any, actual: Any, tolerance: float) -> str:
    """Say how a result is wrong, when no known mistake accounts for it."""
    if actual is None:
        return "On some cases your function returns None. Does every path end in a return?"
    place, right, given = next(differences(expected, actual, tolerance))
    subject = f"Item {place} of your result" if place else "Your result"
    array = numeric(given)
    has_right_shape = wrong_cells(right, given, tolerance) is not None
    if has_right_shape and array is not None and not np.isfinite(array).all():
        return (
            f"{subject} holds nan or inf. That can come from a starting or padding value, "
            "an overflow, a division by 0 or a log of 0."
        )
    if array is not None and array.size == 0:
        return f"{subject} is empty. Look for a slice that selects nothing, as x[p:-p] can."
    if names := getattr(right, "_fields", None):
        return f"{subject} is {describe(given)}, but should be ({', '.join(names)})."
    if has_right_shape and isinstance(right, np.ndarray) and right.ndim:
        return f"{subject} has the right shape, but wrong numbers in it."
    if has_right_shape or describe(right) == describe(given):
        return f"{subject} is wrong."
    if isinstance(right, np.ndarray) and array is not None:
        return f"{subject} has the wrong shape."
    return f"{subject} is {describe(given)}, which is not the form that the question asks for."


def _draw_trial(question: Function, trial: Trial, expected: Any) -> str:
    """Return HTML that shows a trial's arguments, and its result beside the right one."""
    names = list(inspect.signature(question.reference).parameters)
    names += [f"argument {i + 1}" for i in range(len(names), len(trial.case))]
    html = markup.pictures(dict(zip(names, trial.case)))
    if trial.error:
        html += markup.pictures({"expected": expected})
    else:
        found = list(differences(expected, trial.value, question.tolerance))
        for place, right, given in found[:MOST_DIFFERENCES]:
            is_array = isinstance(right, np.ndarray)
            wrong = wrong_cells(right, given, question.tolerance) if is_array else None
            left = markup.picture(f"expected{place}", right)
            html += markup.side_by_side([left, markup.picture(f"yours{place}", given, wrong)])
    if trial.printed:
        html += markup.text("On this case it printed:") + markup.code(trial.printed)
    return html
