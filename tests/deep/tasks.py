"""Generated tasks. In those on events, both classes hold the same items, so counting them cannot help."""

import numpy as np

FILLERS = list("cdefghij")


def _filled(random, shortest, longest):
    return random.choice(FILLERS, random.integers(shortest, longest + 1)).tolist()


def _placed(random, events, marks):
    for place, mark in zip(
        np.sort(random.choice(len(events), len(marks), replace=False)), marks, strict=True
    ):
        events[place] = mark
    return events


def before(random, label, shortest=8, longest=30):
    """Whether a comes before b."""
    return _placed(random, _filled(random, shortest, longest), "ab" if label else "ba")


def far_apart(random, label):
    """The same, among up to 120 events."""
    return before(random, label, 60, 120)


def three_in_order(random, label):
    """Whether x, y and z come in that order, or in any other."""
    others = ["xzy", "yxz", "yzx", "zxy", "zyx"]
    return _placed(random, _filled(random, 8, 30), "xyz" if label else others[random.integers(5)])


def adjacent(random, label):
    """Whether b comes straight after a."""
    events = _filled(random, 8, 25)
    place = random.integers(len(events) - 1)
    events.insert(place, "a")
    events.insert(place + 1 if label else random.integers(place + 2, len(events) + 1), "b")
    return events


def ends_alike(random, label):
    """Whether the first event is also the last."""
    one, other = random.choice(FILLERS[:4], 2, replace=False).tolist()
    middle = random.permutation([*_filled(random, 4, 14), other if label else one]).tolist()
    return [one, *middle, one if label else other]


def brackets(random, label):
    """Whether as many opening as closing brackets are properly nested."""
    pairs = random.integers(3, 11)
    while True:
        steps = random.permutation([1, -1] * pairs)
        if (steps.cumsum().min() >= 0) == label:
            return ["open" if step > 0 else "close" for step in steps]


def rising(random, label):
    """Whether noisy numbers rise or fall."""
    values = np.sort(random.normal(size=random.integers(10, 40)))
    return (values if label else values[::-1]) + random.normal(size=len(values)) / 2


def blip(random, label):
    """Whether a blip, anywhere in 200 noisy samples, goes up and then down, or down and then up."""
    values, place = random.normal(size=200), random.integers(184)
    values[place : place + 16] += np.sin(np.arange(16) * np.pi / 8) * (3 if label else -3)
    return values


ORDER_ONLY = [before, far_apart, three_in_order, adjacent, ends_alike, brackets]


def generated(task, rows, seed=0):
    """Rows of a task, and their classes."""
    random = np.random.default_rng(seed)
    labels = random.integers(0, 2, rows)
    return [task(random, label) for label in labels], labels
