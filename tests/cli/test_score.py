import csv
import json
import math
import sys
from functools import partial

import pandas as pd
import pytest

from restyle.core.storage import write_lines
from support import run

SOURCE = ["the soup was very bad .", "the staff were all rude ."]
GOOD = ["the soup was very good .", "the staff were all kind ."]


@pytest.fixture
def score(tmp_path):
    def call(output, *options, status=0, command=("restyle",), quality=False):
        options = options if quality else (*options, "--no-quality")
        for name, lines in {"out": output, "source": SOURCE, "ref": GOOD}.items():
            write_lines(tmp_path / name, lines)
        return run(
            *command, "score", "out", "--source", "source", "--reference", "ref", *options, cwd=tmp_path, status=status
        )

    return call


def test_json_has_the_columns_and_their_signatures(score):
    result = json.loads(score(GOOD, "--json").stdout)
    assert (result["bleu"], result["human_bleu"], result["unchanged"]) == pytest.approx((100, 100, 0))
    assert result["acc"] is None
    assert result["signatures"]["bleu"].startswith("refs:1|directions:one|case:mixed|tok:none")


def test_an_empty_output_line_is_scored(score):
    result = json.loads(score([GOOD[0], ""], "--json").stdout)
    assert (result["sentences"], result["bleu"]) == (2, pytest.approx(100 / math.e))


def test_spare_blank_lines_at_the_end_are_ignored(score):
    assert score([*GOOD, "", " "]).stdout == score(GOOD).stdout


def test_typed_text_gets_a_warning_and_tokenize_mends_it(score):
    typed = ["The soup was very good.", "The staff were all kind."]
    assert "--tokenize" in score(typed).stderr
    mended = score(typed, "--tokenize")
    assert mended.stdout.split()[:2] == ["bleu", "100.00"]
    assert "tok:restyle" in mended.stdout
    assert not mended.stderr


@pytest.mark.parametrize(
    ("output", "options", "message"),
    [
        (GOOD[:1], [], "out has 1 lines and source has 2"),
        (GOOD, ["--reference", "missing"], "Cannot read missing"),
        (GOOD, ["--encoding", "utf-32"], "source, line 1: not UTF-32"),
        (GOOD, ["--judges", "."], "--judges and --to go together"),
        (["the soup\rwas good .", GOOD[1]], [], "Line 1 of out has a stray carriage return"),
        (GOOD, ["--tokenizer", "spm"], "Unknown tokenizer 'spm'"),
        (GOOD, ["--sentences", "source"], "would overwrite source"),
        (GOOD, ["--source", "ref"], "needs 2 files"),
        (GOOD, ["out"], "named twice"),
        (GOOD, ["--judges", ".", "--to", "positive"], "not a whole folder of judges"),
    ],
)
def test_bad_input_gets_one_line(score, output, options, message):
    result = score(output, *options, status=1)
    assert message in result.stderr
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "xlsx", "parquet"])
def test_a_table_is_scored_by_its_column_and_never_as_lines(score, tmp_path, suffix):
    for name, texts in {"out": GOOD, "in": SOURCE}.items():
        frame, path = pd.DataFrame({"id": [1, 2], "text": texts}), tmp_path / f"{name}.{suffix}"
        save = {"jsonl": partial(frame.to_json, orient="records", lines=True), "xlsx": frame.to_excel}
        save.get(suffix, getattr(frame, f"to_{suffix}", None))(path, index=False)
    expected = score(GOOD).stdout
    command = ["restyle", "score", f"out.{suffix}", "--source", f"in.{suffix}", "--reference", "ref", "--no-quality"]
    assert run(*command, "--column", "text", cwd=tmp_path).stdout == expected
    (tmp_path / "table.txt").write_text("id,text\n" + "".join(f"1,{text}\n" for text in GOOD))
    assert run(*command[:2], "table.txt", *command[3:], "--column", "text", cwd=tmp_path).stdout == expected
    assert "is a table. Name its column" in run(*command, cwd=tmp_path, status=1).stderr


def test_a_report_of_transfer_brings_its_own_sources(score, tmp_path):
    score(GOOD)
    command = ["restyle", "transfer", "--input", "source", "--model", "fast", "--to", "positive"]
    run(*command, "--format", "jsonl", "--output", "report.jsonl", cwd=tmp_path)
    expected = score(run(*command, cwd=tmp_path).stdout.splitlines()).stdout
    assert (
        run("restyle", "score", "report.jsonl", "--reference", "ref", "--no-quality", cwd=tmp_path).stdout == expected
    )
    assert "with --source" in run("restyle", "score", "out", cwd=tmp_path, status=1).stderr


