"""Syntactic complexity: Lu's (2010) counts and indices, Yngve and Frazier scores, tree size."""

import re
from collections import Counter
from functools import cache, lru_cache
from typing import Any

from ..errors import DelimError
from ..query.matching import Part, Search
from ..query.relations import RELATIONS
from ..query.syntax import parse_pattern
from ..query.targets import targets
from ..trees.cleaning import category
from ..trees.heads import get_head_rules
from ..trees.text import gaps_of
from . import fine as fine_counts
from .penn import require_penn

_FINITE = "MD|VBZ|VBP|VBD"
_CLAUSE = (
    f"S|SINV|SQ [> ROOT <, (VP <# VB) | <# {_FINITE} "
    f"| < (VP [<# {_FINITE} | < CC < (VP <# {_FINITE})])]"
)
_T_UNIT = "S|SBARQ|SINV|SQ [> ROOT | $-- S|SBARQ|SINV|SQ !>> SBAR|VP]"
_DEPENDENT_CLAUSE = f"SBAR < ({_CLAUSE})"
_PUNCTUATION = r"/^([^A-Za-z]+|-[A-Z]+-|HYPH|NFP|PUN?)$/"

# Lu's definitions, in Tregex. A count is the sum of its patterns' distinct matches.
DEFINITIONS = {
    "W": [f"!{_PUNCTUATION} < (__ !< __)"],
    "S": ["_ROOT_"],
    "VP": ["VP > S|SINV|SQ", f"{_FINITE} > (SQ !< VP)"],
    "C": [_CLAUSE, f"FRAG > ROOT !<< ({_CLAUSE})"],
    "T": [_T_UNIT, f"FRAG > ROOT !<< ({_T_UNIT})"],
    "DC": [_DEPENDENT_CLAUSE],
    "CT": [f"{_T_UNIT} << ({_DEPENDENT_CLAUSE})"],
    "CP": ["ADJP|ADVP|NP|NML|VP < CC"],
    "CN": [
        "NP !> NP [<< JJ|POS|PP|S|VBG | << (NP $++ NP !$+ CC)]",
        "SBAR [<# WHNP | <# (IN < That|that|For|for) | <, S] [$+ VP | > VP]",
        "S < (VP <# VBG|TO) $+ VP",
    ],
}
COUNTS = (*DEFINITIONS, *fine_counts.DEFINITIONS)
WORD_COUNTS = ("tokens", "l2sca", "spaces")
_L2SCA_TAG = re.compile(r"[A-Z]+\$?")
_RATIOS = ("C/S", "VP/T", "C/T", "DC/C", "DC/T", "T/S", "CT/T", "CP/T", "CP/C", "CN/T", "CN/C")
INDICES = {"MLS": "W/S", "MLT": "W/T", "MLC": "W/C", **{ratio: ratio for ratio in _RATIOS}}
_MEANS = {"yngve_mean": "yngve/tokens", "frazier_mean": "frazier/tokens", "depth_mean": "depth/S"}
_MAXIMA = ("yngve_max", "frazier_max", "depth_max")
MEASURES = (*DEFINITIONS, *INDICES, *_MEANS, *_MAXIMA, "phrases", "nodes")
FINE_MEASURES = tuple(fine_counts.DEFINITIONS)
_SENTENCE_LABELS = frozenset(["S", "SBAR", "SBARQ", "SINV", "SQ"])


@cache
def _patterns(name: str) -> list[Part]:
    return list(map(parse_pattern, (DEFINITIONS | fine_counts.DEFINITIONS)[name]))


def _select(t: Search, name: str) -> list[int]:
    return [node for pattern in _patterns(name) for node in pattern.select(t)]


