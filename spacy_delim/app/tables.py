"""A study's tables: a page of each for the screen, all of it for a download, and a plot's dots."""

import io
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from ..collection import study
from ..collection.finders import Construction, LoosePattern, Wording
from ..collection.patterns import Finder, StudyPattern
from ..collection.study import FOUND, Row
from ..collection.tables import Table
from ..collection.tallies import Frequencies, Rules
from ..english.complexity import COUNTS
from ..errors import DelimError, InputError
from ..inputs.essays import Essay
from ..query.named import Named, read_named
from ..trees.cleaning import category
from ..trees.reader import as_in_file
from ..trees.traces import expanded
from ..trees.tree import Tree
from .asking import Asked
from .studies import StaleError, Studied
from .wording import for_page

PAGE_ROWS = 200
_NOT_IN_QUESTION = ("offset", "format", "index", "group")
_NAMING_COLUMNS = ("id", "name", "student", "author", "title", "source")


@dataclass
class Sheet:
    """A table, and where each of its rows came from, if it has one for each essay or match."""

    table: Table
    n_own: int  # columns at its end, after those that the essays brought
    origins: list[tuple[int, Studied, Row]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    listable: list[str] = field(default_factory=list)
    fault: str | None = None  # in the user's own counts, which the table then does without

    def __post_init__(self) -> None:
        self.header, *self.rows = self.table.rows()


def essay_name(essay: Essay) -> str:
    if essay.row is None:
        return essay.file
    fields = {key.casefold(): value for key, value in essay.fields.items()}
    given = next((f"{fields[key]} " for key in _NAMING_COLUMNS if fields.get(key)), "")
    return f"{given}({essay.file}, row {essay.row})" if given else f"{essay.file}, row {essay.row}"


def table(asked: Asked) -> dict[str, Any]:
    sheet = _sheet(asked)
    last_page = max(len(sheet.rows) - 1, 0) // PAGE_ROWS * PAGE_ROWS
    offset = min(max(asked.get("offset", 0), 0), last_page)
    shown = slice(offset, offset + PAGE_ROWS)
    return {
        "header": sheet.header,
        "first_own": len(sheet.header) - sheet.n_own,
        "rows": sheet.rows[shown],
        "origins": [_origin(*origin) for origin in sheet.origins[shown]],
        "offset": offset,
        "total": len(sheet.rows),
        "notes": sheet.notes[:PAGE_ROWS],
        "listable": sheet.listable,
        "fault": sheet.fault,
    }


def table_file(asked: Asked) -> bytes:
    own = _sheet(asked).table
    if asked["format"] == "xlsx":
        return own.xlsx()
    own.write_csv(stream := io.StringIO())
    return stream.getvalue().encode("utf-8-sig")  # the mark is for Excel


def plot(asked: Asked) -> dict[str, Any]:
    """A dot for every essay that has a value. Groups differ in more than case and spacing."""
    sheet = _sheet(asked)
    first = len(sheet.header) - sheet.n_own
    indices, groupings = sheet.header[first:], [n for n in sheet.header[:first] if n != "row"]
    index = asked["index"] if asked["index"] in indices else "MLT"
    group = asked["group"] if asked["group"] in groupings else ""
    at, by = sheet.header.index(index), sheet.header.index(group or "file")
    groups: dict[str, dict[str, Any]] = {}
    for place, (row, (_, own, _)) in enumerate(zip(sheet.rows, sheet.origins)):
        name = " ".join(str("" if row[by] is None else row[by]).split()) if group else "all essays"
        if row[at] is not None:
            strip = groups.setdefault(name.casefold(), {"name": name or "blank", "dots": []})
            strip["dots"].append({"value": row[at], "essay": essay_name(own.essay), "row": place})
    choices = {"indices": indices, "groupings": groupings}
    return {"index": index, "group": group, "groups": list(groups.values()), **choices}


def treebank(asked: Asked) -> bytes:
    """Every tree of the study, as corrected."""
    trees = (tree for own in asked.essays() for _, tree in study.with_trees(own.essay))
    return tree_file(asked.while_wanted(trees))


def tree_file(trees: Iterable[Tree]) -> bytes:
    text = "".join(f"{tree.to_string(traces=True)}\n" for tree in trees)
    return text.encode("utf-8", "backslashreplace")


def _origin(number: int, own: Studied, row: Row) -> dict[str, Any]:
    origin: dict[str, Any] = {"essay": number, "name": essay_name(own.essay)}
    if FOUND in row:
        at = bisect_left(own.sentences, row["sentence"], key=lambda sentence: sentence.number)
        tree = own.sentences[at].tree
        assert tree is not None
        origin |= {"sentence": own.held.keys[row["sentence"]], "number": row["sentence"]}
        origin["mark"] = _mark(tree, row[FOUND])
    return origin


def _mark(tree: Tree, node: Tree) -> dict[str, Any]:
    """Where a node is in the drawn tree, though it may have been found in the tree as written."""
    is_written = id(node) in expanded(as_in_file(tree)).links.extents
    context = study.Context(as_in_file(tree) if is_written else tree)
    words, before = tree.words, [0]
    for word in context.words:  # the file may have words that were cleaned away
        before.append(before[-1] + (words[before[-1] : before[-1] + 1] == [word.word]))
    start, end = context.extent(node)
    return {"label": category(node.label), "start": before[start], "end": before[end]}


def _sheet(asked: Asked) -> Sheet:
    if asked["revision"] != asked.study.revision:
        raise StaleError
    question = {key: value for key, value in asked.values.items() if key not in _NOT_IN_QUESTION}
    return asked.remembered(asked["kind"], question, partial(_new_sheet, asked, question))


def _new_sheet(asked: Asked, question: dict[str, Any]) -> Sheet:
    kind, essays = asked["kind"], list(enumerate(asked.essays()))
    tabulate, words = partial(_tabulate, asked, question), asked.get("words", "tokens")
    if kind in ("measures", "behind"):
        named, fault = _own_counts(asked)
        measurer = study.Measurer(words, bool(asked.get("fine")), named)
        if kind == "behind":
            listed = partial(measurer.listed, asked["count"])
            return tabulate([essays[asked["essay"]]], ["sentence", "label", "text"], listed)
        sheet = tabulate(essays, measurer.columns, measurer.per_essay)
        sheet.listable = [*COUNTS, study.UNSURE, *(named.patterns if named else ())]
        sheet.fault = fault
        return sheet
    if kind == "rules":
        return _tally(asked, essays, Rules(bool(asked.get("functions")), lexical=False))
    finders = {"": _finder(asked)}
    if kind == "frequencies":
        return _tally(asked, essays, Frequencies(finders))
    if kind == "rates":
        rates = partial(study.rate_rows, patterns=finders, words=words)
        return tabulate(essays, list(study.RATE_COLUMNS[1:]), rates)
    if kind == "matches":
        matches = partial(study.match_rows, patterns=finders)
        return tabulate(essays, study.match_columns(finders), matches)
    raise DelimError(f"no table is called {kind!r}")


def _pattern_class(asked: Asked) -> type[StudyPattern]:
    return StudyPattern if asked.get("exact") else LoosePattern


def _finder(asked: Asked) -> Finder:
    by = asked.get("by", "pattern")
    if by == "pattern":
        return _pattern_class(asked)(asked["query"], functions=bool(asked.get("functions")))
    return Construction(asked["query"]) if by == "construction" else Wording(asked["query"])


def _own_counts(asked: Asked) -> tuple[Named | None, str | None]:
    lines, make = asked.get("patterns", "").splitlines(), _pattern_class(asked)
    if not any(line.strip() and not line.lstrip().startswith("#") for line in lines):
        return None, None
    try:
        return read_named(lines, "Your own counts", study.BUILT_IN_COUNTS, make), None
    except InputError as error:
        return None, for_page(error)


def _each(
    asked: Asked, essays: list[tuple[int, Studied]], notes: list[str], work: Callable
) -> Iterator[tuple[int, Studied, Any]]:
    """An essay that fails is named, and costs no other."""
    for number, own in essays:
        essay = replace(own.essay, sentences=asked.while_wanted(own.essay.sentences))
        try:
            with essay.named_in_errors():
                done = work(essay, own)
        except InputError as error:
            notes.append(f"Left out: {for_page(error)}")
        else:
            yield number, own, done


def _tally(asked: Asked, essays: list[tuple[int, Studied]], tally: Frequencies | Rules) -> Sheet:
    notes: list[str] = []
    list(_each(asked, essays, notes, lambda essay, own: tally.add(essay)))
    return Sheet(Table.of(tally.columns, tally.rows()), len(tally.columns), notes=notes)


def _tabulate(
    asked: Asked,
    question: dict[str, Any],
    essays: list[tuple[int, Studied]],
    columns: list[str],
    rows_of: Callable[[Essay], Iterable[Row]],
) -> Sheet:
    def rows(essay: Essay, own: Studied) -> list[Row]:
        """An essay keeps its rows, so a correction costs only the essays that it is in."""
        version = own.version, {**question, "revision": None}
        known = own.held.rows.get(asked["kind"])
        if known is None or known[0] != version:
            known = own.held.rows[asked["kind"]] = version, list(rows_of(essay))
        return known[1]

    own_table, origins, notes = Table(columns, by_essay=True), [], list[str]()
    for number, own, found in _each(asked, essays, notes, rows):
        own_table.add(own.essay, found)
        origins += [(number, own, row) for row in found]
    return Sheet(own_table, len(columns), origins, notes)
