"""Head rules in the style of Collins (1999). The rules themselves are JSON files."""

import json
import os
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from ..errors import DelimError, InputError
from ..files import PathLike
from .cleaning import category
from .tree import Tree

_BUILT_IN = ("collins", "content")
# "left A B" looks for an A from the left, then for a B. "left-any A B" takes whichever is first.
_DIRECTIONS = ("left", "right", "left-any", "right-any")
_KEYS = ("extends", "rules", "default", "punctuation", "coordinators", "coordinate_fallback")

Search = tuple[bool, frozenset[str]]  # from the left or not, and the labels to look for


class HeadRules:
    def __init__(self, data: Mapping[str, Any]) -> None:
        if unknown := sorted(set(data) - set(_KEYS)):
            raise DelimError(f"unknown key {unknown[0]!r}; head rules have {', '.join(_KEYS)}")
        if "extends" in data:
            if data["extends"] not in _BUILT_IN:
                raise DelimError(f"head rules can extend {' or '.join(_BUILT_IN)}")
            base = get_head_rules(data["extends"]).data
            data = {**base, **data, "rules": {**base["rules"], **data.get("rules", {})}}
        self.data: dict[str, Any] = dict(data)
        self._searches = {label: _searches(steps) for label, steps in data["rules"].items()}
        self._default = _searches([data.get("default", "left")])
        self._punctuation = frozenset(data.get("punctuation", "").split())
        self._coordinators = frozenset(data.get("coordinators", "").split())
        groups = [group for own in (self._default, *self._searches.values()) for _, group in own]
        self._named = self._punctuation.union(self._coordinators, *groups)
        self._starred = sorted((x for x in self._named if x.endswith("*")), key=len, reverse=True)

    @classmethod
    def from_file(cls, path: PathLike) -> "HeadRules":
        try:
            return cls(json.loads(Path(path).read_bytes()))
        except OSError as error:
            raise InputError(os.fspath(path), None, error.strerror or str(error)) from None
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            line = getattr(error, "lineno", None)
            raise InputError(os.fspath(path), line, f"not head rules: {error}") from None

    def _as_named(self, label: str) -> str:
        """VB* stands for each label that starts so, unless the rules name it more exactly."""
        fitting = (name for name in self._starred if label.startswith(name[:-1]))
        return label if label in self._named else next(fitting, label)

    def head_index(self, phrase: Tree) -> int:
        if len(phrase.children) == 1:
            return 0
        labels = [category(child.label) for child in phrase.children]
        labels = list(map(self._as_named, labels)) if self._starred else labels
        searches = self._searches.get(category(phrase.label), self._default)
        words = [i for i, label in enumerate(labels) if label not in self._punctuation]
        head = _first_found(labels, searches)
        if head is None:
            head = (words or range(len(labels)))[0 if searches[0][0] else -1]
            if not self.data.get("coordinate_fallback", True):
                return head
        # In "A and B" the first conjunct heads, although the search may have found the second.
        before = [i for i in words if i < head]
        if len(before) >= 2 and labels[before[-1]] in self._coordinators:
            return before[-2]
        return head


def _searches(steps: Sequence[str]) -> list[Search]:
    searches: list[Search] = []
    for step in [steps] if isinstance(steps, str) else steps or ["left"]:
        direction, *labels = step.split() or [""]
        if direction not in _DIRECTIONS:
            raise DelimError(f"the step {step!r} must start with one of {', '.join(_DIRECTIONS)}")
        groups = [labels] if direction.endswith("any") or not labels else [[x] for x in labels]
        searches += [(direction.startswith("left"), frozenset(group)) for group in groups]
    return searches


def _first_found(labels: list[str], searches: list[Search]) -> int | None:
    for from_left, wanted in searches:
        if not wanted.isdisjoint(labels):
            places = [i for i, label in enumerate(labels) if label in wanted]
            return places[0 if from_left else -1]
    return None


def get_head_rules(rules: HeadRules | str) -> HeadRules:
    """Built-in rules by name, or the rules in a JSON file."""
    return rules if isinstance(rules, HeadRules) else _load(os.fspath(rules))


@cache
def rules_from_json(text: str) -> HeadRules:
    """A model's own rules, or Collins's if the text is empty."""
    return HeadRules(json.loads(text)) if text else _load("collins")


@cache
def _load(name: str) -> HeadRules:
    if name in _BUILT_IN:
        return HeadRules.from_file(Path(__file__).with_name(f"heads_{name}.json"))
    if not os.path.exists(name):
        raise DelimError(f"no head rules {name!r}; give {', '.join(_BUILT_IN)} or a JSON file")
    return HeadRules.from_file(name)


def head_word(tree: Tree, rules: HeadRules | str) -> Tree:
    rules, node, path = get_head_rules(rules), tree, []
    while node.children and not (node._known and rules in node._known):
        path.append(node)
        node = node.children[rules.head_index(node)]
    word = node._known[rules] if node.children else node
    for phrase in path:
        phrase._known = {**(phrase._known or {}), rules: word}
    return word
