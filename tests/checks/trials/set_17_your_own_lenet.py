"""Right and wrong answers to this set, written apart from its solutions."""

from functools import cache

import numpy as np

import cnnlab
from cnnlab import ops
from cnnlab.data.bundled import load_mnist


def try_own_dense(script):
    right = [lambda x, w, b: [w @ row + b for row in x]]
    wrong = [
        (lambda x, w, b: np.inner(x, w), "bias left out"),
        (lambda x, w, b: x.dot(w) + b, "weights not transposed"),
        (lambda x, w, b: (np.inner(x, w) + b).clip(0), "ReLU included"),
        (cnnlab.dense, "calls cnnlab"),
    ]
    return right, wrong


def try_own_dense_backward(script):
    def by_images(g, x, w):
        return [w.T @ row for row in g], sum(map(np.outer, g, x)), sum(g)

    wrong = [
        (lambda g, x, w: (g @ w, x.T @ g, sum(g)), "dweight transposed"),
        (lambda g, x, w: (g @ w, g.T @ x / len(g), g.mean(0)), "averaged over the batch"),
        (lambda g, x, w: (g @ w, g.T @ x, g), "dbias not added over the images"),
        (lambda g, x, w: (g @ w, g.T @ x, g.sum(1)), "dbias added over the neurons"),
    ]
    return [by_images], wrong


def try_own_conv(script):
    def by_taps(x, w, b, short=0):
        h, v = np.array(x.shape[2:]) - w.shape[2] + 1 - short
        taps = np.ndindex(w.shape[2:])
        z = sum(x[:, None, :, i : i + h, j : j + v] * w[..., i, j, None, None] for i, j in taps)
        return z.sum(axis=2) + b.reshape(-1, 1, 1)

    wrong = [
        (lambda x, w, b: by_taps(x, w[..., ::-1, ::-1], b), "flipped kernel"),
        (lambda x, w, b: by_taps(x, w, 0 * b), "bias left out"),
        (lambda x, w, b: by_taps(x, w, len(x[0]) * b), "bias added per channel"),
        (lambda x, w, b: by_taps(x, w, w[0].size * b), "bias added per weight"),
        (lambda x, w, b: by_taps(x, w, b, short=1), "missing +1"),
        (
            lambda x, w, b: by_taps(x[:, :, : min(x.shape[2:]), : min(x.shape[2:])], w, b),
            "one size of the input for both axes",
        ),
        (cnnlab.conv2d, "calls cnnlab"),
        (lambda x, w, b: by_taps(0 * x + x.sum(0), w, b), "images mixed"),
        (lambda x, w, b: by_taps(x[:, :1], w[:, :1], b), "first channel only"),
        (lambda x, w, b: by_taps(x, 0 * w + w[0], b), "one filter for all the maps"),
        (
            lambda *case: by_taps(*case).transpose(0, 2, 3, 1).reshape(by_taps(*case).shape),
            "reshaped, not reordered",
        ),
    ]
    return [by_taps], wrong


def try_own_conv_backward(script):
    shared = script["shared"]

    def by_positions(slip=""):
        def answer(grad, x, w):
            dx, dw, f = 0 * x, 0 * w, w.shape[2]
            for i, j in np.ndindex(grad.shape[2:]):
                window, g = np.s_[:, :, i : i + f, j : j + f], grad[:, :, i, j]
                dx[window] *= slip != "dx ="
                dw *= slip != "dw ="
                dx[window] += np.tensordot(g, w[..., ::-1, ::-1] if slip == "flip" else w, 1)
                dw += np.tensordot(g.T, x[window], 1) / (len(x) if slip == "dw mean" else 1)
            return dx, dw, (np.mean if slip == "db mean" else np.sum)(grad, (0, 2, 3))

        return answer

    wrong = [
        (by_positions("dx ="), "= for +="),
        (by_positions("dw ="), "= for +="),
        (by_positions("flip"), "flipped kernel"),
        (by_positions("dw mean"), "averaged over the batch"),
        (by_positions("db mean"), "bias gradient averaged"),
        (ops.conv2d_backward, "calls cnnlab"),
        (
            lambda g, x, w: (*by_positions()(g, x, w)[:2], g.sum((2, 3))),
            "bias gradient summed over the wrong axes",
        ),
        (lambda *case: (shared.last_tap_only(*case), *by_positions()(*case)[1:]), "= for +="),
    ]
    return [by_positions()], wrong


