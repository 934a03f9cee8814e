"""Association rules among the items of baskets."""
