"""What a user does in the local page, for the tests that run Chromium."""

import csv
import io
from pathlib import Path

import pytest

expect = pytest.importorskip("playwright.sync_api").expect
pytest.importorskip("uvicorn")
expect.set_options(timeout=60_000)

ESSAYS = "id,level,text\n1,A2,It rains. We stay in because it is cold.\n2,B1,<b>Dogs</b> bark.\n"


def go_to(page, screen):
    page.get_by_role("navigation").get_by_role("link", name=screen).click()


def add(page, **files):
    go_to(page, "Essays")
    given = [
        {
            "name": name.replace("_", "."),
            "mimeType": "",
            "buffer": data.encode() if isinstance(data, str) else data,
        }
        for name, data in files.items()
    ]
    page.set_input_files("#files", given)


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True).first


def press(scope, name):
    button(scope, name).click()


def downloaded(page, button):
    with page.expect_download() as started:
        button.click()
    return Path(started.value.path()).read_bytes()


def downloaded_rows(page):
    table = downloaded(page, button(page, "Download CSV")).decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(table)))


def settle(page):
    """Wait until all that is on the screen is current."""
    page.evaluate("new Promise(requestAnimationFrame)")
    expect(page.locator("[aria-busy=true]:visible")).to_have_count(0)
    expect(page.locator("#activity")).to_have_text("")


def show(page, text):
    page.locator("#text").fill(text)
    press(page, "Show trees")
    settle(page)


def node(scope, place):
    """By its label, its first word and one past its last, as in "NP 0 2"."""
    return scope.locator(f'rect.node[data-node="{place}"]:visible').first


def search(page, query, by="a Tregex pattern"):
    go_to(page, "Search")
    page.get_by_role("radio", name=by).check()
    page.locator("#pattern").fill(query)
    page.locator("#pattern").press("Enter")
