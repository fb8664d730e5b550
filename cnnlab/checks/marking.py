"""Mark an answer to any kind of question."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cnnlab.checks import markup, mending, watch
from cnnlab.checks.compare import same, with_keys
from cnnlab.checks.credit import SLIP
from cnnlab.checks.designs import assess_design
from cnnlab.checks.functions import assess_function
from cnnlab.checks.method_marks import credit_for_attempt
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
    if isinstance(question, Value) or not callable(answer):
        return _assess_as_written(question, answer, attempt=0)
    attempt = credit_for_attempt(question, answer)
    if isinstance(question, Design) and question.stand_ins:
        return _allow_for_earlier_faults(question, answer, attempt)
    return _allow_for_small_fault(question, answer, attempt)


def is_unfilled(answer: object) -> bool:
    """Return whether an answer is still the `...` of a stub, or a collection of them."""
    parts = list(answer.values()) if isinstance(answer, dict) else answer
    if isinstance(parts, tuple | list) and parts:
        return all(map(is_unfilled, parts))
    return answer is ...


def _allow_for_earlier_faults(question: Design, answer: Any, attempt: float) -> Assessment:
    """Assess a function. If an answer that it calls is faulty, let the solution stand in."""
    as_written = _allow_for_small_fault(question, answer, attempt)
    faulty = _faulty_earlier_answers(question, answer) if as_written.share < 1 else []
    if not faulty:
        return as_written
    supported = watch.beside(answer, mending.with_stand_ins, question.stand_ins, faulty)
    alone = _assess_as_written(question, supported, attempt)
    advice = f"Mend your {' and '.join(faulty)} first: a fault there shows here too."
    if alone.share == 1:
        message = f"This function is right, and keeps its points. {advice}"
        return Assessment([Part(1, "inherited fault")], message)
    best = max(alone, as_written, key=lambda assessment: assessment.share)
    return best._replace(message=f"{best.message}\n{advice}")


def _faulty_earlier_answers(question: Design, answer: Any) -> list[str]:
    """Return the names of the earlier answers that this one may call, and that are not right."""
    answers = watch.beside(answer, watch.earlier_answers, [each.id for each in question.earlier])
    defined = [each for each in question.earlier if each.id in answers]
    return [each.id for each in defined if not mark(each, answers[each.id])]


def _allow_for_small_fault(question: Question, answer: Any, attempt: float) -> Assessment:
    """Assess a function. If a small fault hides its work, credit what it does once mended."""
    as_written = _assess_as_written(question, answer, attempt)
    fault = small_fault(as_written.message) if as_written.share < SLIP else None
    copy = watch.beside(answer, mending.mended_copy, fault.like) if fault else None
    if not fault or not copy:
        return as_written
    try:
        underneath = _assess_as_written(question, copy, attempt)
    except NotAttempted:
        return as_written
    name = as_written.parts[0].mistake or fault.name
    parts = [Part(part.credit * fault.credit, name) for part in underneath.parts]
    rest = "The rest is right." if underneath.share == 1 else "There is more to mend after that."
    return Assessment(parts, f"{as_written.message}\n{rest}", as_written.evidence)


def _assess_as_written(question: Question, answer: Any, attempt: float) -> Assessment:
    """`attempt` is the credit of a function whose results show nothing either way."""
    try:
        with np.errstate(all="ignore"):
            assessment = _assess_by_kind(question, answer, attempt)
    except Wrong as wrong:
        if wrong.name is None or isinstance(wrong, Unreadable):
            wrong.credit = max(wrong.credit, attempt)
        assessment = _rejection(wrong)
    if _is_book_value(question, answer) and set(assessment.parts) != {RIGHT}:
        message = f"{BOOK_ANSWER.message}\n{assessment.message}"
        return Assessment([Part(0, BOOK_ANSWER.name)], message, assessment.evidence)
    return assessment


def _assess_by_kind(question: Question, answer: Any, attempt: float) -> Assessment:
    if isinstance(question, Value):
        return assess_value(question, answer)
    if isinstance(question, Function):
        return assess_function(question, answer, attempt)
    if isinstance(question, Design):
        return assess_design(question, answer)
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
