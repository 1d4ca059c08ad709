"""The labels of the Penn Treebank and its successors, and the test that trees use them."""

from collections.abc import Iterable

from ..errors import LabelSchemeError
from ..trees.glossary import foreign_labels

NOUNS = frozenset(["NN", "NNS", "NNP", "NNPS"])
VERBS = frozenset(["VB", "VBD", "VBG", "VBN", "VBP", "VBZ"])
FINITE = frozenset(["VBD", "VBP", "VBZ", "MD"])
ADJECTIVES = frozenset(["JJ", "JJR", "JJS"])
ADVERBS = frozenset(["RB", "RBR", "RBS", "WRB"])
CLAUSES = frozenset(["S", "SQ", "SINV", "SBARQ"])
CONJUNCTIONS = frozenset(["CC", "CONJP"])
NOMINALS = frozenset(["NP", "NML", "NX", "NAC", "WHNP"])
PUNCTUATION = frozenset([",", ".", ":", "``", "''", "-LRB-", "-RRB-", "HYPH", "NFP", "SYM"])
ADVERBIAL = frozenset(["ADV", "BNF", "DIR", "EXT", "LOC", "MNR", "PRP", "TMP", "VOC"])
EMPTY_KINDS = ("*T*", "*", "*PRO*", "0", "*EXP*", "*ICH*", "*RNR*")


def require_penn(labels: Iterable[str], job: str) -> None:
    if unknown := foreign_labels(labels):
        raise LabelSchemeError(
            f"{job} needs the Penn Treebank's labels, and these are others: {' '.join(unknown[:8])}"
        )
