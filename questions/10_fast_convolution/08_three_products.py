r"""Three multiplications for four

The chapter's step on Winograd's method saved multiplications. Find the smallest such scheme yourself. Two neighbouring outputs of a
kernel of length 2 seem to need four:

$$
z_0 = w_0 x_0 + w_1 x_1, \qquad z_1 = w_0 x_1 + w_1 x_2.
$$

Do it with three. Each product is (a sum of $x$s) × (a sum of $w$s), and each output is a sum of
products. A sum may subtract, too. Give three tables of coefficients: `"x"` and `"w"` have a row for
each product, and `"z"` has a row for each output. The usual way, with four, is

```python
{
    "x": [[1, 0, 0], [0, 1, 0], [0, 1, 0], [0, 0, 1]],
    "w": [[1, 0], [0, 1], [1, 0], [0, 1]],
    "z": [[1, 1, 0, 0], [0, 0, 1, 1]],
}
```
"""

import numpy as np

from cnnlab.checks import Wrong, as_fields
from cnnlab.checks.compare import same
from cnnlab.checks.credit import HALF, MISUNDERSTANDING

POINTS = 3
DIFFICULTY = 3

ANSWER = {
    "x": [[1, -1, 0], [0, 1, 0], [0, -1, 1]],
    "w": [[1, 0], [1, 1], [0, 1]],
    "z": [[1, 1, 0], [0, 1, 1]],
}

SOLUTION = """
three_products = {
    "x": [[1, -1, 0], [0, 1, 0], [0, -1, 1]],
    "w": [[1, 0], [1, 1], [0, 1]],
    "z": [[1, 1, 0], [0, 1, 1]],
}
"""

WHY = r"""
Both outputs share the product $(w_0 + w_1)\,x_1$. Adding $w_0 (x_0 - x_1)$ turns it into $z_0$, and
adding $w_1 (x_2 - x_1)$ turns it into $z_1$. The price is more additions. But in a layer, the sums
of weights are found once for all positions, and the sums of inputs once for all filters, so with
many channels it is the products that count. Larger schemes of this kind go by the name of Winograd
convolution.
"""

HINTS = [
    "x1 is in both outputs. Let one product, (w0 + w1) * x1, serve them both.",
    "z0 differs from that product by w0 times something. So does z1, with w1.",
]


def judge(answer, rng):
    x, w, z = as_fields(answer, x=(None, 3), w=(None, 2), z=(2, None))
    if not len(x) == len(w) == z.shape[1]:
        message = 'Each product needs a row in "x", a row in "w", and a place in each row of "z".'
        raise Wrong(None, message)
    terms = np.einsum("om,ma,mi->oai", z, w, x)  # how often w[a] * x[i] occurs in output o
    wanted = np.array([np.eye(2, 3), np.eye(2, 3, 1)])
    if same(wanted[:, ::-1], terms):
        raise Wrong(
            "flipped kernel", "This has w1 where w0 belongs, and w0 where w1 belongs.", credit=HALF
        )
    for output in (0, 1):
        if not same(wanted[output], terms[output]):
            found = [f"{n:+g} w{a} x{i}" for (a, i), n in np.ndenumerate(terms[output]) if n]
            message = f"Multiplied out, your z{output} is {' '.join(found) or 0}."
            # With three products, one right output shows some of the idea.
            is_partly_right = len(x) == 3 and same(wanted[1 - output], terms[1 - output])
            credit = MISUNDERSTANDING if is_partly_right else 0
            raise Wrong("terms do not cancel", message, credit=credit)
    if len(x) > 3:
        raise Wrong("too many products", f"It is right, but takes {len(x)} products. Three do.")
    return "Both outputs are right for every x and w, with three products in place of four."
