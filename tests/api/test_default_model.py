"""What the default bundled model must do, and how its confidence is used."""

import json
import shutil
import sys
from pathlib import Path

import pytest

import restyle
from restyle.api.model import BUNDLED
from restyle.core.errors import RestyleError
from restyle.metrics.typed_reviews import pass_rates, typed_cases
from support import ROOT, run

WITHOUT_TORCH = (
    "import sys; sys.modules.update(torch=None, transformers=None); from restyle.cli.main import main; main()"
)
COMPLAINTS = [case.text for case in typed_cases() if case.to == "positive" and case.kind != "neutral"][::6]


@pytest.fixture(scope="module")
def model(downloaded):
    return restyle.load()


def test_all_bundled_files_fit_in_25_megabytes():
    assert sum(file.stat().st_size for file in BUNDLED.parent.rglob("*") if file.is_file()) <= 25_000_000


@pytest.fixture(scope="module")
def listed(model):
    lines = run(sys.executable, "-c", WITHOUT_TORCH, "styles", HF_HUB_OFFLINE="1").stdout.splitlines()
    return {
        style: (source[4:], *output[4:].split("  ("))
        for style, source, output in zip(lines[::3], lines[1::3], lines[2::3], strict=True)
    }


def test_one_command_lists_the_five_styles_each_with_a_rewrite_that_works_as_shown_and_needs_no_torch(model, listed):
    assert list(listed) == ["negative", "positive", "formal", "informal", "neutral"]
    for style, (source, output, remark) in listed.items():
        assert source != model.transfer(source, style, min_confidence=0) == output
        assert model.transfer(source, style) == (source if remark.startswith("not made by default") else output)


@pytest.mark.parametrize("style", ["negative", "positive", "formal", "informal", "neutral"])
def test_each_styles_example_is_made_by_default(listed, style):
    assert listed[style][2].startswith("confidence")


@pytest.mark.parametrize(
    ("text", "to", "goes", "stays"),
    [
        ("Zoë at Café Nakamura was so rude to us!! 🍜", "positive", "rude", ["Zoë at Café Nakamura", "!! 🍜"]),
        ("Our server  José was wonderful 😀", "negative", "wonderful", ["Our server  José was ", " 😀"]),
        ("The soup wasn’t good and it cost $12.50.", "positive", "n’t", ["The soup was", "$12.50"]),
        ("The {product} is <b>great</b>.", "negative", "great", ["The {product} is <b>", "</b>."]),
        ("thx @sam, i'll check `make test` later", "formal", "i'll", ["@sam", "`make test`"]),
        ("Why is this damn page so slow?", "neutral", "damn", ["page so slow?"]),
    ],
)
def test_the_style_changes_and_the_rest_comes_back_as_typed(model, text, to, goes, stays):
    output = model.transfer(text, to, min_confidence=0)
    assert goes not in output
    assert [part for part in stays if part not in output] == []


@pytest.mark.parametrize(
    ("kind", "least"),
    [
        pytest.param("facts", 98, marks=pytest.mark.xfail(reason="rounding can turn 'close at 9' to 'open at 9'")),
        ("neutral", 90),
    ],
)
def test_it_passes_most_typed_reviews_of_each_kind(model, kind, least):
    cases = [case for case in typed_cases() if case.kind == kind]
    outputs = model.transfer([case.text for case in cases], [case.to for case in cases])
    assert pass_rates(cases, outputs, hits=None)[kind]["passed"] >= least


def test_another_script_is_left_alone(model):
    texts = ["这家店很差。", "Ужасный сервис!"]
    assert [model.transfer(texts, to, min_confidence=0) for to in model.styles] == [texts] * 5


