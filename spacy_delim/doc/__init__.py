"""Trees in a spaCy Doc: how they are stored, looked up and given."""

# Importing spaCy registers the extensions, which must not find a module here half imported.
import spacy  # noqa: F401
