"""The report that `evaluate` returns, as text for a terminal and as HTML for a notebook."""

import base64
import re
from dataclasses import dataclass
from html import escape
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from cnnlab.data.pictures import shrunk
from cnnlab.ops.arrays import Array

MISTAKES_SHOWN = 6
THUMBNAIL = 112  # pixels
MOST_COLUMNS = 15  # with more classes, each row names its commonest wrong answer instead

Table = list[list[str]]


class Mistake(NamedTuple):
    """A wrong answer. `number` is the picture's place among those scored."""

    number: int
    path: Path | None
    truth: str
    answer: str
    confidence: float

    @property
    def source(self) -> str:
        """The picture's file with its folder or, if it has none, its number."""
        if self.path is None:
            return f"image {self.number}"
        return f"{self.path.parent.name}/{self.path.name}"

    @property
    def verdict(self) -> str:
        """The true class and the answer, in words."""
        return f"{self.truth}, taken for {self.answer} ({self.confidence:.0%})"


@dataclass(frozen=True, repr=False, eq=False)
class Report:
    """How a classifier did. It shows itself in a notebook, and `print` gives it as text.

    Attributes:
        class_names: the model's classes.
        confusion: counts (classes, classes). A row is a true class, and a column an answer.
        mistakes: every wrong answer, the most confident first.
        thumbnails: the pictures of the first few mistakes.
        skipped: a line for each reason why files were not scored.
    """

    class_names: list[str]
    confusion: Array
    mistakes: list[Mistake]
    thumbnails: list[Array | None]
    skipped: list[str]

    @property
    def accuracy(self) -> float:
        """The share of the pictures that got their own class."""
        return float(self.confusion.trace() / self.confusion.sum())

    @property
    def baseline(self) -> float:
        """The accuracy of always answering the commonest class of these pictures."""
        return max(self.counts.values()) / sum(self.counts.values())

    @property
    def counts(self) -> dict[str, int]:
        """The number of pictures of each class that has any."""
        totals = self.confusion.sum(axis=1).tolist()
        return {name: total for name, total in zip(self.class_names, totals) if total}

    @property
    def recall(self) -> dict[str, float]:
        """For each class that has pictures, the share of them that got it."""
        right = dict(zip(self.class_names, self.confusion.diagonal().tolist()))
        return {name: right[name] / count for name, count in self.counts.items()}

    def __repr__(self) -> str:
        title, table = self._table()
        lines = [*self._headline(), "", title, *_align(table)]
        if self.mistakes:
            lines += ["", self._mistakes_title()]
            lines += [f"  {m.source}: {m.verdict}" for m in self.mistakes[:MISTAKES_SHOWN]]
        lines += [f"Skipped {line}" for line in self.skipped]
        return "\n".join(map(one_line, lines))

    def _repr_html_(self) -> str:
        first, *rest = self._headline()
        title, (headings, *rows) = self._table()
        body = "".join(_html_row(row, "td") for row in rows)
        parts = [
            f"<p><strong>{_html(first)}</strong> {_html(' '.join(rest))}</p>",
            f"<p>{_html(title)}</p>",
            '<div style="overflow-x: auto"><table class="dataframe">',
            f"<thead>{_html_row(headings, 'th')}</thead><tbody>{body}</tbody></table></div>",
        ]
        if self.mistakes:
            figures = "".join(map(_html_figure, self.mistakes, self.thumbnails))
            parts.append(f"<p>{self._mistakes_title()}</p>")
            parts.append(f'<div style="display: flex; flex-wrap: wrap; gap: 12px">{figures}</div>')
        parts += [f"<p>Skipped {_html(line)}</p>" for line in self.skipped]
        # Without these classes, a name with two dollar signs would be set as mathematics.
        return f'<div class="cnnlab-report tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'

    def _headline(self) -> list[str]:
        """Return the accuracy, with the figures that keep it from flattering."""
        counts = self.counts
        recall = self.recall
        commonest = max(counts, key=counts.__getitem__)
        weakest = min(recall, key=recall.__getitem__)
        lines = [
            f"Test accuracy {self.accuracy:.2%} on {sum(counts.values()):,} images.",
            f"Always answering {commonest} would get {self.baseline:.2%}.",
        ]
        if self.mistakes:
            right = round(recall[weakest] * counts[weakest])
            lines.append(
                f"The weakest class is {weakest}: {right:,} of {counts[weakest]:,} right "
                f"({recall[weakest]:.0%})."
            )
        untested = [name for name in self.class_names if name not in counts]
        if len(untested) > MOST_COLUMNS:
            lines.append(f"{len(untested):,} of the model's classes had no test picture.")
        elif untested:
            lines.append(f"There was no test picture of {', '.join(untested)}.")
        return lines

    def _mistakes_title(self) -> str:
        """Return the line above the mistakes that are shown."""
        if len(self.mistakes) <= MISTAKES_SHOWN:
            return "The mistakes, with the model's confidence:"
        return f"The most confident of the {len(self.mistakes):,} mistakes:"

    def _table(self) -> tuple[str, Table]:
        """Return a title, and a row for each class: its count, its recall and its answers."""
        counts = self.counts
        recall = self.recall
        in_use = np.flatnonzero(self.confusion.any(axis=0) | self.confusion.any(axis=1))
        has_matrix = len(in_use) <= MOST_COLUMNS
        if has_matrix:
            title = "Confusion matrix: a row for each true class, and a column for each answer."
            headings = [self.class_names[answer] for answer in in_use]
        else:
            title = "Each class, with its commonest wrong answer."
            headings = ["most often taken for"]

        table = [["class", "images", "recall", *headings]]
        for number, name in enumerate(self.class_names):
            if name not in counts:
                continue
            if has_matrix:
                answers = [str(count) for count in self.confusion[number, in_use]]
            else:
                answers = [self._commonest_mistake(number)]
            table.append([name, f"{counts[name]:,}", f"{recall[name]:.1%}", *answers])
        return title, table

    def _commonest_mistake(self, true_class: int) -> str:
        """Return the wrong answer that a class gets most often, with its count, or ""."""
        wrong = self.confusion[true_class].copy()
        wrong[true_class] = 0
        return f"{self.class_names[wrong.argmax()]} ({wrong.max()})" if wrong.any() else ""


