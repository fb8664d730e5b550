"""Right and wrong answers to this set, written apart from its solutions."""

import numpy as np
from scipy import ndimage


def try_deep_scores(script):
    def one_image_at_a_time(images, layers, hidden=lambda z: z.clip(0), order="C"):
        def score(x, rest):
            z = np.einsum("ni,i", rest[0][0], x) + rest[0][1]
            return score(hidden(z), rest[1:]) if rest[1:] else z.astype(np.float32)

        return [score(image.flatten(order), layers) for image in images]

    def two_layers(images, layers):
        (w1, b1), (w2, b2) = layers
        return np.maximum(0, images.reshape(len(images), -1) @ w1.T + b1) @ w2.T + b2

    right = [one_image_at_a_time]
    wrong = [
        (
            lambda x, layers: np.clip(
                one_image_at_a_time(x, layers[:1]), 0 if layers[1:] else -99, None
            ),
            "stops after one layer",
        ),
        (
            lambda x, layers: one_image_at_a_time(x, [*layers[:-1], (layers[-1][0], 0)]),
            "last bias left out",
        ),
        (lambda x, layers: np.clip(one_image_at_a_time(x, layers), 0, None), "ReLU on the scores"),
        (lambda x, layers: one_image_at_a_time(x, layers, lambda z: z), "ReLU left out"),
        (lambda x, layers: one_image_at_a_time(x, [(w, 0) for w, _ in layers]), "bias left out"),
        (lambda x, layers: one_image_at_a_time(x / 255, layers), "pixels divided by 255"),
        (two_layers, "fails unless there are two layers"),
        (lambda x, layers: one_image_at_a_time(x, layers, order="F"), "flattened in another order"),
        (lambda x, layers: one_image_at_a_time(x, layers, np.abs), None),
    ]
    return right, wrong


def try_widest_hidden_layer(script):
    def by_counting_up(inputs, classes, budget):
        h = 0
        while (inputs + 1) * (h + 1) + (h + 2) * classes <= budget:
            h += 1
        return h

    right = [by_counting_up, lambda i, c, b: np.floor((b - c) / (i + c + 1))]
    wrong = [
        (lambda *case: by_counting_up(*case) + 1, "one too many"),
        (lambda i, c, b: int(b / (c + i)), "bias left out of the count"),
        (lambda i, c, b: int(b / (c + i + 1)), "output biases forgotten"),
        (lambda i, c, b: int(b / (i + 1)), "output layer forgotten"),
        (lambda i, c, b: (b - c) / (c + i + 1), "not a whole number"),
        (lambda i, c, b: round((b - c) / (c + i + 1)), "rounded to the nearest"),
        (lambda i, c, b: by_counting_up(i, c, b - 1), "budget not used in full"),
        (lambda i, c, b: (b - c) // (i + c), "hidden biases forgotten"),
    ]
    return right, wrong


def try_shifted_image(script):
    wrapped_backwards = script["wrapped_backwards"]

    def as_handed_out(image, down, right):
        out = np.zeros_like(image)
        out[down:, right:] = image[:-down, :-right]
        return out

    def mended_for_zero(image, down, right):
        out, (h, w) = np.zeros_like(image), image.shape
        out[down:, right:] = image[: h - down, : w - right]
        return out

    def mended_for_negatives(image, down, right):
        def ends(d):
            return (slice(d, None), slice(-d)) if d >= 0 else (slice(d), slice(-d, None))

        (to_rows, rows), (to_columns, columns) = ends(down), ends(right)
        out = np.zeros_like(image)
        out[to_rows, to_columns] = image[rows, columns]
        return out

    right = [lambda x, down, right: ndimage.shift(x, (down, right), order=0)]
    wrong = [
        (
            lambda x, d, r: np.where(
                ndimage.shift(x * 0 + 1, (d, r), order=0), ndimage.shift(x, (d, r), order=0), x
            ),
            "old pixels left",
        ),
        (lambda x, d, r: np.roll(np.roll(x, d, 0), r, 1), "wraps round"),
        (lambda x, d, r: ndimage.shift(x, (-d, -r), order=0), "moves the wrong way"),
        (as_handed_out, "both bugs remain"),
        (mended_for_zero, "negative shifts not handled"),
        (mended_for_negatives, "slice that ends at -0"),
        (lambda x, d, r: ndimage.shift(x, (r, d), order=0), "height and width swapped"),
        (lambda x, d, r: ndimage.shift(x, (d, r), order=0, mode="nearest"), "edge repeated"),
        (wrapped_backwards, "negative indices wrap round"),
    ]
    return right, wrong


def try_dot_locator(script):
    ANSWER = script["ANSWER"]

    right = [[8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3]]
    wrong = [
        (list(range(12)), "does not fall going down"),
        ([1] * 12, "rows all alike"),
        ([2] * 4 + [1] * 4 + [0] * 4, "does not rise to the right"),
        (np.negative(ANSWER), "both directions reversed"),
        ([2, 1, 0, 3, 2, 1, 4, 3, 2, 5, 4, 3], "flattened by columns"),
        (np.reshape(ANSWER, (3, 4)), "not flattened"),
        ([3, 4, 5, 2, 3, 4, 1, 2, 3, 0, 1, 2], "height and width swapped"),
    ]
    return right, wrong


def try_turned_weights(script):
    def by_following_the_pixels(weight, height, width):
        order = [r * width + c for c in range(width) for r in reversed(range(height))]
        return weight[:, order]

    right = [by_following_the_pixels]
    wrong = [
        (lambda w, h, n: by_following_the_pixels(w, h, n)[:, ::-1], "turned the wrong way"),
        (lambda w, h, n: [row.reshape(h, n).T.ravel() for row in w], "transposed, not turned"),
        (lambda w, h, n: by_following_the_pixels(w, n, h), "height and width swapped"),
        (lambda w, h, n: w, "weights unchanged"),
        (lambda w, h, n: np.rot90(w, -1), "whole matrix turned"),
        (lambda w, h, n: w[:, ::-1], "turned by half a turn"),
        (
            lambda w, h, n: w.reshape(-1, h, n)[::-1].swapaxes(0, 1).reshape(w.shape),
            "wrong axes turned",
        ),
    ]
    return right, wrong
