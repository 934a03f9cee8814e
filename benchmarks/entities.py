"""Lists of people, firms and products with known duplicates, and with look-alikes that are none.

Each list has a column `entity` with the answer.
"""

import random
import string
from datetime import date, timedelta
from itertools import accumulate

import polars as pl

ONSETS = [
    "b",
    "br",
    "c",
    "ch",
    "d",
    "f",
    "g",
    "gr",
    "h",
    "j",
    "k",
    "l",
    "m",
    "n",
    "p",
    "r",
    "s",
    "st",
    "t",
    "v",
    "w",
]
RHYMES = [
    "a",
    "al",
    "an",
    "ar",
    "e",
    "el",
    "en",
    "er",
    "i",
    "in",
    "is",
    "o",
    "on",
    "or",
    "u",
    "um",
    "ey",
    "ock",
]
STREETS = {"Street": "St", "Road": "Rd", "Avenue": "Ave", "Lane": "Ln", "Boulevard": "Blvd"}
TRADES = ["Logistics", "Foods", "Systems", "Consulting", "Motors", "Holdings", "Media", "Steel", "Dental"]
FORMS = ["Inc", "Inc.", "Incorporated", "Ltd", "Limited", "LLC", "& Co", ""]
GOODS = ["Kettle", "Wireless Mouse", "Desk Lamp", "Backpack", "Water Bottle", "Monitor", "Drill", "Blender"]
COLOURS = ["Black", "Blue", "White", "Red", "Green", "Grey"]


