"""Writing essays' trees, in any of the formats that hold them."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import Any, NamedTuple

from ..english.conllu import to_conllu
from ..errors import DelimError
from ..files import atomic_write
from ..inputs.essays import ORIGIN, Essay, Sentence
from ..inputs.exact_json import json_line, plain
from ..trees.text import runs_into
from ..trees.tree import Tree
from .parsing import sentence_record
from .tables import Table

_TABLES = ("csv", "tsv", "xlsx")
TREE_FORMATS = ("brackets", "pretty", "jsonl", "conllu", "docbin", *_TABLES)


class Options(NamedTuple):
    functions: bool = False  # in brackets. The other formats always have them.
    root: str | None = None
    placed: bool = True  # a sentence's id names its file
    spaced: bool = False  # the text was given as tokens
    traces: bool = False


def write_essays(essays: Iterable[Essay], path: str, format: str, options: Options) -> None:
    if format == "docbin":
        _write_docbin(essays, path)
    elif format in _TABLES:
        table = Table(["sentence", "text", "brackets", "confidence", "block"], by_essay=True)
        for essay in essays:
            table.add(essay, (_row(sentence, options) for sentence in _sentences(essay)))
        table.write(path, format)
    else:
        lines = {"jsonl": _json_lines, "conllu": _conllu, "pretty": _pretty}.get(format, _brackets)
        with atomic_write(path) as stream:
            for essay in essays:
                with essay.named_in_errors():
                    stream.writelines(lines(essay, options))


def _sentences(essay: Essay) -> Iterator[Sentence]:
    """A row with no text still gets a record, so that its other cells are kept."""
    sentence = None
    for sentence in essay.sentences:  # noqa: UP028
        yield sentence
    if sentence is None and essay.row is not None:
        yield Sentence(1, None)


def _rooted(tree: Tree | None, options: Options) -> Tree | None:
    return tree if tree is None or options.root is None else Tree(options.root, [tree])


def _record(sentence: Sentence, options: Options) -> dict[str, Any]:
    rooted = sentence._replace(tree=_rooted(sentence.tree, options))
    return sentence_record(rooted, options.functions, options.traces, options.spaced)


def _row(sentence: Sentence, options: Options) -> dict[str, Any]:
    return {"sentence": sentence.number, **_record(sentence, options._replace(functions=True))}


def _json_lines(essay: Essay, options: Options) -> Iterator[str]:
    origin = {"file": essay.file} | ({} if essay.row is None else {"row": essay.row})
    fields = {"fields": essay.fields} if essay.fields else {}
    for sentence in _sentences(essay):
        record = origin | {"number": sentence.number} | _record(sentence, options) | fields
        yield f"{json_line(record)}\n"


def _brackets(essay: Essay, options: Options) -> Iterator[str]:
    for tree in (_rooted(sentence.tree, options) for sentence in essay.sentences):
        yield (
            "\n"
            if tree is None
            else f"{tree.to_string(functions=options.functions, traces=options.traces)}\n"
        )


def _pretty(essay: Essay, options: Options) -> Iterator[str]:
    for tree in (_rooted(sentence.tree, options) for sentence in essay.sentences):
        yield (
            "\n\n"
            if tree is None
            else f"{tree.pretty(functions=options.functions, traces=options.traces)}\n\n"
        )


def _conllu(essay: Essay, options: Options) -> Iterator[str]:
    cells = {k: v if isinstance(v, str) else json_line(v) for k, v in essay.fields.items()}
    trees = ((s.number, s.tree) for s in essay.sentences if s.tree is not None)
    for (number, tree), (_, following) in pairwise(chain(trees, [(0, None)])):
        assert tree is not None
        is_joined = following is not None and runs_into(tree, following)
        name = f"{essay.place}:{number}" if options.placed else str(number)
        yield to_conllu(tree, name, cells, space_after=not is_joined)


def _write_docbin(essays: Iterable[Essay], path: str) -> None:
    import srsly
    from spacy.tokens import DocBin

    docs = DocBin(store_user_data=True)
    for essay in essays:
        try:
            srsly.msgpack_dumps(fields := plain(essay.fields) | {ORIGIN: [essay.file, essay.row]})
        except (OverflowError, ValueError, TypeError) as error:
            raise DelimError(f"{essay.place}: a DocBin cannot hold a field: {error}") from None
        for doc in essay.docs:
            doc.user_data.update(fields)
            docs.add(doc)
    with atomic_write(path, binary=True) as stream:
        stream.write(docs.to_bytes())
