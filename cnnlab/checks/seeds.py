"""The seeds of draws, such as "2-8471": an edition of the questions, and a number.

A seed must give the same questions for ever. So when a question starts to vary, it does so only
for the seeds of a new edition. A plain number is a seed of edition 1.
"""

import re

EDITION = 2
Seed = int | str


def with_edition(number: int) -> str:
    """Return the seed of the latest edition that has this number."""
    return f"{EDITION}-{number}"


def split(seed: Seed) -> tuple[int, int]:
    """Return a seed's edition and its number."""
    match = re.fullmatch(r"(?:([1-9])-)?([0-9]+)", str(seed))
    if not match:
        raise ValueError(f"A seed is like {with_edition(8471)} or 8471, and not {seed!r}.")
    edition = int(match[1] or 1)
    if edition > EDITION:
        raise ValueError(f"The seed {seed} is of a later edition than this one. Upgrade cnnlab.")
    return edition, int(match[2])


def parse(text: str) -> Seed:
    """Return the seed that was typed. One of edition 1 is an int, as it was when released."""
    edition, number = split(text)
    return number if edition == 1 else f"{edition}-{number}"
