"""Find the book's questions, which lie under `questions/`, and draw them anew."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache
from pathlib import Path

import numpy as np

from cnnlab.checks import seeds
from cnnlab.checks.exercise import Exercise, define, read_exercise
from cnnlab.checks.form import Redraw, id_of, read_script
from cnnlab.checks.marking import assess
from cnnlab.checks.questions import Design, Function, Question, Value
from cnnlab.checks.result import RIGHT
from cnnlab.course import BOOK

MOST_DRAWS = 20_000
SET_UP = "import numpy as np\n\nimport cnnlab"


@dataclass(frozen=True)
class ExerciseSet:
    """What a set's `_set.py` says."""

    title: str
    introduction: str
    conventions: str  # what its questions take for granted, wherever they are shown
    set_up: str
    reading: str


def sets() -> list[Path]:
    """Return the folder of each set, in the book's order."""
    return sorted(path.parent for path in (BOOK / "questions").glob("*/_set.py"))


def set_number(folder: Path) -> str:
    """Return a set's number: "3" for 03_padding_and_stride, and "A" for the appendix."""
    prefix = folder.name.partition("_")[0]
    return str(int(prefix)) if prefix.isdigit() else prefix[0].upper()


def read_set(folder: Path) -> ExerciseSet:
    """Read a set's `_set.py`."""
    names, _ = read_script(folder / "_set.py")
    title, _, introduction = names["__doc__"].strip().partition("\n\n")
    chapter = "the appendix" if set_number(folder) == "A" else f"chapter {set_number(folder)}"
    reading = f"Read [{chapter}](../chapters/{folder.name}.ipynb) first."
    return ExerciseSet(
        title,
        introduction,
        conventions=names.get("CONVENTIONS", "").strip(),
        set_up=names.get("SET_UP", SET_UP).strip(),
        reading=names.get("READING", reading).strip(),
    )


def scripts(chapter: int | str | None = None) -> list[Path]:
    """Return the questions' files of one set, given by its number or name, or of all the sets."""
    folders = sets()
    if chapter is not None:
        name = str(chapter).lstrip("0")
        folders = [each for each in folders if name in (each.name.lstrip("0"), set_number(each))]
    if not folders:
        raise ValueError(f"Chapter {chapter} has no questions.")
    return [path for folder in folders for path in sorted(folder.glob("[0-9]*.py"))]


@cache
def script(name: str) -> Path:
    """Return the file of the question with this id, or with this number, such as "3.2"."""
    paths = scripts()
    for path in paths:
        if name in (id_of(path), number(path)):
            return path
    near = get_close_matches(name, map(id_of, paths), 1)
    suggestion = f" Did you mean {near[0]!r}?" if near else ""
    raise ValueError(f"No question is called {name!r}.{suggestion}")


def number(path: Path) -> str:
    """Return the number in a question's heading, such as "3.2"."""
    return f"{set_number(path.parent)}.{int(path.name.partition('_')[0])}"


def load(name: str, seed: seeds.Seed | None = None) -> Exercise:
    """Return a question of the book.

    Args:
        name: Its id, or its number.
        seed: Draws new numbers, if the question varies in the seed's edition. A seed always
            gives the same ones.
    """
    path = script(name)
    book = _book_exercise(path)
    if seed is None or not book.varies:
        return book
    edition, entropy = seeds.split(seed)
    if edition < book.varies_since:
        return book
    rng = np.random.default_rng([entropy, *book.id.encode()])
    for _ in range(MOST_DRAWS):
        try:
            drawn = read_exercise(path, rng)
        except Redraw:
            continue
        if _differs_enough(drawn, book):
            return _with_book_answer(drawn, book)
    raise RuntimeError(f"None of {MOST_DRAWS} draws of {name!r} met its requirements.")


@cache
def _book_exercise(path: Path) -> Exercise:
    return read_exercise(path)


def _differs_enough(drawn: Exercise, book: Exercise) -> bool:
    """Return whether the book's answer is wrong, and of a value's parts at most a sixth right.

    A private variant stores only its seed, so this rule can never change.
    """
    if "ANSWER" not in book.names:
        return True
    question = question_of(drawn)
    if not isinstance(question, Value):
        return set(assess(question, book.names["ANSWER"]).parts) != {RIGHT}
    parts = assess(replace(question, mistakes=()), book.names["ANSWER"]).parts
    share_wrong = sum(part != RIGHT for part in parts) / len(parts)
    return round(question.points * (1 - share_wrong), 2) <= question.points / 6


def _with_book_answer(drawn: Exercise, book: Exercise) -> Exercise:
    question = question_of(drawn)
    answer = book.names.get("ANSWER")
    if isinstance(question, Function):
        answer = define(book.id, book.solution, book.names)
    return replace(drawn, question=replace(question, book_answer=answer))


def draw(name: str, seed: seeds.Seed) -> Question:
    """Return what `check` needs to mark that draw of a question."""
    return question_of(load(name, seed))


def bundled(chapter: int | str | None = None) -> Iterator[Question]:
    """Yield the questions that `check` marks, of one set or of them all, in the book's order."""
    for path in scripts(chapter):
        if question := _book_exercise(path).question:
            yield question


def find(question: str | Question) -> Question:
    """Return the book's question of this id. A teacher's own question is returned as it is."""
    if isinstance(question, Question):
        return question
    if not isinstance(question, str):
        raise TypeError('The question comes first, as its name in quotes: "c1_parameters".')
    return question_of(load(question))


def question_of(exercise: Exercise) -> Question:
    """Return how `check` marks an exercise. Raises ValueError for a written one."""
    if exercise.question is None:
        raise ValueError(f"{exercise.id!r} is a written question, which a person has to mark.")
    if isinstance(exercise.question, Design) and exercise.needs:
        earlier = [find(name) for name in exercise.needs]
        solutions = "\n\n".join(load(name).solution for name in exercise.needs)
        return replace(exercise.question, earlier=earlier, stand_ins=solutions)
    return exercise.question
