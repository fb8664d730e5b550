"""A solution notebook as a list of questions, or the reason why it cannot be graded.

The teacher's cells run in the grader and the student's in a sandbox. All that they share is the
*answers*: the names that an answer cell binds and that a set-up or test cell then reads.
"""

import ast
import math
import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from cnnlab_grader.handout import regions
from cnnlab_grader.handout.labels import apply_labels
from cnnlab_grader.handout.names import import_statements, names_in, statements, tree_of
from cnnlab_grader.handout.notebooks import Cell, Json, cells_of, parse

OWN_COLUMNS = ("student", "total", "status", "late", "submitted", "file", "feedback")
# The roles of the cells that may have each kind of region, and what a message calls them.
_REGION_ROLES = {
    regions.SOLUTION: (("answer", "written", "explanation"), "an answer"),
    regions.HIDDEN: (("test",), "a test"),
    regions.RUBRIC: (("task", "written", "explanation"), "a task or a written answer"),
}

Inputs = dict[int, dict[str, int]]  # for a teacher's cell: each answer, and the cell that binds it


@dataclass(frozen=True)
class Assignment:
    """A solution notebook that can be graded. Each int is the index of one of its cells."""

    path: Path
    notebook: Json
    cells: list[Cell]
    questions: list[Cell]  # the tests, and what the teacher marks
    inputs: Inputs  # the answers that each set-up or test cell reads
    blanks: dict[int, str]  # the hand-out: what students find in each cell that they get

    @property
    def answers(self) -> dict[str, int]:
        """Each answer's name, and the cell that binds it."""
        return _all_answers(self.inputs)

    @property
    def tests(self) -> list[Cell]:
        """The questions that the grader marks."""
        return [question for question in self.questions if question.role == "test"]

    @property
    def written(self) -> list[Cell]:
        """The questions that the teacher marks."""
        return [question for question in self.questions if question.role != "test"]

    @property
    def to_last_test(self) -> list[Cell]:
        """The cells as far as the last test. Those below it cannot change a mark."""
        return self.cells[: self.tests[-1].index + 1] if self.tests else []

    @property
    def points(self) -> float:
        return sum(question.points for question in self.questions)

    @property
    def title(self) -> str:
        """The notebook's own heading, or else its file's name."""
        return next(iter(self._headings("#").values()), self.path.stem)

    @property
    def question_titles(self) -> dict[str, str]:
        """For each question, the heading that it alone stands under, or else its name."""
        headings = self._headings("#{2,6}")
        above = {
            question.name: max((index for index in headings if index <= question.index), default=-1)
            for question in self.questions
        }
        sharers = Counter(above.values())
        return {
            name: headings.get(index, name) if sharers[index] == 1 else name
            for name, index in above.items()
        }

    def prompt(self, index: int) -> int | None:
        """Return the text cell that asks the question of cell `index`."""
        last_answer = max(self.inputs.get(index, {}).values(), default=index)
        for cell in reversed(self.cells[: last_answer + 1]):
            if cell.role in ("text", "task"):
                return cell.index
        return None

    def explanations(self, index: int) -> list[Cell]:
        """Return the worked solutions that go with the question of cell `index`."""
        notes = [cell for cell in self.cells if cell.role == "explanation"]
        return [note for note in notes if self.prompt(note.index) == self.prompt(index)]

    def wording(self, index: int) -> str:
        """Return what the question of cell `index` says to students."""
        prompt = self.prompt(index)
        return "" if prompt is None else regions.public(self.cells[prompt].source)

    def _headings(self, hashes: str) -> dict[int, str]:
        """Return each text cell's first heading of the level that the pattern `hashes` matches."""
        headings = {}
        for cell in self.cells:
            text = self.blanks[cell.index] if cell.role in ("text", "task") else ""
            if found := re.search(rf"^{hashes} (.+)", text, re.MULTILINE):
                headings[cell.index] = found[1].replace("`", "").strip()
        return headings


def read_assignment(path: Path) -> Assignment:
    """Read a solution notebook. ValueError names the cell that cannot be graded, and why."""
    try:
        notebook = parse(path.read_bytes())
        apply_labels(notebook)
        cells = cells_of(notebook)
        _check_cells(cells)
        questions = _questions_in(cells)
        inputs = _find_inputs(cells)
        _check_inputs(cells, inputs)
        answers = _all_answers(inputs)
        blanks = {c.index: _blank(c, answers) for c in cells if c.role != "explanation"}
        return Assignment(path, notebook, cells, questions, inputs, blanks)
    except ValueError as error:
        raise ValueError(f"Cannot use {path}: {error}.") from None


def visible_assignment(path: Path, notebook: Json) -> Assignment:
    """Return a student's copy of a private sheet as an assignment of its visible tests."""
    cells = []
    has_begun = False
    for cell in cells_of(notebook):
        has_begun |= cell.role not in ("text", "setup")
        is_added = has_begun and cell.role == "setup" and not cell.name
        is_broken = cell.role != "test" and not names_in(cell.source).parses
        is_answer = cell.is_code and (is_added or is_broken)
        cells.append(replace(cell, role="answer") if is_answer else cell)
    tests = [question for question in _questions_in(cells) if question.role == "test"]
    blanks = {cell.index: cell.source for cell in cells if cell.role != "explanation"}
    blanks |= {cell.index: "" for cell in cells if cell.role == "answer"}  # all of it is their work
    return Assignment(path, notebook, cells, tests, _find_inputs(cells), blanks)


