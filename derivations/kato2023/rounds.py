"""One round of RS-AIPW, as it bears on the best arm and one rival.

The best arm has reward Y1, is drawn with probability w1, and its mean is guessed to be m1 from the
earlier rounds. Y2, w2 and m2 are the same for the rival. A is the arm drawn: 0 is any other.
"""

DRAW = {"A": {"1": "w1", "2": "w2", "0": "1 - w1 - w2"}}
TWO_ARM_DRAW = {"A": {"1": "w1", "2": "w2"}}
WEIGHTS = {"w1": "positive", "w2": "positive"}
GUESSES = {"m1": "real", "m2": "real"}


def score(first: str = "m1", second: str = "m2") -> str:
    """The best arm's AIPW score less the rival's, for these guesses at their means."""
    best = f"Ind(A == 1)*(Y1 - {first})/w1 + {first}"
    rival = f"Ind(A == 2)*(Y2 - {second})/w2 + {second}"
    return f"{best} - ({rival})"
