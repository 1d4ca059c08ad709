"""Correcting trees in the page, and making figures of them."""

import io
import shutil
import socket
import threading
import zipfile
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from browsing import add, button, downloaded, expect, go_to, node, press, search, settle, show
from support import DOGS, SAID

from spacy_delim import Tree
from spacy_delim.ml.bundled import MODELS

FLAT = (
    "(S (NP (PRP I)) (VP (VBD saw) (NP (DT the) (NN man)) "
    "(PP (IN with) (NP (DT the) (NN telescope)))) (. .))"
)


def brackets(page, scope=None):
    settle(page)
    return downloaded(page, button(scope or page, "Brackets")).decode().strip()


def test_a_tree_is_corrected_with_the_mouse(page):
    show(page, FLAT)
    words = page.locator(".words span")
    words.nth(2).drag_to(words.nth(6))
    press(page, "Make a phrase")
    expect(node(page, "NP 2 7")).to_be_visible()
    assert brackets(page).startswith("(NP (NP (DT the) (NN man)) (PP")  # it is chosen, so saved
    node(page, "PP 4 7").click()
    page.get_by_label("Label", exact=True).fill("advp")
    press(page, "Relabel")
    expect(node(page, "ADVP 4 7")).to_be_visible()
    node(page, "NN 3 4").click()
    page.get_by_label("Label", exact=True).fill("NNP")
    press(page, "Change the tag")
    expect(node(page, "NNP 3 4")).to_be_visible()
    node(page, "NP 2 4").click()
    press(page, "Remove the phrase")
    assert "(NP (DT the) (NNP man) (ADVP (IN with)" in brackets(page)
    for _ in range(4):
        press(page, "Undo")
    assert brackets(page) == FLAT
    expect(button(page, "Undo")).to_be_disabled()
    press(page, "Redo")
    expect(node(page, "NP 2 7")).to_be_visible()


def test_a_tree_is_corrected_from_the_keyboard(page):
    def keys(*names):
        for name in names:
            page.keyboard.press(name)
            settle(page)

    show(page, FLAT)
    page.locator(".picture").focus()
    keys(*["ArrowRight"] * 3, *["Shift+ArrowRight"] * 4, "N", "P", "Enter")
    expect(node(page, "NP 2 7")).to_be_visible()
    keys("ArrowDown", "Delete")
    expect(node(page, "NP 2 4")).to_have_count(0)
    keys("Control+z", "ArrowRight", "ArrowUp", "Enter", "X", "Enter", "Escape")
    assert brackets(page).startswith("(S (X (PRP I)) (VP (VBD saw) (NP (NP (DT the) (NN man)) (PP")


def test_readings_differ_say_how_and_are_saved_or_taken(page):
    first = brackets(page)
    press(page, "Other readings")
    reading = page.locator(".reading").first
    expect(reading).to_be_in_viewport(ratio=0.9)
    expect(reading.locator(".differences")).to_contain_text("NP “the man with the telescope”")
    assert reading.locator("rect.moved").count() and " 0%" not in page.text_content(".readings")
    others = [brackets(page, own) for own in page.locator(".reading").all()]
    assert len({first, *others}) == 5
    node(reading, "PP 4 7").click()
    svg = ElementTree.fromstring(downloaded(page, button(reading, "SVG")))
    texts = [text.text for text in svg.iterfind(".//{*}text")]
    assert texts == ["PP", "IN", "with", "NP", "DT", "the", "NN", "telescope"]
    assert downloaded(page, button(reading, "PNG")).startswith(b"\x89PNG")
    latex = downloaded(page, button(reading, "LaTeX")).decode()
    assert Tree.from_latex(latex).words == ["with", "the", "telescope"]
    press(reading, "Take this reading")
    expect(page.locator(".badge")).to_be_visible()
    assert brackets(page) == others[0] and brackets(page, reading) == first


def test_brackets_are_drawn_with_their_traces_or_their_fault(page):
    show(page, "[S [NP the dog] [VP [V barks]]]")
    assert brackets(page) == "(S (NP (DT the) (NN dog)) (VP (V barks)))"
    show(page, DOGS[:-1])
    expect(page.get_by_role("alert")).to_contain_text("1 more “)”")
    show(page, "What did she buy?")
    expect(page.locator(".picture")).not_to_contain_text("*T*")
    page.get_by_label("Traces").first.check()
    expect(page.locator(".picture")).to_contain_text("*T*")
    assert "(-NONE- *T*-1)" in brackets(page)


