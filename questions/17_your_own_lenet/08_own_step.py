r"""The optimiser

Write one step of gradient descent with momentum, by chapter 9's rule:

$$
v \leftarrow \beta v + g, \qquad w \leftarrow w - \eta v
$$

`params`, `velocity` and `grads` are dicts of arrays, with the same keys. Return two *new* dicts.
"""

from cnnlab.checks import Mistake
from cnnlab.checks.cases import integers, reals
from cnnlab.checks.credit import MOST, SLIP, SOME
from cnnlab.checks.form import borrow

POINTS = 2
DIFFICULTY = 1


def own_step(params, velocity, grads, eta, beta):
    """Return (params, velocity) after one step."""
    velocity = {name: beta * velocity[name] + grads[name] for name in params}
    return {name: params[name] - eta * velocity[name] for name in params}, velocity


WHY = """
The velocity is updated first, and the step uses the new one. It is returned too, because the next
step needs it. Each line builds new arrays, so the caller's are unchanged.
"""

HINTS = [
    "A dict comprehension makes a new dict: {name: ... for name in params}.",
    "Make the new velocity first, and then use it for the new parameters.",
]


def cases(rng):
    yield *({"w": integers(rng, 2)} for _ in range(3)), 0.5, 0.25
    for eta, beta in (0.1, 0.9), (0.3, 0.0), (0.05, 0.6):
        dicts = [{"a.weight": reals(rng, 2, 3), "a.bias": reals(rng, 2)} for _ in range(3)]
        yield *dicts, eta, beta


def each(rule):
    """A whole step, from a rule that gives one array's new (w, v)."""

    def step(params, velocity, grads, eta, beta):
        pairs = {k: rule(params[k], velocity[k], grads[k], eta, beta) for k in params}
        return {k: w for k, (w, _) in pairs.items()}, {k: v for k, (_, v) in pairs.items()}

    return step


FORBIDDEN = borrow("_set").READY_MADE
MISTAKES = [
    Mistake(
        "steps uphill",
        "The gradient points uphill, so the step must go against it.",
        each(lambda w, v, g, eta, beta: (w + eta * (beta * v + g), beta * v + g)),
        credit=MOST,
    ),
    Mistake(
        "old velocity used",
        "The parameters moved by the velocity from before this step's gradient was added.",
        each(lambda w, v, g, eta, beta: (w - eta * v, beta * v + g)),
        credit=MOST,
    ),
    Mistake(
        "old velocity returned",
        "The parameters are right, but the velocity that you return is the one you were given.",
        each(lambda w, v, g, eta, beta: (w - eta * (beta * v + g), v)),
        credit=SLIP,
    ),
    Mistake(
        "another form of momentum",
        "Some books keep the learning rate inside the velocity. Use the rule in the question.",
        each(lambda w, v, g, eta, beta: (w + beta * v - eta * g, beta * v - eta * g)),
        credit=MOST,
    ),
    Mistake(
        "another form of momentum",
        "Some books multiply the gradient by 1 - beta. The rule in the question adds all of it.",
        each(lambda w, v, g, eta, beta: (w - eta * (u := beta * v + (1 - beta) * g), u)),
        credit=MOST,
    ),
]
RARER = [
    *(
        Mistake(
            "momentum left out",
            "The step uses the gradient alone. It should use the new velocity.",
            like,
            credit=SOME,
        )
        for like in [
            each(lambda w, v, g, eta, beta: (w - eta * g, beta * v + g)),
            each(lambda w, v, g, eta, beta: (w - eta * g, g)),
        ]
    ),
    *(
        Mistake(
            "another form of momentum",
            "Some books keep the learning rate inside the velocity, or look one step ahead. Use the rule in the question.",
            like,
            credit=MOST,
        )
        for like in [
            each(lambda w, v, g, eta, beta: (w - beta * v - eta * g, beta * v + eta * g)),
            each(lambda w, v, g, eta, beta: (w - eta * (beta * v + eta * g), beta * v + eta * g)),
            each(lambda w, v, g, eta, beta: (w - eta * (beta * (beta * v + g) + g), beta * v + g)),
        ]
    ),
    Mistake(
        "velocity never decays",
        "The old velocity is multiplied by beta before the gradient is added.",
        {"beta * velocity": "velocity"},
        credit=MOST,
    ),
    *(
        Mistake(
            "momentum on the gradient",
            "beta multiplies the old velocity alone.",
            like,
            credit=MOST,
        )
        for like in [
            {"beta * velocity[name] + grads[name]": "velocity[name] + beta * grads[name]"},
            {"beta * velocity[name] + grads[name]": "beta * (velocity[name] + grads[name])"},
        ]
    ),
    *(
        Mistake(
            "gradient subtracted",
            "The gradient is added to the velocity. It is the step that has the minus sign.",
            like,
            credit=SLIP,
        )
        for like in [{"+ grads": "- grads"}, {"+ grads": "- grads", "- eta": "+ eta"}]
    ),
    Mistake(
        "learning rate left out",
        "The step is the velocity times eta.",
        {"eta * velocity[name] for": "velocity[name] for"},
        credit=MOST,
    ),
    Mistake(
        "rate and momentum exchanged",
        "beta multiplies the old velocity, and eta the step.",
        lambda w, v, g, eta, beta: own_step(w, v, g, beta, eta),
        credit=MOST,
    ),
]
