"""Known treebanks: where their files lie, how they split, and what training changes in them."""

import re
import zlib
from collections.abc import Callable
from pathlib import Path

from ..errors import InputError
from ..trees.tree import Tree, rewrite

Splits = dict[str, list[Path]]


def _files(folder: Path, pattern: str) -> list[Path]:
    files = sorted(folder.glob(pattern))
    if not files:
        raise InputError(str(folder), None, f"no files match {pattern}")
    return files


def _group(files: list[Path], split_of: Callable[[Path], str | None]) -> Splits:
    splits: Splits = {}
    for path in files:
        if (split := split_of(path)) is not None:
            splits.setdefault(split, []).append(path)
    return splits


def _by_checksum(path: Path) -> str:
    return {0: "dev", 1: "test", 2: "test"}.get(zlib.crc32(path.name.encode()) % 20, "train")


def masc(folder: Path) -> Splits:
    return _group(_files(folder, "masc/annotations/Penn_Treebank/*/*.mrg"), _by_checksum)


def craft(folder: Path) -> Splits:
    split_of = {
        article: split
        for split in ("train", "dev", "test")
        for article in _files(folder, f"articles/ids/craft-ids-{split}.txt")[0].read_text().split()
    }
    files = _files(folder, "structural-annotation/treebank/penn/*.tree")
    return _group(files, lambda path: split_of.get(path.stem))


def mctb(folder: Path) -> Splits:
    files = _files(folder, "data/MCTB_en/*.cleaned.txt")
    return _group(files, lambda path: f"mctb/{path.name.partition('.')[0]}")


def gum(folder: Path) -> Splits:
    genres = ("academic", "court", "news", "interview")  # those whose text is openly licensed
    return {"train": [f for genre in genres for f in _files(folder, f"const/GUM_{genre}_*.ptb")]}


def keyaki(folder: Path) -> Splits:
    genres = ("aozora", "diet", "law")  # those whose text is openly licensed
    return _group([f for g in genres for f in _files(folder, f"treebank/{g}_*.psd")], _by_checksum)


def _by_number(folder: Path, name: str, ranges: dict[str, list[range]]) -> Splits:
    """Split the files whose names match, in any case and at any depth, by their number."""
    numbered = {
        path: int(found[1])
        for path in _files(folder, "**/*")
        if (found := re.fullmatch(name, path.name, re.IGNORECASE))
    }
    split_of = {n: split for split, parts in ranges.items() for part in parts for n in part}
    splits = _group(list(numbered), lambda path: split_of.get(numbered[path]))
    if missing := [split for split in ranges if split not in splits]:
        raise InputError(str(folder), None, f"no {missing[0]} files with names like {name}")
    return splits


def ptb(folder: Path) -> Splits:
    sections = {"train": [range(2, 22)], "dev": [range(22, 23)], "test": [range(23, 24)]}
    return _by_number(folder, r"wsj_(\d\d)\d\d\.mrg", sections)


def ctb(folder: Path) -> Splits:
    articles = {
        "train": [range(1, 271), range(440, 1152)],
        "dev": [range(301, 326)],
        "test": [range(271, 301)],
    }
    return _by_number(folder, r"chtb_(\d+)\.fid", articles)


LAYOUTS = {layout.__name__: layout for layout in (masc, craft, mctb, gum, keyaki, ptb, ctb)}
OPEN_ENGLISH = ("masc", "craft", "gum")  # the bundled models' training data

PHRASE_LABELS = frozenset(
    """
    ADJP ADVP CONJP EDITED FRAG INTJ LST NAC NML NP PP PRN PRT QP RRC S SBAR SBARQ SINV SQ UCP
    VP WHADJP WHADVP WHNP WHPP X
    """.split()
)
TAGS = frozenset(
    """
    $ '' , -LRB- -RRB- . : ADD AFX CC CD DT EX FW GW HYPH IN JJ JJR JJS LS MD NFP NN NNP NNPS
    NNS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB XX ``
    """.split()
)
FUNCTIONS = frozenset(
    """
    ADV BNF CLF CLR DIR DTV ETC EXT HLN IMP LGS LOC MNR NOM PRD PRP PUT SBJ SEZ TMP TPC TTL UNF VOC
    """.split()
)
_WH_TAGS = ("WDT", "WP", "WP$")
_RENAMED_TAGS = {"PRO$": "PRP$", "BES": "VBZ", "HVS": "VBZ", "'": "''", "#": "$", "SU": "SYM"}
_RENAMED_TAGS |= {"-LSB-": "-LRB-", "-RSB-": "-RRB-"}
_RENAMED_LABELS = {"CIT": "PRN", "NX": "NML"}


def _as_wh_phrase(node: Tree) -> Tree:
    """GUM's automatic trees often call the "which shop" of a question an NP."""
    if node.label != "NP" or node.tags[0] not in _WH_TAGS:
        return node
    first, *rest = node.children
    return Tree("WHNP", [Tree("WHNP", first.children) if first.label == "NP" else first, *rest])


def to_ordinary_english(tree: Tree) -> Tree:
    """Keep to the Penn labels: TITLE, CAPTION, REF and stray labels give way to their children."""

    def replace(node: Tree, children: list[Tree]) -> list[Tree]:
        if node.word is not None:
            tag = _RENAMED_TAGS.get(node.label, node.label)
            return [Tree(tag if tag in TAGS else "XX", word=node.word)]
        label = _RENAMED_LABELS.get(node.label, node.label)
        if label in ("SBARQ", "SBAR"):
            children = [*map(_as_wh_phrase, children[:-1]), *children[-1:]]
        functions = [function for function in node.functions if function in FUNCTIONS]
        return [Tree(label, children, functions=functions)] if label in PHRASE_LABELS else children

    nodes = rewrite(tree, replace)
    return nodes[0] if len(nodes) == 1 and nodes[0].children else Tree("FRAG", nodes)
