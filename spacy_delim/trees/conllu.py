"""A tree's dependencies as CoNLL-U."""

from .dependencies import dependencies
from .text import gaps_of, text_of
from .tree import Tree, leaves


def _on_one_line(text: str) -> str:
    return " ".join(text.split())


def to_conllu(tree: Tree, sentence_id: str) -> str:
    words = leaves(tree)
    lines = [f"# sent_id = {_on_one_line(sentence_id)}", f"# text = {_on_one_line(text_of(words))}"]
    rows = zip(words, [*gaps_of(words), " "], *dependencies(tree))
    for i, (word, gap, head, label, pos, morph) in enumerate(rows):
        arc = (0, "root") if head == i else (head + 1, label)
        form, note = _on_one_line(word.word or "") or "_", "_" if gap else "SpaceAfter=No"
        cells = (i + 1, form, "_", pos, word.label, morph or "_", *arc, "_", note)
        lines.append("\t".join(map(str, cells)))
    return "\n".join(lines) + "\n\n"
