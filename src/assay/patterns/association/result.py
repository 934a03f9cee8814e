"""The result of `rules`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

import polars as pl

from assay._runtime.words import counted
from assay.data.baskets import Item
from assay.io.text import Location
from assay.patterns.association.table import read_rule_table
from assay.patterns.result import HeldTable, in_words, spelled


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Rules(HeldTable):
    """Rules "antecedent → consequent". Significant ones are in order of evidence, the negative ones last.

    `tested` rules were tested, `hidden` of them passed but added nothing to those above. A negative rule
    says that the consequent is less common with it than basket size predicts; the measures are those of both.
    """

    significant: bool
    tested: int = 0
    hidden: int = 0
    noun: ClassVar[str] = "rule"

    @classmethod
    def load(cls, path: Location) -> "Rules":
        """The rules that `save` or `assay rules -o` wrote as a table. Items come back as text."""
        table, size = read_rule_table(path)
        least = int(table.filter(~pl.col("negative"))["count"].to_numpy().min(initial=size))
        return cls(table=table, size=size, min_count=least, significant=not table["p_adjusted"].has_nulls())

    def ranked(self, top: int | None = None) -> pl.DataFrame:
        """Significant rules by evidence; others by lift, then confidence, then count."""
        if self.significant:
            return super().ranked(top)
        keys = ["lift", "confidence", "count"]
        order = (
            self.table.lazy().select(keys).with_row_index().sort(keys, descending=True, maintain_order=True)
        )
        return self.table[order.slice(0, top).collect()["index"]]

    def readable(self, top: int) -> pl.DataFrame:
        best, tested = self.ranked(top), ["p_adjusted"] * self.significant
        sign = pl.when("negative").then(pl.lit("less often ")).otherwise(pl.lit(""))
        sides = (
            in_words(pl.col("antecedent")).alias("if"),
            (sign + in_words(pl.col("consequent"))).alias("then"),
        )
        measures = spelled(best, "count", "expected", "confidence", "lift", *tested)
        return best.select(*sides, *measures).rename({"p_adjusted": "p"}, strict=False)

    @property
    def summary(self) -> str:
        if not self.significant:
            return super().summary
        found = counted(len(self), "significant rule") if len(self) else "No significant rule"
        if not self.tested:
            return f"{found} in {counted(self.size, self.unit)}."
        pairs = " Pairs of frequent items were also tested for avoidance." * self.table["negative"].any()
        hid = f"; hid {self.hidden:,} that passed but repeat a rule above" if self.hidden else ""
        return f"{found}. Tested {self.tested:,}, each in {self._threshold()}{hid}.{pairs}"

    def recommend(self, basket: Iterable[Item] | Item, top: int | None = 5) -> pl.DataFrame:
        """Items to suggest for `basket`, the likeliest first, each with the most confident rule behind it.

        Only rules with a lift above 1 count, and an item that a negative rule warns against is left out.
        """
        given = [basket] if isinstance(basket, str) or not isinstance(basket, Iterable) else basket
        held = pl.Series([str(item) for item in given], dtype=pl.String).implode()
        in_basket = pl.element().cast(pl.String).is_in(held)
        applies = self.table.filter(pl.col("antecedent").list.eval(in_basket).list.all())
        offers = applies.with_columns(item="consequent").explode("item")
        averse = self.table.filter("negative", pl.col("consequent").list.eval(in_basket).list.all())
        warned = pl.concat([offers.filter("negative")["item"], averse["antecedent"].list.first()]).implode()
        offers = offers.filter(
            pl.col("lift") > 1, ~pl.col("item").cast(pl.String).is_in(held), ~pl.col("item").is_in(warned)
        )
        best = offers.sort("confidence", "lift", descending=True, maintain_order=True).unique(
            "item", keep="first", maintain_order=True
        )
        return best.select("item", "confidence", "lift", "count", "antecedent", "consequent").slice(0, top)

    def _facts(self) -> dict[str, object]:
        return {
            **super()._facts(),
            "significant": self.significant,
            "tested": self.tested,
            "hidden": self.hidden,
        }
