"""Call a learner's function once, and note everything that it does."""

from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager, nullcontext, redirect_stderr, redirect_stdout
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from cnnlab.checks import watch
from cnnlab.checks.compare import same
from cnnlab.checks.credit import SLIP
from cnnlab.checks.questions import Case, Mistake, NotAttempted, Unreadable, Wrong

PRINT_LIMIT = 2000  # characters kept of what one call prints
# After one of these, another call would only waste more time.
FATAL = (TimeoutError, MemoryError, ChildProcessError, SystemExit)
IN_PLACE = Mistake(
    "input modified in place",
    "Your function changes an argument that it was given, so its caller's data is spoilt. "
    "Assigning to a slice, += and out= all write into the array itself, and a slice or a reshape "
    "shares its memory. Build a new array, or work on a .copy().",
    credit=SLIP,
)


@dataclass
class Trial:
    """One call. `error` is a sentence, if the function raised one in place of a `value`."""

    case: Case
    value: Any = None
    error: str = ""
    printed: str = ""
    changed_arguments: bool = False


def run_case(function: Callable[..., Any], case: Case, forbidden: Collection[str]) -> Trial:
    """Call `function` on a copy of `case`. Raises `Wrong` for a fault that no value redeems."""
    trial = Trial(case)
    arguments = deepcopy(case)
    transcript = watch.Transcript(PRINT_LIMIT)
    watcher: AbstractContextManager[list[str]] = nullcontext([])
    if forbidden:  # watching slows every call
        watcher = watch.library_calls(function)
    try:
        # Even a warning is caught here: nbgrader gives nothing to a cell that writes to stderr.
        with redirect_stdout(transcript), redirect_stderr(transcript), watcher as paths:
            trial.value = function(*arguments)
    except (Exception, SystemExit) as error:
        if type(error).__name__ == "NotImplementedError":
            raise NotAttempted from None
        trial.error = _explain(error)
        if isinstance(error, FATAL):
            raise Wrong(None, trial.error) from None
    trial.printed = transcript.getvalue()
    if path := watch.first_forbidden(paths, forbidden):
        raise forbidden_call(path)
    if isinstance(trial.value, list) and any(item is trial.value for item in trial.value):
        trial.value = None  # NumPy would fill the memory in trying to make an array of it
        trial.error = "Your function returns a list that holds itself. Look at what it appends."
    if not trial.error:
        if trial.value is ... or (trial.value is None and watch.is_blank(function)):
            raise NotAttempted
        trial.changed_arguments = not same(case, arguments, tolerance=0)
    return trial


def check_returned(trials: Sequence[Trial]) -> None:
    """Raise `Unreadable` if the function returned None in every trial that it got through."""
    finished = [trial for trial in trials if not trial.error]
    if not finished or any(trial.value is not None for trial in finished):
        return
    if finished[0].printed:
        raise Unreadable(
            "print for return",
            "Your function prints, but returns None. print shows a value to you; "
            "return hands it to the code that called the function.",
        )
    raise Unreadable("no return", "Your function returns None. Does every path end in a return?")


def forbidden_call(path: str) -> Wrong:
    """Return the rejection of an answer that ran the forbidden function at this dotted path."""
    package, *_, name = path.split(".")
    return Wrong(
        f"calls {package}",
        f"Your answer runs {package}'s {name}, and this question asks you to do that work "
        "yourself. To compare your result with a library's, do so in a cell of its own.",
    )


def _explain(error: BaseException) -> str:
    details = str(error).strip()[:500]
    sentence = f"Your function raised {type(error).__name__}: {details}".removesuffix(": ")
    if "'NoneType'" in sentence or "'ellipsis'" in sentence:
        sentence += "\nDoes it use an earlier answer that is unfinished, or that returns nothing?"
    line = watch.own_line(error)
    return f"{sentence}\nat {line}" if line else sentence
