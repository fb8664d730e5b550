"""A project of your own

Ask a question about convolutional networks to which you do not know the answer, and settle it by
experiment. Choose one of these, or your own:

- **Your own symbols.** Invent four, photograph each 25 times, and keep a second day's photos for
  the test. Does starting from the pretrained LeNet's filters beat starting from random ones?
- **The smallest reader.** How few parameters can reach 98% on MNIST? At the same budget, do
  separable layers beat ordinary ones?
- **C3's table.** Was it a good one? Compare it with full wiring, with groups, and with random
  tables of 60 kernels.
- **Shifts.** Which does most for digits that are moved by up to 4 pixels: augmentation, global
  average pooling, or more pooling layers?

Keep your code in a file of its own, and keep each run to a minute or two, so that you can afford to repeat it.
Then report here, in at most 500 words, and name that file. A prediction that turns out wrong
loses nothing.

| | 2 points | 1 point |
|:--|:--|:--|
| **Question** | One that a measurement can settle, with a prediction and its reason, written down first | A clear question, with no reasoned prediction |
| **Comparison** | A control that differs in one thing only, with the parameters and training of each stated | A control that differs in several things |
| **Measurement** | Choices made on validation data, the test set used once, and the spread over at least three seeds | One of those three is missing |
| **Looking inside** | A labelled figure of errors, filters or evidence, used to test an explanation | A figure that is shown, but tests nothing |
| **Conclusion** | It claims no more than the numbers show, names a limit, and the code runs from the top | It overreaches, or the code does not run |

Anything less than the last column earns 0 for that row.
"""

POINTS = 10
DIFFICULTY = 3

WHY = """
There is no one answer. This is the plan of a report that could earn full marks, for the question on
C3's table. The results are for you to find.

*Question.* Does the 1998 table beat a random one with as many kernels? I predict that it does not,
since both of the paper's reasons for it apply to a random table as well.

*Comparison.* The modern LeNet, with `nn.TableConv` as its second convolution. The two versions have
60 kernels each, and the same optimiser, epochs and seeds. A fully wired one, with 96 kernels, shows
what the missing kernels are worth.

*Measurement.* The learning rate is chosen on the last 10,000 training digits, which are held out.
Each version is then trained with five seeds, with a new random table for each. The test errors are
counted once, and given as a mean and a range.

*Looking inside.* If a table makes the maps learn different features, its maps should be less alike.
A figure shows the correlations between the sixteen maps, for each version and for an untrained
network.

*Conclusion.* If the ranges overlap, the report says that five seeds found no difference, and how
large a difference they could have missed. It does not say that there is none, or that the result
would hold for harder pictures.
"""

RUBRIC = """
Give each row of the table in the question 0, 1 or 2 points.
"""
