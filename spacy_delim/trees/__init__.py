"""The Tree, and reading, cleaning and writing it. Nothing here knows spaCy."""
