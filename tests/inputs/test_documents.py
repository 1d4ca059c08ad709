"""Word, Markdown and HTML give the text that a reader sees."""

import re
import zipfile
from pathlib import Path

import pytest

from spacy_delim.files import Source
from spacy_delim.inputs.markup import HTML, MARKDOWN, markup_of, read_markup
from spacy_delim.inputs.word import read_word

docx = pytest.importorskip("docx")

ESSAY = [
    ("heading", "My summer"),
    ("heading", "1. Rain. And more rain"),
    ("prose", "We stayed at home because it was still raining."),
    ("prose", "Nobody minded."),
    ("heading", "What did we learn?"),
    ("prose", "On the 1st day we painted 20 m² of\twall."),
    ("prose", "We found that (a+b)/(x^2) is small."),
    ("list", "Buy paint"),
    ("table", "Monday"),
    ("table", "wet and cold"),
    ("code", "print(rain)"),
    ("prose", "The box has text."),
    ("note", "It rained for a week."),
]


def test_a_document_of_libreoffice(parsed, cases):
    records = parsed(cases / "word/essay.docx")
    assert " ".join(r["text"] for r in records) == " ".join(text for _, text in ESSAY)
    aside = [pair for pair in ESSAY if pair[0] != "prose"]
    assert [(r["block"], r["text"]) for r in records if r["block"] != "prose"] == aside


@pytest.mark.parametrize("name", ["word/essay.docx", "tables/merged-hidden-sheet.xlsx"])
def test_strict_ooxml_reads_as_the_usual_kind(measured, cases, name):
    usual = rb"http://schemas.openxmlformats.org/(\w+ml|officeDocument)/2006/"
    with zipfile.ZipFile(cases / name) as source, zipfile.ZipFile("strict", "w") as strict:
        for part in source.namelist():
            strict.writestr(
                part, re.sub(usual, rb"http://purl.oclc.org/ooxml/\1/", source.read(part))
            )
    assert measured("strict") == measured(cases / name)


def run(text, settings=""):
    return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def cell(text):
    return f"<w:tc><w:p>{run(text)}</w:p></w:tc>"


def word(body):
    document = docx.Document()
    body = f"<w:body {docx.oxml.ns.nsdecls('w', 'm')}>{body}</w:body>"
    document.element.body[:0] = docx.oxml.parse_xml(body)
    document.save("a.docx")
    with open("a.docx", "rb") as stream:
        return read_word(Source.of("a.docx"), stream, "\n\n")


UP = '<w:vertAlign w:val="superscript"/>'
BOX = f"<w:r><w:pict><w:txbxContent><w:p>{run('Box')}</w:p></w:txbxContent></w:pict></w:r>"


@pytest.mark.parametrize(
    "inside, shown",
    [
        ("<w:del><w:r><w:br/><w:br/><w:noBreakHyphen/><w:tab/></w:r></w:del>", "oneway"),
        (f"<w:del>{BOX}</w:del><w:moveFrom>{run('gone')}</w:moveFrom>", "oneway"),
        (BOX.replace("<w:pict>", "<w:rPr><w:vanish/></w:rPr><w:pict>"), "oneway"),
        (BOX, "oneway\n\nBox"),
        (run(" hidden ", "<w:vanish/>") + run(" ", '<w:vanish w:val="0"/>'), "one way"),
        (
            "</w:p><w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>" + run("a") + "</w:p><w:p>",
            "one\n\naway",
        ),
        (run("1", UP) + run("2", UP), "one way"),
        ('<w:r><w:footnoteReference w:id="2"/></w:r>', "one way"),
        (run(" 10") + run("3", UP) + run(" "), "one 10³ way"),
        ("<w:r><w:ptab/></w:r>", "one\tway"),
        ("<w:r><w:noBreakHyphen/></w:r>", "one-way"),
        ("<w:r><w:softHyphen/><w:instrText>PAGE</w:instrText></w:r>", "oneway"),
        (
            f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{run('Click here')}"
            f"</w:sdtContent></w:sdt><w:sdt><w:sdtContent>{run(' ')}</w:sdtContent></w:sdt>",
            "one way",
        ),
        (
            '<w:r><w:sym w:font="Symbol" w:char="F0B3"/><w:sym w:font="x" w:char="F041"/></w:r>',
            "one≥□way",
        ),
        (run("ab", '<w:rFonts w:ascii="Symbol"/>'), "oneαβway"),
        (
            "<m:oMath><m:rad><m:deg/><m:e><m:r><m:t>x</m:t></m:r></m:e></m:rad></m:oMath>",
            "one√xway",
        ),
    ],
)
def test_word_shows(inside, shown):
    assert word(f"<w:p>{run('one')}{inside}{run('way')}</w:p>").text == shown


