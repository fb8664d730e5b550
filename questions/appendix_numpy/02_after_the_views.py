"""Views

What does `a` hold after these lines? Work it out without running them, and give a list.

```python
a = np.arange(<<low>>, <<low + 5>>)  # <<start>>
b = a[1:3]
b += <<first>>
c = a[3:].copy()
c += <<second>>
b = b * 2
```
"""

from cnnlab.checks import Mistake
from cnnlab.checks.credit import HALF, MISUNDERSTANDING
from cnnlab.checks.form import vary

POINTS = 1
DIFFICULTY = 1
low = vary(1, range(2, 6))
first = vary(10, [20, 30, 40])
second = vary(100, [200, 300])
start = list(range(low, low + 5))


def changed(add, times=(1, 1, 1, 1, 1)):
    return [(value + extra) * factor for value, extra, factor in zip(start, add, times)]


ANSWER = changed([0, first, first, 0, 0])

WHY = """
`b` is a view of entries 1 and 2, so `b += <<first>>` changes them in `a`. `c` is a copy, so `a` does
not see its change. `b = b * 2` makes a new array, and only moves the name `b` to it. That leaves
<<ANSWER>>.
"""

HINTS = [
    "Which of b and c shares its numbers with a? Which entries does it cover?",
    "+= writes into an array. A plain = only gives a name to a new one.",
]

MISTAKES = [
    Mistake("slice taken for a copy", "A slice is a view: writing to it writes to a.", start),
    Mistake(
        "stop included",
        "A slice ends just before its stop.",
        changed([0, first, first, first, 0]),
        credit=HALF,
    ),
    Mistake(
        "copy taken for a view",
        "After .copy(), an array has numbers of its own.",
        changed([0, first, first, second, second]),
        credit=HALF,
    ),
    Mistake(
        "new array taken for a view",
        "b * 2 is a new array. Giving it the name b does not write to a.",
        changed([0, first, first, 0, 0], [1, 2, 2, 1, 1]),
        credit=HALF,
    ),
]
RARER = [
    *(
        Mistake(
            "counted from 1",
            "The first entry is entry 0, so a[1:3] starts at the second.",
            like,
            credit=HALF,
        )
        for like in [changed([first, first, 0, 0, 0]), changed([first, first, first, 0, 0])]
    ),
    Mistake(
        "stop not reached", "a[1:3] holds two entries.", changed([0, first, 0, 0, 0]), credit=HALF
    ),
    Mistake(
        "two arrays taken for views",
        "After .copy(), c has numbers of its own. And b * 2 is a new array.",
        changed([0, first, first, second, second], [1, 2, 2, 1, 1]),
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "view and copy exchanged",
        "A slice is a view, so writing to it writes to a. After .copy(), an array has numbers of its own.",
        changed([0, 0, 0, second, second]),
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "b for a",
        "That is what b holds. The question asks for a.",
        [2 * value for value in ANSWER[1:3]],
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "stop included, and new array taken for a view",
        "A slice ends just before its stop. And b * 2 is a new array.",
        changed([0, first, first, first, 0], [1, 2, 2, 2, 1]),
        credit=MISUNDERSTANDING,
    ),
]