def measure(item: Any, *, words: str = "tokens", fine: bool = False) -> dict[str, float | None]:
    """Every measure of a Tree, a sentence, a Doc, or an iterable of these, taken as one text.

    A ratio whose denominator is zero is None.
    """
    if words not in WORD_COUNTS:
        raise DelimError(f"words are counted as {', '.join(WORD_COUNTS)}, not as {words!r}")
    totals: Counter[str] = Counter()
    maxima, rules = dict.fromkeys(_MAXIMA, 0.0), get_head_rules("collins")
    for target in targets(item, rules):
        t = target.nodes
        if not target.inside([0]):
            raise DelimError("measure takes whole sentences; for a phrase, pass span._.tree")
        require_penn(t.categories, "measure")
        tokens = _tokens(t)
        n_phrases = len(t.trees) - 1 - 2 * len(t.words)
        counts = {name: len(_select(t, name)) for name in DEFINITIONS if name != "W"}
        totals.update(counts, tokens=len(tokens), phrases=n_phrases, nodes=n_phrases + len(t.words))
        totals["W"] += len(tokens) if words == "tokens" else _other_word_count(t, words)
        for name, scores in _word_scores(t, tokens).items():
            totals[name] += sum(scores)  # type: ignore[assignment]
            maxima[f"{name}_max"] = max([maxima[f"{name}_max"], *scores])
        if fine:
            tagged = t.with_functions()
            totals.update({name: len(_select(tagged, name)) for name in FINE_MEASURES})
            totals["functions"] += any(tree.functions for tree in t.trees)
    values: dict[str, float | None] = {name: maxima.get(name, totals[name]) for name in MEASURES}
    for name, ratio in (INDICES | _MEANS).items():
        above, below = ratio.split("/")
        values[name] = totals[above] / totals[below] if totals[below] else None
    for name in FINE_MEASURES if fine else ():
        is_known = totals["functions"] or name not in fine_counts.NEED_FUNCTIONS
        values[name] = totals[name] if is_known else None
    return values


def count_words(trees: Any, words: str) -> int:
    searches = (target.nodes for target in targets(trees, get_head_rules("collins")))
    return sum(
        len(_tokens(t)) if words == "tokens" else _other_word_count(t, words) for t in searches
    )


def counted(item: Any, name: str) -> list[Any]:
    """The Trees or Spans behind one of `measure`'s counts."""
    if name not in COUNTS:
        raise DelimError(f"no count is called {name!r}; choose from {', '.join(COUNTS)}")
    found: list[Any] = []
    for target in targets(item, get_head_rules("collins"), name in FINE_MEASURES):
        require_penn(target.nodes.categories, f"the count {name}")
        found += map(target.result, target.inside(_select(target.nodes, name)))
    return found


def _tokens(t: Search) -> set[int]:
    """The nodes that the pattern for W selects, found faster."""
    tags = {t.parents[word] for word in t.words}
    return {n for n in tags if _is_word_tag(t.labels[n])}


@cache
def _is_word_tag(tag: str) -> bool:
    return not re.search(_PUNCTUATION.strip("/"), tag)


def _other_word_count(t: Search, words: str) -> int:
    if words == "spaces":
        return len(t.trees[0].text.split())
    # L2SCA's parser leaves a hyphenated word whole, and its count then passes over it.
    tagged = [t.trees[word] for word in t.words]
    touches = [False, *(not gap for gap in gaps_of(tagged)), False]
    hyphens = [i for i, w in enumerate(tagged) if w.word == "-" and touches[i] and touches[i + 1]]
    joined = {i + side for i in hyphens for side in (-1, 1)}
    return sum(
        bool(_L2SCA_TAG.fullmatch(w.label)) and not set("-()") & set(w.word or "")
        for i, w in enumerate(tagged)
        if i not in joined
    )


def _word_scores(t: Search, words: set[int]) -> dict[str, list[float]]:
    """Each word's Yngve and Frazier score, and the tree's depth, all without punctuation."""
    phrases = RELATIONS[">>"].forward(t, words)
    has_words = (phrases | words).__contains__
    yngve, frazier, depth = ([0.0] * len(t.trees) for _ in range(3))
    for node in sorted(phrases):
        children = list(filter(has_words, t.children[node]))
        for later, child in enumerate(reversed(children)):
            yngve[child], depth[child] = yngve[node] + later, depth[node] + (node > 0)
        if node > 0:
            frazier[children[0]] = frazier[node] + _frazier_weight(t.trees[node].label)
    return {
        "yngve": [yngve[word] for word in words],
        "frazier": [frazier[word] for word in words],
        "depth": [max((depth[word] for word in words), default=0.0)],
    }


@lru_cache(maxsize=1024)
def _frazier_weight(label: str) -> float:
    return 1.5 if category(label) in _SENTENCE_LABELS else 1.0
