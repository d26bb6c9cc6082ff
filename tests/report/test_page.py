"""The page of the made-up run, in headless Chromium."""

import io
import re
import shutil
from datetime import date

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from restyle.core.storage import read_json
from restyle.metrics.metric import read_runs
from support import run

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PATIENCE = 60_000  # Other tests may be training beside these.
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")


@pytest.fixture(scope="module")
def tab(reported, tmp_path_factory):
    """With the page alone in a folder, and offline. One tab serves every test, as loading takes the most time."""
    alone = tmp_path_factory.mktemp("alone") / "report.html"
    shutil.copy(reported / "reports/toy/report.html", alone)
    problems = []
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
        tab = browser.new_page(offline=True, permissions=["clipboard-read", "clipboard-write"])
        tab.set_default_timeout(PATIENCE)
        expect.set_options(timeout=PATIENCE)
        tab.on("request", lambda asked: asked.url.startswith((alone.as_uri(), "data:")) or problems.append(asked.url))
        tab.on("console", lambda message: problems.append(message.text))
        tab.on("pageerror", lambda error: problems.append(error.message))
        tab.goto(alone.as_uri())
        yield tab, problems


@pytest.fixture
def page(tab):
    """With nothing chosen. Any request or error fails the test."""
    page, problems = tab
    page.set_viewport_size({"width": 1300, "height": 800})
    go(page, "yelp-small.main")
    yield page
    found, problems[:] = list(problems), []
    assert not found


def go(page, place):
    page.evaluate(
        """place => location.hash === place || new Promise(done => {
            addEventListener("hashchange", () => done(true), {once: true});
            location.hash = place;
        })""",
        f"#{place}",
    )


def table(page, name):
    return page.locator(f"#yelp-small [data-table={name}]")


def section(page, name):
    return page.locator(f"[id='yelp-small.{name}']")


def choose(part, **values):
    for name, value in values.items():
        part.locator(f"[name={name}]").select_option(value)


def download(page, link):
    with page.expect_download() as started:
        link.click()
    return started.value.suggested_filename, started.value.path().read_text(encoding="utf-8")


def listed(page):
    """The places of the listed sentences in the test set."""
    return section(page, "outputs").locator(".matches button").evaluate_all("all => all.map(each => each.value - 1)")


def test_it_opens_with_the_winner_the_data_and_the_caveat(page):
    go(page, "yelp-small")
    result, data, caveat, others = page.locator("#yelp-small > .summary dd").all_inner_texts()
    assert result.startswith("The best system is edit-search, trained here. Its overall score is")
    assert re.search(r"clearly ahead of .*DualRL \([\d.]+, the best released\)", result)
    assert "120 negative or positive test sentences" in data
    assert "made up" in caveat
    assert "overall correlates with people's ratings at 0.50 to 0.60" in caveat
    assert "mean of 2 seeds" in others
    expect(page.locator("h1")).to_be_in_viewport()
    expect(page.locator("#yelp-small > .summary")).to_be_in_viewport(ratio=1)


def test_each_column_and_system_is_explained_where_it_stands(page):
    scores = ", ".join(f"#yelp-small [data-table={name}]" for name in ("results", "ma-li", "fan-automatic", "speed"))
    assert page.locator(scores).locator("thead th:not(:first-child):not(:has(.term))").count() == 0
    assert page.locator(scores).locator("tbody th:not(:has(.term))").all_inner_texts() == ["not in the table"]
    explanation = page.locator("#explanation")
    for name, heading, words in (("ma-li", "PPL", "a GRU"), ("fan-automatic", "PPL", "a 5-gram")):
        table(page, name).get_by_label(f"Explain {heading}").click()
        assert f"Judged by {words}" in explanation.inner_text()
    table(page, "headline").get_by_role("button", name="append").click()
    assert "followed by the words" in explanation.inner_text()
    expect(explanation).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")
    assert explanation.is_hidden()


