"""Collect what a student put for each question, to be shown and to be told from a later try."""

import base64
import io
import re
from contextlib import suppress

from PIL import Image, ImageOps

from cnnlab.data.pictures import shrunk
from cnnlab_grader.handout.notebooks import INLINE_PICTURE, Cell
from cnnlab_grader.run import work
from cnnlab_grader.run.cell_map import CellMap
from cnnlab_grader.run.results import Answer, Outcome, digest

WRITTEN = 10_000  # characters kept of an answer; a spreadsheet's cell holds 32,767
PICTURES = 8  # kept of an answer
PIXELS = 1400  # along the longer side of each
_PICTURE = re.compile(r"!\[[^]]*\]\((attachment:[^)]*|\[picture\])\)")


def add_answers(outcome: Outcome, cells: CellMap, files: str) -> None:
    """Put each answer in the outcome. `files` is a digest of all that came with the notebook."""
    for question in cells.assignment.questions:
        if question.role == "test":
            points = outcome.marks[question.name].points
            outcome.answers[question.name] = _code_answer(cells, question, points, files)
        else:
            outcome.answers[question.name] = _written_answer(outcome, cells, question, files)


def _code_answer(cells: CellMap, test: Cell, points: float, files: str) -> Answer:
    positions = work.code_work(cells, test)
    sources = [cells.cells[position].source for position in positions]
    shown = [
        source.strip()
        for position, source in zip(positions, sources)
        if cells.origins[position] != test.index
    ]
    return Answer(_cut("\n\n".join(shown)), digest(*sources, repr(points), files)[:12])


def _written_answer(outcome: Outcome, cells: CellMap, question: Cell, files: str) -> Answer:
    """Return a written answer, and hold it if it is not in its place."""
    written = work.written_answer(cells, question)
    text = written or ""
    positions = work.written_cells(cells, question)
    texts = [work.own_text(cells, position) for position in positions]
    if not text and (strays := work.stray_texts(cells, question)):
        positions = strays
        texts = [cells.cells[position].source for position in strays]
        text = "\n\n".join(texts)
        reason = f"The answer is not in its place. It may be cell {strays[0] + 1}."
        outcome.hold(question.name, reason)
    elif written is None:
        outcome.hold(question.name, "The answer's cell is gone. The answer may be elsewhere.")

    own_cells = [cells.cells[position] for position in positions if not cells.untouched[position]]
    pictures = [picture for cell in own_cells for picture in cell.pictures]
    # The first six letters are the whole version in a folder of format 1.
    version = digest(repr(written and _cut(text)))[:6] + digest(text, files, *pictures)[:6]
    shown = [
        (cells.cells[position].is_code, _without_pictures(source))
        for position, source in zip(positions, texts)
        if source
    ]
    kept = [picture for picture in map(_redraw, pictures[:PICTURES]) if picture]
    if unshown := len(pictures) - len(kept):
        shown.append((False, f"[{unshown} not shown: see the notebook for all pictures]"))
    text = "\n\n".join(source for _, source in shown)
    return Answer(_cut(text), version, kept, is_written=True, cells=_cut_cells(shown))


def _without_pictures(text: str) -> str:
    return _PICTURE.sub("[picture]", INLINE_PICTURE.sub("[picture]", text))


def _cut_cells(cells: list[tuple[bool, str]]) -> list[tuple[bool, str]]:
    """Return as much of an answer's cells as is kept."""
    kept = []
    room = WRITTEN
    for is_code, text in cells:
        kept.append((is_code, _cut(text, room)))
        room -= len(text)
        if room < 0:
            break
    return kept


def _cut(text: str, room: int = WRITTEN) -> str:
    return text if len(text) <= room else f"{text[:room]} [cut: see the notebook]"


def _redraw(picture: str) -> str:
    """Return a picture as a small JPEG that holds nothing but pixels, or "" if it is none."""
    with suppress(OSError, ValueError, SyntaxError, MemoryError, Image.DecompressionBombError):
        content = io.BytesIO(base64.b64decode(picture))
        image = Image.open(content, formats=["PNG", "JPEG", "GIF", "WEBP"])
        image.draft(None, (PIXELS, PIXELS))  # a JPEG can be decoded small, which spares memory
        small = shrunk(image, PIXELS)
        upright = ImageOps.exif_transpose(small).convert("RGBA")
        paper = Image.new("RGB", upright.size, "white")
        paper.paste(upright, mask=upright)
        saved = io.BytesIO()
        paper.save(saved, "JPEG", quality=85)
        return f"data:image/jpeg;base64,{base64.b64encode(saved.getvalue()).decode()}"
    return ""
