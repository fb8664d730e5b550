"""The book's questions again, with new numbers."""

import random
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from cnnlab.checks import catalogue, seeds
from cnnlab.checks.exercise import Exercise
from cnnlab.checks.form import id_of
from cnnlab.checks.hints import Hints
from cnnlab.checks.marking import mark
from cnnlab.checks.result import Result

DEFAULT_CHAPTERS = tuple("12345678")


@dataclass(frozen=True, repr=False)
class Markdown:
    """Text that a notebook renders and a terminal prints."""

    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_markdown_(self) -> str:
        return self.text


class PracticeQuestion:
    """One draw of a question, which shows its wording and can mark an answer."""

    def __init__(self, exercise: Exercise) -> None:
        self.exercise = exercise
        self._hints_given = 0
        self._shown_in_cell = -1

    def check(self, answer: object) -> Result:
        """Mark an answer, and name its mistake."""
        return mark(catalogue.question_of(self.exercise), answer)

    def hint(self) -> Hints:
        """Return one more hint than the last time."""
        self._hints_given += 1
        hints = catalogue.question_of(self.exercise).hints
        return Hints(hints[: self._hints_given], len(hints))

    def solution(self) -> Markdown:
        """Return the worked solution, for these numbers."""
        text = f"**Worked solution.** {self.exercise.why}"
        if self.exercise.solution:
            text += f"\n\n```python\n{self.exercise.solution}\n```"
        return Markdown(text)

    def __repr__(self) -> str:
        exercise = self.exercise
        path = catalogue.script(exercise.id)
        remark = "made anew" if exercise.varies else "which is always the same"
        return _paragraphs(
            f"### {exercise.title}",
            f"*Question {catalogue.number(path)}, {remark}.*",
            catalogue.read_set(path.parent).conventions,
            exercise.wording,
            self._instructions(),
        )

    def _instructions(self) -> str:
        exercise = self.exercise
        ending = (
            "`cnnlab.practice.solution()` shows the worked solution. "
            "For another question, run this cell again."
        )
        if exercise.question is None:
            return ending
        check = f"cnnlab.practice.check({exercise.id})"
        code = _paragraphs(exercise.cell("GIVEN"), exercise.stub, check)
        return _paragraphs(
            "Answer in a **new** cell:",
            f"```python\n{code}\n```",
            f"`cnnlab.practice.hint()` gives a hint. {ending}",
        )

    def _ipython_display_(self) -> None:
        """Show the question, once a cell: `practice` does so too, in case it is assigned."""
        from IPython.display import display

        cell = getattr(_ipython(), "execution_count", 0)
        if cell != self._shown_in_cell:
            self._shown_in_cell = cell
            display(Markdown(repr(self)))


class Practice:
    """Pose a question of the book with new numbers.

    `practice("output_sizes")` poses that question. `practice(3)` or `practice(1, 2, 3)` is a
    review of those chapters: each call poses their next question, in a mixed order. Then
    `practice.check(answer)`, `practice.hint()` and `practice.solution()` are for the latest.
    """

    def __init__(self) -> None:
        self.__name__ = "practice"  # as a function has, for help() and its like
        self._latest: PracticeQuestion | None = None
        self._queues: dict[tuple[str, ...], list[str]] = {}  # the ids still to pose in each review

    def __call__(self, *which: float | str, seed: int | None = None) -> PracticeQuestion:
        rng = random.Random(None if seed is None else int(seed))
        topics = tuple(_topic(item) for given in which for item in _as_iterable(given))
        if seed is not None or not self._queues.get(topics):
            self._queues[topics] = _review_order(topics or DEFAULT_CHAPTERS, rng)
        name = self._queues[topics].pop(0)
        exercise = catalogue.load(name, seeds.with_edition(rng.getrandbits(64)))
        self._latest = PracticeQuestion(exercise)
        if _ipython():
            self._latest._ipython_display_()
        return self._latest

    def check(self, answer: object, *more: object) -> Result:
        """Mark an answer to the latest question, whose name may come first, as in `check`."""
        *name, answer = [answer, *more]
        return self._latest_question(*name).check(answer)

    def hint(self, *name: str) -> Hints:
        """Return one more hint for the latest question."""
        return self._latest_question(*name).hint()

    def solution(self) -> Markdown:
        """Return the worked solution of the latest question."""
        return self._latest_question().solution()

    def _latest_question(self, *name: object) -> PracticeQuestion:
        if self._latest is None:
            raise ValueError("No question has been posed yet. Run cnnlab.practice(3), for example.")
        latest = self._latest.exercise.id
        if name and list(map(str, name)) != [latest]:
            raise ValueError(
                f"The latest question is {latest!r}. Give it one answer, as one value."
            )
        return self._latest


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def _as_iterable(given: Any) -> Iterable[Any]:
    return given if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _topic(item: object) -> str:
    """Return a chapter or a question as text, such as "3" or "3.2"."""
    name = str(item).removesuffix(".0")
    if not isinstance(item, str) and f"{name}0" in map(catalogue.number, catalogue.scripts()):
        raise ValueError(f'Python reads {name}0 as {name}. Write "{name}" or "{name}0".')
    return name


def _ipython() -> Any:
    """Return the running IPython, if any. Importing it to find out would slow every `check`."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def _review_order(topics: tuple[str, ...], rng: random.Random) -> list[str]:
    """Return the ids of the questions to pose, with the topics taking turns."""
    piles = [_shuffled_questions(topic, rng) for topic in topics]
    rng.shuffle(piles)
    return [name for turn in zip_longest(*piles) for name in turn if name]


def _shuffled_questions(topic: str, rng: random.Random) -> list[str]:
    """Return the id of one question, or those of a set that suit practice best."""
    is_set = any(topic in (each.name, catalogue.set_number(each)) for each in catalogue.sets())
    if not is_set and not topic.isdigit():
        return [id_of(catalogue.script(topic))]
    exercises = [catalogue.load(id_of(path)) for path in catalogue.scripts(topic)]
    self_contained = [each for each in exercises if each.question and not each.needs]
    varying = [each for each in self_contained if each.varies]
    ids = [each.id for each in varying or self_contained or exercises]
    return rng.sample(ids, len(ids))


practice = Practice()
