"""The steps of preparation as plain data. Estimators and recipes both run these; none loads scikit-learn."""
