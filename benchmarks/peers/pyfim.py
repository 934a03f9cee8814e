"""Borgelt's C miners, from a file to a list of patterns. As a script: FILE COUNT prints how many itemsets."""

import gc
import sys

import fim

ALGORITHMS = ("eclat", "fpgrowth")


def read(path):
    separator = "," if str(path).endswith(".csv") else None
    with open(path) as lines:  # noqa: PTH123
        # Without an empty basket, pyfim omits the items that every basket holds.
        return [*(line.rstrip("\n").split(separator) for line in lines), []]


def mine(path, algorithm, count, target="s", collector=False, **options):
    """Left on, Python's collector takes most of the time, tracing the tuples as they are made."""
    if not collector:
        gc.disable()
    try:
        return getattr(fim, algorithm)(read(path), target=target, supp=-count, report="a", **options)
    finally:
        gc.enable()


if __name__ == "__main__":
    print(len(mine(sys.argv[1], "eclat", int(sys.argv[2]))))
