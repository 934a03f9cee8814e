"""The result of `rules`."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from assay._runtime.words import counted, rounded
from assay.data.baskets import Item
from assay.patterns.result import PatternTable, grouped_digits, in_words, percents


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Rules(PatternTable):
    """Rules "antecedent → consequent". Significant ones are in order of evidence, the negative ones last.

    `tested` rules were tested, `hidden` of them passed but added nothing to those above. A negative rule
    says that the consequent is rare with the antecedent; its measures are still those of the two together.
    """

    table: pl.DataFrame
    significant: bool
    tested: int = 0
    hidden: int = 0

    def __len__(self) -> int:
        return len(self.table)

    def to_polars(self) -> pl.DataFrame:
        return self.table.clone()

    def ranked(self, top: int | None = None) -> pl.DataFrame:
        """Significant rules by evidence; others by lift, then confidence, then count."""
        if self.significant:
            return self.table.slice(0, top)
        keys = ["lift", "confidence", "count"]
        order = (
            self.table.lazy().select(keys).with_row_index().sort(keys, descending=True, maintain_order=True)
        )
        return self.table[order.slice(0, top).collect()["index"]]

    def readable(self, top: int) -> pl.DataFrame:
        return readable_rules(self.ranked(top))

    @property
    def summary(self) -> str:
        if not self.significant:
            return f"{counted(len(self), 'rule')} in {self._threshold()}."
        found = counted(len(self), "significant rule") if len(self) else "No significant rule"
        if not self.tested:
            return f"{found} in {counted(self.size, self.unit)}."
        hid = f"; hid {self.hidden:,} that passed but repeat a rule above" if self.hidden else ""
        return f"{found}. Tested {self.tested:,}, each in {self._threshold()}{hid}."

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


def readable_rules(rules: pl.DataFrame) -> pl.DataFrame:
    """Rows of a table of rules, with every cell as text."""
    columns: dict[str, pl.Expr | pl.Series] = {
        "if": in_words(pl.col("antecedent")),
        "then": pl.when("negative").then(pl.lit("rarely ")).otherwise(pl.lit(""))
        + in_words(pl.col("consequent")),
        "count": grouped_digits(rules["count"]),
        "expected": pl.Series(
            [f"{count:,.1f}" if count < 99.95 else f"{count:,.0f}" for count in rules["expected"]],
            dtype=pl.String,
        ),
        "confidence": percents(rules["confidence"]),
        "lift": pl.Series([rounded(lift) for lift in rules["lift"]], dtype=pl.String),
    }
    if rules["p_adjusted"].null_count() < len(rules):
        columns["p"] = pl.Series([f"{p:.1g}" if p > 1e-99 else "<1e-99" for p in rules["p_adjusted"]])
    return rules.select(**columns)
