"""The page shows one true state: nothing stale, nothing lost, nothing miscounted or out of view."""

import re

from browsing import (
    ESSAYS,
    add,
    button,
    downloaded,
    downloaded_rows,
    expect,
    go_to,
    node,
    press,
    search,
    settle,
    show,
)
from support import DOGS, SAID

LONG = (
    "The committee, which had met on three occasions during the long winter, decided after much "
    "debate that the old bridge over the river should be closed until the engineers who had been "
    "asked to inspect it could say whether it was safe for the children of the village to cross."
)


def hold(page, path, text):
    """Keep back the requests that have this text in them."""
    held = []
    page.route(
        f"**/api/{path}?*",
        lambda route: held.append(route) if text in route.request.post_data else route.continue_(),
    )
    return held


def test_a_slow_parse_or_search_shows_as_work_and_gives_way_to_a_later_one(page):
    hold(page, "parse", "Slow")
    page.locator("#text").fill("Slow cats sleep.")
    press(page, "Show trees")
    expect(page.locator("#activity")).to_have_text("Working…")
    expect(page.locator("#sentences")).to_have_attribute("aria-busy", "true")
    with page.expect_event("requestfailed", lambda request: "Slow" in request.post_data):
        show(page, "Dogs bark.")
    expect(page.locator(".words")).to_have_text(["Dogs bark."])

    add(page, gold_mrg=SAID)
    search(page, "MD")
    expect(page.locator("td.column-match")).to_have_text(["should"])
    hold(page, "table", "SBAR")
    search(page, "SBAR")
    expect(button(page, "Download CSV")).to_be_disabled()
    with page.expect_event("requestfailed", lambda request: '"SBAR"' in request.post_data):
        search(page, "JJ")
    expect(page.locator("td.column-match")).to_have_text(["old"])
    page.locator("#pattern").fill("NN")  # typed, but not searched for
    assert [row["match"] for row in downloaded_rows(page)] == ["old"]


def test_results_follow_the_files_and_the_model(page):
    add(page, a_txt=LONG)
    search(page, "bridge", by="words")
    expect(page.locator("#found")).to_contain_text("1 match for bridge, in 1 essay")
    add(page, b_txt="The bridge fell.")
    go_to(page, "Search")
    expect(page.locator("#found")).to_contain_text("2 matches for bridge, in 2 essays")

    go_to(page, "Correct")
    expect(page.locator("#queue .words")).to_contain_text("The committee")
    before = node(page, "S 0 53").text_content()
    with page.expect_response(lambda response: "en_accurate" in response.request.post_data):
        page.select_option("#model", "en_accurate")
    settle(page)
    expect(node(page, "S 0 53")).not_to_have_text(before)  # its confidence is the other model's

    go_to(page, "Essays")
    press(page, "Remove b.txt")
    expect(page.locator("#measures tbody th")).to_have_text(["a.txt"])
    press(page, "Remove all")
    go_to(page, "Search")
    expect(page.locator("#found")).to_contain_text("There are no essays")
    expect(page.locator("#matches")).to_have_count(0)


def test_a_study_outlasts_reload_back_and_more_tabs_which_all_agree(page, address):
    show(page, "Dogs bark.")
    add(page, essays_csv=ESSAYS)
    page.select_option("#group", "level")
    settle(page)
    page.reload()
    expect(page.locator("#plot")).to_contain_text("A2 (1)")
    page.goto("about:blank")
    page.go_back()
    expect(page.locator("#measures tbody tr")).to_have_count(2)
    for _ in range(3):
        (tab := page.context.new_page()).goto(address)
        expect(tab.locator(".words")).to_have_text(["Dogs bark."])
    add(tab, gold_mrg=SAID)
    expect(page.locator("#measures tbody tr")).to_have_count(3)


def test_zoom_keeps_the_place_and_its_buttons_and_outlasts_a_ticked_box(page):
    show(page, LONG)
    picture, zoom_in = page.locator(".picture").first, button(page, "Zoom in")
    middle = "box => (box.scrollLeft + box.clientWidth / 2) / box.scrollWidth"
    place = zoom_in.bounding_box()
    zoom_in.click(click_count=2)
    picture.evaluate("box => box.scrollTo(200, 0)")
    before = picture.evaluate(middle)
    zoom_in.click()
    assert abs(picture.evaluate(middle) - before) < 0.01 and zoom_in.bounding_box() == place
    size = node(page, "DT 0 1").bounding_box()["height"]
    press(page, "Other readings")
    expect(page.locator(".reading")).to_have_count(4)
    page.get_by_label("Function tags").first.check()
    settle(page)
    expect(page.locator(".reading").first).to_contain_text("NP-SBJ")
    assert abs(node(page, "DT 0 1").bounding_box()["height"] - size) < 0.1

    press(page, "Step by step")
    for step in ("40", "150", "230"):
        page.get_by_role("slider").fill(step)
        expect(page.locator(".stack > *").last).to_be_in_viewport(ratio=0.95)
        expect(page.get_by_role("slider")).to_be_in_viewport()


def test_a_mistyped_count_is_told_in_view_and_hides_no_table(page):
    add(page, essays_csv=ESSAYS)
    page.get_by_text("Your own counts").click()
    page.locator("#patterns").fill("modals = MD <")
    press(page, "Add them")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    press(page, "Remove all")
    add(page, gold_mrg=SAID)
    expect(page.locator("#measures tbody th")).to_have_text(["gold.mrg"])
    page.locator("#patterns").fill("modals = MD")
    press(page, "Add them")
    expect(button(page, "1 modals")).to_be_attached()


