"""Assess a function. The feedback shows the smallest case that it fails."""

import inspect
from typing import Any

import numpy as np

from cnnlab.checks import credit, markup
from cnnlab.checks.cases import count_numbers, generator
from cnnlab.checks.compare import describe, differences, numeric, wrong_cells
from cnnlab.checks.diagnosis import Comparison, diagnose, is_a_guess
from cnnlab.checks.questions import Function, Mistake, NotAttempted, Wrong
from cnnlab.checks.result import RIGHT, Assessment, Part
from cnnlab.checks.slips import BOOK_ANSWER
from cnnlab.checks.trial import Trial, attempt, check_arguments_unchanged, mended

MOST_DIFFERENCES = 3  # how many wrong items of one result are drawn
ONE_SYMBOL = Mistake(
    "one symbol out",
    "It is one small change from being right: to an operator, a whole number, a variable's name "
    "or the place of a line. Follow a small case through by hand.",
    credit=credit.MOST,
)


def assess_function(question: Function, answer: Any) -> Assessment:
    """Run the answer on the question's cases, and diagnose any that it fails."""
    if not callable(answer):
        raise Wrong(
            "not a function",
            f"The answer should be a function, but yours is {describe(answer)}. Give check the "
            "function's name with no brackets after it, and keep that name for the function.",
        )
    cases = sorted(question.cases(generator(question.id)), key=count_numbers)
    if not cases or not all(isinstance(case, tuple) for case in cases):
        raise ValueError(f"The cases of {question.id!r} must be tuples of arguments, such as (x,).")
    trials = [attempt(answer, case, question.forbidden) for case in cases]
    comparison = Comparison(question, trials)
    failed = comparison.failed
    if not failed:
        check_arguments_unchanged(trials, credit.SLIP)
        return Assessment([RIGHT], f"Right on all {len(cases)} cases.")

    mistake, shown, share = diagnose(comparison)
    most = _most_credit(question, mistake)
    if share < most and _is_one_symbol_out(comparison, answer):
        mistake = mistake or ONE_SYMBOL
        share = most
    is_explained = mistake is not None and share >= credit.HALF
    check_arguments_unchanged(trials, credit.SLIP * share if is_explained else 0)
    trial = trials[shown]
    expected = comparison.expected[shown]
    lines = [mistake.message] if mistake else []
    if trial.error:
        lines.append(trial.error)
    elif not mistake:
        lines.append(_explain(expected, trial.value, question.tolerance))
    heading = f"It fails {len(failed)} of {len(cases)} cases. The smallest that shows it:"
    evidence = markup.text(heading) + _draw_trial(question, trial, expected)
    return Assessment([Part(share, mistake.name if mistake else None)], "\n".join(lines), evidence)


def _most_credit(question: Function, mistake: Mistake | None) -> float:
    """Return the credit for one wrong symbol, unless the question has fixed another."""
    foreseen = {each.name for each in [*question.mistakes, BOOK_ANSWER]}
    if not mistake or mistake.name not in foreseen:
        return ONE_SYMBOL.credit
    return mistake.credit


def _is_one_symbol_out(comparison: Comparison, answer: Any) -> bool:
    """Return whether changing one symbol, or moving one line, makes the answer right."""
    if is_a_guess(comparison):
        return False
    order = dict.fromkeys([*comparison.failed, *range(len(comparison.trials))])

    def passes(copy: Any, i: int) -> bool:
        try:
            trial = attempt(copy, comparison.trials[i].case, ())
        except (Wrong, NotAttempted):
            return False
        return not trial.error and comparison.same(comparison.expected[i], trial.value)

    return any(all(passes(copy, i) for i in order) for copy in mended(answer, "symbol"))


def _explain(expected: Any, actual: Any, tolerance: float) -> str:
    """Say how a result is wrong, when no known mistake accounts for it."""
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
