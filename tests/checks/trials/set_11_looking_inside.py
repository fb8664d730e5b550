"""Right and wrong answers to this set, written apart from its solutions."""

import numpy as np


def try_top_patch(script):
    def pixel_by_pixel(image, feature_map, field, jump, padding):
        i, j = np.unravel_index(np.argmax(feature_map), feature_map.shape)
        pixels = dict(np.ndenumerate(image))
        rows, columns = (range(n * jump - padding, n * jump - padding + field) for n in (i, j))
        return [[pixels.get((row, column), 0) for column in columns] for row in rows]

    def cutting(axis, pad):
        def answer(image, feature_map, field, jump, padding):
            top, left = np.multiply(divmod(feature_map.argmax(), feature_map.shape[axis]), jump)
            if pad:
                return np.pad(image, padding)[top:, left:][:field, :field]
            return image[top - padding :, left - padding :][:field, :field]

        return answer

    right = [pixel_by_pixel]
    wrong = [
        (cutting(0, False), "fails on oblong images and with padding"),
        (cutting(1, False), "fails with padding"),
        (cutting(0, True), "row length wrong"),
        (lambda x, z, *rest: pixel_by_pixel(x, z**2, *rest), "largest magnitude"),
        (
            lambda x, z, field, jump, padding: pixel_by_pixel(x, z, field, 1, padding),
            "jump ignored",
        ),
    ]
    return right, wrong


def try_class_evidence(script):
    def by_isolating(maps, weight, label, rival):
        """Run the head on one depth column at a time."""
        shares = np.zeros(maps.shape[1:])
        for i, j in np.ndindex(shares.shape):
            alone = np.zeros_like(maps)
            alone[:, i, j] = maps[:, i, j]
            scores = weight @ alone.mean((1, 2))
            shares[i, j] = scores[label] - scores[rival]
        return shares

    right = [by_isolating]
    wrong = [
        (lambda a, w, c, k: np.einsum("k,kij", w[c] - w[k], a), "sum for average"),
        (lambda a, w, c, k: np.einsum("k,kij", w[c], a) / a[0].size, "rival left out"),
        (lambda *case: by_isolating(*case).clip(0), "evidence against cut off"),
        (lambda a, w, c, k: ((w[c] - w[k]) * a.T).mean(2).T, "averaged over the maps"),
        (lambda a, w, c, k: by_isolating(a, w, k, c), "label and rival exchanged"),
        (lambda *case: by_isolating(*case).sum(), "lead not split"),
    ]
    return right, wrong


def try_worst_nudge(script):
    def by_cases(image, slopes, step):
        down, up = np.maximum(image - step, 0), np.minimum(image + step, 1)
        return np.select([slopes > 0, slopes < 0], [down, up], image)

    def in_place(image, slopes, step):
        image -= step * np.sign(slopes)
        return image.clip(0, 1)

    right = [by_cases]
    wrong = [
        (lambda x, slopes, step: by_cases(x, -slopes, step), "uphill"),
        (lambda x, slopes, step: x + step * (slopes < 0) - step * (slopes > 0), "not clipped"),
        (lambda x, slopes, step: (x - slopes * step).clip(0, 1), "step scaled by the derivative"),
        (in_place, "input modified in place"),
        (
            lambda x, slopes, step: np.where(slopes > 0, x - step, x + step).clip(0, 1),
            "idle pixels changed",
        ),
    ]
    return right, wrong


def try_blind_spot(script):
    def network(hidden, bias, output):
        return {"hidden": hidden, "bias": bias, "output": output}

    right = [network([[1, 1], [1, 0], [-3, 0]], [1, 0, 1], [1, -1, -5])]
    wrong = [
        (network([[0, 1], [-1, 0]], [1, 1], [1, -3]), "on a kink"),
        (network([[0, 1], [-2, 0]], [1, 1], [-1, -3]), "wrong to begin with"),
        (network([[0, 1], [-1, 0]], [1, 1.5], [1, -2]), "a is credited"),
        (network([[0, 0], [-2, 0]], [1, 1], [1, -3]), "b is not credited"),
        (network([[0, 1], [-2, 0]], [0, 1], [1, -3]), "erasing b does too much"),
        (network([[0, 1], [-2, 0]], [1, 1], [1, -1]), "erasing a does too little"),
        (network([[0, 0]], [1], [1]), "neither pixel matters"),
        (network([[0, 1], [-2, 0]] * 2, [1, 1] * 2, [1, -3] * 2), "too many neurons"),
        (network([[0, 1], [-2, 0]], [1], [1, -3]), None),
    ]
    return right, wrong


def try_cases_kept(script):
    def by_sorting(ties=True, enough=np.greater_equal, dips=True, none=(0,)):
        def answer(confidence, correct, target):
            order = np.argsort(-confidence, kind="stable")
            counts = np.arange(1, len(order) + 1)
            good = enough(np.cumsum(correct[order]) / counts, target)
            ends = np.append(np.diff(confidence[order]) < 0, True) | (not ties)
            counts, good = counts[ends], good[ends]
            return max([*none, *counts[good if dips else np.logical_and.accumulate(good)]])

        return answer

    def by_grid(confidence, correct, target):
        kept = [correct[confidence >= t] for t in np.linspace(0, 1, 1001)]
        return max((len(ok) for ok in kept if len(ok) and ok.mean() >= target), default=0)

    right = [by_sorting()]
    wrong = [
        (by_grid, "fails with close confidences"),
        (by_sorting(ties=False), "equal confidences parted"),
        (by_sorting(dips=False), "stops at the first dip"),
        (by_sorting(enough=np.greater), "target itself refused"),
        (by_sorting(none=()), "fails when no threshold will do"),
        (
            lambda confidence, correct, target: np.sum(confidence >= target),
            "target used as the threshold",
        ),
        (
            lambda c, ok, target: max(
                (sum(c > t) for t in c if ok[c > t].sum() >= target * sum(c > t)), default=0
            ),
            "threshold itself refused",
        ),
    ]
    return right, wrong
