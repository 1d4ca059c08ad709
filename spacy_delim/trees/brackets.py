"""Penn bracket syntax: cutting lines into records, and parsing a record."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from .escapes import unescape
from .tree import Tree

MAX_NESTING = 10_000
MAX_RECORD_CHARACTERS = 100_000_000

# A no-break space may stand inside a word; anywhere else it is indentation.
_TOKEN = re.compile(r"[()]|[^()\s]+(?:[^\S \t\n\r\f\v]+[^()\s]+)*")
_COMMENT = re.compile(r"#|%|;|//|\*x\*|<[^()]*>$")
_MARKUP = re.compile(r"^(?:<[^<>()]*>\s*)+(?=\()|(?<=\))(?:\s*</[^<>()]*>)+$")
_PHRASE_OPENING = re.compile(r"\(\s*(?:[^\s()]+\s*)?\(")
_WRAPPER_OPENING = re.compile(r"\(\s*(?:(?:TOP|ROOT|S1|VROOT)\s*)?(?:\(|$)")
_TREE_OPENING = re.compile(r"\(\s*(?:[^\s()]+\s*)?\(\s*[^\s()]*\s*[^\s()]*\s*[()]")
_TAGGED_WORD = re.compile(r"\([^\s()]+\s+[^\s()]+\s*\)")
_CITATION = re.compile(r"\((?!CD )\S+ \d{4}\w?\)|\(\S*[a-z].*")
_SENTENCE_END = re.compile(r"\(\. [^()]+\)[\s)]*$")
_TREES_TO_LEARN_LAYOUT = 3


class BracketError(ValueError):
    """The cause of a malformed tree, before its place is added."""


@dataclass
class Record:
    """The lines of one tree, or of several that share a line."""

    line: int
    indent: int
    parts: list[str] = field(default_factory=list)
    depth: int = 0
    size: int = 0
    # Unindented lines that start with a bracket, as (index in parts, line number). They continue
    # the tree if it closes in the end. If it does not, each of them started a tree of its own.
    seams: list[tuple[int, int]] = field(default_factory=list)

    def add(self, text: str) -> None:
        self.parts.append(text)
        self.depth += text.count("(") - text.count(")")
        self.size += len(text)

    def texts(self) -> Iterator[tuple[int, str]]:
        cuts = [(0, self.line), *(self.seams if self.depth > 0 else [])]
        for (first, line), (last, _) in zip(cuts, [*cuts[1:], (len(self.parts), 0)]):
            yield line, "\n".join(self.parts[first:last])


def split_records(
    lines: Iterable[str], pass_over: Callable[[int, str], None]
) -> Iterator[tuple[int, str]]:
    """Yield (first line, text) for each tree, passing over headers, comments and SGML lines.

    Layout tells where a tree ends when its brackets do not, so one fault costs one tree.
    `pass_over` gets each line that is left out and is not marked as a comment.
    """
    record: Record | None = None
    after_blank = False
    seamless = 0  # how many records so far had no seam; negative once one had
    for number, line in enumerate(lines, 1):
        text = line.strip().removesuffix("\x1a")
        if not text:
            after_blank = True
            continue
        if "<" in text:
            text = _MARKUP.sub("", text)
        indent = len(line) - len(line.lstrip())
        if record is not None:
            flush_left = indent <= record.indent
            if record.depth <= 0:
                ended = text[0] != ")" and (flush_left or text[0] != "(" or after_blank)
            elif flush_left and text[0] == "(":
                ended = after_blank or record.size > MAX_RECORD_CHARACTERS
                ended = ended or _starts_new_tree(text, record, seamless)
                if not ended:
                    record.seams.append((len(record.parts), number))
            elif flush_left and _COMMENT.match(text) and text.count(")") <= text.count("("):
                continue
            else:
                ended = False
            if ended:
                if record.depth == 0 and seamless >= 0:
                    seamless = -1 if record.seams else seamless + 1
                yield from record.texts()
                record = None
        after_blank = False
        if record is None:
            if text[0] not in "()" and (_COMMENT.match(text) or not _PHRASE_OPENING.search(text)):
                if not _COMMENT.match(text):
                    pass_over(number, text)
                continue
            record = Record(number, indent)
        if record.size <= MAX_RECORD_CHARACTERS or record.seams:
            record.add(text)
    if record is not None:
        yield from record.texts()


def share_of_trees(lines: Iterable[str]) -> float:
    """How much of these lines, by characters and apart from comments, is in bracketed trees."""
    other, trees, words = [0], 0, 0
    for _, text in split_records(lines, lambda number, line: other.append(len(line))):
        if _TREE_OPENING.match(text) and _TAGGED_WORD.search(text):
            trees += len(text)
        elif _TAGGED_WORD.fullmatch(text) and not _CITATION.fullmatch(text):
            words += len(text)
        else:
            other.append(len(text))
    return trees / (trees + sum(other)) if trees else float(words > 0 and not sum(other))


def _starts_new_tree(text: str, record: Record, seamless: int) -> bool:
    if _WRAPPER_OPENING.match(text):
        return True
    follows_whole_tree = record.parts[-1].endswith(")") and (
        seamless >= _TREES_TO_LEARN_LAYOUT or _SENTENCE_END.search(record.parts[-1][-200:])
    )
    return bool(follows_whole_tree and not record.seams and _PHRASE_OPENING.match(text))


def parse_brackets(text: str) -> list[Tree]:
    """Parse the trees of one record exactly as written. An unlabelled root has the label ""."""
    if len(text) > MAX_RECORD_CHARACTERS:
        raise BracketError(f"the tree is longer than {MAX_RECORD_CHARACTERS:,} characters")
    excess = text.count("(") - text.count(")")
    if excess:
        fault = "missing" if excess > 0 else "extra"
        plural = "s" if abs(excess) > 1 else ""
        raise BracketError(f"unbalanced brackets: {abs(excess)} {fault} closing bracket{plural}")
    trees: list[Tree] = []
    open_nodes: list[tuple[list[str], list[Tree]]] = []  # each one's bare tokens and children
    for token in _TOKEN.findall(text):
        if token == "(":
            if len(open_nodes) >= MAX_NESTING:
                raise BracketError(f"the tree is nested more than {MAX_NESTING:,} levels deep")
            open_nodes.append(([], []))
        elif not open_nodes:
            if token == ")":
                raise BracketError("unbalanced brackets: a bracket closes before it opens")
            raise BracketError(f"text outside the tree's brackets: {token[:40]!r}")
        elif token == ")":
            node = _close(*open_nodes.pop(), is_root=not open_nodes)
            (open_nodes[-1][1] if open_nodes else trees).append(node)
        elif open_nodes[-1][1]:
            raise BracketError(f"the word {token[:40]!r} has no tag")
        else:
            open_nodes[-1][0].append(token)
    return trees


def _close(tokens: list[str], children: list[Tree], *, is_root: bool) -> Tree:
    if children:
        if len(tokens) > 1:
            raise BracketError(f"the word {tokens[1][:40]!r} has no tag")
        if not tokens and not is_root:
            raise BracketError(f"the phrase above {children[0].label[:40]} has no label")
        return Tree(tokens[0] if tokens else "", children)
    if len(tokens) == 2:
        return Tree(tokens[0], word=unescape(tokens[1]))
    shown = " ".join(tokens)[:60]
    if len(tokens) > 2:
        raise BracketError(f"({shown}) has several words under one tag")
    raise BracketError(f"({shown}) needs both a tag and a word")
