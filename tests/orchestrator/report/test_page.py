"""The HTML report, in Chromium."""

import os
import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright
from support import ARENA, framework_folder, run
from support.live import gateway, post
from support.protocols import request
from support.reports import arena, multiplied

from arena.frameworks import built_in_names
from arena.report.page import write_html
from arena.report.run_report import RunReport
from arena.store import read_run

pytestmark = pytest.mark.browser
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert chromium, "Install Chromium (.ci/browser does, on Debian), or name it in CHROMIUM."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a run's page offline. It must load nothing else, and log no error."""
    contexts, troubles = [], []

    def open_page(folder, **options):
        path = tmp_path / "report.html"
        with read_run(folder) as store:
            write_html(RunReport(store), path)
        contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        page.on("console", lambda message: troubles.append(message.text))
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("request", lambda request: request.is_navigation_request() or troubles.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert troubles == []


def requests_of(run, framework, item):
    with read_run(run.folder) as store:
        score = next(s for s in store.scores() if (s.framework, s.item) == (framework, item))
        return [exchange.request.decode() for exchange in store.evidence(score)[0].exchanges]


def test_a_headline_figure_leads_to_the_very_request(visit, pair):
    page, trial = visit(pair.folder), pair.select(framework="wordy", arena="tool_use")[0]
    page.locator("#headline tr", has_text="wordy").locator("td a").first.click()
    page.get_by_role("link", name=f"tool_use/{trial['item']}").click()
    expect(page.locator("dialog .block.ending").last).to_contain_text(trial["answer"])
    page.get_by_role("link", name="raw", exact=True).last.click()
    page.get_by_label("Shown").select_option("exact")
    expect(page.locator("#raw")).to_have_js_property(
        "textContent", requests_of(pair, "wordy", trial["item"])[-1]
    )


def test_the_diff_shows_only_what_differs(visit, pair):
    page = visit(pair.folder)
    page.locator("#faults td.silent a").click()
    expect(page.locator("#subject")).to_have_text("wordy on resilience/res-11")
    page.get_by_role("link", name="Diff").click()
    expect(page.locator("#diff ins")).to_have_text([re.compile("Think hard")])
    expect(page.locator("#diff del")).to_have_count(1)


def test_every_link_leads_to_trials_and_every_arena_figure_is_a_link(visit, pair):
    page = visit(pair.folder)
    for section in ("cost", "faults", "capabilities", "growth", "delegation", "retries"):
        expect(page.locator(f"#{section} a").first).to_be_visible()
    assert page.locator("#arenas td:not(:has(a))").filter(has_text=re.compile(r"\S")).count() == 0
    dead = page.evaluate("""async () => {
        const dead = [];
        for (const hash of new Set([...document.querySelectorAll('main a')].map((link) => link.hash))) {
            history.replaceState(null, "", hash);
            await route();
            if (document.getElementById("subject").textContent === "0 trials") dead.push(hash);
        }
        return dead;
    }""")
    assert dead == []


def test_a_cell_of_an_arenas_matrix_leads_to_its_own_item(visit, pair):
    page = visit(pair.folder)
    page.locator("summary", has_text="resilience").click()
    page.get_by_role("region", name="resilience: outcomes").get_by_role("link", name="S", exact=True).click()
    expect(page.locator("#subject")).to_have_text("wordy on resilience/res-11")


def test_the_keyboard_reaches_a_trial_and_comes_back(visit, pair):
    page = visit(pair.folder)
    figure = page.locator("#faults td.silent a")
    for _ in range(40):
        page.keyboard.press("Tab")
        if figure.evaluate("link => link === document.activeElement"):
            break
    page.keyboard.press("Enter")
    expect(page.locator("#subject")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_be_hidden()
    expect(figure).to_be_focused()
    page.wait_for_url(re.compile(r"\.html$"))
    page.keyboard.press("Enter")
    expect(page.locator("dialog")).to_be_visible()


def test_nothing_but_a_table_scrolls_sideways_on_a_phone(visit, pair):
    page = visit(pair.folder, viewport={"width": 360, "height": 740})
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.locator("#faults td.silent a").click()
    expect(page.locator("dialog .block").first).to_be_visible()
    assert page.locator("dialog").evaluate("dialog => dialog.scrollWidth") <= 360


def luminance(colour):
    channels = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return sum(weight * channel for weight, channel in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_the_contrast_of_wcag_aa(visit, pair, scheme):
    page = visit(pair.folder, color_scheme=scheme)
    pairs = page.evaluate("""() => [...document.querySelectorAll("main :is(a, td, th, p)")].map((text) => {
        let behind = text;
        while (getComputedStyle(behind).backgroundColor === "rgba(0, 0, 0, 0)") behind = behind.parentElement;
        return [getComputedStyle(text).color, getComputedStyle(behind).backgroundColor];
    })""")
    assert (luminance(pairs[0][1]) < 0.5) == (scheme == "dark")
    for colours in set(map(tuple, pairs)):
        darker, lighter = sorted(map(luminance, colours))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, colours


def test_captured_text_stays_text(visit, hostile):
    page = visit(hostile.folder)
    expect(page.locator("#faults tbody th")).to_contain_text("</script><img")
    page.locator("#faults td a").first.click()
    for tab, shown in (
        ("Conversation", "\\u001b[2J \\u202e"),
        ("Raw request", "<img src=x"),
        ("Diff", "same"),
    ):
        page.get_by_role("link", name=tab, exact=True).click()
        expect(page.locator("#view")).to_contain_text(shown)
        assert page.locator("img").count() == 0
    assert page.title().startswith("wirearena")


def test_a_clients_traffic_can_be_read(visit, served):
    page = visit(served("Hello.", "And again."))
    page.locator("#arenas td a").first.click()
    page.get_by_role("link", name="traffic/all").click()
    expect(page.locator("dialog .block.sent").last).to_contain_text("And again.")
    page.get_by_role("button", name="Close").click()
    page.get_by_role("link", name="Hello.", exact=True).first.click()
    expect(page.locator("dialog .block.sent")).to_contain_text(["Hello."])
    expect(page.locator("dialog")).not_to_contain_text("And again.")


def test_evidence_that_does_not_fit_is_left_to_a_command_that_works(visit, pair, monkeypatch):
    monkeypatch.setattr("arena.report.page.FULL_PAGE", 0)
    page = visit(pair.folder)
    expect(page.locator("#headline")).to_contain_text("holds the exchanges of 0 trials")
    page.locator("#faults td.silent a").click()
    _, show, _, *arguments = page.locator("dialog code").last.text_content().split()
    assert "Request 1" in arena(show, pair.folder, *arguments).stdout


def test_a_run_of_100_000_trials_gives_a_small_page_that_opens(visit, hostile, tmp_path):
    page = visit(multiplied(hostile.folder, tmp_path / "run", repeats=25_000))
    assert (tmp_path / "report.html").stat().st_size < 5e6
    expect(page.locator("#headline")).to_contain_text("25000/50000")
    page.locator("#faults td a").first.click()
    expect(page.locator("#view")).to_contain_text("of the run's 100,000 trials")
    page.locator("#view tbody a").first.click()
    expect(page.locator("dialog .block.reply")).to_be_visible()


def test_the_matrix_shows_as_many_frameworks_as_there_are_at_1280_pixels(visit, tmp_path):
    copies = [framework_folder(tmp_path / f"{name}_x") for name in built_in_names()]
    done = run(tmp_path / "run", frameworks=copies, items=["odd-text-length", "odd-reasoning"])
    page = visit(done.folder, viewport={"width": 1280, "height": 800})
    heads = page.locator("#faults table").first.locator("thead th")
    assert heads.count() > len(copies)
    last = heads.last.bounding_box()
    assert last["x"] + last["width"] <= 1280
    assert page.evaluate("document.documentElement.scrollWidth") <= 1280


def test_view_follows_a_recording_as_it_grows(browser, tmp_path):
    def ask(text):
        assert post(url, body=request("chat", [{"role": "user", "content": text}])).status == 200

    with gateway(tmp_path / "run", "mock") as url, browser.new_context() as context:
        ask("The first question")
        with subprocess.Popen([*ARENA, "view", tmp_path / "run"], stdout=subprocess.PIPE, text=True) as view:
            try:
                page, address = context.new_page(), view.stdout.readline().split()[-1]
                page.goto(address)
                expect(page.locator("body")).to_contain_text("The first question")
                ask("<b id=bold>The second</b>")
                expect(page.locator("body")).to_contain_text("<b id=bold>The second</b>")
                assert page.locator("#bold").count() == 0
                assert address.startswith("http://127.0.0.1:")
                assert context.request.get(address, headers={"host": "other.example:80"}).status == 403
            finally:
                view.terminate()
