"""Itemsets and rules of more baskets than fit in memory. Each step is work on a partition, and a merge."""
