"""Fewer columns: components, scores and selection."""
