"""From a treebank as it is distributed to corpora for training, choosing and testing."""

import zipfile
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import chain, groupby
from pathlib import Path

from ..errors import InputError
from ..files import atomic_path
from ..trees.parentheses import with_brackets_enclosed
from ..trees.reader import TreeReader
from ..trees.tree import Tree
from . import icepahc, keyaki
from .ordinary import to_ordinary_english
from .spacing import set_spacing
from .stored import SENTENCES_PER_DOC, write_corpus
from .treebanks import LAYOUTS, OPEN_ENGLISH

_REWRITTEN = {"icepahc": icepahc.as_written, "keyaki": keyaki.as_written}
# The treebanks whose spacing is restored, so that a tokenizer can learn from them.
_CLITICS = {"icon": ("nya", "ku", "mu", "lah", "kah"), "icepahc": (), "keyaki": (), "ctb": ()}
_RAREST = 5000  # a label must be in one of so many trees


def unpacked(folder: Path) -> Path:
    """The folder, which is first unpacked from the archive FOLDER.zip if it is missing."""
    archive = folder.with_name(f"{folder.name}.zip")
    if folder.is_dir():
        return folder
    if not archive.is_file():
        raise InputError(
            str(folder), None, "no such folder; `spacy project assets` fetches the open data"
        )
    try:
        with zipfile.ZipFile(archive) as files, atomic_path(folder) as draft:
            for member in files.infolist():
                member.filename = member.filename.partition("/")[2]  # all lie in one top folder
                if member.filename:
                    files.extract(member, draft)
    except zipfile.BadZipFile as error:
        raise InputError(str(archive), None, f"damaged archive: {error}") from None
    return folder


def prepare(
    name: str, folder: Path, output: Path, encoding: str | None, log: Callable[[str], None]
) -> None:
    """Write OUTPUT/SPLIT/NAME.spacy for each split."""
    rewrite = _REWRITTEN.get(name)
    for split, files in LAYOUTS[name](unpacked(folder)).items():
        reader = TreeReader(
            files, functions=True, as_written=bool(rewrite), skip_malformed=True, encoding=encoding
        )
        trees: Iterable[Tree] = reader
        if rewrite:
            texts = groupby(reader.entries(), lambda entry: entry.source)
            trees = (t for _, text in texts for t in rewrite(entry.tree for entry in text))
        if name in _CLITICS:
            trees = (set_spacing(without_traces(tree), _CLITICS[name]) for tree in trees)
        if split == "train":
            trees = map(to_ordinary_english, trees) if name in OPEN_ENGLISH else trees
            trees = _without_slips(list(trees), log) if rewrite else trees
            trees = map(with_brackets_enclosed, trees)
        path = output / (f"{split}.spacy" if "/" in split else f"{split}/{name}.spacy")
        count = write_corpus(trees, path, SENTENCES_PER_DOC)
        for line in reader.omissions():
            log(line)
        log(f"{path}: {count:,} trees")


def without_traces(tree: Tree) -> Tree:
    for node in tree.subtrees():
        node._traces = ()
    return tree


def _without_slips(trees: list[Tree], log: Callable[[str], None]) -> list[Tree]:
    """A label that is so rare is a slip, or too rare to learn, and each costs time in parsing."""
    used = [
        {(node.is_word, name) for node in tree.subtrees() for name in (node.label, *node.functions)}
        for tree in trees
    ]
    counts = Counter(chain.from_iterable(used))
    rare = {label for label, count in counts.items() if count * _RAREST < len(trees)}
    kept = [tree for tree, own in zip(trees, used) if rare.isdisjoint(own)]
    log(f"Trees left out for a very rare label: {len(trees) - len(kept):,}")
    return kept