def test_any_two_systems_are_compared_either_way_round(page, findings):
    part = section(page, "tests")

    def compared(a, b):
        choose(part, a=a, b=b)
        rows = part.locator("tbody tr").evaluate_all("rows => rows.map(row => [...row.cells].map(c => c.textContent))")
        return {name.split()[0]: cells for name, *cells in rows}

    tests = findings.tests.query("system == 'edit' and rival == 'nar'").set_index("column")
    gap, low, high = (f"{value:.1f}" for value in tests.loc["acc", ["difference", "low", "high"]])
    forwards, backwards = compared("edit", "nar"), compared("nar", "edit")
    assert forwards["acc"][:3] == ["better", f"+{gap} [{low}, {high}]", "< 0.001"]
    assert backwards["acc"][:3] == ["worse", f"−{gap} [−{high}, −{low}]", "< 0.001"]
    assert (forwards["ppl_gru"][0], forwards["ppl_gru"][1][0]) == ("better", "−")
    assert compared("edit", "ar")["acc"][:2] == ["no clear difference", "0.0 [0.0, 0.0]"]  # They are made alike.
    assert compared("ChatGPT", "copy")["overall"][0] == "better"
    assert not compared("copy", "copy")

    compared("nar", "edit")
    name, text = download(page, part.get_by_role("link", name="CSV"))
    row = pd.read_csv(io.StringIO(text)).set_index("column").loc["acc"]
    assert (name, row["difference"], row["verdict"]) == ("yelp-small-nar-against-edit.csv", -float(gap), "worse")
    assert row["nar sd"] == pytest.approx(findings.measured().loc["nar", "acc_sd"], abs=0.051)
    latex = download(page, part.get_by_role("link", name="LaTeX"))[1]
    assert latex.isascii()
    assert rf"& $-${gap} & [$-${high}, $-${low}] & $<$ 0.001 & worse \\" in latex
    assert r"ppl\_gru $\downarrow$ &" in latex


def test_tables_and_figures_download_as_the_reports_own_files(page, folder):
    for label, suffix in (("LaTeX", "tex"), ("CSV", "csv")):
        found = download(page, table(page, "fan-examples").get_by_role("link", name=label))
        assert found == (f"yelp-small-fan-examples.{suffix}", (folder / f"tables/fan-examples.{suffix}").read_text())
    name, svg = download(page, section(page, "speed").get_by_role("link", name="SVG").first)
    assert svg == (folder / "figures" / name.removeprefix("yelp-small-")).read_text()
    offered = page.locator("#yelp-small a[download][href]").evaluate_all("links => links.map(link => link.download)")
    files = {f"yelp-small-{file.name}" for part in ("tables", "figures") for file in (folder / part).iterdir()}
    assert files <= set(offered)
    assert all(page.locator("#yelp-small img").evaluate_all("images => images.map(image => image.naturalWidth)"))


def test_it_says_how_to_repeat_the_run(page, reported):
    part, commit = section(page, "repeat"), run("git", "rev-parse", "HEAD", cwd=reported).stdout.strip()
    assert part.locator(".command").inner_text().startswith(f"git checkout {commit}\n")
    assert abs(date.fromisoformat(part.locator("time").inner_text()) - date.today()).days <= 1
    assert download(page, part.get_by_role("link")) == ("params.yaml", (reported / "params.yaml").read_text())


def test_the_agreement_with_people_is_there(page):
    headings = table(page, "agreement-sentence").locator("thead th").all_inner_texts()
    assert headings[1:3] == ["overall, Mir et al. (2019)", "overall, Dale et al. (2021)"]
    assert table(page, "agreement-sentence").locator("tbody th").all_inner_texts() == ["overall", "acc"]
    cells = table(page, "agreement-system").locator("tbody td")
    assert cells.all_text_contents() == ["0.50 [0.40, 0.60]", "0.30 [0.20, 0.40]"]
    assert table(page, "agreement-system").locator(".best").all_text_contents() == ["0.50 [0.40, 0.60]"]


def test_a_column_sorts_best_first_then_back_with_blanks_last(page):
    part = table(page, "results")
    before = part.locator("tbody th").all_inner_texts()

    def sort(name):
        heading = part.locator(f"[data-key={name}]")
        heading.locator(".sort").click()
        texts = part.locator(f"tbody tr > :nth-child({heading.evaluate('th => th.cellIndex') + 1})").all_inner_texts()
        return [float(text.split()[0]) for text in texts[: texts.index("")]], texts[-1]

    values, last = sort("ppl_gru")
    assert (values, last) == (sorted(values), "")
    values, last = sort("acc")
    assert (values, last) == (sorted(values, reverse=True), "")
    assert sort("acc") == (sorted(values), "")
    sort("acc")
    assert part.locator("tbody th").all_inner_texts() == before


