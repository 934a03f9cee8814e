"""Tables that can have no duplicates: logs of events, and tables with nothing to match on."""

import math
from collections.abc import Sequence

import numpy as np

from assay._runtime.words import quoted
from assay.data.column import Kind
from assay.prepare.duplicates.headings import KEYS, NAMES, NUMBERING, Role
from assay.prepare.duplicates.levels import Level
from assay.prepare.duplicates.matching import Matching
from assay.prepare.duplicates.roles import Census

ANONYMOUS = "no column, such as a name, an email or a repeated id, says who or what a row is"
_DOCUMENTS = {
    "invoice",
    "order",
    "transaction",
    "txn",
    "receipt",
    "rechnung",
    "bestellung",
    "facture",
    "factura",
}
_EVENTS = {*_DOCUMENTS, "trans", "payment", "purchase", "event", "sale", "visit", "booking"}
_TIMES = {"date", "time", "timestamp", "datetime", "day", "at", "datum", "zeit", "fecha", "data"}
_AMOUNTS = {
    "amount",
    "quantity",
    "qty",
    "debit",
    "betrag",
    "menge",
    "montant",
    "quantite",
    "importe",
    "cantidad",
}


def obstacle(columns: Sequence[Census], roles: dict[str, Role]) -> str:
    """Why these rows cannot be matched as entities, or nothing if they can. It reads counts, not cells."""
    if mark := _event_mark(columns, roles):
        return _events(mark)
    names = [one.distinct for one in columns if roles.get(one.column.name) in NAMES]
    keyed = any(roles.get(one.column.name) in KEYS and one.variety > 0.1 for one in columns)
    if not keyed and (not names or math.prod(names) < 0.05 * len(columns[0].cells)):
        return ANONYMOUS
    return ""


def history(matching: Matching) -> str:
    """Why the groups are histories rather than duplicates, or nothing if they are not.

    In a history most rows are of a few entities, always spelled alike, each time with new figures.
    """
    roots, fields = matching.roots, matching.weights.fields
    if len(roots) < max(20, 2.5 * np.count_nonzero(roots == np.arange(len(roots)))):
        return ""
    levels = matching.pairs.levels[:, matching.pairs.matched]
    if (levels[[field.role in NAMES for field in fields]] == Level.CLOSE).any(axis=0).mean() > 0.03:
        return ""
    changing = np.flatnonzero((levels == Level.DIFFERENT).mean(axis=1) > 0.7)
    return _events(fields[changing[0]].name) if len(changing) else ""


def _events(column: str) -> str:
    return f"the rows are events, as {quoted(column)} shows, and an event may repeat"


def _event_mark(columns: Sequence[Census], roles: dict[str, Role]) -> str:
    """The column that makes this a log: an event's number, or its date."""
    dates = [one for one in columns if roles.get(one.column.name) == Role.DATE]
    numbers = [one for one in columns if one.column.kind == Kind.NUMERIC]
    marks = [one for one in columns if (dates or numbers) and _numbers_events(one)]
    if any(one.words & _AMOUNTS for one in numbers):
        marks += [one for one in dates if one.words and one.words <= _TIMES | _EVENTS]
    plain = set(roles.values()) <= {Role.NAME, Role.LABEL, Role.DATE, Role.PRICE, Role.REGION, Role.OTHER}
    if (
        numbers
        and plain
        and any(roles.get(one.column.name) == Role.NAME and one.variety < 0.35 for one in columns)
    ):
        marks += dates
    return marks[0].column.name if marks else ""


def _numbers_events(one: Census) -> bool:
    """Whether a column is called as "order_id" or "Invoice" are. A plain "Order" may only count the rows."""
    if len(subject := one.words - NUMBERING) != 1:
        return False
    if subject != one.words:
        return subject <= _EVENTS
    return subject <= _DOCUMENTS and one.variety > 0.05 and not (subject == {"order"} and one.unique)
