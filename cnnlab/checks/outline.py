"""Check the form of an answer and not its value, for questions whose marking is private."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cnnlab.checks.compare import describe, has_parts, numeric
from cnnlab.checks.questions import Case, NotAttempted, Wrong
from cnnlab.checks.trial import IN_PLACE, check_returned, run_case

_BY_AXES = ["a number", "a list of numbers", "a list of rows"]


def form_of(value: Any) -> Any:
    """Return words for what kind of value this is, with no sizes, which may be asked for."""
    if isinstance(value, Mapping):
        return {key: form_of(part) for key, part in value.items()}
    array = numeric(value)
    if isinstance(value, tuple) and has_parts(value):
        return f"{len(value)} results"
    if isinstance(value, str):
        return "text"
    if array is None:
        return "a function" if callable(value) else "a list"
    return _BY_AXES[array.ndim] if array.ndim < 3 else f"an array with {array.ndim} axes"


def check_form(answer: Any, form: Any, example: Case | None = None) -> None:
    """Print whether `answer` has this form or, given `example` arguments, whether its result has.

    It never raises, so that a hidden test after it still runs and names the mistake.
    """
    try:
        if example is not None and answer is not ...:
            with np.errstate(all="ignore"):
                trial = run_case(answer, example, ())
            if trial.error:
                raise Wrong(None, trial.error)
            check_returned([trial])
            if trial.changed_arguments:
                raise Wrong(IN_PLACE.name, IN_PLACE.message)
            answer = trial.value
        faults = _faults(answer, form, "The answer" if example is None else "Its result")
    except NotAttempted:
        faults = ["Not answered yet."]
    except Wrong as wrong:
        faults = [wrong.message]
    print(
        "\n".join(faults) or "The form is right. Whether the answer is right is not checked here."
    )


def _faults(answer: Any, form: Any, subject: str) -> list[str]:
    if answer is ...:
        return [f"{subject} is still `...`."]
    if isinstance(form, Mapping):
        if not isinstance(answer, Mapping) or set(answer) != set(form):
            return [f"{subject} should be {describe(form)}, but is {describe(answer)}."]
        return [line for key in form for line in _faults(answer[key], form[key], f'"{key}"')]
    if isinstance(answer, list) and form.endswith("results"):
        answer = tuple(answer)
    fits = isinstance(answer, list | tuple | set) if form == "a list" else form_of(answer) == form
    return [] if fits else [f"{subject} should be {form}, but is {describe(answer)}."]