def _check_cells(cells: list[Cell]) -> None:
    names = Counter(cell.name for cell in cells)
    for cell in cells:
        try:
            if cell.name and names[cell.name] > 1:
                raise ValueError("another cell has the same grade_id")
            _check_cell(cell)
        except (ValueError, SyntaxError) as error:
            raise ValueError(f"{cell.place}: {error}") from None


def _check_cell(cell: Cell) -> None:
    if cell.role not in ("text", "setup") and not cell.name:
        raise ValueError("it needs a grade_id")
    if cell.role == "test" and not cell.is_code:
        raise ValueError("a test must be a code cell")
    if not cell.is_public:
        regions.check_markers(cell)
    for kind in {part.kind for part in regions.split(cell.source)} - {""}:
        roles, wanted = _REGION_ROLES[kind]
        if cell.role not in roles:
            raise ValueError(f"it has BEGIN {kind}, but is not marked as {wanted}")
    if cell.role == "test" and re.search(r"^\W*(HASHED +)?AUTOTEST", cell.source, re.MULTILINE):
        raise ValueError("AUTOTEST lines test nothing here. Write them out as asserts")
    if cell.is_code:
        tree_of(cell.source)


def _blank(cell: Cell, answers: dict[str, int]) -> str:
    """Return what students find in a cell."""
    asked = {name for name, index in answers.items() if index == cell.index}
    source = regions.blank(cell, asked)
    is_cut = cell.is_code and source not in (cell.source, cell.handout)
    if is_cut and not names_in(source).parses:
        raise ValueError(
            f"{cell.place} is not Python once its hidden part is cut. Put markers round whole "
            "statements, at their indent"
        )
    return source


def _questions_in(cells: list[Cell]) -> list[Cell]:
    questions = [cell for cell in cells if cell.role in ("test", "written", "task")]
    for cell in questions:
        if not isinstance(cell.points, int | float) or not 0 <= cell.points < math.inf:
            raise ValueError(f"{cell.place}: its points must be a number, 0 or more")
        if cell.name.lower() in OWN_COLUMNS:
            raise ValueError(f"{cell.place}: grades.csv has its own column so named")
    if not questions:
        raise ValueError("it has no question: no cell is marked as a test or a written answer")
    return [replace(cell, points=float(cell.points)) for cell in questions]


def _all_answers(inputs: Inputs) -> dict[str, int]:
    return {name: index for answers in inputs.values() for name, index in answers.items()}


def _find_inputs(cells: list[Cell]) -> Inputs:
    """Return the answers that each of the teacher's code cells reads."""
    inputs: Inputs = {}
    students: dict[str, int] = {}  # the names that an answer cell bound last, and which cell
    functions: dict[str, frozenset[str]] = {}  # what the teacher's functions read when called
    for cell in cells:
        names = names_in(cell.source)
        if not cell.is_code or not names.parses:
            continue
        if cell.role in ("answer", "written"):
            given_imports = names_in("\n".join(import_statements(regions.public(cell.source))))
            students |= dict.fromkeys(names.binds - given_imports.binds, cell.index)
            continue
        reads = _free_names(cell.source, functions)
        inputs[cell.index] = {name: students[name] for name in sorted(reads & students.keys())}
        for name in names.binds:
            students.pop(name, None)
        for node in tree_of(cell.source).body:
            if isinstance(node, ast.FunctionDef):
                functions[node.name] = names_in(ast.unparse(node)).reads
    return inputs


def _free_names(source: str, functions: dict[str, frozenset[str]]) -> set[str]:
    """Return the names that a cell may read before it binds them, itself or through `functions`."""
    free: set[str] = set()
    bound: set[str] = set()
    for statement in tree_of(source).body:
        names = names_in(ast.unparse(statement))
        if hasattr(statement, "body"):  # `for x in ...: f(x)` reads its own x
            bound |= names.binds
        free |= names.reads - bound
        bound |= names.binds
    while more := {name for used in free & functions.keys() for name in functions[used]} - free:
        free |= more
    return free


def _check_inputs(cells: list[Cell], inputs: Inputs) -> None:
    """Refuse what can be seen not to work without running it. A trial run finds the rest."""
    first_binder: dict[str, int] = {}
    for index, answers in inputs.items():
        reader = cells[index]
        for name, binder in answers.items():
            if first_binder.setdefault(name, binder) != binder:
                raise ValueError(
                    f"{cells[first_binder[name]].place} and {cells[binder].place} both define "
                    f"the answer `{name}`. Give each answer a name of its own"
                )
            if re.search(rf"\b{name}\.__code__|\bgetsource\({name}\)", reader.source):
                raise ValueError(
                    f"{reader.place} reads the code of `{name}`, which stays in the sandbox"
                )
    for cell in (cell for cell in cells if cell.forbidden):
        if not _can_run_students_code(cell, cells, inputs.get(cell.index, {})):
            raise ValueError(
                f"{cell.place}: `forbidden` is enforced while a test calls a function or a method "
                "that the student defines, and this cell calls none"
            )


def _can_run_students_code(test: Cell, cells: list[Cell], answers: dict[str, int]) -> bool:
    """Return whether a test reads a student's function, or what may be an object of their class."""
    for cell in (cell for cell in cells[: test.index] if cell.role in ("answer", "written")):
        for node in statements(cell.source):
            if isinstance(node, ast.FunctionDef) and node.name in answers:
                return True
            if isinstance(node, ast.ClassDef) and answers:
                return True
    return False