class World:
    """Draws invented words, some far commoner than others, and makes mistakes in them."""

    def __init__(self, size, seed):
        self.random = random.Random(seed)
        self.pools = {"given": 1500, "surname": 5000 + size // 20, "street": 3000, "city": 200, "brand": 60}
        self.pools = {kind: [self.word() for _ in range(count)] for kind, count in self.pools.items()}
        self.weights = {
            kind: list(accumulate(1 / (rank + 10) for rank in range(len(pool))))
            for kind, pool in self.pools.items()
        }

    def word(self):
        syllables = range(self.random.choice([2, 2, 3]))
        return "".join(self.random.choice(ONSETS) + self.random.choice(RHYMES) for _ in syllables).title()

    def draw(self, kind):
        return self.random.choices(self.pools[kind], cum_weights=self.weights[kind])[0]

    def digits(self, count):
        return str(self.random.randrange(10 ** (count - 1), 10**count))

    def day(self, year, years):
        return date(year, 1, 1) + timedelta(self.random.randrange(365 * years))

    def chance(self, share):
        return self.random.random() < share

    def home(self):
        city = self.draw("city")
        street = f"{self.random.randint(1, 300)} {self.draw('street')} {self.random.choice(list(STREETS))}"
        postcode = f"{self.pools['city'].index(city) + 100}{self.random.randrange(10, 20)}"
        phone = f"({self.digits(3)}) {self.digits(3)}-{self.digits(4)}"
        return {"address": street, "city": city, "zip": postcode, "phone": phone}

    def typo(self, text):
        at = self.random.choice([at for at, letter in enumerate(text) if letter.isalpha()])
        letter, head, tail = self.random.choice(string.ascii_lowercase), text[:at], text[at + 1 :]
        swapped = tail[:1] + text[at] + tail[1:]
        return head + self.random.choice([tail, letter + tail, text[at] + letter + tail, swapped])

    def retyped(self, row, worded, optional):
        """A row as someone else would enter it."""
        row = dict(row)
        if "address" in row and self.chance(0.4):
            *head, kind = row["address"].split()
            row["address"] = " ".join([*head, STREETS[kind] + "."])
        if "phone" in row and self.chance(0.5):
            row["phone"] = "+1 " + "".join(filter(str.isdigit, row["phone"]))
        row |= {name: self.typo(row[name]) for name in worded if self.chance(0.2)}
        row |= {name: row[name].upper() for name in worded if self.chance(0.1)}
        return row | {name: None for name in optional if self.chance(0.15)}


def _person(world, relative):
    """A new person. One with a `relative` lives with them, or is a namesake elsewhere."""
    row = {"first_name": world.draw("given"), "last_name": world.draw("surname"), **world.home()}
    if relative:
        household = ("last_name", "address", "city", "zip", "phone")
        row |= {
            name: relative[name] for name in (household if world.chance(0.7) else ("first_name", "last_name"))
        }
    email = f"{row['first_name']}.{row['last_name']}{world.digits(3)}@example.com".lower()
    return row | {"email": email, "born": world.day(1940, 65), "joined": world.day(2018, 6)}


def _person_again(world, row):
    row = row | {"joined": world.day(2018, 6)} | (world.home() if world.chance(0.1) else {})
    row = world.retyped(row, ("first_name", "last_name", "address", "city"), ("email", "born", "phone"))
    return row | ({"first_name": row["first_name"][0] + "."} if world.chance(0.05) else {})


def _firm(world, neighbour):
    """A new firm. One with a `neighbour` is in the same building."""
    name = f"{world.word()} {world.random.choice(TRADES)} {world.random.choice(FORMS)}".strip()
    building = {part: neighbour[part] for part in ("address", "city", "zip")} if neighbour else {}
    return {"company": name, **world.home(), **building, "staff": world.random.randint(1, 500)}


def _firm_again(world, row):
    name = " ".join([*row["company"].split()[:2], world.random.choice(FORMS)]).strip()
    return world.retyped(row | {"company": name}, ("company", "address"), ("phone", "zip", "staff"))


def _product(world, sibling):
    """A new product. One with a `sibling` is another size or colour of it."""
    brand, good = world.draw("brand"), world.random.choice(GOODS)
    words = [brand, good, world.random.choice("ACMX") + world.digits(4), world.random.choice(COLOURS)]
    price = round(world.random.uniform(5, 400), 2)
    if sibling:
        brand, good, price = sibling["brand"], sibling["category"], sibling["price"]
        words = sibling["product"].split()
        words[-1] = world.random.choice([colour for colour in COLOURS if colour != words[-1]])
    return {"product": " ".join(words), "brand": brand, "category": good, "price": price}


def _product_again(world, row):
    words = row["product"].split()
    name = " ".join(words[1:] + words[:1]) if world.chance(0.2) else row["product"]
    price = round(row["price"] * world.random.uniform(0.9, 1.1), 2) if world.chance(0.3) else row["price"]
    return world.retyped(row | {"product": name, "price": price}, ("product",), ("category", "price"))


MAKERS = {
    "people": (_person, _person_again),
    "firms": (_firm, _firm_again),
    "products": (_product, _product_again),
}


def entities(kind, rows, repeated=0.2, seed=0):
    """A shuffled list in which a share of the entities is `repeated`, and a fifth have a look-alike."""
    world, (new, again) = World(rows, seed), MAKERS[kind]
    records, previous = [], None
    while len(records) < rows:
        alike = previous if world.chance(0.25) else None
        row = {"entity": len(records), **new(world, alike)}
        copies = world.random.choice([1, 1, 1, 2, 3]) if world.chance(repeated) else 0
        records += [row, *(again(world, row) for _ in range(copies))]
        previous = None if alike else row
    world.random.shuffle(records := records[:rows])
    return pl.DataFrame(records, infer_schema_length=None)


def pair_counts(found, true):
    """The pairs that two labellings both join, that the first does, and that the second does."""
    labels = pl.DataFrame({"found": found, "true": true})
    sizes = (
        labels.group_by(keys).len()["len"].cast(pl.Int64) for keys in (("found", "true"), "found", "true")
    )
    return [(size * (size - 1) // 2).sum() for size in sizes]


def pairwise_f1(found, true):
    both, joined, wanted = pair_counts(found, true)
    return 2 * both / (joined + wanted) if joined + wanted else 1.0
