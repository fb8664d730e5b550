"""False notes

A sound has 12,000 samples a second, and holds a `low` note of <<low>> Hz and a `high` note of <<high>> Hz. We keep
every <<stride>>th sample, with no blur. At what frequency, in Hz, is each note then heard? Also give
the `limit`: the frequency in Hz below which every note keeps its pitch.
"""

from cnnlab.checks import Mistake
from cnnlab.checks.credit import MISUNDERSTANDING, MOST
from cnnlab.checks.form import require, vary

POINTS = 2
DIFFICULTY = 2
stride = vary(4, [4, 5, 6])
low = vary(1900, range(1300, 2000, 100))
high = vary(3700, range(3100, 5000, 100))
rate = 12_000 // stride
require(rate / 2 < low and 0 < high % rate < rate / 2)


def heard(note):
    return abs(note - rate * round(note / rate))


ANSWER = {"low": heard(low), "high": heard(high), "limit": rate // 2}
WHY = """
There are now <<rate>> samples a second, so the Nyquist frequency is <<rate // 2>> Hz. Both notes are
above it. Each is heard at its distance from the nearest multiple of <<rate>> Hz, which gives
<<heard(low)>> Hz and <<heard(high)>> Hz.
"""
HINTS = [
    "How many samples a second are left? Divide each note by that, to get cycles per sample.",
    "Take the distance to the nearest whole number, and turn it back into Hz.",
]
MISTAKES = [
    Mistake(
        "not folded back",
        "No note above half the new sampling rate can be heard. Use the nearest whole number of "
        "cycles, which may be the one above.",
        {"low": low},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "one sample a cycle",
        "A wave needs more than two samples a cycle.",
        {"limit": rate},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "the old limit",
        "That was the limit before the stride.",
        {"limit": 6000},
        credit=MISUNDERSTANDING,
    ),
]
if low - rate // 2 not in (heard(low), low):
    MISTAKES.append(
        Mistake(
            "limit subtracted",
            "That is how far the note lies above the limit. It is heard that far below the limit, as in a mirror.",
            {"low": low - rate // 2},
        )
    )
notes = {"low": low, "high": high}
RARER = [
    Mistake(
        "not folded back",
        "A note above half the new sampling rate is heard lower, at its distance from the nearest multiple of that rate.",
        notes,
        credit=MISUNDERSTANDING,
    ),
    *(
        Mistake("sign kept", "A frequency is heard without its sign.", like, credit=MOST)
        for like in [{"low": low - rate}, {"high": rate - high}]
    ),
    Mistake(
        "notes divided by the stride",
        "Fewer samples do not slow the sound down. A note is heard at its distance from the nearest multiple of the new rate.",
        {key: note / stride for key, note in notes.items()},
    ),
    Mistake(
        "notes multiplied by the stride",
        "In cycles per sample a note does rise, but in Hz it is heard at its distance from the nearest multiple of the new rate.",
        {key: note * stride for key, note in notes.items()},
    ),
    Mistake(
        "limit subtracted",
        "That is how far the note lies above the limit. Find its distance from the nearest multiple of the new rate.",
        {"high": high - rate // 2},
    ),
    Mistake(
        "wrong multiple",
        "Take the distance to the nearest multiple of the new rate, which here is the one below.",
        {"high": rate - high % rate},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "cycles per sample",
        "That is in cycles per sample. Multiply by the new rate to get Hz.",
        {key: value / rate for key, value in ANSWER.items()},
        credit=MOST,
    ),
    Mistake(
        "halved twice",
        "The limit is half of the new sampling rate.",
        {"limit": rate / 4},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "the old rate",
        "That is the sampling rate before the stride.",
        {"limit": 12_000},
    ),
    Mistake(
        "notes exchanged",
        "low and high name the notes as they were played, and not as they are heard.",
        {"low": heard(high), "high": heard(low)},
        credit=MOST,
    ),
    Mistake(
        "held at the limit",
        "A note above the limit does not stop there. It is heard below it, as in a mirror.",
        dict.fromkeys(notes, rate // 2),
    ),
]
