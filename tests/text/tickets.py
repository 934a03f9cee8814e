"""Made-up support tickets, in which "refund" goes with leaving."""

import numpy as np
import polars as pl

_FILLER = """parcel order screen cable login invoice colour size delivery support website account price box
manual battery update email store week again please still really would could should never always very"""
FILLER = _FILLER.split()


def tickets(rows=600, seed=0, extra=None):
    """`extra(rng, left)` gives more words for a ticket."""
    rng = np.random.default_rng(seed)
    asked = rng.random(rows) < 0.25
    left = rng.random(rows) < np.where(asked, 0.8, 0.15)

    def text(row):
        words = [
            *rng.choice(FILLER, 7),
            rng.choice(["refund", "Refund!", "REFUND,", "(refund)"]) if asked[row] else "refunds",
        ]
        written = " ".join(rng.permutation(words)) + "."
        return None if row % 40 == 0 else written if extra is None else extra(rng, left[row]).format(written)

    return pl.DataFrame(
        {
            "review": [text(row) for row in range(rows)],
            "age": rng.integers(18, 80, rows),
            "left": np.where(left, "yes", "no"),
        }
    )
