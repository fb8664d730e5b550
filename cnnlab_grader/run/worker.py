"""Grade one submission, from its files to its outcome."""

import math
import sys
import tempfile
from collections.abc import Sequence
from contextlib import chdir, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from cnnlab.course import BOOK, PARTS
from cnnlab_grader.handout.assignment import Assignment
from cnnlab_grader.handout.notebooks import Cell, cells_of, parse
from cnnlab_grader.intake.collect import File, Submission
from cnnlab_grader.run import holds, repeats
from cnnlab_grader.run.answers import add_answers
from cnnlab_grader.run.cell_map import CellMap
from cnnlab_grader.run.faults import NotGraded
from cnnlab_grader.run.folder import lay_out
from cnnlab_grader.run.judge import judge
from cnnlab_grader.run.results import TOTAL, Outcome, digest
from cnnlab_grader.run.sandbox import Launcher
from cnnlab_grader.run.student import Student

NOTES = 10  # faults listed on one feedback page
RIVALS = 4  # further notebooks of one student's that are graded, to compare
CODE = 1_000_000  # characters of code in one notebook


@dataclass(frozen=True)
class Job:
    """What all submissions are graded with."""

    assignment: Assignment
    launcher: Launcher
    shared: tuple[Path, ...]  # files that the students were given with the hand-out
    seed: int  # of the tests' cases
    seconds: float  # for one cell or question
    solutions: repeats.Solutions = field(default_factory=dict)
    deadline: float = math.inf  # for a student's code, on the clock of time.monotonic
    with_schemes: bool = False  # each outcome is to have the part marks, for a key


class _Rank(NamedTuple):
    """The order of a student's notebooks. A hand-out or a chapter never displaces real work."""

    is_work: bool
    is_surely_this: bool
    attempt: tuple[int, int]
    is_readable: bool
    modified: float


def grade_submission(job: Job, submission: Submission) -> Outcome:
    """Grade the latest of a student's notebooks that is an attempt at this assignment."""
    files = submission.notebooks
    opened = [_open(job.assignment, file) for file in files]
    ranks = {
        number: _rank(files[number], cells)
        for number, cells in enumerate(opened)
        if isinstance(cells, str) or cells.is_this_assignment
    }
    if not ranks:
        return _no_attempt(submission)

    def grade(number: int) -> Outcome:
        cells = opened[number]
        if isinstance(cells, str):
            return Outcome(f"unreadable: {cells}")
        return grade_notebook(job, cells, submission.attachments, files[number].name)

    best, *others = sorted(ranks, key=ranks.__getitem__, reverse=True)
    outcome = grade(best)
    outcome.file = best
    outcome.others = others
    if outcome.problem:
        return outcome

    seen = {files[best].digest}
    for number in others:
        is_rival = ranks[number].is_work and ranks[number].is_surely_this
        if is_rival and files[number].digest not in seen:
            rival = grade(number) if len(seen) <= RIVALS else Outcome("not read")
            seen.add(files[number].digest)
            _compare(job.assignment, outcome, files[best], rival, files[number])
    unread = [file for file in submission.attachments if file.name not in outcome.used_files]
    unread += [file for number, file in enumerate(files) if number not in ranks]
    holds.hold_unread(outcome, job.assignment.questions, _not_given(unread, job.shared))
    return outcome


def grade_notebook(job: Job, cells: CellMap, files: Sequence[File] = (), name: str = "") -> Outcome:
    """Run and judge one notebook, which has this `name`, with the student's `files` beside it."""
    home = job.assignment.path.resolve().parent  # where the teacher's cells expect to run
    with tempfile.TemporaryDirectory(dir=job.launcher.library.parent) as folder:
        places = lay_out(Path(folder), job.shared, list(files), name)
        student = Student(cells.program(), job.launcher, Path(folder), job.seconds, job.deadline)
        sys.path.append(str(home))
        try:
            with closing(student), chdir(home):
                outcome = judge(cells, student, job.seed, job.with_schemes)
        except NotGraded as reason:
            return Outcome(f"not graded: {reason}", lasting=False)
    if cells.is_doubtful and not outcome.points:
        return Outcome("not this assignment: it is unlike the hand-out, and earns nothing")
    holds.hold_tests(outcome, cells, student)
    add_answers(outcome, cells, digest(*sorted(file.digest for file in files)))
    outcome.repeats = repeats.repeats(cells, job.solutions)
    outcome.used_files = [file.name for file in files if student.opened & set(places[file.name])]
    faults = dict.fromkeys(student.noisy, "printed a great deal, and its output was cut")
    notes = sorted((faults | student.faults).items())
    outcome.notes = [f"Cell {at + 1} {fault}." for at, fault in notes if at >= 0][:NOTES]
    return outcome


def _open(assignment: Assignment, file: File) -> CellMap | str:
    """Return the notebook, or what is wrong with it."""
    if file.path is None:
        return file.problem
    try:
        cells = cells_of(parse(file.path.read_bytes()))
    except ValueError as error:
        return str(error)
    if sum(len(cell.source) + 100 for cell in cells if cell.is_code) > CODE:
        return f"it has more than {CODE:,} characters of code"
    return CellMap(assignment, cells)


def _rank(file: File, cells: CellMap | str) -> _Rank:
    if isinstance(cells, str):  # it may well be the latest work
        return _Rank(True, True, file.label.attempt, False, file.modified)
    is_work = not (all(cells.untouched) or cells.is_the_solution)
    return _Rank(is_work, not cells.is_doubtful, file.label.attempt, True, file.modified)


def _no_attempt(submission: Submission) -> Outcome:
    if submission.notebooks:
        return Outcome("not this assignment: the notebook has none of its questions")
    handed_in = [file.label.original for file in submission.attachments]
    return Outcome(f"no notebook: handed in {', '.join(handed_in[:5]) or 'no file'}")


def _compare(
    assignment: Assignment, outcome: Outcome, file: File, rival: Outcome, rival_file: File
) -> None:
    """Hold the outcome, unless its notebook is known to be the later and is nowhere worse."""
    is_later = file.label.attempt > rival_file.label.attempt
    if any(_disagree(question, outcome, rival, is_later) for question in assignment.questions):
        ours = f"{file.label.original} earns {outcome.points:g} and was graded"
        theirs = f"is {rival.problem}" if rival.problem else f"earns {rival.points:g}"
        outcome.hold(
            TOTAL, f"The notebooks disagree: {ours}; {rival_file.label.original} {theirs}."
        )


def _disagree(question: Cell, outcome: Outcome, rival: Outcome, is_later: bool) -> bool:
    """Return whether the rival notebook may be the one that should count, for this question."""
    name = question.name
    text = outcome.answers[name].text
    if question.role != "test" and rival.problem:
        return not text
    if question.role != "test":
        return rival.answers[name].text not in ("", text) and not (is_later and text)
    if rival.problem:
        return bool(outcome.marks[name].points < question.points)
    lead = outcome.marks[name].points - rival.marks[name].points
    return lead < 0 or (lead > 0 and not is_later)


def _not_given(files: list[File], shared: tuple[Path, ...]) -> list[str]:
    """Return the names of those files that are neither the course's nor shared by the teacher."""
    given = {path.name for part in PARTS for path in (BOOK / part).glob("*")}
    given |= {file.name for path in shared for file in (path, *path.rglob("*"))}
    return [file.label.original for file in files if file.label.original not in given]