def test_a_match_opens_marked_and_its_correction_changes_the_counts(page):
    add(page, gold_mrg=f"{DOGS}\n{SAID}")
    expect(button(page, "1 dependent clauses")).to_be_visible()
    search(page, "SBAR")
    press(page, "that we should buy tea and jam")
    dialog = page.get_by_role("dialog")
    marked = dialog.locator("g:has(> rect.match) > text")
    expect(marked).to_have_text("SBAR that we should buy tea and jam".split())
    node(dialog, "SBAR 4 11").click()
    press(dialog, "Remove the phrase")
    expect(page.locator("#found")).to_contain_text("0 matches")
    press(dialog, "Close")
    go_to(page, "Essays")
    settle(page)
    expect(button(page, "1 dependent clauses")).to_have_count(0)
    assert b"SBAR" not in downloaded(page, button(page, "Download trees"))


def test_a_match_at_the_far_end_of_a_wide_tree_opens_in_view(page):
    add(page, wide_mrg=f"(S {DOGS * 12} (NN needle))")
    search(page, "needle", by="words")
    press(page, "needle")
    expect(page.locator("dialog rect.match").last).to_be_in_viewport(ratio=0.99)


def test_the_least_certain_sentences_come_first_and_their_trees_are_downloaded(page):
    add(page, a_txt="It rains. The so of which than by went. We left.")
    go_to(page, "Correct")
    queue = page.locator("#queue")
    expect(queue.locator(".words")).to_have_text(["The so of which than by went."])
    press(queue, "Next")
    expect(queue).to_contain_text("2 of 3")
    settle(page)
    tree = downloaded(page, button(queue, "Brackets")).decode()
    press(queue, "It is right")
    expect(queue).to_contain_text("3 of 3")
    expect(queue.locator(".picture")).to_be_focused()
    expect(page.locator("#corrected")).to_have_text("1 corrected tree")
    assert downloaded(page, button(page, "Download them")).decode() == tree.replace("NP", "NP-SBJ")
    press(page, "List them")
    press(page, "Discard")
    expect(page.locator("#corrected")).to_have_text("0 corrected trees")


@pytest.fixture
def own_address():
    """A server in this process, so that the minutes of tuning can be left out."""
    import uvicorn

    from spacy_delim.app.server import Page, make_app

    listener = socket.create_server(("127.0.0.1", 0))
    server = uvicorn.Server(uvicorn.Config(make_app(Page("en_fast", None)), log_level="warning"))
    (thread := threading.Thread(target=server.run, args=[[listener]])).start()

    def stop():
        server.should_exit = True
        thread.join()

    yield f"http://127.0.0.1:{listener.getsockname()[1]}/", stop
    stop()


def test_a_model_is_tuned_stopped_used_downloaded_and_removed(blank, own_address, monkeypatch):
    pytest.importorskip("torch")
    from spacy_delim.training import tuning

    page, (address, stop) = blank, own_address
    may_end, calls = threading.Event(), []

    def tune(trees, output, model, log):
        calls.append((list(map(str, trees)), output, model))
        while not may_end.wait(0.02):
            log("Learning")
        shutil.copytree(MODELS / model, output)
        return SimpleNamespace(before=80.0, after=90.0, held_out=1, is_changed=True)

    page.goto(address)
    show(page, DOGS)
    press(page, "It is right")
    go_to(page, "Correct")
    press(page, "Tune a model from them")
    expect(page.locator("#tuning")).to_contain_text("at least 5")
    monkeypatch.setattr(tuning, "tune", tune)
    press(page, "Tune a model from them")
    expect(page.locator("#tuning")).to_contain_text("Tuning en_fast on 1 tree. Learning")
    press(page, "Stop tuning")
    expect(page.locator("#tuning")).to_have_text("Tuning was stopped.")
    may_end.set()
    press(page, "Tune a model from them")
    expect(page.locator("#tuning")).to_contain_text("90.0 F1 on 1 held-out tree, and en_fast 80.0")
    trees, folder, model = calls[-1]
    assert (trees, model) == ([DOGS], "en_fast")
    press(page, f"Go on with {folder.name}")
    expect(page.locator("#model")).to_have_value(folder.name)
    archive = downloaded(page, button(page, f"Download {folder.name}"))
    assert f"{folder.name}/model.json" in zipfile.ZipFile(io.BytesIO(archive)).namelist()
    go_to(page, "Trees")
    show(page, "Cats sleep.")
    expect(node(page, "NP 0 1")).to_be_visible()
    stop()
    assert not folder.parent.exists()
