"""Tables: the header is a real one, and a fault costs its own row."""

import csv
import io
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_delim.errors import InputError
from spacy_delim.files import Source
from spacy_delim.inputs.essays import EssayReader


def read(name, content=None, **options):
    """Each row's text, or its fault."""
    source = Source(str(name), str(name), data=content and content.encode())
    essays = EssayReader(lambda note: None, **options).read([source])
    return [e.cause if isinstance(e, InputError) else "\n".join(e.lines) for e in essays]


@pytest.mark.parametrize(
    "name, count",
    [
        ("fill-in-last-column-500.xlsx", 1),
        ("merged-hidden-sheet.xlsx", 2),
        ("own-file-sentence.csv", 1),
        ("prose-name-header.txt", 1),
        ("prose-tab-header.txt", 1),
        ("quote-row3-of-100.tsv", 100),
        ("repeated-header.csv", 2),
        ("unclosed-quote-merges.tsv", 4),
    ],
)
def test_a_row_for_each_essay(measured, cases, name, count):
    assert len(measured(cases / "tables" / name)) == count


def test_a_cell_that_says_text_makes_no_header(cases):
    [fault] = read(cases / "tables/cell-says-text.csv")
    assert "no column 'text'" in fault and "'id', 'type', 'response'" in fault
    assert "no column 'text'" in read("a.csv", ",type,essay\n\n0,text,It rains.\n1,text,Go.\n")[0]


@pytest.mark.parametrize(
    "above", ["My study\n", "Exported,today\nBy,me\n\n", "Who,,,What\n", "```csv\n"]
)
def test_titles_may_stand_above_the_header(above):
    assert read("a.csv", f"{above}id,text,age,level\n1,Go.,9,A\n") == ["Go."]


def test_a_codebook_holds_no_essays(cases):
    path = cases / "tables/codebook-sheet.xlsx"
    [fault] = read(path)
    assert "'Codebook' has" in fault and "'Data' has 'id', 'essay', 'grade'" in fault
    assert read(path, text_field="essay") == ["Dogs run fast."]
    book = pytest.importorskip("openpyxl").Workbook()
    for title, rows in {"Code book": ["item", "Describe your day."], "A": ["id", "Go."]}.items():
        sheet = book.create_sheet(title)
        sheet.append([rows[0], "text"])
        sheet.append([1, rows[1]])
    book.save("a.xlsx")
    assert read("a.xlsx") == ["Go."]


def test_errors_and_formulas_without_a_value_are_no_essays(cases):
    good, formula, error, _ = read(cases / "tables/formulas-uncached.xlsx")
    assert good == "Dogs run." and "row 3 has, for its essay, a formula with no stored" in formula
    assert "row 4 has the spreadsheet's error #N/A" in error
    assert "error #NAME?" in read("a.csv", "id,text\n1,#NAME?\n")[0]


def test_a_formula_gives_its_stored_value():
    with pytest.importorskip("xlsxwriter").Workbook("a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["text"])
        sheet.write_formula(1, 0, '="It "&"rains."', None, "It rains.")
    assert read("a.xlsx") == ["It rains."]


STRAY = "a quote in this row is not closed or doubled as CSV needs"


@pytest.mark.parametrize(
    "rows, found",
    [
        ('1,"Go.\n2,Stay.\n', [STRAY, "Stay."]),
        ('1,"Go" now.\n2,Stay.\n', [STRAY, "Stay."]),
        ('1,"Go.\n2,Stay.\n3,"Well, no."\n', [STRAY, "Stay.", "Well, no."]),
        ('1,"Go.\n2,Stay.\n3,Rest."\n4,Eat.\n', [STRAY, "Stay.", 'Rest."', "Eat."]),
        (
            '1,"Say "no" and\nwell, go."\n2,Stay.\n',
            [f"{STRAY}; it is left out, to line 3", "Stay."],
        ),
        ('1,"I came,I saw\nwe go,we run\nok,bye"\n', ["I came,I saw\nwe go,we run\nok,bye"]),
        ('1,Say "no".\n', ['Say "no".']),
    ],
)
def test_a_stray_quote_costs_one_row_at_most(rows, found):
    assert read("a.csv", f"id,text\n{rows}") == found


def test_tsv_may_be_plain_or_quoted():
    plain = ['"Stop," she said.', '"I will go.', 'Then rest."']
    assert read("a.tsv", "id\ttext\n" + "".join(f"1\t{text}\n" for text in plain)) == plain
    assert read("a.tsv", 'id\ttext\n1\t"Go.\n\tSay ""no""."\n') == ['Go.\n\tSay "no".']


def test_the_delimiter_is_that_of_the_header():
    assert read("a.csv", "name, first;text\nLee, Ann;Well, no, thanks.\n") == ["Well, no, thanks."]
    assert read("a.csv", 'text\nWell, no; thanks.\n"Go," I said.\n"a\nb"\n') == [
        "Well, no; thanks.",
        '"Go," I said.',
        "a\nb",
    ]


CELLS = st.lists(st.sampled_from(["It rains", ", ", "; ", '"', "\n", "'", ". "]), max_size=8)


@given(
    st.lists(CELLS.map(lambda parts: f"So {''.join(parts)}"), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_a_csv_writer_wrote_reads_back(texts, delimiter, quoting):
    writer = csv.writer(stream := io.StringIO(), delimiter=delimiter, quoting=quoting)
    writer.writerows([["id", "text"], *enumerate(texts)])
    assert read("a.csv", stream.getvalue()) == texts


@pytest.mark.parametrize(
    "text",
    [
        "Anna Lee\t3 May 2024\n\tI like dogs.\n\tCats are fine.\n\tSo are fish.\n",
        "Anna Lee\t3 May 2024\nENG 101\tMr Smith\n\nI like dogs.\n",
        "Anna Lee\t3 May\nENG 101\tMr Smith\nEssay 1\tDraft\n\nI like dogs.\n",
        "Name:\tAnna\nDate:\tMay\nClass:\tB\nMark:\tA\n",
        "Words, text, and more\nWe came and we saw.\n",
    ],
)
def test_an_essay_that_opens_like_a_table_is_one_essay(measured, text):
    Path("a.txt").write_text(text)
    assert len(measured("a.txt")) == 1