def test_every_match_is_listed_and_a_phrase_is_kept_together(page):
    part = section(page, "outputs")
    assert listed(page) == list(range(120))
    part.locator("[name=in]").select_option("source")
    for query, places in (("WAS 17 dish", [17, 77]), ("“17  was GOOD”", [77]), ('"was 17" (nowhere', [])):
        part.get_by_role("searchbox").fill(query)
        expect(part.locator(".count")).to_have_text(f"{len(places)} of 120 sentences")
        assert listed(page) == places
    assert part.locator(".outputs > *").count() == 0
    go(page, 'yelp-small.outputs?q="17+was+good"')
    assert listed(page) == [77, 17]  # The source of one, and then the outputs of the other.
    assert part.get_by_text("matches the search").count() == 0
    part.locator(".matches button").last.click()
    found = part.locator(".outputs > *", has_text="matches the search").all_text_contents()
    assert {"17 was good" in text for text in found} == {True}


def test_sentences_are_filtered_by_two_systems_and_sorted_by_their_scores(page, reported, folder):
    part, sentences = section(page, "outputs"), read_json(folder / "sentences.json")
    choose(part, a="latent", b="nar", show="differ")
    differing = [place for place, each in enumerate(sentences) if each["outputs"]["latent"] != each["outputs"]["nar"]]
    assert listed(page) == differing
    choose(part, show="b-only", direction="positive → negative")
    assert listed(page) == [place for place in differing if place >= 60 and "latent" in sentences[place]["missed"]]

    first_seeds = reported.glob("data/toy/_scores/yelp-small/*-s1.jsonl")
    runs = {each.system: each for file in first_seeds for each in read_runs(file)}
    ours, theirs = ([round(value) for value, _ in runs[name].statistics["overall"]] for name in ("latent", "nar"))
    choose(part, show="", direction="", by="overall")
    assert [ours[place] for place in listed(page)] == sorted(ours)
    choose(part, order="above")
    gaps = [ours[place] - theirs[place] for place in listed(page)]
    assert gaps == sorted(gaps, reverse=True)
    assert part.locator(".chosen .facts").first.inner_text().split()[:2] == ["overall", str(ours[listed(page)[0]])]
    choose(part, a="human", order="")
    assert listed(page)[-2:] == [0, 60]  # They have no reference, and so no score.


