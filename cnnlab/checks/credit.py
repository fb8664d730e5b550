"""The share of the points that each kind of mistake keeps, in the book's questions."""

DETAIL = 5 / 6  # right, but for an edge case such as a tie
SLIP = 3 / 4  # the method is right, and one step is carried out wrongly
MOST = 2 / 3  # one of several steps or rules is missed
HALF = 1 / 2  # one of the question's two ideas is there
SOME = 1 / 3  # sound work, but the question's main idea is missed
MISUNDERSTANDING = 1 / 6  # real work, built on a wrong idea
