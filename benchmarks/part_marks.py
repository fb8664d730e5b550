"""The grader's totals beside a fair marker's: python benchmarks/part_marks.py [SET...]

`marked_class/` has a class for each exercise set. SET.txt holds the submissions: a line
`@@@ student` begins one, and a line `@@ question` begins the code of an answer. SET.csv has two
marks for each answer. The answers and the marks were all written by language models.
"""

import csv
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import nbformat
import numpy as np

from cnnlab.checks import catalogue

ROOT = Path(__file__).parents[1]
CLASSES = Path(__file__).with_name("marked_class")


def sections(text: str, marker: str) -> dict[str, str]:
    """Return the text below each line `marker name`, by name."""
    _, *pieces = re.split(rf"(?m)^{marker} (\w+)\n", text)
    return dict(zip(pieces[::2], pieces[1::2]))


def hand_in(name: str, folder: Path) -> None:
    """Write a notebook for each student of a set: the hand-out, with their answers in it."""
    folder.mkdir()
    for student, work in sections((CLASSES / f"{name}.txt").read_text("utf-8"), "@@@").items():
        notebook = nbformat.read(ROOT / "exercises" / f"{name}.ipynb", 4)
        cells = {cell.id: cell for cell in notebook.cells}
        for question, code in sections(work, "@@").items():
            cells[f"{question}-answer"].source = code.rstrip()
        nbformat.write(notebook, folder / f"{student}.ipynb")


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def graded_totals(name: str) -> dict[str, float]:
    """Return each student's total from `cnnlab grade`. A held answer counts as it is marked."""
    with tempfile.TemporaryDirectory() as scratch:
        submissions = Path(scratch, "in")
        out = Path(scratch, "out")
        hand_in(name, submissions)
        solution = ROOT / "solutions" / f"{name}.ipynb"
        command = ["grade", str(solution), str(submissions), "--out", str(out)]
        subprocess.run([sys.executable, "-m", "cnnlab", *command], check=True, capture_output=True)
        rows = read_rows(out / "grades.csv")
    questions = [question.id for question in catalogue.bundled(name)]
    return {row["student"]: sum(float(row[each]) for each in questions) for row in rows}


def marked_totals(name: str, marker: str) -> Counter[str]:
    """Return each student's total from the "writer" of the answers, or from the "second" marker."""
    totals: Counter[str] = Counter()
    for row in read_rows(CLASSES / f"{name}.csv"):
        totals.update({row["student"]: float(row[marker])})
    return totals


def summary(gaps: list[float]) -> str:
    sizes = np.abs(gaps).round(2)
    within = f"{(sizes <= 1).sum()} of {len(gaps)} within a point"
    return f"{within}, mean gap {np.mean(gaps):+.2f}, mean size {sizes.mean():.2f}"


def main(numbers: list[str]) -> None:
    grader_gaps = []
    marker_gaps = []
    for folder in catalogue.sets():
        if numbers and catalogue.set_number(folder) not in numbers:
            continue
        writer = marked_totals(folder.name, "writer")
        second = marked_totals(folder.name, "second")
        graded = graded_totals(folder.name)
        gaps = [total - (writer[who] + second[who]) / 2 for who, total in graded.items()]
        print(f"{folder.name:28}", *(f"{gap:+5.1f}" for gap in gaps), flush=True)
        grader_gaps += gaps
        marker_gaps += [writer[who] - second[who] for who in graded]
    print("The grader, less the markers' mean:", summary(grader_gaps))
    print("One marker, less the other:", summary(marker_gaps))


if __name__ == "__main__":
    main(sys.argv[1:])
