"""Mark an answer to any kind of question."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cnnlab.checks import markup, watch
from cnnlab.checks.cases import generator
from cnnlab.checks.compare import same, with_keys
from cnnlab.checks.credit import MOST, SLIP
from cnnlab.checks.functions import assess_function
from cnnlab.checks.questions import (
    Design,
    Function,
    NotAttempted,
    Question,
    Unreadable,
    Value,
    Wrong,
    WrongParts,
)
from cnnlab.checks.result import RIGHT, Assessment, Part, Result
from cnnlab.checks.slips import BOOK_ANSWER, small_fault
from cnnlab.checks.trial import attempt, check_arguments_unchanged, mended
from cnnlab.checks.values import assess_value


def mark(question: Question, answer: Any) -> Result:
    """Return the result for an answer. Nothing that is the answer's fault raises an exception."""
    try:
        assessment = assess(question, answer)
    except NotAttempted:
        return Result(question.id, 0, question.points, "Not attempted.", attempted=False)
    parts, message, evidence = assessment
    share = assessment.share
    return Result(
        question.id,
        question.points if share == 1 else round(question.points * share, 2),
        question.points,
        message,
        mistake=next((part.mistake for part in parts if part.mistake), None),
        evidence=evidence,
        parts=tuple(parts),
    )


def assess(question: Question, answer: Any) -> Assessment:
    """Find what is right and wrong in an answer. Raises `NotAttempted` for a blank one."""
    if is_unfilled(answer):
        raise NotAttempted
    as_written = _assess_as_written(question, answer)
    if isinstance(question, Value) or not callable(answer):
        return as_written
    return _allow_for_small_fault(question, answer, as_written)


def _allow_for_small_fault(question: Question, answer: Any, as_written: Assessment) -> Assessment:
    """If a small fault hides a function's work, credit what it does once that is mended."""
    fault = small_fault(as_written.message) if as_written.share < SLIP else None
    copies = mended(answer, fault.like) if fault else []
    if not fault or not copies:
        return as_written
    try:
        underneath = _assess_as_written(question, copies[0])
    except NotAttempted:
        return as_written
    if underneath.share * fault.credit <= as_written.share:
        return as_written
    name = as_written.parts[0].mistake or fault.name
    parts = [Part(part.credit * fault.credit, name) for part in underneath.parts]
    rest = "The rest is right." if underneath.share == 1 else "There is more to mend after that."
    return Assessment(parts, f"{as_written.message}\n{rest}", as_written.evidence)


def _assess_as_written(question: Question, answer: Any) -> Assessment:
    try:
        with np.errstate(all="ignore"):
            assessment = _assess_by_kind(question, answer)
    except Wrong as wrong:
        assessment = _rejection(wrong)
    if _is_book_value(question, answer) and set(assessment.parts) != {RIGHT}:
        message = f"{BOOK_ANSWER.message}\n{assessment.message}"
        return Assessment([Part(0, BOOK_ANSWER.name)], message, assessment.evidence)
    return assessment


def is_unfilled(answer: object) -> bool:
    """Return whether an answer is still the `...` of a stub, or a collection of them."""
    parts = list(answer.values()) if isinstance(answer, dict) else answer
    if isinstance(parts, tuple | list) and parts:
        return all(map(is_unfilled, parts))
    return answer is ...


def _assess_by_kind(question: Question, answer: Any) -> Assessment:
    if isinstance(question, Value):
        return assess_value(question, answer)
    if isinstance(question, Function):
        return assess_function(question, answer)
    if isinstance(question, Design):
        return _assess_design(question, answer)
    raise TypeError("A question must be a Value, a Function or a Design.")


def _is_book_value(question: Question, answer: Any) -> bool:
    if question.book_answer is None or callable(question.book_answer):
        return False
    if isinstance(question.book_answer, Mapping):
        answer = with_keys(question.book_answer, answer)
    return same(question.book_answer, answer)


def _rejection(wrong: Wrong) -> Assessment:
    faults = wrong.faults if isinstance(wrong, WrongParts) else [wrong]
    parts = [Part(fault.credit, fault.name) if fault else RIGHT for fault in faults]
    return Assessment(parts, wrong.message, markup.pictures(wrong.pictures))


def _assess_design(question: Design, answer: Any) -> Assessment:
    def watched_answer(*case: Any) -> Any:
        try:
            trial = attempt(answer, case, question.forbidden)
        except Wrong as wrong:
            raise Unreadable(wrong.name, wrong.message) from None
        if trial.error:
            raise Unreadable(None, trial.error)
        check_arguments_unchanged([trial])
        return trial.value

    submitted = watched_answer if callable(answer) else answer
    if question.keys:
        submitted = with_keys(question.keys, submitted)
    try:
        verdict = question.judge(submitted, generator(question.id))
    except Wrong as wrong:
        raise _with_inherited_faults(question, answer, wrong) from None
    message, pictures = verdict if isinstance(verdict, tuple) else (verdict, {})
    if not isinstance(message, str):  # above all False, which must not earn the points
        raise TypeError(
            f"The judge of {question.id!r} returned {message!r}. "
            "It must return a sentence for a right answer, and raise Wrong for a wrong one."
        )
    return Assessment([RIGHT], message, markup.pictures(pictures))


def _with_inherited_faults(question: Design, answer: Any, wrong: Wrong) -> Wrong:
    """Return a rejection that names any faulty earlier answer, which is not charged again."""
    if not question.earlier:
        return wrong
    answers = watch.earlier_answers(answer, [each.id for each in question.earlier])
    results = [mark(each, answers[each.id]) for each in question.earlier if each.id in answers]
    faulty = [result for result in results if not result]
    if not faulty:
        return wrong
    names = " and ".join(result.question for result in faulty)
    message = f"{wrong.message}\nMend your {names} first: a fault there shows here too."
    # Its own work can be credited only if it ran to the end, on earlier answers that were tried.
    if isinstance(wrong, Unreadable) or not all(result.points for result in faulty):
        return Wrong(wrong.name, message, wrong.pictures, wrong.credit)
    name = wrong.name if wrong.name and wrong.credit >= MOST else "inherited fault"
    return Wrong(name, message, wrong.pictures, max(wrong.credit, MOST))
