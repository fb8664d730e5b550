"""Three numbers to know before a run

You have <<pictures:,>> pictures of the <<classes>> <<thing>>s, and hold out a tenth for validation. You will train for
<<epochs>> epochs in minibatches of <<batch>>, keeping the smaller batch that ends each epoch. Find

- the number of `"steps"`;
- the `"loss"` that you should expect at the first step, if all the scores start near zero;
- the standard `"deviation"` of the initial weights, by He's rule, in a layer of <<filters>> filters of 3×3
  on a volume of depth <<depth>>.

Give three decimal places, or let Python do the arithmetic.
"""

from math import ceil, floor, log, log2, log10, sqrt

from cnnlab.checks import Mistake
from cnnlab.checks.credit import HALF, MISUNDERSTANDING, MOST, SOME
from cnnlab.checks.form import require, vary

POINTS = 3
DIFFICULTY = 1
VARIES_SINCE = 2
pictures = vary(20_800, range(9000, 40_000, 100))
classes, thing = vary(
    (26, "letter"),
    [(24, "Greek letter"), (33, "Russian letter"), (52, "playing card"), (12, "chess piece")],
)
epochs = vary(5, range(3, 9))
batch = vary(128, [32, 64, 128, 256])
filters = vary(32, [24, 32, 48, 64])
depth = vary(8, [3, 4, 6, 12, 16])
trained = pictures * 9 // 10
full, left_over = divmod(trained, batch)
require(left_over)
each = full + 1
fan_in = 9 * depth
fan_out = 9 * filters
with_validation = pictures / batch
run_together = epochs * trained / batch

ANSWER = {"steps": epochs * each, "loss": log(classes), "deviation": sqrt(2 / fan_in)}

SOLUTION = """
before_the_run = {"steps": <<epochs>> * <<each>>, "loss": np.log(<<classes>>), "deviation": np.sqrt(2 / (3 * 3 * <<depth>>))}
"""

WHY = r"""
<<trained:,>> pictures make <<full>> full batches and one of <<left_over>>. Equal scores give each <<thing>> the probability
$1/<<classes>>$, so the loss is $\ln <<classes>> = <<log(classes):.3f>>$. A first loss far above that means a network that is sure of
itself before it has learned anything. A neuron adds up <<fan_in>> terms, so the variance is $2/<<fan_in>>$, and the
deviation <<ANSWER["deviation"]:.3f>>. The number of filters does not come into it.
"""

HINTS = [
    "A network that knows nothing gives every class the same probability.",
    "A neuron's sum has one term for each weight of its filter.",
]

TOLERANCE = 4e-3
MISTAKES = [
    Mistake(
        "last batch dropped",
        "The few images left over make a step.",
        {"steps": epochs * full},
        credit=HALF,
    ),
    Mistake(
        "validation images trained on",
        "The images that are held out take no part in any step.",
        {"steps": epochs * ceil(with_validation)},
        credit=HALF,
    ),
    Mistake("one epoch", "That is one pass through the images.", {"steps": each}, credit=HALF),
    Mistake(
        "epochs run together",
        "Each epoch ends in a short batch.",
        {"steps": ceil(run_together)},
        credit=MOST,
    ),
    Mistake(
        "ten classes assumed",
        "That is the loss for digits.",
        {"loss": log(10)},
        credit=SOME,
    ),
    Mistake(
        "wrong logarithm",
        "The loss uses the natural logarithm, np.log.",
        {"loss": log10(classes)},
        credit=HALF,
    ),
    Mistake(
        "wrong logarithm",
        "The loss uses the natural logarithm, np.log.",
        {"loss": log2(classes)},
        credit=HALF,
    ),
    Mistake(
        "variance for deviation",
        "That is the variance, which is the square of the standard deviation.",
        {"deviation": 2 / fan_in},
        credit=HALF,
    ),
    Mistake(
        "depth left out of the count",
        "The fan-in is all the inputs of one neuron, through the whole depth.",
        {"deviation": sqrt(2 / 9)},
        credit=SOME,
    ),
    Mistake(
        "fan-out for fan-in",
        "What counts is how many terms a neuron adds up, not how many filters there are.",
        {"deviation": sqrt(2 / fan_out)},
        credit=SOME,
    ),
    Mistake(
        "ReLU forgotten",
        "That would suit a linear layer. ReLU silences half of the signal.",
        {"deviation": sqrt(1 / fan_in)},
        credit=HALF,
    ),
]
RARER = [
    *(
        Mistake(
            "filters counted in the fan-in",
            "What counts is how many terms one neuron adds up, not how many filters there are.",
            {"deviation": sqrt(2 / n)},
            credit=MISUNDERSTANDING,
        )
        for n in (filters, fan_in + fan_out, fan_in * filters, depth * filters)
    ),
    *(
        Mistake(
            "validation images trained on",
            "The images that are held out take no part in any step.",
            like,
            credit=SOME,
        )
        for like in [
            {"steps": epochs * floor(with_validation)},
            {"steps": ceil(epochs * with_validation)},
            {"steps": epochs * with_validation},
            {"steps": floor(epochs * with_validation)},
        ]
    ),
    *(
        Mistake(
            "steps not rounded up",
            "Each epoch has a whole number of steps, and its short last batch is one of them.",
            like,
            credit=HALF,
        )
        for like in [{"steps": run_together}, {"steps": floor(run_together)}]
    ),
    *(
        Mistake("one epoch", "That is one pass through the images.", like, credit=SOME)
        for like in [{"steps": full}, {"steps": ceil(with_validation)}]
    ),
    Mistake(
        "probability for loss",
        "That is the probability of each class. The loss is minus its logarithm.",
        {"loss": 1 / classes},
        credit=MISUNDERSTANDING,
    ),
    Mistake(
        "sign of the loss",
        "The loss is minus the logarithm of a probability, so it is positive.",
        {"loss": -log(classes)},
        credit=HALF,
    ),
    Mistake(
        "loss of zero",
        "Scores near zero give every class the same probability, and that is far from right.",
        {"loss": 0},
    ),
    Mistake(
        "window left out of the count",
        "The fan-in is all the inputs of one neuron: its whole window, in every channel.",
        {"deviation": sqrt(2 / depth)},
        credit=SOME,
    ),
    Mistake(
        "2 outside the root",
        "He's rule sets the variance, so the 2 is under the square root too.",
        {"deviation": 2 / sqrt(fan_in)},
        credit=HALF,
    ),
    *(
        Mistake(
            "variance of the wrong count",
            "The fan-in is all the inputs of one neuron. And the deviation is the root of the variance.",
            {"deviation": 2 / n},
            credit=MISUNDERSTANDING,
        )
        for n in (9, fan_out)
    ),
]
