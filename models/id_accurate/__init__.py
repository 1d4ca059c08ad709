"""A model for spacy-delim."""

from pathlib import Path

from spacy import util


def load(config=None, **settings):
    """For `spacy.load`."""
    folder = Path(__file__).parent
    filled = util.load_config(folder / "config.cfg", util.dict_to_dot(config or {}))
    meta = util.get_model_meta(folder)
    return util.load_model_from_config(filled, meta=meta, auto_fill=True, **settings)