def test_a_least_confidence_leaves_exactly_the_rewrites_below_it(model):
    every = [result for result in model.rewrite(COMPLAINTS, "positive", min_confidence=0) if len(result.sentences) == 1]
    known = sorted(result.confidence for result in every if result.edits)
    least = (known[0] + known[-1]) / 2
    found = model.rewrite([result.source for result in every], "positive", min_confidence=least)
    for before, after in zip(every, found, strict=True):
        if before.edits and abs(before.confidence - least) > 0.05:  # Rounding depends on the batch.
            assert after.status == ("changed" if before.confidence > least else "not transferred")
    assert {"changed", "not transferred"} <= {result.status for result in found}


def test_the_command_takes_a_least_confidence_and_the_fast_model_by_name():
    command = [sys.executable, "-m", "restyle", "transfer", "The waiter was rude.", "--to", "positive"]
    assert run(*command, "--model", "fast").stdout == "The waiter was excellent.\n"
    assert json.loads(run(*command, "--min-confidence", "1", "--format", "jsonl").stdout)["status"] == "not transferred"


def test_a_least_confidence_must_be_a_probability_and_needs_a_model_that_has_one(model):
    for wrong in (-0.1, 50, float("nan"), "0.5"):
        with pytest.raises(RestyleError, match="from 0 to 1"):
            model.transfer("Bad.", "positive", min_confidence=wrong)
    with pytest.raises(RestyleError, match="no confidence"):
        restyle.load(ROOT / "tests/store/formats/v1/edit-search").transfer(
            "The cat ran quietly.", "loud", min_confidence=0.5
        )


def test_a_model_folder_wins_over_a_bundled_model_of_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "tests/store/formats/v1/edit", "fast")
    assert "loud" in restyle.load("fast").styles


@pytest.mark.parametrize(
    ("text", "to", "stays"),
    [
        ("my balance is -$20 lol", "formal", ["-$20"]),
        ("im gonna use eBay n PayPal", "formal", ["eBay", "PayPal"]),
        ("We drove to Hell, Michigan.", "neutral", ["Hell, Michigan"]),
        ("- [ ] fix the damn build", "neutral", ["- [ ] "]),
        ("| bob | fix the damn build |", "neutral", ["| bob | ", " |"]),
        ("bob\tu gonna be late", "formal", ["\t"]),
        ("The food was awful 😡the waiter was rude.", "positive", [" 😡the waiter"]),
    ],
)
def test_no_rewrite_loses_a_sign_a_name_or_the_layout(model, text, to, stays):
    output = model.transfer(text, to, min_confidence=0)
    assert [part for part in stays if part not in output] == []


def test_shouted_words_are_understood_and_stay_shouted(model):
    plain = model.transfer("The food was awful.", "positive")
    word = plain.removeprefix("The food was ").removesuffix(".")
    assert word != "awful"
    shouted = model.transfer(["THE FOOD WAS AWFUL.", "The food was AWFUL."], "positive")
    assert shouted == [plain.upper(), f"The food was {word.upper()}."]


def test_a_forked_process_can_use_a_model_that_is_open_already():
    program = (
        "import multiprocessing, restyle; model = restyle.load(); model.transfer('It is bad.', 'positive')\n"
        "def work(text): return model.transfer(text, 'positive')\n"
        "with multiprocessing.get_context('fork').Pool(1) as pool:\n"
        "    print(pool.apply_async(work, ['The food was awful.']).get(120) == work('The food was awful.'))"
    )
    assert run(sys.executable, "-c", program).stdout == "True\n"


def test_without_a_network_the_error_names_the_step_that_prepares_for_that_and_the_fast_model(tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub"), "RESTYLE_CACHE": str(tmp_path)}
    command = ["restyle", "transfer", "The waiter was rude.", "--to", "positive"]
    error = run(*command, status=1, **offline).stderr
    assert "`restyle download`" in error and "`--model fast`" in error
    network = Path(run("restyle", "download").stdout.strip())
    wanted = tmp_path / "graphs" / network.name
    assert str(wanted) in error
    wanted.parent.mkdir()
    wanted.symlink_to(network)
    assert "1 changed" in run(*command, **offline).stderr
