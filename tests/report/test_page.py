"""The page of the made-up run, in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")


@pytest.fixture(scope="module")
def tab():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])
        tab = browser.new_page(offline=True)
        tab.set_default_timeout(180_000)  # Other tests may be training beside it.
        yield tab


@pytest.fixture
def page(tab, reported, tmp_path):
    """Alone in a folder, and offline. Any request or error fails the test."""
    address, problems = (tmp_path / "report.html").as_uri(), []
    shutil.copy(reported / "reports/toy/report.html", tmp_path)

    def asked(request):
        if not request.url.startswith((address, "data:")):
            problems.append(request.url)

    listeners = {"request": asked, "console": lambda message: problems.append(message.text)}
    listeners["pageerror"] = lambda error: problems.append(error.message)
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.goto(address)
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not problems


def test_every_figure_draws_and_nothing_overflows(page, folder):
    widths = page.locator("#yelp-small img").evaluate_all("images => images.map(image => image.naturalWidth)")
    assert len(widths) == len(list(folder.glob("figures/*.svg")))
    assert all(widths)
    assert {"tradeoff", "fan", "speed", "training"} == {file.stem.split("-")[0] for file in folder.glob("figures/*")}
    for width in (360, 1400):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_column_sorts_best_first_then_back_with_blanks_last(page):
    table = page.locator("#yelp-small table.sortable").first
    names = table.locator("thead th").all_inner_texts()

    def sort(name):
        table.locator("thead button").nth(names.index(name)).click()
        texts = table.locator(f"tbody tr > :nth-child({names.index(name) + 1})").all_inner_texts()
        assert texts[-1] == ""
        return [float(text.split()[0]) for text in texts[: texts.index("")]]

    values = sort("acc ↑")
    assert values == sorted(values, reverse=True)
    assert sort("acc ↑") == sorted(values)
    assert (values := sort("ppl_gru ↓")) == sorted(values)


def test_a_search_finds_a_sentence_and_marks_its_changes(page, hostile):
    explorer = page.locator("#yelp-small .explorer")
    explorer.get_by_role("searchbox").fill("DISH 17")
    assert explorer.locator(".count").inner_text() == "2 of 40 sentences"
    explorer.get_by_role("button", name="was good").click()
    rows = explorer.locator(".outputs tr")
    assert rows.count() == 1 + 11
    assert rows.first.locator("td").last.inner_text() == f"{hostile} dish 17 was good today ."
    human, copy = (rows.filter(has=page.locator("th", has_text=name)) for name in ("human", "copy"))
    assert [human.locator(tag).all_inner_texts() for tag in ("del", "ins")] == [["good"], ["bad"]]
    assert (copy.locator("th").inner_text(), copy.locator("del, ins").count()) == ("copy ✗", 0)
    explorer.get_by_role("searchbox").fill("(nowhere")
    assert (explorer.locator(".count").inner_text(), rows.count()) == ("0 of 40 sentences", 0)


def test_corpus_text_stays_text_and_each_corpus_has_a_tab(page, hostile):
    assert page.locator("img[src=x], b").count() == 0
    assert page.locator("#yelp-small .scroll td", has_text=hostile).count() > 10
    assert "made up" in page.locator(".summary:visible").inner_text()
    page.get_by_role("link", name="paradetox").click()
    page.locator("#yelp-small").wait_for(state="hidden")
    assert "restyle bench" in page.locator("article:visible").inner_text()
