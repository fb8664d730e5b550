"""Work out which mistake makes a function fail."""

import re
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np

from cnnlab.checks import credit, slips
from cnnlab.checks.cases import count_numbers
from cnnlab.checks.compare import has_parts, same
from cnnlab.checks.questions import Case, Function, Mistake
from cnnlab.checks.trial import Trial

# The sizes in an error's text. Of a shape, only the last two, which vary least with style.
_SIZES = re.compile(r"(?:\d+, ?)?\d+,?\)|(?:index|size|from) -?\d+|zero-size")
_ERRORS = (ValueError, TypeError, LookupError, ArithmeticError)  # that a wrong function may raise
_CAVEAT = "That is a pattern in the cases that fail. It shows where to look, not the cause."


class Match(Enum):
    """How the answer compares with a wrong function, on one case."""

    SAME_WRONG = auto()
    SAME_RIGHT = auto()
    DIFFERENT = auto()
    SAME_ERROR = auto()  # both raise one error, or errors about the same sizes
    OTHER_ERROR = auto()  # both raise, but about other things
    ONE_ERROR = auto()


class Diagnosis(NamedTuple):
    """A mistake, and the index of the smallest trial that shows it."""

    mistake: Mistake | None
    shown: int
    is_only_fault: bool  # as far as the trials can tell


class Comparison:
    """An answer's trials, smallest first, beside the right results."""

    def __init__(self, question: Function, trials: list[Trial]) -> None:
        self.question = question
        self.trials = trials
        self.expected = [_call_on_copy(question.reference, trial.case) for trial in trials]
        self.failed = [
            i
            for i, trial in enumerate(trials)
            if trial.error or not self.same(self.expected[i], trial.value)
        ]
        self._matches: dict[Mistake, dict[int, Match] | None] = {}

    def same(self, expected: Any, actual: Any) -> bool:
        """Return whether two results agree, within the question's tolerance."""
        return same(expected, actual, self.question.tolerance)

    def matches(self, mistake: Mistake) -> dict[int, Match] | None:
        """Compare each trial with a wrong function. Return None as soon as one result differs."""
        if mistake not in self._matches:
            self._matches[mistake] = self._compare_all(mistake)
        return self._matches[mistake]

    def _compare_all(self, mistake: Mistake) -> dict[int, Match] | None:
        matches = {}
        passed = [i for i in range(len(self.trials)) if i not in self.failed]
        for i in self.failed + passed:
            matches[i] = self._compare(mistake, i)
            if matches[i] is Match.DIFFERENT:
                return None
        return matches

    def _compare(self, mistake: Mistake, i: int) -> Match:
        trial = self.trials[i]
        try:
            like = _call_on_copy(mistake.like, trial.case)
        except _ERRORS as error:
            if not trial.error:
                return Match.ONE_ERROR
            said = trial.error.partition("\n")[0]
            sizes = sorted(_SIZES.findall(said))
            has_same_sizes = sizes and sizes == sorted(_SIZES.findall(str(error)))
            is_same = has_same_sizes or said.endswith(f": {error}")
            return Match.SAME_ERROR if is_same else Match.OTHER_ERROR
        if trial.error:
            return Match.ONE_ERROR
        if not self.same(_fill_gaps(like, trial.value), trial.value):
            return Match.DIFFERENT
        is_right = self.same(self.expected[i], _fill_gaps(like, self.expected[i]))
        return Match.SAME_RIGHT if is_right else Match.SAME_WRONG


def diagnose(comparison: Comparison) -> Diagnosis:
    """Return what accounts for the failures, trying the surer kinds of evidence first."""
    searches = (_exact_match, _partial_match, _general_slip, _pattern, _general_error)
    found = next(filter(None, (search(comparison) for search in searches)), None)
    found = found or Diagnosis(None, comparison.failed[0], False)
    if not _is_book_answer(comparison):
        return found
    book = slips.BOOK_ANSWER
    if found.mistake:
        book = replace(book, message=f"{book.message}\n{found.mistake.message}")
    return Diagnosis(book, found.shown, True)


def is_a_guess(comparison: Comparison) -> bool:
    """Return whether the answer gives only zeros, its arguments, or one constant."""
    return all(map(_does_no_work, comparison.trials)) or _is_constant(comparison)


def _does_no_work(trial: Trial) -> bool:
    """Return whether the result is zeros or an argument, which may fit a mistake by chance."""
    if trial.error:
        return False
    is_several = isinstance(trial.value, tuple) and has_parts(trial.value)
    results = trial.value if is_several else [trial.value]
    return all(
        slips.is_all_zero(result) or any(same(given, result) for given in trial.case)
        for result in results
    )


def _is_constant(comparison: Comparison) -> bool:
    """Return whether the answer has one result, whatever its arguments."""
    first, *others = comparison.trials
    if not others or any(trial.error for trial in comparison.trials):
        return False
    return all(same(first.value, trial.value) for trial in others)


