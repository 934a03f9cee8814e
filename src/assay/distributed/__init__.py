"""Running work on partitions: a few at a time on this machine, or on a Dask cluster."""
