"""Who does what in each clause."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ..query.matching import Search
from ..query.targets import Target, trees_in
from ..trees.cleaning import cleaned_with_sources
from ..trees.heads import get_head_rules
from .arguments import Argument, Arguments, Phrase

_KINDS = {
    "TMP": "time",
    "LOC": "place",
    "DIR": "direction",
    "MNR": "manner",
    "PRP": "purpose",
    "EXT": "extent",
    "BNF": "beneficiary",
    "VOC": "address",
    "LGS": "agent",
}
_ROLES = {
    "dobj": "objects",
    "dative": "recipient",
    "prt": "particle",
    **dict.fromkeys(["attr", "acomp", "oprd"], "predicate"),
    **dict.fromkeys(["ccomp", "xcomp"], "complements"),
    **dict.fromkeys(["prep", "agent", "advmod", "npadvmod", "advcl", "neg"], "adjuncts"),
}
# Treebanks often leave the "to" after these without its function tag.
_GIVING = tuple(
    """
    giv gav send sent lend lent hand sell sold offer show tell told teach taught owe award grant
    mail paid pay
    """.split()
)


class Roles(NamedTuple):
    """One verb and what depends on it. Nodes are Trees for a Tree, and otherwise Spans."""

    clause: Any
    verb: Any
    subject: Any
    objects: list[Any]
    predicate: Any
    complements: list[Any]
    adjuncts: dict[str, list[Any]]
    passive: bool
    negated: bool
    recipient: Any
    particle: Any
    prepositions: list[tuple[Any, Any]]


def roles(item: Any) -> list[Roles]:
    """The roles around each main verb, in the order of the text."""
    return [found for tree, region in trees_in(item) for found in _of_sentence(tree, region)]


def _of_sentence(given: Any, region: Any) -> Iterator[Roles]:
    tree, sources = cleaned_with_sources(given) if region is None else (given, {})
    if tree is None:
        return
    target = Target(t := Search(tree, get_head_rules("collins")), region)
    arguments = Arguments(t)

    def result(phrase: Phrase) -> Any:
        if isinstance(phrase, range):
            return target.stretch(t.words[phrase.start : phrase.stop], "NP")
        return sources.get(id(t.trees[phrase])) or target.result(phrase)

    inside = set(target.inside(arguments.tagged))
    for verb, node in enumerate(arguments.tagged):
        if arguments.is_verb(verb):
            arguments.subject(verb)  # in order, so that no chain of control is followed far
            if node in inside:
                yield _roles_of(arguments, verb, result)


def _role_of(arguments: Arguments, verb: int, argument: Argument, word: str | None) -> str | None:
    """`word` is its preposition."""
    if "PRD" in argument.functions:
        return "predicate"
    if word and word != "to" and argument.relation == "dative":
        return "adjuncts"
    is_given = word == "to" and arguments.words[verb].startswith(_GIVING)
    if is_given and {"CLR", "DTV"}.issuperset(argument.functions):
        return "recipient"
    return (
        None
        if argument.relation == "neg" and not argument.functions
        else _ROLES.get(argument.relation)
    )


def _roles_of(arguments: Arguments, verb: int, result: Callable[[Phrase], Any]) -> Roles:
    found: dict[str | None, list[Phrase]] = {role: [] for role in (*_ROLES.values(), None)}
    adjuncts: dict[str, list[Any]] = {}
    prepositions = []
    for argument in arguments.of(verb):
        pair = arguments.object_of(argument)
        word = pair and (arguments.t.trees[pair[0]].word or "").lower()
        role = _role_of(arguments, verb, argument, word)
        if pair and role:
            prepositions.append((result(pair[0]), result(pair[1])))
        if role == "adjuncts":
            functions = argument.functions + ("LGS",) * (argument.relation == "agent")
            kind = next((_KINDS[tag] for tag in functions if tag in _KINDS), "other")
            adjuncts.setdefault(kind, []).append(result(argument.phrase))
        else:
            found[role].append(pair[1] if pair and role == "recipient" else argument.phrase)
    if len(found["objects"]) > 1 and not found["recipient"]:  # "What did she give him?"
        found["recipient"].append(found["objects"].pop(0))
    first = {role: result(own[0]) if own and role else None for role, own in found.items()}
    subject = arguments.subject(verb)
    return Roles(
        clause=result(arguments.clause(verb)),
        verb=result(arguments.tagged[verb]),
        subject=None if subject is None else result(subject),
        objects=list(map(result, found["objects"])),
        predicate=first["predicate"],
        complements=list(map(result, found["complements"])),
        adjuncts=adjuncts,
        passive=arguments.is_passive(verb),
        negated="neg" in arguments.relations(verb),
        recipient=first["recipient"],
        particle=first["particle"],
        prepositions=prepositions,
    )