def _wrong_functions(question: Function) -> list[Mistake]:
    truncated = Mistake(
        "whole numbers only",
        "Your results have lost their fractions. An array of integers cuts off whatever is "
        "stored in it: make the output with np.zeros(shape), which holds floats.",
        lambda *case: np.trunc(question.reference(*case)),
        credit=credit.SLIP,
    )
    return [truncated, *(mistake for mistake in question.mistakes if mistake.like is not None)]


def _having(matches: dict[int, Match], *wanted: Match) -> list[int]:
    return sorted(i for i, match in matches.items() if match in wanted)


def _exact_match(comparison: Comparison) -> Diagnosis | None:
    """Find a wrong function that fails just the cases that the answer does, in the same way."""
    found = None
    for mistake in _wrong_functions(comparison.question):
        matches = comparison.matches(mistake)
        if matches is None or Match.ONE_ERROR in matches.values():
            continue
        if _having(matches, Match.SAME_WRONG, Match.SAME_ERROR) == comparison.failed:
            if _is_only_fault(comparison, mistake, _having(matches, Match.SAME_WRONG)):
                return Diagnosis(mistake, comparison.failed[0], True)
            found = found or Diagnosis(mistake, comparison.failed[0], False)
    return found


def _is_only_fault(comparison: Comparison, mistake: Mistake, shown: list[int]) -> bool:
    """Return whether these trials show the answer right in all that the mistake leaves open."""
    for i in shown:
        trial = comparison.trials[i]
        like = _call_on_copy(mistake.like, trial.case)
        if not comparison.same(_fill_gaps(like, comparison.expected[i]), trial.value):
            return False
    return bool(shown) or len(comparison.failed) < len(comparison.trials)


def _partial_match(comparison: Comparison) -> Diagnosis | None:
    """Find the wrong function that gives most of the wrong results, and contradicts none."""
    failed = comparison.failed
    best = None
    most_shown = 0
    is_confined = _pattern(comparison) is not None  # to one kind of case, as one fault would be
    for mistake in (each for each in comparison.question.mistakes if each.like is not None):
        matches = comparison.matches(mistake) or {}
        shown = [i for i in _having(matches, Match.SAME_WRONG) if i in failed]
        undecided = [i for i in _having(matches, Match.ONE_ERROR) if i in failed]
        # A match in a number or two may be a coincidence, if other failures go unexplained.
        is_telling = shown == failed or count_numbers([comparison.expected[i] for i in shown]) > 3
        if is_telling and 2 * len(undecided) <= len(failed) and len(shown) > most_shown:
            best = Diagnosis(mistake, shown[0], is_confined)
            most_shown = len(shown)
    return best


def _general_slip(comparison: Comparison) -> Diagnosis | None:
    """Find a slip that any question allows, in the wrong results."""
    trials = comparison.trials
    raised = [i for i in comparison.failed if trials[i].error]
    returned = [i for i in comparison.failed if not trials[i].error]
    if len(returned) > max(1, len(raised)):
        pairs = [(comparison.expected[i], trials[i].value) for i in returned]
        if slip := slips.in_results(pairs, comparison.question.tolerance):
            return Diagnosis(slip, returned[0], is_only_fault=not raised)
    return None


def _general_error(comparison: Comparison) -> Diagnosis | None:
    """Find a slip that any question allows, in the errors. It may hide other faults."""
    raised = [i for i in comparison.failed if comparison.trials[i].error]
    if slip := slips.in_errors([comparison.trials[i].error for i in raised]):
        return Diagnosis(slip, raised[0], False)
    return None


def _pattern(comparison: Comparison) -> Diagnosis | None:
    """Find the kind of case that every failure is of, and that fails at least half the time."""
    failed = set(comparison.failed)
    rates = {}
    for mistake in comparison.question.mistakes:
        if mistake.only_when is None:
            continue
        kind = {i for i, trial in enumerate(comparison.trials) if mistake.only_when(*trial.case)}
        if failed <= kind and len(kind) < len(comparison.trials) and 2 * len(failed) >= len(kind):
            rates[mistake] = len(failed) / len(kind)
    if not rates:
        return None
    best = max(rates, key=lambda mistake: rates[mistake])
    observed = replace(best, message=f"{best.message}\n{_CAVEAT}")
    return Diagnosis(observed, comparison.failed[0], True)


def _is_book_answer(comparison: Comparison) -> bool:
    """Return whether the answer behaves on every case as the book's solution does."""
    solution = comparison.question.book_answer
    if solution is None:
        return False
    for trial in comparison.trials:
        try:
            result = _call_on_copy(solution, trial.case)
        except _ERRORS as error:
            if type(error).__name__ not in trial.error:
                return False
        else:
            if trial.error or not comparison.same(result, trial.value):
                return False
    return True


def _call_on_copy(function: Callable[..., Any], case: Case) -> Any:
    return function(*deepcopy(case))


def _fill_gaps(like: Any, source: Any) -> Any:
    """Return `like`, with each item that is `...` taken from `source`."""
    if isinstance(like, tuple) and isinstance(source, tuple | list) and len(like) == len(source):
        return tuple(other if item is ... else item for item, other in zip(like, source))
    return like
