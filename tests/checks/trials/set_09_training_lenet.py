"""Right and wrong answers to this set, written apart from its solutions."""

import numpy as np
from scipy import signal

import cnnlab


def try_clipped_gradients(script):
    def joined(grads):
        return np.linalg.norm(np.concatenate([g.ravel() for g in grads]))

    def clipping(measure=lambda g, grads: joined(grads), most=1):
        return lambda grads, limit: tuple(g * min(most, limit / measure(g, grads)) for g in grads)

    def in_place(grads, limit):
        scale = min(1, limit / joined(grads))
        for g in grads:
            g *= scale
        return grads

    right = [clipping()]
    wrong = [
        (clipping(lambda g, grads: joined([g]), np.inf), "both bugs remain"),
        (clipping(lambda g, grads: joined([g])), "each array clipped alone"),
        (clipping(most=np.inf), "small gradients stretched"),
        (clipping(lambda g, grads: sum(map(np.linalg.norm, grads))), "lengths added"),
        (lambda grads, c: [np.clip(g, -c, c) for g in grads], "each number clipped alone"),
        (in_place, "input modified in place"),
        (clipping(lambda g, grads: joined(grads) ** 2), "square root left out"),
    ]
    return right, wrong


def try_valley_settings(script):
    right = [{"lr": 0.02, "momentum": 0.8}, {"lr": 1 / 32, "momentum": 2 / 3}]
    wrong = [
        ({"lr": 0.019, "momentum": 0}, "too slow"),
        ({"lr": 0.1, "momentum": 0.9}, "diverges"),
        ({"lr": 1e300, "momentum": 0.5}, "diverges"),
        ({"lr": 0.01, "momentum": 0.9}, "still swinging"),
        ({"lr": 0.01, "momentum": 0.999}, "still swinging"),
        ({"lr": 0.02, "momentum": 0}, "too slow"),
        ({"lr": 0.01, "momentum": 1}, None),
    ]
    return right, wrong


def try_calibrated_layer(script):
    def calibrated(spread=np.std, bias=lambda mean, scale: -mean * scale, together=False):
        def answer(x, weight):
            maps = [signal.correlate(x, w[None], "valid") for w in weight]
            scales = [1 / spread(maps if together else z) for z in maps]
            biases = [bias(z.mean(), scale) for z, scale in zip(maps, scales)]
            return np.einsum("k...,k->k...", weight, scales), biases

        return answer

    right = [calibrated()]
    wrong = [
        (calibrated(np.var), "variance for deviation"),
        (calibrated(together=True), "one scale for all"),
        (calibrated(bias=lambda mean, scale: -mean), "bias not scaled"),
        (calibrated(bias=lambda mean, scale: mean * scale), "bias of the wrong sign"),
        (calibrated(bias=lambda mean, scale: 0), "bias left at zero"),
        (calibrated(np.ptp), None),
    ]
    return right, wrong


def try_early_stop(script):
    def by_prefixes(errors, patience):
        bests = [int(np.argmin(errors[: n + 1])) for n in range(len(errors))]
        stops = [[n, best] for n, best in enumerate(bests) if n - best >= patience]
        return stops[0] if stops else [len(errors) - 1, bests[-1]]

    def by_counting(gain=lambda e, best, last: e < best, extra=0, start=0, reset=True, end=-1):
        def answer(errors, patience):
            lowest = last = np.inf
            waited = 0
            for epoch, error in enumerate(errors, start):
                if gain(error, lowest, last):
                    lowest, kept, waited = error, epoch, 0 if reset else waited
                elif (waited := waited + 1) == patience + extra:
                    return epoch, kept
                last = error
            return len(errors) + start + end, kept

        return answer

    right = [by_prefixes, by_counting()]
    wrong = [
        (by_counting(lambda e, best, last: e <= best), "a tie taken for a gain"),
        (by_counting(extra=1), "waits one too long"),
        (by_counting(start=1), "counted from 1"),
        (by_counting(end=0), "one past the last epoch"),
        (
            lambda e, patience: (by_prefixes(e, patience)[0], e.index(min(e))),
            "looks into the future",
        ),
        (by_counting(lambda e, best, last: e < last), "compared with the epoch before"),
        (by_counting(reset=False), "wait never reset"),
        (
            lambda e, patience: (
                by_prefixes(e, patience)
                if np.subtract(*by_prefixes(e, patience)) == patience
                else (0, 0)
            ),
            "fails when it never stops",
        ),
    ]
    return right, wrong


def try_short_recipe(script):
    right = [{"lr": 0.03, "momentum": 0.7, "batch_size": 8}]
    wrong = [
        ({"lr": 0.05, "momentum": 0.9, "batch_size": 250}, "too few steps"),
        ({"lr": 0.001, "momentum": 0, "batch_size": 32}, "steps too small"),
        ({"lr": 1, "momentum": 0.9, "batch_size": 32}, "steps too large"),
        ({"lr": 1e30, "momentum": 0, "batch_size": 32}, "steps too large"),
        ({"lr": 0.01, "momentum": 0.9, "batch_size": 1}, "a setting out of range"),
    ]
    return right, wrong


def try_mended_loop(script):
    friends_loop = script["friends_loop"]
    dealt = np.arange(3000).reshape(30, 100).T.ravel()  # every hundredth image makes a minibatch

    def returning_the_model(images, labels):
        model = cnnlab.modern_lenet()
        model.parameters.update(friends_loop(images[dealt] / 255, labels[dealt]))
        return model

    def dimmed_by(divisor):
        return lambda images, labels: friends_loop(images[dealt] / divisor, labels[dealt])

    right = [
        lambda images, labels: friends_loop(images[dealt] / 255, labels[dealt]),
        returning_the_model,
    ]
    wrong = [
        (friends_loop, "does not learn"),
        (lambda images, labels: friends_loop(images / 255, labels), "minibatches of one class"),
        (lambda images, labels: friends_loop(images[dealt], labels[dealt]), "pixels not scaled"),
        (
            lambda images, labels: friends_loop(images[dealt] / 255, labels),
            "scaled, but does not learn",
        ),
        (dimmed_by(3000), "just short"),
        (dimmed_by(10_000), "learns slowly"),
    ]
    return right, wrong
