"""Why rows were grouped, in words and figures that a person can check."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from assay._runtime.arrays import Bytes, Ints
from assay.prepare.duplicates.levels import UNLIKE, Level
from assay.prepare.duplicates.matching import Matching
from assay.prepare.duplicates.weights import probability

LINKS = {"position": pl.Int64, "partner": pl.Int64, "probability": pl.Float64, "evidence": pl.String}
_WORDS = {
    "same": (Level.EQUAL,),
    "close": (Level.CLOSE, Level.EXTENDED),
    "partly": (Level.OVERLAPPING,),
    "different": (Level.DIFFERENT,),
}


def best_links(matching: Matching) -> pl.DataFrame:
    """For each grouped row's `position`: its best `partner`, with the `probability` and `evidence`."""
    pairs = matching.pairs.take(_within_groups(matching))
    strongest = np.argsort(-pairs.odds, kind="stable")
    ends = np.column_stack([pairs.left, pairs.right])[strongest]
    positions, first = np.unique(ends.ravel(), return_index=True)
    chosen = strongest[first // 2]
    return pl.DataFrame(
        {
            "position": positions,
            "partner": ends.ravel()[first ^ 1],
            "probability": probability(pairs.odds[chosen]),
            "evidence": describe([field.name for field in matching.weights.fields], pairs.levels[:, chosen]),
        }
    )


def describe(names: Sequence[str], levels: Bytes) -> pl.Series:
    """Each pair's comparison, as in "same: surname, city; close: street"."""

    def sentence(pattern: Sequence[int]) -> str:
        fields = {
            word: [name for name, level in zip(names, pattern, strict=True) if level in meant]
            for word, meant in _WORDS.items()
        }
        return "; ".join(f"{word}: {', '.join(found)}" for word, found in fields.items() if found)

    patterns, back = np.unique(
        np.ascontiguousarray(levels.T).view(f"V{len(names)}").ravel(), return_inverse=True
    )
    return pl.Series([sentence(pattern) for pattern in patterns.tolist()], dtype=pl.String).gather(back)


def field_records(matching: Matching) -> list[dict[str, Any]]:
    """Each field's role, how often duplicates agree in it, and its weights in bits."""
    weights = matching.weights
    levels = matching.pairs.levels[:, _within_groups(matching)]
    return [
        {
            "column": field.name,
            "role": field.role.value,
            "agreement": _agreement(level),
            "same_bits": round(float(np.log2(m[Level.EQUAL] / field.collision)), 1),
            "different_bits": round(float(np.log2(m[Level.DIFFERENT] / u[Level.DIFFERENT])), 1),
        }
        for field, level, m, u in zip(weights.fields, levels, weights.m, weights.u, strict=True)
    ]


def kept_apart(matching: Matching) -> Ints:
    """The pairs that weight alone would have joined, strongest first, as positions in `matching.pairs`."""
    pairs, roots = matching.pairs, matching.roots
    found = np.flatnonzero(pairs.forbidden & (pairs.odds > 0) & (roots[pairs.left] != roots[pairs.right]))
    return found[np.argsort(-pairs.odds[found], kind="stable")]


def _within_groups(matching: Matching) -> Ints:
    pairs = matching.pairs
    return np.flatnonzero(pairs.matched & (matching.roots[pairs.left] == matching.roots[pairs.right]))


def _agreement(levels: Bytes) -> float | None:
    filled = levels[levels != Level.MISSING]
    return round(1 - float(np.isin(filled, UNLIKE).mean()), 3) if len(filled) else None
