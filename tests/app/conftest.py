import os
import re
import shutil
import subprocess

import pytest
from support import COMMAND, needs

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="package")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("scratch")


@pytest.fixture(scope="package")
def address(scratch):
    command = [*COMMAND, "serve", "--port", "0", "--no-browser"]
    settings = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, cwd=scratch, env=settings
    ) as server:
        yield next(found[0] for line in server.stderr if (found := re.search(r"http://\S+", line)))
        server.terminate()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    needs("chromium")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def blank(browser):
    context, faults = browser.new_context(viewport={"width": 1280, "height": 800}), []
    context.set_default_timeout(60_000)
    context.on("weberror", lambda fault: faults.append(fault.error))
    yield context.new_page()
    context.close()
    assert not faults


@pytest.fixture
def page(blank, address):
    asked = []
    blank.on("request", lambda request: asked.append(request.url))
    blank.goto(address)
    blank.locator("#sentences .picture").wait_for()
    yield blank
    assert all(url.startswith((address, "blob:", "data:")) for url in asked)
