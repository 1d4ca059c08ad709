"""A tree's dependencies as CoNLL-U."""

import re
import unicodedata
from collections.abc import Mapping
from urllib.parse import quote

from ..trees.text import gaps_of, text_of
from ..trees.tree import Tree, leaves
from .dependencies import dependencies

_NOT_IN_NAME = re.compile(r"[\s/%=]")  # a slash in an id marks a parallel treebank


def _on_one_line(text: str) -> str:
    return " ".join(text.split())


def _name(text: str) -> str:
    return _NOT_IN_NAME.sub(lambda match: quote(match[0], safe=""), text)


def to_conllu(
    tree: Tree, sentence_id: str, about: Mapping[str, str], *, space_after: bool = True
) -> str:
    """`about` becomes comments, and `space_after` is that of the last word."""
    words = leaves(tree)
    comments = {
        "sent_id": _name(sentence_id),
        "text": text_of(words),
        "constituency": tree.to_string(functions=True),
        **{f"meta::{_name(key)}": value for key, value in about.items()},
    }
    lines = [f"# {key} = {_on_one_line(value)}".rstrip() for key, value in comments.items()]
    rows = zip(words, [*gaps_of(words), " " * space_after], *dependencies(tree))
    for i, (word, gap, head, label, pos, morph) in enumerate(rows):
        arc = (0, "root") if head == i else (head + 1, label)
        form, note = _on_one_line(word.word or "") or "_", "_" if gap else "SpaceAfter=No"
        cells = (i + 1, form, "_", pos, word.label, morph or "_", *arc, "_", note)
        lines.append("\t".join(map(str, cells)))
    return unicodedata.normalize("NFC", "\n".join(lines) + "\n\n")
