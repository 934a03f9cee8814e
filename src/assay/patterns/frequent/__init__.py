"""Frequent itemsets: the search, its level-wise twin, and the result."""
