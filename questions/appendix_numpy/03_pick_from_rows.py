"""Picking entries

Take one entry from each row of a table: from row `n`, the entry in column `columns[n]`. Try to do
it with no loop.
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SLIP

POINTS = 1
DIFFICULTY = 1


def pick_from_rows(table, columns):
    """table is (N, K), and columns is (N,) whole numbers. Return (N,)."""
    return table[np.arange(len(table)), columns]


WHY = """
Two index arrays are read in pairs. `np.arange(N)` gives each pair's row, and `columns` its column.
A `:` in place of the first would take *every* row for each column, and give an N×N table.
"""

HINTS = [
    "Two arrays as indices pick pairs: one gives the rows, and the other the columns.",
    "The rows that you want are 0, 1, 2 and so on. Which function makes that array?",
]


def cases(rng):
    yield np.array([[1, 2, 3], [4, 5, 6], [7, 8, 9]]), np.array([2, 0, 1])
    for draw, rows, width in (integers, 4, 3), (reals, 2, 5), (reals, 7, 4):
        yield draw(rng, rows, width), rng.integers(width, size=rows)


MISTAKES = [
    Mistake(
        "whole columns taken",
        "This takes those columns from every row. Pair each column with its own row number.",
        lambda table, columns: table[:, columns],
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "largest entry taken",
        "This is each row's largest entry. `columns` says which entry to take.",
        lambda table, columns: table.max(axis=1),
    ),
    Mistake(
        "rows taken",
        "A single index picks rows. Give two: each row's number, and its column.",
        lambda table, columns: table[columns],
    ),
]
RARER = [
    Mistake(
        "row and column exchanged",
        "The first index gives the row, and the second the column.",
        lambda table, columns: table[columns, np.arange(len(table))],
        credit=HALF,
    ),
    *(
        Mistake(
            "one row only",
            "Every entry is taken from the same row. Pair each column with its own row number.",
            like,
            credit=MISUNDERSTANDING,
        )
        for like in [
            lambda table, columns: table[0, columns],
            lambda table, columns: table.take(columns),
        ]
    ),
    Mistake(
        "rows counted by the width",
        "There is one row number for each row, so use the table's height.",
        {"len(table)": "table.shape[1]"},
        credit=MOST,
    ),
    Mistake(
        "columns counted from 1",
        "The columns are numbered from 0, as NumPy numbers them.",
        lambda table, columns: pick_from_rows(table, columns - 1),
        credit=SLIP,
    ),
]
