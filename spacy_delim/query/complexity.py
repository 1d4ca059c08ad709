"""Syntactic complexity: Lu's (2010) counts and indices, Yngve and Frazier scores, tree size."""

from collections import Counter
from typing import Any

from ..errors import DelimError
from ..trees.cleaning import category
from ..trees.heads import get_head_rules
from .matching import Search
from .syntax import parse_pattern
from .targets import targets

_FINITE = "MD|VBZ|VBP|VBD"
_CLAUSE = (
    f"S|SINV|SQ [> ROOT <, (VP <# VB) | <# {_FINITE} "
    f"| < (VP [<# {_FINITE} | < CC < (VP <# {_FINITE})])]"
)
_T_UNIT = "S|SBARQ|SINV|SQ [> ROOT | $-- S|SBARQ|SINV|SQ !>> SBAR|VP]"
_DEPENDENT_CLAUSE = f"SBAR < ({_CLAUSE})"
_PUNCTUATION = r"/^([^A-Za-z]+|-[A-Z]+-|HYPH|NFP|PU)$/"

# Lu's definitions, in Tregex. A count is the sum of its patterns' distinct matches.
DEFINITIONS = {
    "W": [f"!{_PUNCTUATION} < (__ !< __)"],
    "S": ["ROOT !> __"],
    "VP": ["VP > S|SINV|SQ", f"{_FINITE} > (SQ !< VP)"],
    "C": [_CLAUSE, f"FRAG > ROOT !<< ({_CLAUSE})"],
    "T": [_T_UNIT, f"FRAG > ROOT !<< ({_T_UNIT})"],
    "DC": [_DEPENDENT_CLAUSE],
    "CT": [f"{_T_UNIT} << ({_DEPENDENT_CLAUSE})"],
    "CP": ["ADJP|ADVP|NP|VP < CC"],
    "CN": [
        "NP !> NP [<< JJ|POS|PP|S|VBG | << (NP $++ NP !$+ CC)]",
        "SBAR [<# WHNP | <# (IN < That|that|For|for) | <, S] [$+ VP | > VP]",
        "S < (VP <# VBG|TO) $+ VP",
    ],
}
_PATTERNS = {name: list(map(parse_pattern, texts)) for name, texts in DEFINITIONS.items()}
_RATIOS = ("C/S", "VP/T", "C/T", "DC/C", "DC/T", "T/S", "CT/T", "CP/T", "CP/C", "CN/T", "CN/C")
INDICES = {"MLS": "W/S", "MLT": "W/T", "MLC": "W/C", **{ratio: ratio for ratio in _RATIOS}}
_MEANS = {"yngve_mean": "yngve/W", "frazier_mean": "frazier/W", "depth_mean": "depth/S"}
_MAXIMA = ("yngve_max", "frazier_max", "depth_max")
MEASURES = (*DEFINITIONS, *INDICES, *_MEANS, *_MAXIMA, "phrases", "nodes")
_SENTENCE_LABELS = frozenset(["S", "SBAR", "SBARQ", "SINV", "SQ"])


def measure(item: Any) -> dict[str, float | None]:
    """Every measure of a Tree, a sentence, a Doc, or an iterable of these, taken as one text.

    A ratio whose denominator is zero is None.
    """
    totals: Counter[str] = Counter()
    maxima = dict.fromkeys(_MAXIMA, 0.0)
    for target in targets(item, get_head_rules("collins")):
        t = target.nodes
        if not target.inside([0]):
            raise DelimError("measure takes whole sentences; for a phrase, pass span._.tree")
        for name, patterns in _PATTERNS.items():
            totals[name] += sum(len(pattern.select(t)) for pattern in patterns)
        n_phrases = sum(bool(tree.children) for tree in t.trees[1:])
        totals.update(phrases=n_phrases, nodes=n_phrases + len(t.words))
        for name, scores in _word_scores(t).items():
            totals[name] += sum(scores)  # type: ignore[assignment]
            maxima[f"{name}_max"] = max([maxima[f"{name}_max"], *scores])
    values: dict[str, float | None] = {name: maxima.get(name, totals[name]) for name in MEASURES}
    for name, ratio in (INDICES | _MEANS).items():
        above, below = ratio.split("/")
        values[name] = totals[above] / totals[below] if totals[below] else None
    return values


def counted(item: Any, name: str) -> list[Any]:
    """The Trees or Spans behind one of `measure`'s nine counts."""
    if name not in _PATTERNS:
        raise DelimError(f"no count is called {name!r}; choose from {', '.join(_PATTERNS)}")
    return [
        target.result(node)
        for target in targets(item, get_head_rules("collins"))
        for node in target.inside(n for p in _PATTERNS[name] for n in p.select(target.nodes))
    ]


def _word_scores(t: Search) -> dict[str, list[float]]:
    """Each word's Yngve and Frazier score, and the tree's depth, all without punctuation."""
    words = _PATTERNS["W"][0].select(t)
    has_words = [node in words for node in range(len(t.trees))]
    for node in reversed(range(1, len(has_words))):
        has_words[t.parents[node]] |= has_words[node]
    yngve, frazier, depth = ([0.0] * len(has_words) for _ in range(3))
    for node, tree in enumerate(t.trees):
        children = [child for child in t.children[node] if has_words[child]]
        for rank, child in enumerate(children):
            yngve[child] = yngve[node] + len(children) - 1 - rank
            depth[child] = depth[node] + (node > 0)
        if children and node > 0:
            weight = 1.5 if category(tree.label) in _SENTENCE_LABELS else 1.0
            frazier[children[0]] = frazier[node] + weight
    return {
        "yngve": [yngve[word] for word in words],
        "frazier": [frazier[word] for word in words],
        "depth": [max((depth[word] for word in words), default=0.0)],
    }
