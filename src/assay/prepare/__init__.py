"""Steps that prepare a table: each learns in `fit` alone, and can be saved and replayed."""
