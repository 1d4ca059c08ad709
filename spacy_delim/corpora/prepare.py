"""From a treebank as it is distributed to corpora for training, choosing and testing."""

import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path

from ..errors import InputError
from ..files import atomic_path
from ..trees.parentheses import with_brackets_enclosed
from ..trees.reader import TreeReader
from ..trees.tree import Tree
from .ordinary import to_ordinary_english
from .stored import SENTENCES_PER_DOC, write_corpus
from .treebanks import LAYOUTS, OPEN_ENGLISH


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
    for split, files in LAYOUTS[name](unpacked(folder)).items():
        reader = TreeReader(files, functions=True, skip_malformed=True, encoding=encoding)
        trees: Iterable[Tree] = reader
        if split == "train":
            trees = map(to_ordinary_english, trees) if name in OPEN_ENGLISH else trees
            trees = map(with_brackets_enclosed, trees)
        path = output / (f"{split}.spacy" if "/" in split else f"{split}/{name}.spacy")
        count = write_corpus(trees, path, SENTENCES_PER_DOC)
        for line in reader.omissions():
            log(line)
        log(f"{path}: {count:,} trees")