def test_changes_are_marked_and_an_output_is_copied_alone(page, hostile):
    go(page, "yelp-small.outputs?a=human&b=copy&sentence=77")
    part = section(page, "outputs")
    part.locator(".matches [aria-current]").press("ArrowDown")
    expect(part.locator(".source .text")).to_have_text(f"{hostile} dish 17 was good today .")
    human, copy = part.locator(".chosen").all()
    assert (human.locator("del").get_attribute("data-words"), human.locator("ins").inner_text()) == ("good", "bad")
    assert human.locator("del").bounding_box()["width"] > 10
    assert (copy.locator(".name").inner_text(), copy.locator("del, ins").count()) == ("copy ✗", 0)

    output = f"{hostile} dish 17 was bad today ."
    human.get_by_role("button", name="Copy").click()
    expect(human.locator(".copy")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == output
    page.evaluate("navigator.clipboard.writeText('')")
    human.locator(".text").select_text()
    page.keyboard.press("ControlOrMeta+C")
    assert page.evaluate("navigator.clipboard.readText()").strip() == output


def test_the_address_keeps_what_was_chosen(page):
    part, results = section(page, "outputs"), table(page, "results")

    def seen():
        values = page.locator("#yelp-small .controls [name]").evaluate_all("all => all.map(each => each.value)")
        return values, listed(page), results.locator("tbody th").all_inner_texts(), part.locator(".source").inner_text()

    usual = seen()
    results.locator("[data-key=bleu] .sort").click()
    choose(part, a="latent", b="DualRL", show="differ", by="meaning")
    part.get_by_role("searchbox").fill('50% & "was bad"')
    page.wait_for_url(re.compile("q="))
    part.locator(".matches button").nth(2).click()
    chosen, address = seen(), page.url
    assert all(now != before for now, before in zip(chosen, usual, strict=True))
    page.goto("about:blank")
    page.goto(address)
    assert seen() == chosen
    expect(part.locator("h2")).to_be_in_viewport()

    page.get_by_role("link", name="Every score").first.click()
    page.get_by_role("link", name="paradetox", exact=True).click()
    expect(page.locator("#yelp-small")).to_be_hidden()
    assert "restyle bench" in page.locator("article:visible").inner_text()
    page.get_by_role("link", name="yelp-small", exact=True).click()
    expect(page.locator("#yelp-small")).to_be_visible()
    assert seen() == chosen
    go(page, 'nowhere?a=gone&show=constructor&by=%&sort.results=x.up&sentence="]')
    assert seen() == usual


def test_a_topic_link_keeps_what_was_chosen(page):
    results, part = table(page, "results"), section(page, "tests")
    results.locator("[data-key=bleu] .sort").click()
    choose(part, a="latent", b="DualRL")
    for topic, name in (("Sentences", "outputs"), ("Training", "training"), ("Training", "training")):
        page.locator("#yelp-small .topics").get_by_role("link", name=topic).click()
        expect(section(page, name).locator("h2")).to_be_in_viewport()
        assert part.locator("h3").inner_text() == "latent against DualRL"
        assert results.locator("[aria-sort]").get_attribute("data-key") == "bleu"


def test_each_claim_has_a_verdict_even_where_no_model_was_trained(page):
    faster = section(page, "claims").locator("tbody tr", has_text="decodes faster")
    assert faster.locator("td").all_inner_texts()[0] == "held"
    go(page, "paradetox.claims")
    verdicts = page.locator("[id='paradetox.claims'] tbody td:nth-child(2)").all_inner_texts()
    assert set(verdicts) == {"not tested"}


def test_the_main_table_opens_ranked(page):
    cells = table(page, "headline").locator("tbody tr > :nth-child(3)")
    scores = cells.evaluate_all("cells => cells.map(cell => Number(cell.dataset.value))")
    assert len(set(scores)) > 5
    assert scores == sorted(scores, reverse=True)


def test_a_table_that_hides_columns_says_so(page):
    page.set_viewport_size({"width": 360, "height": 600})
    expect(table(page, "headline").locator(".more")).to_be_visible()
    page.set_viewport_size({"width": 1500, "height": 800})
    expect(table(page, "headline").locator(".more")).to_be_hidden()


@pytest.mark.parametrize("corpus", ["yelp-small", "paradetox"])
def test_every_column_fits_on_paper(page, corpus):
    go(page, corpus)
    page.set_viewport_size({"width": 680, "height": 960})  # A4, less its margins.
    page.emulate_media(media="print")
    edges = page.locator(f"#{corpus} :is(th, td)").evaluate_all("all => all.map(c => c.getBoundingClientRect().right)")
    page.emulate_media(media="screen")
    assert 600 < max(edges) <= 680


def test_on_a_phone_intervals_show_and_headings_stay(page):
    page.set_viewport_size({"width": 360, "height": 600})
    go(page, "yelp-small.scores")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    part = table(page, "results")
    expect(part.locator("td small").first).to_be_in_viewport()
    moved = part.locator(".scroll").evaluate("box => (box.scrollTo(9999, 9999), [box.scrollLeft, box.scrollTop])")
    assert min(moved) > 50
    part.locator(".scroll").evaluate("box => box.scrollIntoView()")
    for cell in (part.locator("thead th").last, part.locator("tbody th").last):
        expect(cell).to_be_in_viewport(ratio=0.9)


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_all_text_has_the_contrast_that_wcag_asks(page, theme):
    def luminance(colour):
        shares = [int(value) / 255 for value in re.findall(r"\d+", colour)[:3]]
        linear = [share / 12.92 if share <= 0.04045 else ((share + 0.055) / 1.055) ** 2.4 for share in shares]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    page.emulate_media(color_scheme=theme)
    pairs = page.evaluate(
        """() => [...new Set([...document.querySelectorAll("body, header *, #yelp-small :not(select *)")].map(node => {
            let behind = node;
            while (getComputedStyle(behind).backgroundColor === "rgba(0, 0, 0, 0)") behind = behind.parentElement;
            return getComputedStyle(node).color + ";" + getComputedStyle(behind).backgroundColor;
        }))]"""
    )
    assert (luminance(pairs[0].split(";")[1]) < 0.1) == (theme == "dark")
    for pair in pairs:
        darker, lighter = sorted(map(luminance, pair.split(";")))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, pair


def test_corpus_text_stays_text(page, hostile):
    assert page.locator("img[src=x], b").count() == 0
    assert page.title().startswith("restyle")
    assert page.locator("#yelp-small .scroll td", has_text=hostile).count() > 10
