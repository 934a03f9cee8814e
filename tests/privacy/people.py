"""Made-up people, with identifiers under headings that say nothing."""

import numpy as np
import polars as pl

GIVEN = ["Maria", "James", "Priya", "Olga", "Zoltan", "Aiko", "Thomas", "Fatima", "Bartek", "Laura", "Nuno"]
FAMILY = ["Okafor", "Smith", "Quill", "Varga", "Nguyen", "Lindqvist", "Moreno", "Abara", "Tamm", "Rossi"]
TOWNS = {
    "Lyon": "France",
    "Nice": "France",
    "Bonn": "Germany",
    "Ulm": "Germany",
    "Bari": "Italy",
    "Pisa": "Italy",
}
DIRECT = {"a": "name", "b": "email", "c": "phone", "d": "card"}


def card(number):
    body = [int(digit) for digit in f"4{number:014d}"]
    total = sum(sum(divmod(digit * (2 - place % 2), 10)) for place, digit in enumerate(body))
    return "".join(map(str, body)) + str(-total % 10)


def people(rows=300, seed=0):
    random = np.random.default_rng(seed)
    given, family = random.choice(GIVEN, rows), random.choice(FAMILY, rows)
    age = random.integers(18, 90, rows)
    return pl.DataFrame(
        {
            "row": np.arange(1, rows + 1),
            "a": [f"{first} {last}" for first, last in zip(given, family, strict=True)],
            "b": [f"{first.lower()}{place}@example.org" for place, first in enumerate(given)],
            "c": [f"(415) 555-{place:04d}" for place in range(rows)],
            "d": [card(int(number)) for number in random.integers(10**14, size=rows)],
            "age": pl.Series(age).set(pl.Series(random.random(rows) < 0.04), None),
            "zip": random.choice([f"0{code}" for code in (2138, 2139, 2141, 2210, 3101, 3102)], rows),
            "sex": random.choice(["F", "M"], rows),
            "illness": random.choice(["flu", "asthma", "none"], rows, p=[0.7, 0.2, 0.1]),
            "late": np.where(random.random(rows) < 0.15 + 0.6 * (age > 55), "yes", "no"),
        }
    )


def secrets_in(text, table):
    return [cell for name in DIRECT for cell in table[name] if cell in text]
