"""Questions, imperatives and inversions made from gold English statements.

Treebanks hold few of these: MASC has some twenty questions such as "Which shop sells stamps?".
"""

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..trees.tree import Tree, leaves, over, rewrite

_MAX_WORDS = 24
_BE = frozenset("am is are was were".split())
_OTHER_AUXILIARIES = frozenset("have has had do does did".split())
_COMMON_NOUNS = ("NN", "NNS")
_PREDICATES = "easy hard dangerous impossible pointless expensive rude wise illegal enough".split()


class Statement(NamedTuple):
    subject: Tree
    predicate: Tree

    @property
    def verb(self) -> Tree:
        return self.predicate.children[0]


def derive(tree: Tree) -> Tree | None:
    """A sentence of another kind, drawn at random, or None if the tree is no plain statement."""
    statement = _statement(tree)
    if statement is None:
        return None
    for make in random.sample(_KINDS, len(_KINDS)):
        if derived := make(statement):
            return _recased(derived, lambda word: word[0].upper() + word[1:])
    return None


def _statement(tree: Tree) -> Statement | None:
    if tree.label != "S" or len(tree.children) < 3 or tree.children[-1].word != ".":
        return None
    subject, predicate = tree.children[-3:-1]
    if (subject.label, subject.functions, predicate.label) != ("NP", ("SBJ",), "VP"):
        return None
    verb = predicate.children[0]
    is_whole_verb = verb.label in ("MD", "VBD", "VBP", "VBZ") and (verb.word or "").isalpha()
    tags = subject.tags + predicate.tags
    is_plain = len(tags) <= _MAX_WORDS and not {"``", "''", ":", "EX"}.intersection(tags)
    # A negation or a comma after the verb could not stay where it is.
    if not (is_whole_verb and is_plain) or predicate.words[1:2] in ([], [","], ["n't"], ["n’t"]):
        return None
    if not subject.tags[0].startswith("NNP"):
        subject = _recased(
            subject, lambda word: word.lower() if word[1:].islower() or word == "A" else word
        )
    return Statement(subject, predicate)


def _recased(tree: Tree, recase: Callable[[str], str]) -> Tree:
    first = leaves(tree)[0]

    def replace(node: Tree, children: list[Tree]) -> list[Tree]:
        if node is first:
            return [Tree(node.label, word=recase(node.word or ""))]
        return [over(node, children) if children else node]

    return rewrite(tree, replace)[0]


def _word(tag: str, choices: str) -> Tree:
    return Tree(tag, word=random.choice(choices.split()))


def _wh_phrase(phrase: Tree) -> Tree | None:
    """ "which old shop" for "the old shop"."""
    words = phrase.children
    if phrase.label != "NP" or words[-1].label not in _COMMON_NOUNS:
        return None
    words = words[words[0].label in ("DT", "PRP$", "CD") :]
    if not all(w.label.startswith(("NN", "NML")) or w.label == "JJ" for w in words):
        return None
    how_many = Tree("WHADJP", [_word("WRB", "how"), _word("JJ", "many")])
    openers = [_word("WDT", "which"), _word("WDT", "which what"), _word("WP$", "whose")]
    opener = random.choices([*openers, how_many], [3, 3, 1, 3 * (words[-1].label == "NNS")])
    return Tree("WHNP", [*opener, *words])


def _inverted(statement: Statement) -> list[Tree] | None:
    """The children of the clause, with the auxiliary before the subject."""
    verb, (_, *rest) = statement.verb, statement.predicate.children
    governs_verb = any(child.label == "VP" for child in rest)
    is_auxiliary = governs_verb and (verb.label == "MD" or verb.word in _OTHER_AUXILIARIES)
    if is_auxiliary or rest and verb.word in _BE:
        if verb.label == "MD" and "be" not in statement.predicate.words[1:3]:
            verb = random.choice([verb, _word("VBD", "did"), _word("MD", "may can shall will")])
        return [verb, statement.subject, *rest]
    if verb.label == "VBP":  # the present tense is spelt as the infinitive is
        infinitive = Tree("VP", [Tree("VB", word=verb.word), *rest])
        return [_word("VBP", "do"), statement.subject, infinitive]
    return None


def _infinitive(statement: Statement) -> Tree | None:
    """The phrase of a bare verb that shares the statement's subject, and so has no gap."""
    phrase = (_inverted(statement) or [statement.predicate])[-1]
    while phrase.label in ("S", "VP") and phrase.children[0].label != "VB":
        phrase = phrase.children[-1]
    return phrase if phrase.label == "VP" and phrase.words[0] not in ("be", "have") else None


def _wh_question(wh_phrase: Tree, clause: Sequence[Tree]) -> Tree:
    return Tree("SBARQ", [wh_phrase, Tree("SQ", clause), _word(".", "?")])


def subject_question(statement: Statement) -> Tree | None:
    wh_phrase = _wh_phrase(statement.subject)
    if statement.subject.words in (["he"], ["she"]):
        wh_phrase = Tree("WHNP", [_word("WP", "who")])
    return wh_phrase and _wh_question(wh_phrase, [statement.predicate])


def object_question(statement: Statement) -> Tree | None:
    clause = _inverted(statement)
    if clause is None or clause[-1].label != "VP" or len(clause[-1].children) < 2:
        return None
    verb, first, *rest = clause[-1].children
    wh_phrase = _wh_phrase(first) if verb.is_word and not first.functions else None
    return wh_phrase and _wh_question(wh_phrase, [*clause[:-1], Tree("VP", [verb, *rest])])


def yes_or_no_question(statement: Statement) -> Tree | None:
    clause = _inverted(statement)
    if clause and random.random() < 0.35:
        return _wh_question(Tree("WHADVP", [_word("WRB", "why why when how")]), clause)
    return Tree("SQ", [*clause, _word(".", "?")]) if clause else None


def imperative(statement: Statement) -> Tree | None:
    phrase = _infinitive(statement)
    please = [Tree("INTJ", [_word("UH", "please")])] * (random.random() < 0.1)
    return phrase and Tree("S", [*please, phrase, _word(".", ". . . !")], functions=["IMP"])


def infinitive_as_subject(statement: Statement) -> Tree | None:
    phrase = _infinitive(statement)
    if phrase is None or len(phrase.words) > 8 or random.random() < 0.6:
        return None
    subject = Tree("S", [Tree("VP", [_word("TO", "to"), phrase])], functions=["NOM", "SBJ"])
    quality = Tree("ADJP", [Tree("JJ", word=random.choice(_PREDICATES))], functions=["PRD"])
    verb = random.choice([_word("VBZ", "is seems"), _word("VBD", "was")])
    return Tree("S", [subject, Tree("VP", [verb, quality]), _word(".", ".")])


def negative_inversion(statement: Statement) -> Tree | None:
    clause = _inverted(statement)
    if clause is None or len(clause) > 3 or clause[-1].label != "VP" or random.random() < 0.8:
        return None
    adverb = Tree("ADVP", [_word("RB", "never rarely seldom")], functions=["TMP"])
    return Tree("SINV", [adverb, *clause, _word(".", ".")])


_KINDS = [
    subject_question,
    object_question,
    yes_or_no_question,
    imperative,
    infinitive_as_subject,
    negative_inversion,
]
