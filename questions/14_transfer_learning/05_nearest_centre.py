"""A classifier with no training

Scale every embedding to length 1. A class's **centre** is the <<summary>> of its scaled embeddings.<<note>> Give
each query the label of the centre to which it has the largest cosine similarity.

The labels run from 0 up, and every class has at least one example. No embedding is zero.
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.credit import HALF, MOST, SLIP, SOME
from cnnlab.checks.form import vary

POINTS = 3
DIFFICULTY = 2
VARIES_SINCE = 2
summary = vary("mean", ["median"])
centre_of_class = "units[labels == c].mean(axis=0)"
note = ""
if summary == "median":
    centre_of_class = "np.median(units[labels == c], axis=0)"
    note = " **Take the median of each entry by itself**, so that one odd example does little harm."


SOLUTION = '''
def nearest_centre(embeddings, labels, queries):
    """embeddings is (N, D), labels is (N,) and queries is (M, D). Return M labels."""
    units = embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True)
    centres = np.array([<<centre_of_class>> for c in range(labels.max() + 1)])
    centres /= np.linalg.norm(centres, axis=1, keepdims=True)
    return (queries @ centres.T).argmax(axis=1)
'''


WHY = """
A <<summary>> of unit vectors is <<"usually " if note else "">>shorter than 1, and the more its examples differ, the shorter it is. So the
centres must be scaled again, or the varied classes lose. The queries need no scaling, because a
query's length multiplies all of its scores alike. The last line is a dense layer whose weights are
the centres: a head, made with no gradient. To add a class, you add a row.
"""

HINTS = [
    "Cosine similarity is the dot product of two vectors that both have length 1.",
    "Is the <<summary>> of several vectors of length 1 itself of length 1?",
]


def cases(rng):
    yield np.array([[2.0, 0], [0, 3]]), np.array([1, 0]), np.array([[1.0, 2], [5, 1]])
    for count, depth, classes in [(9, 3, 3), (14, 5, 4), (8, 4, 2)]:
        embeddings = rng.normal(size=(count, depth)) * rng.uniform(0.2, 5, (count, 1))
        yield embeddings, rng.permutation(count) % classes, rng.normal(size=(60, depth))


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def means(vectors, labels):
    return np.array([getattr(np, summary)(vectors[labels == c], axis=0) for c in np.unique(labels)])


MISTAKES = [
    Mistake(
        "centres not scaled",
        "This is a dot product with each centre, which favours the longer centres.",
        lambda e, labels, q: (q @ means(unit(e), labels).T).argmax(axis=1),
        credit=MOST,
    ),
    Mistake(
        "averaged before scaling",
        "The long embeddings count for more in these centres. Scale each one first.",
        lambda e, labels, q: (q @ unit(means(e, labels)).T).argmax(axis=1),
        credit=MOST,
    ),
    Mistake(
        "nearest example",
        "This is the label of the most similar example, and not of the most similar centre.",
        lambda e, labels, q: labels[(q @ unit(e).T).argmax(axis=1)],
        credit=SOME,
    ),
]


def nearest(centres, queries):
    return np.linalg.norm(queries[:, None] - centres, axis=2).argmin(axis=1)


RARER = [
    Mistake(
        "nothing scaled",
        "This is a plain dot product with the plain means. Scale each embedding first, and each centre afterwards.",
        lambda e, labels, q: (q @ means(e, labels).T).argmax(axis=1),
        credit=SOME,
    ),
    *(
        Mistake(
            "distance for cosine",
            "This picks the centre at the smallest distance. The centres differ in length, so that is not the largest cosine similarity.",
            like,
            credit=MOST,
        )
        for like in [
            lambda e, labels, q: nearest(means(unit(e), labels), unit(q)),
            lambda e, labels, q: nearest(means(unit(e), labels), q),
        ]
    ),
    Mistake(
        "distance for cosine",
        "This picks the plain mean at the smallest distance. Scale the embeddings first, and compare directions.",
        lambda e, labels, q: nearest(means(e, labels), q),
        credit=SOME,
    ),
    Mistake(
        "least similar chosen",
        "A larger cosine similarity means more alike, so take the largest.",
        {"argmax": "argmin"},
        credit=SLIP,
    ),
    *(
        Mistake(
            "scaled along the wrong axis",
            "Each embedding is a row, so its length runs along axis 1.",
            like,
            credit=MOST,
        )
        for like in [
            {"axis=1, keepdims": "axis=0, keepdims"},
            {"embeddings, axis=1": "embeddings, axis=0"},
            {"centres, axis=1": "centres, axis=0"},
        ]
    ),
    Mistake(
        "one query for each class",
        "This picks the best query for each centre. Take the largest along the other axis.",
        {"argmax(axis=1)": "argmax(axis=0)"},
        credit=SLIP,
    ),
    Mistake(
        "last class left out",
        "The labels run from 0 up to labels.max(), and that one is a class too.",
        {"labels.max() + 1": "labels.max()"},
        credit=SLIP,
    ),
    Mistake(
        "centres not scaled",
        "This is a dot product with each class's sum, which favours the larger classes.",
        lambda e, labels, q: (q @ (means(unit(e), labels).T * np.bincount(labels))).argmax(axis=1),
        credit=HALF,
    ),
    Mistake(
        "similarities for labels",
        "This is each query's largest similarity. Return the label of the centre that has it.",
        lambda e, labels, q: (unit(q) @ unit(means(unit(e), labels)).T).max(axis=1),
        credit=SLIP,
    ),
    Mistake(
        "centre taken for an example",
        "The best centre's index is already a label. Do not look it up in labels.",
        {
            "return (queries @ centres.T).argmax(axis=1)": "return labels[(queries @ centres.T).argmax(axis=1)]"
        },
        credit=MOST,
    ),
]
