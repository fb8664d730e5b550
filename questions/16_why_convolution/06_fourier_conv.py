"""Find the two bugs

This is meant to give the same result as a convolution with no padding, by the convolution theorem.

```python
def fourier_conv(x, w):
    spectrum = np.fft.fft(x) * np.fft.fft(w, len(x))
    return np.fft.ifft(spectrum).real
```

Mend its two bugs. Do not use a ready-made convolution: cnnlab's, NumPy's or SciPy's.
"""

import numpy as np

from cnnlab.checks import Mistake, common
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import DETAIL, HALF, MISUNDERSTANDING, MOST, SLIP, SOME
from cnnlab.checks.form import borrow

shared = borrow("_shared")

POINTS = 2
DIFFICULTY = 2
REPAIR = True


def fourier_conv(x, w):
    """x and w are 1-D arrays, and w is no longer than x. Return len(x) - len(w) + 1 numbers."""
    spectrum = np.fft.fft(x) * np.fft.fft(w, len(x)).conj()
    return np.fft.ifft(spectrum).real[: len(x) - len(w) + 1]


WHY = """
Without `.conj()`, the product of the spectra is the mathematicians' convolution, which flips the
kernel. And the transform works on a ring, so its last `len(w) - 1` outputs come from windows that
wrap round. A convolution with no padding does not have them.
"""
HINTS = [
    "Try x = [1, 0, 0, 0] and w = [1, 2]. How many outputs should there be, and how many are there?",
    "Compare the sign in the exponent of H(f) with the one in NumPy's transform.",
]


def cases(rng):
    yield integers(rng, 4), np.array([1, 2])
    for n, f in (5, 3), (8, 4), (7, 7), (9, 2), (4, 1):
        yield reals(rng, n), reals(rng, f)


def on_the_ring(x, w, direction):
    return sum(weight * np.roll(x, direction * m) for m, weight in enumerate(w))


FORBIDDEN = [*shared.CONVOLUTION, "numpy.convolve", "numpy.correlate"]
MISTAKES = [
    Mistake(
        "wrapped outputs kept",
        "The first outputs are right. The last ones come from windows that go round the ring.",
        lambda x, w: on_the_ring(x, w, -1),
        credit=HALF,
    ),
    Mistake(
        "flipped kernel",
        "The length is right, but the kernel is acting in reverse.",
        lambda x, w: np.convolve(x, w, "valid"),
        credit=HALF,
    ),
    Mistake(
        "only shortened",
        "The length is right, but the kernel still reaches backwards from each sample.",
        lambda x, w: on_the_ring(x, w, 1)[: len(x) - len(w) + 1],
        credit=HALF,
    ),
    Mistake(
        "both bugs remain",
        "The result is too long, and the kernel is acting in reverse.",
        lambda x, w: on_the_ring(x, w, 1),
    ),
    Mistake(
        "wrong outputs kept",
        "The kernel now acts the right way round, but the outputs are shifted. With a reversed kernel, it is the first len(w) - 1 outputs that go round the ring.",
        lambda x, w: on_the_ring(x, w[::-1], 1)[: len(x) - len(w) + 1],
        credit=MOST,
    ),
    Mistake(
        "wrong outputs kept",
        "The kernel now acts the right way round, but the outputs are shifted. With the conjugate, it is the last len(w) - 1 outputs that go round the ring.",
        lambda x, w: on_the_ring(x, w, -1)[len(w) - 1 :],
        credit=MOST,
    ),
    Mistake(
        "wrapped outputs kept",
        "The last outputs are right. The first ones come from windows that go round the ring.",
        lambda x, w: on_the_ring(x, w[::-1], 1),
        credit=HALF,
    ),
]
RARER = [
    *(
        Mistake(
            "wrong factor conjugated",
            "It is the kernel's spectrum that is conjugated, and not the signal's or the product.",
            like,
            credit=HALF,
        )
        for like in [
            {"fft(x) *": "fft(x).conj() *", "len(x)).conj()": "len(x))"},
            {"fft(x) *": "fft(x).conj() *"},
        ]
    ),
    common.missing_one({"len(w) + 1]": "len(w)]"}),
    Mistake(
        "slice that ends at -0",
        "With a kernel of one weight, a slice that ends at -(len(w) - 1) is empty, because -0 is 0.",
        {"len(x) - len(w) + 1]": "1 - len(w)]"},
        credit=DETAIL,
    ),
    Mistake(
        "magnitude for real part",
        "np.abs loses the signs. Take the real part.",
        {"np.fft.ifft(spectrum).real": "abs(np.fft.ifft(spectrum))"},
        credit=SLIP,
    ),
    Mistake(
        "cut to the kernel's length",
        "There is an output for each place where the kernel fits in the signal.",
        {"len(x) - len(w) + 1]": "len(w)]"},
        credit=HALF,
    ),
    *(
        Mistake(
            "overhanging outputs kept",
            "The kernel acts the right way round, but the outputs at both ends come from windows that hang over the edge.",
            like,
            credit=HALF,
        )
        for like in [
            lambda x, w: np.correlate(x, w, "full"),
            lambda x, w: on_the_ring(np.pad(x, (0, len(w) - 1)), w, -1),
        ]
    ),
    Mistake(
        "only padded",
        "Nothing wraps round now, but the result is too long, and the kernel is acting in reverse.",
        np.convolve,
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "only padded and shortened",
        "The length is right, but the kernel still reaches backwards from each sample.",
        lambda x, w: np.convolve(x, w)[: len(x) - len(w) + 1],
        credit=SOME,
    ),
    Mistake(
        "fails on a signal of odd length",
        "It is right when the signal's length is even. np.fft.irfft assumes that it is, unless it is given the length.",
        only_when=lambda x, w: len(x) % 2 == 1,
        credit=DETAIL,
    ),
]
