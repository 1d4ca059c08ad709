"""Training the model of sentence boundaries."""
