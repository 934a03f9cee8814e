"""The process that `mine` runs: from a profiled table to tested findings."""
