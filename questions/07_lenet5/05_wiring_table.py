"""Design a table of your own

Wire a layer like C3, from <<n>> input maps to <<maps>> output maps, with 5×5 kernels. Give a list of <<word(maps)>> lists, in which list $k$ holds the input maps, numbered 0 to <<n - 1>>, that output map $k$ reads. The
rules:

- every output map reads at least two input maps, and one reads all <<word(n)>>;
- no two output maps read the same set;
- every input map is read equally often;
- the layer has at most <<budget>> parameters.

Any such table will pass.
"""

import numpy as np

from cnnlab.checks import Wrong, as_array
from cnnlab.checks.credit import DETAIL, HALF, MOST
from cnnlab.checks.form import borrow, vary
from cnnlab.checks.judging import reject_if_any

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 2
n = vary(5, [6, 7, 8])
rings = [[sorted([i, (i + gap) % n]) for i in range(n)] for gap in (1, 2)]
rest = vary(
    [[0, 2], [1, 3], [0, 2, 4], [1, 3, 4]],
    [rings[1], [], [sorted([i, (i + 1) % n, (i + 2) % n]) for i in range(n)]],
)
ANSWER = [*rings[0], *rest, list(range(n))]
maps = len(ANSWER)
kernels = sum(map(len, ANSWER))
word = shared.word
budget = 25 * (kernels + 3)


SOLUTION = """
neighbours = <<rings[0]>>
wiring_table = neighbours + <<ANSWER[n:]>>
"""

WHY = """
After <<maps>> biases, the budget buys <<(budget - maps) // 25>> kernels. Equal use makes their number a multiple
of <<n>>, and this table has <<kernels>>. The full map takes <<n>>, which leaves <<kernels - n>> for the other
<<maps - 1>> maps. The <<n>> neighbouring pairs use each input twice, and any further sets are chosen to use
each input equally often too.
"""

HINTS = [
    f"How many kernels does the budget allow? Even use makes it a multiple of {n}.",
    f"One map takes {n}. Share the rest among the other maps, in pairs or threes.",
]


def broken_rules(grid, parameters, shown):
    count = grid.shape[1]
    if count != maps:
        message = f"It wires {count} output maps, and there should be {maps}."
        yield Wrong("wrong number of maps", message, shown, credit=HALF)
    if grid.sum(axis=0).min() < 2:
        yield Wrong(
            "nothing to combine", "An output map reads only one input map.", shown, credit=HALF
        )
    distinct = np.unique(grid, axis=1).shape[1]
    if distinct < count:
        message = "Two output maps read just the same input maps."
        yield Wrong("twin maps", message, shown, credit=MOST if distinct > count / 2 else 0)
    if grid.sum(axis=0).max() < n:
        yield Wrong(
            "no map sees everything", f"One output map must read all {n}.", shown, credit=MOST
        )
    if np.ptp(grid.sum(axis=1)):
        uses = grid.sum(axis=1).astype(int).tolist()
        yield Wrong("uneven use", f"The input maps are read {uses} times.", shown, credit=MOST)
    if parameters > budget:
        yield Wrong("too many parameters", f"It has {parameters:,} parameters.", shown, credit=MOST)


def as_grid(rows):
    """Return the table as 0s and 1s, with a column for each output map."""
    grid = np.zeros((n, len(rows)))
    for k, inputs in enumerate(rows):
        if not set(inputs) <= set(range(n)) or len(set(inputs)) < len(inputs):
            raise Wrong(
                None, f"Output map {k} should list input maps from 0 to {n - 1}, each once."
            )
        grid[inputs.astype(int), k] = 1
    return grid


def judge(answer, rng):
    if not isinstance(answer, list | tuple) or not maps / 2 <= len(answer) <= 2 * maps:
        raise Wrong(None, f"The answer should be a list of {maps} lists, one for each output map.")
    rows = [as_array(sorted(row) if isinstance(row, set) else row, (None,)) for row in answer]
    faults = []
    if set(np.concatenate(rows)) == set(range(1, n + 1)):
        message = f"The input maps are numbered 0 to {n - 1}, not 1 to {n}."
        faults.append(Wrong("counted from 1", message, credit=DETAIL))
        rows = [row - 1 for row in rows]
    grid = as_grid(rows)
    shown = {"your table, with a column for each output map": grid}
    parameters = 25 * int(grid.sum()) + len(rows)
    reject_if_any([*faults, *broken_rules(grid, parameters, shown)])
    return (
        f"It meets every rule, with {parameters} parameters in place of {(25 * n + 1) * maps:,}.",
        shown,
    )
