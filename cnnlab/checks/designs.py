"""Assess an answer to a question that has many right ones, by that question's judge."""

from typing import Any

from cnnlab.checks import markup
from cnnlab.checks.cases import generator
from cnnlab.checks.compare import with_keys
from cnnlab.checks.functions import charged_for_changes
from cnnlab.checks.questions import Design, Unreadable
from cnnlab.checks.result import RIGHT, Assessment
from cnnlab.checks.trial import Trial, check_returned, run_case


def assess_design(question: Design, answer: Any) -> Assessment:
    """Return the assessment of an answer that the judge accepts. Raises `Wrong` for any other."""
    trials: list[Trial] = []

    def watched_answer(*case: Any) -> Any:
        trial = run_case(answer, case, question.forbidden)
        if trial.error:
            raise Unreadable(None, trial.error)
        check_returned([trial])
        trials.append(trial)
        return trial.value

    submitted = watched_answer if callable(answer) else answer
    if question.keys:
        submitted = with_keys(question.keys, submitted)
    verdict = question.judge(submitted, generator(question.id))
    message, pictures = verdict if isinstance(verdict, tuple) else (verdict, {})
    if not isinstance(message, str):  # above all False, which must not earn the points
        raise TypeError(
            f"The judge of {question.id!r} returned {message!r}. "
            "It must return a sentence for a right answer, and raise Wrong for a wrong one."
        )
    return charged_for_changes(Assessment([RIGHT], message, markup.pictures(pictures)), trials)
