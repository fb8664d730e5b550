"""Disprove a claim

> "A fully connected layer ignores where things are in the image."

Refute this with a single neuron. Its input is an image of <<rows>> rows and <<columns>> columns, flattened row by
row, in which one pixel is 1 and the rest are 0. Choose its <<rows * columns>> weights so that its weighted sum
*<<verb[across]>>s* whenever the dot moves one step right, and *<<verb[down]>>s* whenever it moves one step down. Any list
that does so will pass.
"""

import numpy as np

from cnnlab.checks import Wrong, as_array
from cnnlab.checks.compare import numeric
from cnnlab.checks.credit import DETAIL, HALF, SOME
from cnnlab.checks.form import vary

POINTS = 1
DIFFICULTY = 2
rows, columns = vary((3, 4), [(2, 3), (2, 4), (2, 5), (3, 2), (3, 5), (4, 2), (4, 3), (5, 3)])
across, down = vary((1, -1), [(1, -1), (-1, 1), (-1, -1)])  # the signs of the two changes
verb = {1: "rise", -1: "fall"}
term = {(1, -1): "column - row", (-1, 1): "row - column", (-1, -1): "-row - column"}[across, down]

ANSWER = [across * column + down * row for row in range(rows) for column in range(columns)]

SOLUTION = """
dot_locator = [<<term>> for row in range(<<rows>>) for column in range(<<columns>>)]
"""

WHY = """
With one pixel lit, the weighted sum is just that pixel's weight. So the weights *are* the table of
responses, place by place, and we may fill it in as we please. That freedom is the real trouble:
nothing ties the weight of one pixel to that of its neighbour.
"""

HINTS = [
    "With one pixel at 1 and the rest at 0, what is left of the weighted sum?",
    f"Draw a {rows} by {columns} grid of the outputs that you want, and read it out row by row.",
]


def works_across(z):
    return bool((across * np.diff(z, axis=1) > 0).all())


def works_down(z):
    return bool((down * np.diff(z, axis=0) > 0).all())


def works(z):
    return works_across(z) and works_down(z)


def judge(answer, rng):
    is_grid = np.shape(numeric(answer)) == (rows, columns)
    weights = as_array(answer, (rows, columns) if is_grid else (rows * columns,))
    z = weights.reshape(rows, columns)
    shown = {"the output, with the dot at each place": z}
    if works(z) and is_grid:
        message = "These weights work. Flatten them row by row, into one list."
        raise Wrong("not flattened", message, shown, DETAIL)
    if works(z):
        return "Its output tells every place apart from its neighbours.", shown
    if works(weights.reshape(columns, rows).T):
        message = "These would work for an image flattened column by column. NumPy goes row by row."
        raise Wrong("flattened by columns", message, shown, HALF)
    if works(weights.reshape(columns, rows)):
        message = f"These would work for an image of {columns} rows and {rows} columns."
        raise Wrong("height and width swapped", message, shown, HALF)
    if works(-z):
        message = "It rises where it should fall, and the other way round."
        raise Wrong("both directions reversed", message, shown, HALF)

    credit = SOME if works_across(z) or works_down(z) else 0
    if not np.diff(z, axis=0).any():
        message = "Every row has the same weights, so a step down changes nothing."
        raise Wrong("rows all alike", message, shown, credit)
    if not works_across(z):
        message = f"The sum does not {verb[across]} at every step to the right."
        raise Wrong(f"does not {verb[across]} to the right", message, shown, credit)
    message = f"The sum does not {verb[down]} at every step down."
    if works_down(-z):
        message += f" It {verb[-down]}s instead."
    raise Wrong(f"does not {verb[down]} going down", message, shown, credit)
