"""Find the bug

The chapter moved digits with `np.roll`, so ink that left on one side came back on the other. This
function is meant to do better: what leaves is lost, and <<comes_in>> in. A negative `down` moves the
picture up, and a negative `right` moves it left.

```python
def shifted_image(image, down, right):
    out = <<blank>>
    out[down:, right:] = image[:-down, :-right]
    return out
```

It works for `down=1, right=2`. Find the shifts for which it does not, and write a version that is
right for them all. No shift will be as large as the image.
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import HALF, MOST, SLIP, SOME
from cnnlab.checks.form import borrow, vary

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 2
REPAIR = True
fill = vary(0, [-3, -2, -1, 1, 2, 3, 5, 9])
comes_in = f"**the value {fill}** comes" if fill else "zeros come"
blank = f"np.full_like(image, {fill})" if fill else "np.zeros_like(image)"
frame = f", constant_values={fill}" if fill else ""


SOLUTION = '''
def shifted_image(image, down, right):
    """image is (H, W). Return a new array of the same shape."""
    height, width = image.shape
    margin = max(abs(down), abs(right))
    framed = np.pad(image, margin<<frame>>)  # a frame all round
    top = margin - down
    left = margin - right
    return framed[top : top + height, left : left + width]
'''


WHY = """
`image[:-0]` is `image[:0]`, which is empty, so a shift of zero fails. A negative shift fails
silently, which is worse: with `down=-1`, the first row is copied to the last, and the rest is lost.
Putting a frame round the image, and then cutting out a piece that is shifted the other way, needs no special cases,
because no index is ever negative.
"""

HINTS = [
    "Try the faulty function with down=0, and then with down=-1.",
    "One way round both: put a frame round the image, then cut a piece of the old size. "
    "The frame holds <<fill>>.",
]


def moved(image, down, right):
    rows, columns = np.indices(image.shape) - np.array([down, right])[:, None, None]
    inside = (rows >= 0) & (rows < image.shape[0]) & (columns >= 0) & (columns < image.shape[1])
    return np.where(inside, np.roll(image, (down, right), (0, 1)), fill)


def cases(rng):
    for down, right in [(1, 1), (0, 1), (1, 0), (-1, 1), (1, -2)]:
        yield integers(rng, 2, 3), down, right
    for down, right in [(0, 0), (2, 1), (-2, -1), (0, -3), (-3, 0), (3, 2)]:
        yield reals(rng, *rng.permutation([4, 5, 6])[:2]), down, right
    yield reals(rng, 6, 6), -1, 0


reference = moved


def wrapped_backwards(image, down, right):
    out = np.full(image.shape, float(fill))
    for (i, j), pixel in np.ndenumerate(image):
        if i + down < image.shape[0] and j + right < image.shape[1]:
            out[i + down, j + right] = pixel
    return out


MISTAKES = [
    Mistake(
        "wraps round",
        "What leaves on one side has come back on the other. It should be lost.",
        lambda x, down, right: np.roll(x, (down, right), (0, 1)),
    ),
    Mistake(
        "moves the wrong way",
        "The picture moves up for `down`, and left for `right`.",
        lambda x, down, right: moved(x, -down, -right),
        credit=MOST,
    ),
    Mistake(
        "fails for a shift of zero",
        "It is right unless a shift is 0. Try x[:-1] and x[:-0] on a short list.",
        only_when=lambda x, down, right: 0 in (down, right),
        credit=HALF,
    ),
    Mistake(
        "fails for a negative shift",
        "It is right unless a shift is negative. A negative index counts from the far end.",
        only_when=lambda x, down, right: min(down, right) < 0,
        credit=HALF,
    ),
    Mistake(
        "fails unless both shifts are positive",
        "It is right when both shifts are above 0. What do its slices select otherwise?",
        only_when=lambda x, down, right: min(down, right) <= 0,
    ),
    Mistake(
        "height and width swapped",
        "`down` is moving the columns, and `right` the rows. Rows come first.",
        lambda x, down, right: moved(x, right, down),
        credit=SLIP,
    ),
    Mistake(
        "old pixels left",
        "Where nothing moves in, the old pixels are still there. Start from a blank array, not a copy.",
        lambda x, down, right: np.where(
            moved(x * 0 + 99, down, right) == 99, moved(x, down, right), x
        ),
        credit=HALF,
    ),
    Mistake(
        "negative indices wrap round",
        "Pixels that leave at the top or the left have come back on the other side. A negative index counts from the far end.",
        wrapped_backwards,
        credit=HALF,
    ),
]


def by_slices(image, down, right, spans):
    """`spans(shift, size)` gives one axis's slice of the output, and that of the image."""
    (rows, from_rows), (columns, from_columns) = map(spans, (down, right), image.shape)
    out = np.full(image.shape, float(fill))
    out[rows, columns] = image[from_rows, from_columns]
    return out


