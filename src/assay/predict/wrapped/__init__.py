"""scikit-learn's models behind assay's preprocessing. `catalogue.model` gives them by name."""