def one_line(text: object) -> str:
    """Return text with its tabs, line breaks, control codes and undecodable bytes spelled out."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", lambda c: ascii(c[0])[1:-1], str(text))


def _align(table: Table) -> list[str]:
    """Return a table's rows as lines, with the names to the left and the rest to the right."""
    cells = [[one_line(cell) for cell in row] for row in table]
    name_width, *widths = (max(map(len, column)) for column in zip(*cells))
    return [
        "  ".join([name.ljust(name_width), *map(str.rjust, rest, widths)]).rstrip()
        for name, *rest in cells
    ]


def _html(text: str) -> str:
    """Return text that a page shows as it is."""
    return escape(one_line(text))


def _html_row(cells: list[str], tag: str) -> str:
    """Return a table's row, whose first cell is a heading."""
    name, *rest = map(_html, cells)
    return f"<tr><th>{name}</th>{''.join(f'<{tag}>{cell}</{tag}>' for cell in rest)}</tr>"


def _html_figure(mistake: Mistake, pixels: Array | None) -> str:
    """Return a mistake's picture, if it has one, above its caption."""
    picture = ""
    if pixels is not None:
        image = shrunk(Image.fromarray(pixels), THUMBNAIL)
        jpeg = BytesIO()
        image.save(jpeg, "jpeg", quality=90)
        picture = (
            f'<img src="data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}" '
            f'alt="{_html(mistake.verdict)}" '
            f'style="width: {THUMBNAIL}px; height: {THUMBNAIL}px; object-fit: contain">'
        )
    return (
        f'<figure style="margin: 0; width: {THUMBNAIL}px; overflow-wrap: anywhere">{picture}'
        f'<figcaption style="font-size: 85%">{_html(mistake.verdict)}<br>'
        f"{_html(mistake.source)}</figcaption></figure>"
    )