def blanked(image, down, right, edge):
    """By np.roll, after which `edge(shift)` is the slice that is made blank."""
    out = np.roll(image, (down, right), (0, 1))
    out[edge(down)] = out[:, edge(right)] = fill
    return out


def without_first_lines(image):
    """Return the image with its first row and its first column blank."""
    return np.pad(image[1:, 1:], (1, 0), constant_values=fill)


RARER = [
    *(
        Mistake(
            "negative shifts not handled",
            "The slices suit a shift of 0 or more. For a negative shift, it is the output that starts at 0, and the image that starts further in.",
            like,
            credit=HALF,
        )
        for like in [
            lambda *case: by_slices(*case, lambda d, n: np.s_[d:, : n - d]),
            lambda *case: by_slices(*case, lambda d, n: np.s_[d:, : -d or None]),
            lambda *case: blanked(*case, lambda d: slice(d)),
        ]
    ),
    *(
        Mistake(
            "slice that ends at -0",
            "A shift of 0 still meets a slice with -0 in it, and -0 is 0: x[:-0] is empty, and x[-0:] is everything.",
            like,
            credit=HALF,
        )
        for like in [
            lambda *case: by_slices(
                *case, lambda d, n: np.s_[d:, :-d] if d >= 0 else np.s_[:d, -d:]
            ),
            lambda *case: by_slices(
                *case, lambda d, n: np.s_[d:, :-d] if d > 0 else np.s_[:d, -d:]
            ),
            lambda *case: blanked(*case, lambda d: slice(d) if d > 0 else slice(d, None)),
        ]
    ),
    Mistake(
        "both bugs remain",
        "The slices are still those of the faulty function. Try a shift of 0, and a negative one.",
        lambda *case: by_slices(*case, lambda d, n: np.s_[d:, :-d]),
    ),
    Mistake(
        "sign of the shift lost",
        "A negative shift is moving the picture down or right, as a positive one does.",
        lambda x, down, right: moved(x, abs(down), abs(right)),
        credit=SOME,
    ),
    Mistake(
        "negative shift ignored",
        "A negative shift leaves the picture where it is. It should move it up, or left.",
        lambda x, down, right: moved(x, max(down, 0), max(right, 0)),
        credit=HALF,
    ),
    Mistake(
        "one shift of 0 cancels the other",
        "When one shift is 0 the picture comes back unmoved, but the other shift still applies.",
        lambda x, down, right: moved(x, down, right) if down and right else x,
        credit=HALF,
    ),
    *(
        Mistake(
            "moves the wrong way",
            "The picture moves the wrong way along one of the two axes.",
            like,
            credit=MOST,
        )
        for like in [
            lambda x, down, right: moved(x, -down, right),
            lambda x, down, right: moved(x, down, -right),
        ]
    ),
    Mistake(
        "negative indices wrap round",
        "Pixels from the bottom or the right have come in on the other side. A negative index counts from the far end.",
        lambda *case: blanked(*case, lambda d: slice(d, None) if d < 0 else slice(0)),
        credit=HALF,
    ),
    Mistake(
        "edge repeated",
        "The edge pixels have been copied into the gap, where nothing of the picture should be.",
        {"np.pad(image, margin": "np.pad(image, margin, 'edge')  # "},
        credit=HALF,
    ),
    *(
        Mistake(
            "first row and column lost",
            "A first row and column have been lost. Index 0 is inside the picture, so test with >= 0.",
            like,
            credit=SLIP,
        )
        for like in [
            lambda x, down, right: without_first_lines(moved(x, down, right)),
            lambda x, down, right: moved(without_first_lines(x), down, right),
        ]
    ),
    Mistake(
        "fails when the shifts differ in sign",
        "It is right while both shifts have the same sign. Deal with each axis by itself.",
        only_when=lambda x, down, right: np.sign(down) != np.sign(right),
        credit=SOME,
    ),
    Mistake(
        "fails for a shift up",
        "It is right unless `down` is negative. Compare that case with a negative `right`.",
        only_when=lambda x, down, right: down < 0,
        credit=SLIP,
    ),
    Mistake(
        "fails for a shift left",
        "It is right unless `right` is negative. Compare that case with a negative `down`.",
        only_when=lambda x, down, right: right < 0,
        credit=SLIP,
    ),
    shared.oblong(only_when=lambda x, down, right: x.shape[0] != x.shape[1], credit=SLIP),
]
