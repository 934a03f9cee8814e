"""HTML pages and charts. They render results and compute nothing."""
