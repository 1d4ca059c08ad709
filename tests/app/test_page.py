"""The local page and the pages that the commands write, in Chromium."""

import csv
import http.client
import io
import mimetypes
import re
import zipfile

import pytest
from browsing import ESSAYS, add, downloaded, expect, press
from support import DOGS, ROOT, SAID, deep_tree


def test_typed_text_gets_trees_doubts_readings_and_a_derivation_from_the_keyboard(page):
    page.locator("#text").fill("Because so the of which than by.\n\nWe <b> left.")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#sentences .picture")).to_have_count(2)
    assert page.locator("rect.doubtful").count() and not page.locator("#sentences b").count()
    page.get_by_role("button", name="Other readings").last.press("Enter")
    expect(page.locator(".reading .picture")).to_have_count(4)
    page.get_by_role("button", name="Step by step").last.press("Enter")
    page.get_by_role("slider").press("ArrowRight")
    expect(page.locator("output")).to_have_text(re.compile(r"1 of \d+: d-Shift"))
    page.keyboard.press("Escape")
    assert downloaded(page, page.get_by_role("button", name="PDF").first).startswith(b"%PDF")


def test_essays_give_a_table_a_plot_phrases_and_a_download(page, scratch):
    add(page, bad_pdf=b"%PDF-1.4", essays_csv=ESSAYS, gold_mrg=SAID)
    expect(page.locator("#measures tbody tr")).to_have_count(3)
    expect(page.locator("#messages")).to_contain_text("bad.pdf: it is a PDF file")
    page.select_option("#group", "level")
    expect(page.locator("#plot circle")).to_have_count(3)
    expect(page.locator("#plot")).to_contain_text("A2 (1)")
    page.get_by_role("button", name="1 dependent clauses").first.press("Enter")
    expect(page.locator("dialog")).to_contain_text("because it is cold")
    page.keyboard.press("Escape")
    table = downloaded(page, page.locator("#essays").get_by_role("button", name="Download CSV"))
    rows = csv.DictReader(io.StringIO(table.decode("utf-8-sig")))
    assert [(row["id"], row["S"]) for row in rows] == [("1", "2"), ("2", "1"), ("", "1")]
    assert not [path for path in scratch.rglob("*") if path.is_file()]


def test_headings_and_other_languages_are_left_out_until_they_are_asked_for(page):
    german = "Viele Schüler glauben, dass Hausaufgaben abgeschafft werden sollten."
    add(page, a_md="# The weather\n\nIt rains.", b_txt=german)
    expect(page.locator("#messages")).to_contain_text("a.md: words left out: 2 in headings")
    expect(page.locator("#messages")).to_contain_text("German, not English; “Any language”")
    words = page.locator("#measures tbody td:nth-child(2)")
    expect(words).to_have_text(["2"])
    page.locator("#essays").get_by_label("Headings, tables and code").check()
    expect(words).to_have_text(["4"])
    page.locator("#essays").get_by_label("Any language").check()
    expect(words).to_have_text(["4", "8"])


def test_a_long_upload_shows_progress_and_can_be_cancelled(page):
    add(page, a_txt="It rains.", b_txt=(ROOT / "assets" / "sample.txt").read_text() * 500)
    expect(page.locator("#messages")).to_contain_text(
        re.compile(r"b.txt\s*[\d,]{3,} tokens so far")
    )
    expect(page.locator("#activity")).to_have_text("Reading files…")
    press(page, "Cancel")
    expect(page.locator("#messages")).to_contain_text(re.compile(r"b.txt\s*cancelled"))
    expect(page.locator("#measures tbody tr")).to_have_count(1)


def test_an_upload_that_unpacks_past_the_limit_is_refused(page):
    bomb = io.BytesIO()
    with zipfile.ZipFile(bomb, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(60_000_000))
    add(page, a_docx=bomb.getvalue(), b_txt="It rains.")
    expect(page.locator("#messages")).to_contain_text("a.docx: it unpacks to more than 50,000,000")
    expect(page.locator("#measures tbody tr")).to_have_count(1)


def test_a_pattern_shows_its_fault_in_place_and_then_its_matches(page):
    add(page, essays_csv=ESSAYS)
    expect(page.locator("#measures tbody tr")).to_have_count(2)
    page.get_by_role("link", name="Search").click()
    page.locator("#pattern").fill("NP < (NN")
    page.keyboard.press("Enter")
    expect(page.locator("pre.error")).to_contain_text("^ expected ')'")
    assert page.locator("pre.error").text_content().index("^") == 8
    page.get_by_role("button", name="“because” clauses").click()
    expect(page.locator("td.column-match")).to_have_text(["because it is cold"])
    table = downloaded(page, page.locator("#search").get_by_role("button", name="Download CSV"))
    assert b"We stay in,because it is cold" in table


@pytest.mark.parametrize(
    "headers, body, status",
    [
        ({}, b"{}", 200),
        ({"Origin": "http://localhost:1"}, b"{}", 403),
        ({"Origin": "null"}, b"{}", 403),
        ({"Sec-Fetch-Site": "cross-site"}, b"{}", 403),
        ({"Host": "elsewhere.invalid"}, b"{}", 403),
        ({}, b"{}" + b" " * 25_000_000, 400),
    ],
    ids=["own", "other origin", "no origin", "other site", "other host", "too large"],
)
def test_the_server_listens_on_loopback_and_answers_only_its_own_page(
    address, headers, body, status
):
    host, port = re.fullmatch(r"http://(.*):(\d+)/", address).groups()
    connection = http.client.HTTPConnection(host, int(port))
    connection.request("POST", "/api/start", body, headers)
    assert (host, connection.getresponse().status) == ("127.0.0.1", status)
    connection.close()


def test_a_gallery_counts_filters_fits_zooms_and_downloads(blank, cli, tmp_path):
    (tmp_path / "t.mrg").write_text(f"{deep_tree(90)}\n{DOGS}\n{SAID}\n")
    cli("draw", tmp_path / "t.mrg", "-o", tmp_path / "t.html")
    blank.goto((tmp_path / "t.html").as_uri())
    expect(blank.get_by_role("status")).to_have_text("3 trees")
    widths = [blank.locator("svg").first.bounding_box()["width"]]
    blank.get_by_role("button", name="Zoom in").first.click()
    assert widths[0] < 1280 < blank.locator("svg").first.bounding_box()["width"]
    blank.get_by_label("Filter").fill("parks")
    expect(blank.get_by_role("status")).to_have_text("1 of 3 trees")
    assert downloaded(blank, blank.get_by_text("Download these trees")).decode() == f"{DOGS}\n"


def test_a_derivation_opens_on_a_legend_and_keeps_the_top_of_the_stack_in_view(
    blank, cli, tmp_path
):
    (tmp_path / "t.mrg").write_text(f"{DOGS}\n{deep_tree(60)}\n")
    cli("trace", tmp_path / "t.mrg", "--tree", 2, "-o", tmp_path / "t.html")
    blank.goto((tmp_path / "t.html").as_uri())
    expect(blank.get_by_text("keeps the delimiter")).to_be_visible()
    blank.get_by_role("slider").fill("150")
    expect(blank.locator(".stack > *").last).to_be_in_viewport()


def test_scripts_keep_their_type_whatever_the_system_says():
    from spacy_delim.app.server import Page, make_app

    mimetypes.add_type("text/plain", ".js")  # as Windows's registry may
    make_app(Page("en_fast", None))
    assert mimetypes.guess_type("app.js")[0] == "text/javascript"