def test_a_deleted_row_is_gone_and_an_essay_in_a_worksheets_table_is_prose():
    essay = "We stayed in because it rained all day. " * 4
    deleted = f"<w:tr><w:trPr><w:del/></w:trPr>{cell('Old')}</w:tr>"
    document = word(f"<w:tbl>{deleted}<w:tr>{cell('Answer')}{cell(essay)}</w:tr></w:tbl>")
    assert document.text == f"Answer\n\n{essay.strip()}" and document.prose.strip() == essay.strip()


def test_text_that_only_word_can_unpack_is_not_lost_in_silence():
    with pytest.raises(ValueError, match="open it there"):
        word("<w:altChunk/>")


def paragraphs(document):
    kinds = {block.start: block.kind for block in document.blocks}
    found = re.finditer(r"(?s).+?(?=\n\n|$)(\n\n)?", document.text)
    return [(kinds.get(m.start(), "prose"), m[0].removesuffix("\n\n")) for m in found]


def test_html():
    page = """<!-- x --><title>T</title><style>p {}</style><nav>Home</nav><h1>A &amp; <i>B</i></h1>
    <p>It  <b>rain</b>s,
       <span hidden>no</span>we<sup>[1]</sup> hear.<script>x()</script><p>One<br> two
    <ul><li>Tea<li><p>Jam</ul><table><td>a<td>b</table><pre>x  = 1</pre></body></html>The end."""
    assert paragraphs(read_markup(page, HTML)) == [
        ("heading", "A & B"),
        ("prose", "It rains, we hear."),
        ("prose", "One\ntwo"),
        ("list", "Tea"),
        ("list", "Jam"),
        ("table", "a"),
        ("table", "b"),
        ("code", "x  = 1"),
        ("prose", "The end."),
    ]
    assert read_markup("<div>" * 5000 + "Deep.", HTML).text == "Deep."


def test_markdown():
    text = (
        "---\ntitle: T\n---\nRain\n====\n\n> It *rains*,[^1] [we](http://a.org)\n> hear `it`."
        "![A cloud](c.png)\n\n1. Tea\n\n| a | b |\n|---|---|\n\n```\nx = 1\n```\n\n[^1]: A lot.\n"
    )
    assert paragraphs(read_markup(text, MARKDOWN)) == [
        ("heading", "Rain"),
        ("prose", "It rains, we hear it."),
        ("list", "Tea"),
        ("table", "a"),
        ("table", "b"),
        ("code", "x = 1"),
        ("note", "A lot."),
    ]


def test_a_long_text_with_markup_keeps_its_headings_apart(measured):
    Path("a.txt").write_text("## the weather\n\nIt **rains** all day &amp; night.\n\n" * 1500)
    assert [(row["W"], row["S"]) for row in measured("a.txt")] == [("9000", "1500")]


def test_stray_markup_in_plain_text_costs_no_words(parsed):
    Path("a.txt").write_text("    It **rains** on <name> today.\n---\n")
    assert [(r["text"], r["block"]) for r in parsed("a.txt")] == [
        ("It rains on <name> today.", "prose")
    ]
    assert "**rains**" in parsed("a.txt", "--input", "text")[0]["text"]


@pytest.mark.parametrize(
    "text", ["2 * 3 * 4 < 25 > 1", "#1 fan, AT&T", "f**k that s**t", "a <b> c"]
)
def test_what_resembles_markup_is_none(text):
    assert markup_of(text) is None
