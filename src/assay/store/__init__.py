"""Model files, which hold data and never code."""
