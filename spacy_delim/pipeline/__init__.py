"""The spaCy component, Doc storage, extensions and the corpus reader."""
