"""The format that an output's name asks for."""

from collections.abc import Sequence

from ..errors import DelimError
from ..files import suffix_of
from ..trees.reader import TREE_SUFFIXES

_FORMATS = {
    **dict.fromkeys(sorted(TREE_SUFFIXES), "brackets"),
    **dict.fromkeys([".jsonl", ".ndjson"], "jsonl"),
    **dict.fromkeys([".html", ".htm"], "html"),
    ".spacy": "docbin",
    **{f".{name}": name for name in "conllu csv tsv xlsx json svg pdf png tex".split()},
    # No command writes these, and no file may pass for one.
    **dict.fromkeys(".xml .conll .docx .xls .ods .parquet .zip .bz2 .xz .zst".split(), ""),
}


def format_of(path: str, formats: Sequence[str], default: str | None = None) -> str:
    """One of `formats`. The default is for standard output, and for a name that says nothing."""
    found = _FORMATS.get(suffix_of(path), default)
    if found is None or found != default and found not in formats:
        suffixes = {name: suffix for suffix, name in reversed(_FORMATS.items())}
        suffixes["brackets"] = ".mrg"
        *others, last = [suffixes[name] for name in formats if name in suffixes] or [".txt"]
        choices = f"{', '.join(others)} or {last}" if others else last
        raise DelimError(f"{path}: the name must end in {choices}")
    return found
