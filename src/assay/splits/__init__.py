"""Where to cut a column: bin edges, class counts and the sorted threshold scan."""
