"""The teacher's side: run the set-up and test cells on a student's answers, and score them.

Each question is judged where it stands in the student's notebook. If it lost marks there, it is
judged again at the notebook's end, and the better mark counts.
"""

import ast
import io
import itertools
import random
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any

import numpy as np
from numpy.random.mtrand import set_bit_generator

from cnnlab.checks import Result, private_seed
from cnnlab.checks.result import recording
from cnnlab_grader.handout import regions
from cnnlab_grader.handout.names import import_statements, names_in, tree_of
from cnnlab_grader.handout.notebooks import Cell
from cnnlab_grader.run import marks
from cnnlab_grader.run.cell_map import CellMap
from cnnlab_grader.run.faults import Fatal, Stopped
from cnnlab_grader.run.proxy import Link
from cnnlab_grader.run.results import Mark, Outcome
from cnnlab_grader.run.schemes import scheme_of
from cnnlab_grader.run.student import Student

LEAST_TEST_SECONDS = 10  # for the teacher's own code in a test


def judge(cells: CellMap, student: Student, seed: int, with_schemes: bool = False) -> Outcome:
    """Return the marks of one notebook's tests. `seed` is the private seed of their cases.

    `with_schemes` adds the part marks of each test that checks one question.
    """
    tests = cells.assignment.tests
    in_place = _Pass(cells, student, seed, cells.position_of)
    best = in_place.run(tests)

    last_code = max(student.cells, default=-1)
    retries = [
        test
        for test in tests
        if best[test.name].points < test.points and cells.position_of(test.index) <= last_code
    ]
    at_end = _Pass(cells, student, seed, lambda index: len(cells.cells))
    for name, mark in at_end.run(retries).items():
        best[name] = max(best[name], mark, key=_merit)
    outcome = Outcome(marks=best, slowest=max(student.slowest, in_place.slowest))
    for test in tests if with_schemes else []:
        match in_place.results[test.index]:
            case [Result(asked=question)] if question:
                outcome.schemes[test.name] = scheme_of(question, test.points)
    return outcome


def _merit(mark: Mark) -> tuple[float, bool, bool]:
    """Rank two marks of one test. Of equal points, the one that leaves more to say is better."""
    return mark.points, not mark.missing, bool(mark.obstacle)


class _Pass:
    """One run down the teacher's cells, in a fresh namespace.

    `position_of` says how many of the student's cells are to run before one of the teacher's.
    """

    def __init__(
        self, cells: CellMap, student: Student, seed: int, position_of: Callable[[int], int]
    ) -> None:
        self.assignment = cells.assignment
        self.student = student
        self.link = Link(student)
        self.seed = seed
        self.position_of = position_of
        self.namespace: dict[str, Any] = {"__name__": "__main__", "display": lambda *_, **__: None}
        self.slowest = 0.0  # the CPU seconds of the teacher's slowest cell
        self.results: dict[int, list[Result]] = {}  # of the checks in each cell
        self._set_up_failures = ""

    def run(self, tests: list[Cell]) -> dict[str, Mark]:
        """Return the marks of these tests. Others run only if a later cell may need their names."""
        random.seed(self.seed)
        set_bit_generator(np.random.MT19937(self.seed))  # behind np.random.rand
        wanted = {test.name for test in tests}
        found = {}
        for cell in self.assignment.cells[: tests[-1].index + 1] if tests else []:
            if cell.role == "test" and cell.name in wanted:
                found[cell.name] = self._run_cell(cell)
            elif cell.role == "test":
                if names_in(cell.source).binds:
                    self._run_cell(cell)
            elif cell.role == "setup":
                if failure := self._run_cell(cell).detail:
                    self._set_up_failures += f" Before it, cell {cell.index + 1} failed: {failure}"
            elif cell.is_code:
                self._import_what_is_given(cell)
        return found

    def _import_what_is_given(self, answer_cell: Cell) -> None:
        for statement in import_statements(regions.public(answer_cell.source)):
            with suppress(ImportError):  # a test that needs it will say so
                exec(statement, self.namespace)

    def _run_cell(self, cell: Cell) -> Mark:
        """Run a test or a set-up cell on the student's answers. Only a failure has a `detail`."""
        names = self.assignment.inputs[cell.index]
        self.student.run_to(self.position_of(cell.index) if names else 0)
        self.namespace["get_ipython"] = lambda: _NoMagic(is_test=cell.role == "test")
        self.link.proxies.clear()
        results: list[Result] = []
        answers: dict[str, Any] = {}
        try:
            with self._test_conditions(cell), recording() as results:
                answers = {name: self.link.fetch(name) for name in names}
                self.namespace.update(answers)
                last_value = _execute(cell.source, self.namespace)
            mark = marks.earned(cell, results, last_value) if cell.role == "test" else Mark(0, "")
        except Stopped as stop:
            mark = marks.stopped(stop)
        except (Exception, SystemExit) as error:
            mark = marks.failed(cell, results, error)
            mark.detail += self._set_up_failures
        self.results[cell.index] = results
        for proxy in self.link.proxies.values():
            if proxy.stopped:  # a bare `except:` swallows even this
                mark = marks.stopped(proxy.stopped)
        answers |= self.link.proxies  # with those behind any handles that an earlier cell made
        return marks.reviewed(mark, cell, answers, results) if cell.role == "test" else mark

    @contextmanager
    def _test_conditions(self, cell: Cell) -> Iterator[None]:
        """Give a cell private, repeatable randomness, no output, and a limit on its time."""
        numpys_default_rng = np.random.default_rng
        draws = itertools.count()

        def default_rng(seed: Any = None) -> np.random.Generator:
            private = [self.seed, cell.index, next(draws)] if seed is None else seed
            return numpys_default_rng(private)

        started = time.process_time()
        unread = io.StringIO()
        np.random.default_rng = default_rng
        if self.assignment.inputs[cell.index]:  # a student's value can make a test run for ever
            _stop_after(max(self.student.seconds, LEAST_TEST_SECONDS))
        try:
            with private_seed(self.seed), redirect_stdout(unread), redirect_stderr(unread):
                yield
        finally:
            _stop_after(0)
            np.random.default_rng = numpys_default_rng
        self.slowest = max(self.slowest, time.process_time() - started)


class _NoMagic:
    """There is no IPython here. Set-up may do without %matplotlib; a test must not skip a line."""

    def __init__(self, is_test: bool) -> None:
        self.is_test = is_test

    def __getattr__(self, name: str) -> Any:
        if self.is_test or name == "run_cell_magic":
            raise RuntimeError("the grader cannot run IPython's % and ! commands")
        return lambda *_, **__: None


def _stop_after(seconds: float) -> None:
    """Limit this process's own CPU time, or with 0 lift the limit."""

    def stop(*_: object) -> None:
        raise Stopped.by(Fatal("time"), "Testing your answer")

    if sys.platform != "win32":
        signal.signal(signal.SIGPROF, stop)
        signal.setitimer(signal.ITIMER_PROF, seconds)


def _execute(source: str, namespace: dict[str, Any]) -> Any:
    """Execute a cell, and return the value that a notebook would show."""
    body = tree_of(source).body
    last = None
    if body and isinstance(body[-1], ast.Expr):
        last = ast.Expression(body[-1].value)
        body = body[:-1]
    # optimize=0 keeps the asserts, even under python -O.
    exec(compile(ast.Module(body, []), marks.CELL_FILE, "exec", optimize=0), namespace)
    return last and eval(compile(last, marks.CELL_FILE, "eval", optimize=0), namespace)
