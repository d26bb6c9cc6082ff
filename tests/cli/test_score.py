import json
import math
import sys

import pytest

from restyle.store.atomic import write_lines
from support import run

SOURCE = ["the soup was very bad .", "the staff were all rude ."]
GOOD = ["the soup was very good .", "the staff were all kind ."]


@pytest.fixture
def score(tmp_path):
    def call(output, *options, status=0, command=("restyle",)):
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
    assert result["signatures"]["bleu"].startswith("refs:1|directions:averaged|case:mixed|tok:none")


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
        (GOOD, ["--to", "positive"], "--judges and --to go together"),
        (GOOD, ["--judges", ".", "--to", "positive"], "not a whole folder of judges"),
    ],
)
def test_bad_input_gets_one_line(score, output, options, message):
    result = score(output, *options, status=1)
    assert message in result.stderr
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)


def test_the_base_install_scores_bleu_and_names_the_extra_for_the_judges(score):
    hide = (
        "import sys; sys.modules.update(dict.fromkeys(['torch', 'kenlm', 'pandas', 'requests', 'safetensors', 'tqdm']))"
    )
    command = (sys.executable, "-c", f"{hide}; from restyle.cli.main import main; main()")
    assert "100.00" in score(GOOD, command=command).stdout
    assert "[pipeline]" in score(GOOD, "--judges", ".", "--to", "positive", status=1, command=command).stderr
