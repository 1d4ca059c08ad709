"""Which sentences the page shows: those typed, the least certain, and the corrected ones."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from ..collection.study import as_written, phrase_confidence
from ..errors import DelimError
from ..inputs.essays import Essay
from ..lines import split_lines
from ..trees.brackets import share_of_trees
from ..trees.reader import TreeReader
from ..trees.tree import Tree
from .asking import Asked
from .corrections import Draft, History
from .figures import current, other_readings
from .flat import Span
from .studies import StaleError
from .tables import essay_name, tree_file
from .textbook import as_penn
from .uploads import key_of

_MAX_TYPED, _MAX_PASTED = 10_000, 100_000  # characters of text, and of brackets
_CANDIDATES = 32  # trees, among which one may have the label that the user gave


def parse(asked: Asked) -> dict[str, Any]:
    """Text is parsed, and brackets are read."""
    text, study, model = asked["text"], asked.study, asked["model"]
    _check_length(text, _MAX_PASTED)
    penn = as_penn(text, lambda words: study.models.readings(model, words, 1)[0][0].tags)
    are_brackets = penn is not None or share_of_trees(split_lines(text)) >= 0.5
    reader = TreeReader([], functions=True, skip_malformed=True)
    if are_brackets:
        entries = reader.read_file("The brackets", split_lines(penn or text))
        found = [(own.tree, f"Tree {own.number}") for own in entries]
    else:
        _check_length(text, _MAX_TYPED)
        with study.models.turn():
            [essay] = study.models.parsers[model].parse([Essay("The text").with_text(text)])
            if not isinstance(essay, Essay):
                raise essay
            found = [
                (s.tree, f"Sentence {s.number}" + f". It seems to be {s.foreign}" * bool(s.foreign))
                for s in essay.sentences
                if s.tree is not None
            ]
    sentences = []
    for tree, place in found:
        study.hold_typed(model, key := key_of(tree, not are_brackets), tree)
        sentences.append({"sentence": key, "place": place})
    return {"sentences": sentences, "notes": reader.omissions()}


def _check_length(text: str, limit: int) -> None:
    if len(text) > limit:
        raise DelimError(f"This box takes {limit:,} characters. Add more as a file, under Essays.")


def least_certain(asked: Asked) -> dict[str, Any]:
    """One sentence of the study. Their order holds while they are corrected."""
    if asked["edition"] != asked.study.edition:
        raise StaleError
    order = asked.remembered("order", asked["edition"], partial(_by_certainty, asked))
    at, done = min(asked["position"], len(order)), asked.study.corrected()
    later = (i for i in range(at + 1, len(order)) if order[i]["sentence"] not in done)
    found = {"position": at, "total": len(order), "next": next(later, len(order))}
    return found | (order[at] if at < len(order) else {})


def _by_certainty(asked: Asked) -> list[dict[str, Any]]:
    with asked.study.lock:
        essays, done = asked.study.essays(asked.study.revision), asked.study.corrected()
    found: dict[str, dict[str, Any]] = {}
    for essay, sentences, held, _ in asked.while_wanted(essays):
        for own in sentences:
            key, sure = held.keys[own.number], own.tree and phrase_confidence(own.tree)
            if sure is not None and key not in done:
                place = f"{essay_name(essay)}, sentence {own.number}"
                found.setdefault(key, {"sentence": key, "place": place, "confidence": sure})
    return sorted(found.values(), key=lambda own: own["confidence"])


def corrections(asked: Asked) -> list[dict[str, Any]]:
    """The latest first."""
    drafts = asked.study.corrected()
    order = sorted(drafts, key=asked.study.revision_of, reverse=True)
    return [{"sentence": key, "text": as_written(drafts[key].tree)} for key in order]


def corrected_trees(asked: Asked) -> bytes:
    with asked.study.lock:
        if asked["revision"] != asked.study.revision:
            raise StaleError
        return tree_file(draft.tree for draft in asked.study.corrected().values())


def correct(asked: Asked) -> None:
    moves = {"undo": History.undo, "redo": History.redo, "discard": History.discard}
    if asked["action"] in moves:
        asked.study.correct(asked["sentence"], None, moves[asked["action"]])
    else:
        draft = _changed(current(asked), asked)
        asked.study.correct(asked["sentence"], asked["seen"], lambda history: history.do(draft))


def _changed(draft: Draft, asked: Asked) -> Draft:
    def reparse(spans: Sequence[Span]) -> list[Tree]:
        found = asked.study.models.readings(asked["model"], draft.tree.words, _CANDIDATES, spans)
        return [tree for tree, _ in found]

    action, label = asked["action"], asked.get("label", "")
    if action == "accept":
        return draft.accepted()
    if action == "take":
        return draft.as_reading(other_readings(asked, draft)[asked["reading"]][0])
    span, level = (asked["start"], asked["end"]), asked["level"]
    if action == "join":
        return draft.with_phrase(span, label, reparse)
    if action == "wrap":
        return draft.with_parent(span, level, label)
    if action == "relabel":
        return draft.relabelled(span, level, label, sees_functions=bool(asked.get("functions")))
    if action == "remove":
        return draft.without(span, level)
    raise DelimError(f"no correction is called {action!r}")