def test_a_refusal_shows_in_the_window_however_far_down_the_page_is(page):
    show(page, "Dogs bark. Cats sleep. Birds sing. Fish swim.")
    last = page.locator(".sentence").last
    node(last, "S 0 3").click()
    press(last, "Remove the phrase")
    expect(page.get_by_role("alert")).to_contain_text("The top phrase holds the tree together")
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    expect(page.locator("#text")).not_to_be_in_viewport()


def test_files_count_once_and_folders_and_untidy_columns_make_groups(page, tmp_path):
    for name, text in {"A2/1.txt": "It rains.", "B1/1.txt": "We left.", "B1/.x": ""}.items():
        (tmp_path / "essays" / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / "essays" / name).write_text(text)
    go_to(page, "Essays")
    devtools = page.context.new_cdp_session(page)
    dragged = {"items": [], "files": [str(tmp_path / "essays")], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": kind, "x": 99, "y": 99, "data": dragged})
    page.select_option("#group", "folder")
    expect(page.locator("#plot")).to_contain_text(re.compile(r"A2 \(1\).*B1 \(1\)"))
    page.set_input_files("#folder", tmp_path / "essays")
    expect(page.get_by_role("alert")).to_contain_text("2 of these files were here already")
    expect(page.locator("#status")).to_have_text("2 essays, 6 tokens.")

    press(page, "Remove all")
    add(page, a_csv="Level,text\nB1,It rains.\n", b_csv='level,text\n"B1 ",We left.\nb1,Go on.\n')
    expect(page.locator("#group option")).to_have_text(["nothing", "file", "Level"])
    page.select_option("#group", "Level")
    expect(page.locator("#plot")).to_contain_text("B1 (3)")


def test_the_plot_has_every_essay_names_each_and_is_saved(page):
    rows = "".join(f"s{i},It rains.\n" for i in range(2100))
    add(page, many_csv=f"id,text\n{rows}<last>,We stay in because it is cold.\n")
    expect(page.locator("#plot circle")).to_have_count(2101)
    page.locator("#plot circle").last.click()
    expect(page.locator("#dot")).to_have_text("<last> (many.csv, row 2102): MLT 7")
    expect(page.locator("tr.pointed th")).to_have_text("<last> (many.csv, row 2102)")
    svg = downloaded(page, button(page, "Save the plot as SVG"))
    assert svg.count(b"<circle") == 2101 and b"&lt;last&gt;" in svg
    assert downloaded(page, button(page, "Save the plot as PNG")).startswith(b"\x89PNG")
    page.locator("tr.pointed").get_by_role("button", name="1 dependent clauses").click()
    expect(page.get_by_role("dialog")).to_contain_text("<last> (many.csv, row 2102): dependent")


def test_a_wide_table_keeps_the_match_and_the_essays_name_in_view(page):
    header = ",".join(f"a_long_column_{i}" for i in range(20))
    add(page, wide_csv=f'{header},text\n{"some value," * 20}"{LONG}"\n')
    page.locator("#measures").evaluate("box => box.scrollTo(box.scrollWidth, 0)")
    expect(page.locator("#measures tbody th")).to_be_in_viewport(ratio=0.99)
    search(page, "the old bridge", by="words")
    expect(page.locator("td.column-match")).to_be_in_viewport(ratio=0.99)
    expect(page.locator("#matches tbody th")).to_be_in_viewport(ratio=0.99)


def test_np_finds_subjects_and_constructions_are_those_that_the_table_counts(page):
    show(page, DOGS.replace("(S (NP", "(S (NP-SBJ"))
    page.get_by_label("Function tags").first.check()
    page.get_by_label("Triangles over").first.fill("NP")
    expect(page.locator(".picture")).to_contain_text("Dogs in parks")

    text = (
        "The man who left was seen. I know the town where we met. "
        "The book she wrote sold well. We recall the day when it was built."
    )
    add(page, a_txt=text)
    page.get_by_label("Passives, clauses and modifiers").check()
    expect(button(page, "4 relative clauses")).to_be_attached()
    go_to(page, "Search")
    press(page, "relative clauses")
    expect(page.locator("#found")).to_contain_text("4 matches for relative clauses")
    page.select_option("#construction", "passives")
    expect(page.locator("td.column-match")).to_have_text(["seen", "built"])
    press(page, "subjects and verbs")
    expect(page.locator("td.column-subject").first).to_have_text("The man who left")
    expect(page.locator("#search").get_by_label("Function tags")).not_to_be_checked()
    page.locator("#search").get_by_label("Function tags").check()
    search(page, "NP < (PRP < I)")
    expect(page.locator("td.column-label")).to_have_text(["NP-SBJ"])
    page.locator("#search").get_by_label("Exact labels").check()
    expect(page.locator("#found")).to_contain_text("0 matches")


def test_a_file_can_be_called_plain_text_and_no_message_names_an_option(page):
    add(
        page,
        a_txt="We use \\emph{stress} here.",
        b_csv="id,essay\n1,It rains.\n",
        c_txt=b"\x81\x8d\x8f It rains \x90\x9d.",
    )
    messages = page.locator("#messages")
    expect(messages.locator(".error")).to_have_count(3)
    assert "--" not in messages.text_content()
    messages.locator("li", has_text="a.txt").get_by_label("Read as").select_option("plain text")
    expect(page.locator("#measures tbody th")).to_have_text(["a.txt"])
    messages.get_by_label("Column").fill("essay")
    page.keyboard.press("Enter")
    expect(page.locator("#measures tbody th")).to_have_text(["a.txt", "1 (b.csv, row 2)"])