def try_own_pool(script):
    def blocks(x):
        return x.reshape(*x.shape[:2], x.shape[2] // 2, 2, -1, 2)

    def quarters(x):
        return np.max([part for half in np.split(x, 2, 2) for part in np.split(half, 2, 3)], 0)

    wrong = [
        (lambda x: blocks(x).max((3, 5), initial=0), "maximum started at zero"),
        (lambda x: blocks(x).mean((3, 5)), "average for maximum"),
        (quarters, "wrong values grouped"),
        (lambda x: ops.max_pool2d(x, 2), "calls cnnlab"),
        (lambda x: x.reshape(-1, 4).max(1).reshape(x[..., ::2, ::2].shape), "wrong values grouped"),
        (lambda x: blocks(x).max(4).max(2), "maximum over the wrong axes"),
    ]
    return [lambda x: blocks(x).max((3, 5))], wrong


def try_own_pool_backward(script):
    def by_windows(shares):
        def answer(grad, x):
            dx = 0 * x
            for n, c, i, j in np.ndindex(grad.shape):
                window = np.s_[n, c, 2 * i : 2 * i + 2, 2 * j : 2 * j + 2]
                tied = (x[window] == x[window].max()).ravel()
                dx[window] = grad[n, c, i, j] * shares(tied).reshape(2, 2)
            return dx

        return answer

    wrong = [
        (by_windows(lambda tied: tied), "gradient given to every tie"),
        (by_windows(lambda tied: np.eye(4)[tied.nonzero()[0][-1]]), "tie given to the last"),
        (by_windows(lambda tied: tied / tied.sum()), "tie shared"),
        (by_windows(np.ones_like), "gradient given to all four"),
        (
            lambda g, x: by_windows(lambda tied: np.eye(4)[tied.argmax()])(g * 0 + 1, x),
            "gradient left out",
        ),
    ]
    return [by_windows(lambda tied: np.eye(4)[tied.argmax()])], wrong


def try_own_loss(script):
    def version(shift=True, sign=1, loss=np.mean, divide=True, direct=True):
        def answer(scores, labels):
            p = np.exp(scores.T - shift * scores.max(axis=1))
            p, rows = (p / p.sum(axis=0)).T, np.arange(len(labels))
            losses = -np.log(p[rows, labels])
            if direct:
                losses = np.logaddexp.reduce(scores, axis=1) - scores[rows, labels]
            p[rows, labels] -= 1
            return loss(losses), sign * p / (len(p) if divide else 1)

        return answer

    wrong = [
        (version(divide=False), "gradient not divided by N"),
        (version(loss=np.sum), "sum for mean"),
        (version(sign=-1), "gradient's sign reversed"),
        (version(shift=False), "fails on large scores"),
        (version(direct=False), "log of a probability that is 0"),
    ]
    return [version()], wrong


def try_own_step(script):
    def version(slip=""):
        def answer(params, velocity, grads, eta, beta):
            moved, faster = dict(params), dict(velocity)
            for name, g in grads.items():
                faster[name] = v = velocity[name] * beta + g * (-eta if slip == "inside" else 1)
                rate = {"uphill": -eta, "inside": -1}.get(slip, eta)
                moved[name] = params[name] - rate * (velocity[name] if slip == "old" else v)
            return [moved, velocity if slip == "stale" else faster]

        return answer

    def in_place(params, velocity, grads, eta, beta):
        for name, w in params.items():
            velocity[name] = beta * velocity[name] + grads[name]
            w -= eta * velocity[name]
        return params, velocity

    wrong = [
        (version("uphill"), "steps uphill"),
        (version("old"), "old velocity used"),
        (version("stale"), "old velocity returned"),
        (version("inside"), "another form of momentum"),
        (in_place, "input modified in place"),
        (
            lambda w, v, g, eta, beta: version()(
                w, v, {k: (1 - beta) * g[k] for k in g}, eta, beta
            ),
            "another form of momentum",
        ),
    ]
    return [version()], wrong


def try_own_start(script):
    shared = script["shared"]

    def version(draw, bias=0.0, seeded=True):
        def answer(seed):
            rng, params = np.random.default_rng(seed * seeded), {}
            for name, shape in shared.WEIGHTS.items():
                params[name + ".weight"] = draw(rng, shape, np.prod(shape) / shape[0])
                params[name + ".bias"] = [bias] * shape[0]
            return params

        return answer

    def uniform(rng, shape, n):
        return rng.uniform(-1, 1, shape) * (6 / n) ** 0.5

    wrong = [
        (version(uniform, bias=0.1), "biases not zero"),
        (version(uniform, seeded=False), "seed ignored"),
        (version(lambda rng, shape, n: np.zeros(shape)), "equal weights"),
        (version(lambda rng, shape, n: rng.random(shape) * (2 / n) ** 0.5), "weights not centred"),
        (version(lambda rng, shape, n: rng.normal(0, 2 / n, shape)), "variance for deviation"),
        (version(lambda rng, shape, n: rng.normal(0, n**-0.5, shape)), "the 2 left out"),
        (
            version(lambda rng, shape, n: rng.normal(0, 5 / n**0.5, shape)),
            "weights of the wrong size",
        ),
        (
            version(lambda rng, shape, n: rng.normal(0, (2 / shape[1]) ** 0.5, shape)),
            "window left out of the fan-in",
        ),
        (
            version(lambda rng, shape, n: uniform(np.random.default_rng(), shape, n)),
            "seed not used",
        ),
    ]
    return [version(uniform)], wrong


def try_own_gradients(script):
    expected = script["expected"]
    own_conv = script["own_conv"]
    own_conv_backward = script["own_conv_backward"]
    own_dense = script["own_dense"]
    own_dense_backward = script["own_dense_backward"]
    own_loss = script["own_loss"]
    own_pool = script["own_pool"]
    own_pool_backward = script["own_pool_backward"]
    shared = script["shared"]

    def version(last_relu=False, unmasked=(), pool=own_pool):
        """A list of backward steps is recorded on the way forwards."""

        def answer(params, x, labels):
            steps, grads = [], {}
            for name in shared.WEIGHTS:
                is_conv, w = "conv" in name, params[name + ".weight"]
                if name == "dense1":
                    steps.append(lambda g, shape=x.shape: g.reshape(shape))
                    x = x.reshape(-1, 256)

                def back(g, x=x, w=w, name=name):
                    function = own_conv_backward if w.ndim == 4 else own_dense_backward
                    g, grads[name + ".weight"], grads[name + ".bias"] = function(g, x, w)
                    return g

                steps.append(back)
                x = (own_conv if is_conv else own_dense)(x, w, params[name + ".bias"])
                if is_conv:  # pooling before the ReLU gives the same network
                    steps.append(lambda g, x=x: own_pool_backward(g, x))
                    x = pool(x)
                if name != "dense3" or last_relu:
                    steps.append(lambda g, on=(x > 0) | (name in unmasked): g * on)
                    x = x.clip(0)
            loss, g = own_loss(x, labels)
            for step in reversed(steps):
                g = step(g)
            return loss, grads

        return answer

    wrong = [
        (version(last_relu=True), "ReLU on the scores"),
        (version(unmasked=shared.WEIGHTS), "ReLUs skipped going backwards"),
        (version(unmasked=["conv1"]), "ReLUs skipped going backwards"),
        (lambda *case: (version()(*case)[0], case[0]), "wrong gradient"),
        (lambda params, x, labels: version()(params, x / 255, labels), "pixels divided by 255"),
        (version(pool=lambda x: x[..., ::2, ::2]), "wrong loss"),
        (lambda *case: version()(*case)[1], None),
        (expected, "calls cnnlab"),
    ]
    return [version()], wrong


def try_own_training(script):
    own_gradients = script["own_gradients"]
    own_start = script["own_start"]
    own_step = script["own_step"]
    shared = script["shared"]

    def loop(count, eta, size=25):
        """One unshuffled pass over its own digits, made only once however often it is checked."""

        @cache
        def trained():
            (images, labels), _ = load_mnist()
            x, params = np.float32(images[:count, None] / 255), own_start(1)
            velocity = dict.fromkeys(params, 0)
            for i in range(0, count, size):
                grads = own_gradients(params, x[i : i + size], labels[i : i + size])[1]
                params, velocity = own_step(params, velocity, grads, eta * (1 - i / count), 0.8)
            return params

        return lambda images, labels: trained()

    def by_fit(images, labels):
        import cnnlab

        model = shared.network(own_start(0))
        cnnlab.fit(model, images[:10], labels[:10], progress=False)
        return model.parameters

    short_run = loop(1000, 0.05)
    wrong = [
        (short_run, "not accurate enough"),
        (lambda *data: (short_run(*data), {}), "more than the parameters"),
        (loop(100, -0.01), "no better than guessing"),
        (loop(200, 1e9), "diverged"),
        (lambda images, labels: 0.98, None),
        (by_fit, "calls cnnlab"),
        (lambda images, labels: own_start(0), "weights never updated"),
    ]
    return [loop(35_000, 0.05)], wrong
