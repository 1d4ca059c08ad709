"""Trees in a spaCy Doc: how they are stored, looked up and given."""
