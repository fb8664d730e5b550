"""Find the two bugs

A residual block of two dense layers computes `relu(<<times>>x + relu(x @ w1.T) @ w2.T)`. This is meant to be
its backward pass, as far as `dx`.

```python
def residual_backward(grad, x, w1, w2):
    z1 = x @ w1.T
    z2 = np.maximum(z1, 0) @ w2.T
    grad = grad * (z2 > 0)
    return ((grad @ w2) * (z1 > 0)) @ w1
```

It was right until the skip connection `<<times>>x +` was added to the forward pass. Mend it in two places.
"""

import numpy as np

from cnnlab.checks import Mistake
from cnnlab.checks.cases import integers
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SLIP
from cnnlab.checks.form import vary

POINTS = 2
DIFFICULTY = 2
REPAIR = True
VARIES_SINCE = 2
carry = vary(1, [0.25, 0.5, 0.75, 2])  # the weight of the skip connection
times = "" if carry == 1 else f"{carry} * "


SOLUTION = '''
def residual_backward(grad, x, w1, w2):
    """grad and x are (N, D), w1 is (M, D) and w2 is (D, M). Return dx."""
    z1 = x @ w1.T
    z2 = np.maximum(z1, 0) @ w2.T
    grad = grad * (<<times>>x + z2 > 0)
    return <<times>>grad + ((grad @ w2) * (z1 > 0)) @ w1
'''


WHY = """
The last ReLU now acts on `<<times>>x + z2`, so that sum decides where the gradient passes. Then `x` is used
twice, and like a shared weight it gets the sum of two gradients. The first is `<<times>>grad`<<"" if times else " itself">>,
multiplied by no <<"learned " if times else "">>weight. However small `w1` and `w2` are, that term reaches the layer below, which
is why very deep stacks of these blocks can be trained.
"""

HINTS = [
    "Set w2 to zero. What does the block compute then, and what should dx be?",
    "Going backwards, an addition hands the same gradient to both its terms.",
]


def block_back(grad, x, w1, w2, gate=1, skip=1):
    """With `gate` 0, the last ReLU is judged without the skip connection; with `skip` 0, dx lacks it."""
    z1 = x @ w1.T
    grad = grad * (gate * carry * x + np.maximum(z1, 0) @ w2.T > 0)
    return (grad @ w2 * (z1 > 0)) @ w1 + skip * carry * grad


def cases(rng):
    yield integers(rng, 1, 2), np.array([[3.0, 1]]), np.array([[1.0, -1]]), np.array([[-1.0], [-2]])
    for count, inputs, hidden in [(2, 3, 3), (3, 4, 2), (4, 3, 5)]:  # never rounded onto a kink
        shapes = (count, inputs), (count, inputs), (hidden, inputs), (inputs, hidden)
        yield tuple(rng.normal(size=shape) for shape in shapes)


reference = block_back
MISTAKES = [
    Mistake(
        "skip connection left out",
        "x reaches the output by two paths, and this is the gradient along one of them.",
        lambda g, x, w1, w2: block_back(g, x, w1, w2, skip=0),
        credit=HALF,
    ),
    Mistake(
        "wrong sum gates the gradient",
        "A ReLU passes the gradient where its own input was positive. What is the last "
        "ReLU's input?",
        lambda g, x, w1, w2: block_back(g, x, w1, w2, gate=0),
        credit=HALF,
    ),
    Mistake(
        "both bugs remain",
        "This is the gradient of a block with no skip connection. It is missing in two places.",
        lambda g, x, w1, w2: block_back(g, x, w1, w2, 0, 0),
    ),
    Mistake(
        "skip connection round the ReLU",
        "The skip connection joins before the last ReLU, so its gradient has to pass that too.",
        lambda g, x, w1, w2: block_back(g, x, w1, w2, skip=0) + carry * g,
        credit=SLIP,
    ),
    Mistake(
        "derivative added for gradient",
        f"The skip connection's derivative is {carry}, but the chain rule multiplies that by the gradient that arrives.",
        lambda g, x, w1, w2: block_back(g, x, w1, w2, skip=0) + carry,
        credit=MOST,
    ),
    Mistake(
        "input added for gradient",
        "Forwards, the skip connection carries x. Backwards, it carries the gradient.",
        lambda g, x, w1, w2: block_back(g, x, w1, w2, skip=0) + x,
        credit=HALF,
    ),
]
BRANCH = "((grad @ w2) * (z1 > 0)) @ w1"
RARER = [
    Mistake(
        "inner ReLU left out",
        "The gradient passes the first ReLU only where z1 was positive.",
        {" * (z1 > 0)": ""},
        credit=MOST,
    ),
    Mistake(
        "last ReLU left out",
        "The block ends in a ReLU, which stops the gradient where its input was negative.",
        {f" * ({times}x + z2 > 0)": ""},
        credit=HALF,
    ),
    *(
        Mistake(
            "wrong sum gates the gradient",
            "A ReLU passes the gradient where its own input was positive. What is the last ReLU's input?",
            like,
            credit=HALF,
        )
        for like in [{"x + z2 > 0": "x > 0"}, {"x + z2 > 0": "x + np.maximum(z2, 0) > 0"}]
    ),
    Mistake(
        "skip connection round the ReLU",
        "The skip connection joins before the last ReLU, which acts on the sum. Both paths pass that one gate.",
        lambda g, x, w1, w2: block_back(g, x, w1, w2, 0, 0) + carry * g,
        credit=HALF,
    ),
    Mistake(
        "branch left out",
        "This is the skip connection's gradient alone. x also reaches the output through the two layers.",
        {" + " + BRANCH: ""},
        credit=HALF,
    ),
    Mistake(
        "paths multiplied",
        "The gradients of the two paths are added.",
        {"grad + (": "grad * ("},
        credit=HALF,
    ),
    Mistake(
        "weights transposed",
        "The forward pass multiplies by each weight's transpose, so the backward pass uses the weight itself.",
        {"grad @ w2": "grad @ w2.T", ")) @ w1": ")) @ w1.T"},
        credit=MOST,
    ),
    Mistake(
        "derivative added, and wrong gate",
        "The skip connection carries the gradient that arrives, and not a constant. And it changes the last ReLU's input.",
        lambda g, x, w1, w2: block_back(g, x, w1, w2, 0, 0) + carry,
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "input added, and wrong gate",
        "Backwards, the skip connection carries the gradient, and not x. And it changes the last ReLU's input.",
        lambda g, x, w1, w2: block_back(g, x, w1, w2, 0, 0) + x,
    ),
]
