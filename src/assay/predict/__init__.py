"""Models of classes and numbers, on tables of any kinds."""