def test_only_the_prose_of_a_documents_report_is_scored(tmp_path):
    (tmp_path / "page.md").write_text("```\nx = 1\n```\n\nThe soup was awful.\n\n> It was awful.\n")
    command = ["restyle", "transfer", "--input", "page.md", "--model", "fast", "--to", "positive"]
    run(*command, "--format", "jsonl", "--output", "report.jsonl", cwd=tmp_path)
    for source in ([], ["--source", "page.md"]):
        result = run("restyle", "score", "report.jsonl", *source, "--no-quality", "--json", cwd=tmp_path)
        assert json.loads(result.stdout)["sentences"] == 1
        assert "no source" not in result.stderr


def test_the_base_install_scores_bleu_and_names_the_extra_for_the_judges(score):
    hide = "import sys; sys.modules.update(dict.fromkeys(['torch', 'kenlm', 'pandas', 'requests', 'safetensors']))"
    command = (sys.executable, "-c", f"{hide}; from restyle.cli.main import main; main()")
    result = score(GOOD, command=command, quality=True)
    assert "100.00" in result.stdout
    assert "overall are left blank" in result.stderr
    assert "[score]" in score(GOOD, "--to", "positive", status=1, command=command, quality=True).stderr
    assert "[pipeline]" in score(GOOD, "--judges", ".", "--to", "positive", status=1, command=command).stderr


def test_the_light_extra_judges_each_sentence_without_torch(score, tmp_path):
    hide = "import sys; sys.modules.update(dict.fromkeys(['torch', 'transformers', 'pandas', 'scipy', 'requests']))"
    command = (sys.executable, "-c", f"{hide}; from restyle.cli.main import main; main()")
    outputs = [GOOD[0], "=the staff \x1b[2J were"]
    result = score(outputs, "--to", "positive", "--sentences", "each.csv", command=command, quality=True)
    with (tmp_path / "each.csv").open() as stream:
        good, bad = csv.DictReader(stream)
    assert list(good) == ["line", "source", "output", "to", "style", "meaning", "fluency", "overall"]
    assert float(good["overall"]) > 70 > 20 > float(bad["overall"])
    assert bad["output"].startswith("'=")
    assert result.stdout.startswith("bleu")
    assert "copying" in result.stdout
    assert "The worst sentences:\nline 2" in result.stdout
    assert "\x1b" not in result.stdout


def test_where_the_judges_cannot_be_fetched_bleu_still_comes(score, tmp_path, monkeypatch):
    for name, value in {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": tmp_path, "RESTYLE_CACHE": tmp_path}.items():
        monkeypatch.setenv(name, str(value))
    result = score(GOOD, quality=True)
    assert result.stdout.split()[:2] == ["bleu", "100.00"]
    assert "Cannot fetch" in result.stderr


def test_two_directions_are_averaged_in_one_call(score, tmp_path):
    write_lines(tmp_path / "other", ["a b c d e f"])
    write_lines(tmp_path / "wrong", ["g h i j k l"])
    both = score(GOOD, "wrong", "--source", "other", "--reference", "other", "--json")
    result = json.loads(both.stdout)
    assert (result["bleu"], result["sentences"]) == pytest.approx((50, 3))
    assert "directions:averaged" in result["signatures"]["bleu"]


def test_several_systems_are_compared(score):
    result = json.loads(score(GOOD, "source", "--json").stdout)
    assert ("p" in result["out"], result["source"]["bleu"]) == (False, result["out"]["copy"]["bleu"])
    assert result["source"]["p"]["bleu"] < 0.05
    assert "(p < 0.001)" in score(GOOD, "source").stdout


def test_chinese_gets_a_warning_and_a_tokenizer_mends_it(tmp_path):
    write_lines(tmp_path / "zh", ["送餐的速度实在太慢了", "这家店的味道非常好"])
    command = ("restyle", "score", "zh", "--source", "zh", "--no-quality")
    assert "--tokenizer zh" in run(*command, cwd=tmp_path).stderr
    mended = run(*command, "--tokenizer", "zh", cwd=tmp_path)
    assert (mended.stdout.split()[:2], mended.stderr) == (["self_bleu", "100.00"], "")
    assert "tok:zh" in mended.stdout


@pytest.mark.parametrize("gap", ["\t", ","])
def test_a_reference_file_of_two_columns_gets_a_warning(score, tmp_path, gap):
    write_lines(tmp_path / "pairs", map(gap.join, zip(SOURCE, GOOD, strict=True)))
    assert "two columns" in score(GOOD, "--reference", "pairs").stderr
