import sys
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from restyle.cli.main import main
from restyle.core.errors import RestyleError
from restyle.core.storage import read_json, write_json
from restyle.metrics.significance import permutation_p
from restyle.report.ratings.collect import collect
from restyle.report.ratings.key import FORMAT, read_key
from restyle.report.ratings.results import kappa, summarise
from support import ROOT

FORMATS = ROOT / "tests/store/formats"


@pytest.fixture
def restyle(monkeypatch, tmp_path):
    def call(*arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", ["restyle", "ratings", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code

    return call


@given(st.lists(st.integers(-12, 12), min_size=1, max_size=7))
def test_p_is_the_share_of_all_sign_flips(differences):
    sums = np.array(list(product((1, -1), repeat=len(differences)))) @ differences
    assert permutation_p(np.array(differences)) == pytest.approx(np.mean(abs(sums) >= abs(sum(differences))))


def test_kappa_by_hand_and_where_it_is_undefined():
    # Three of four pairs agree, and chance gives (3/8)² + (5/8)² = 17/32.
    assert kappa(np.array([[1, 1], [1, 5], [5, 5], [5, 5]])) == pytest.approx((3 / 4 - 17 / 32) / (1 - 17 / 32))
    assert kappa(np.array([[1], [5]])) is None
    assert kappa(np.array([[5, 5], [5, 5]])) is None


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_study_of_every_format_is_scored(restyle, tmp_path, capsys, version):
    assert not restyle("score", FORMATS / f"ratings-v{version}")
    result = read_json(tmp_path / "reports" / "ratings" / "meals.json")
    head = {"format": 1, "corpus": "meals", "raters": 2, "sentences": 5, "scale": [1, 5], "baseline": "nar"}
    assert {name: result[name] for name in head} == head
    assert result["made_up"] is True
    # Fluency: two of three rows agree, and chance gives (2/3)² + 2 (1/6)² = 1/2.
    assert result["kappa"] == pytest.approx({"style": 1, "content": 1, "fluency": 1 / 3})
    assert result["systems"]["nar"]["fluency"] == {"mean": 1.5, "p": None}
    # Five sentences, and not ten ratings, all differ one way.
    assert result["systems"]["human"]["content"] == {"mean": 4, "p": 2 / 2**5}
    assert result["systems"]["Other et al."] == result["systems"]["edit"]
    table = capsys.readouterr().out
    assert table.startswith("MADE-UP RATINGS")
    assert "4.00† p=0.062" in table


def test_a_trial_replaces_a_trial_and_no_real_ratings(restyle, tmp_path):
    out, trial = tmp_path / "reports/ratings/meals.json", FORMATS / "ratings-v1"
    assert not restyle("score", trial) and not restyle("score", trial)
    write_json(out, real := {**read_json(out), "made_up": False})
    assert "has real ones" in restyle("score", trial)
    assert read_json(out) == real


def test_only_a_better_system_gets_a_dagger(restyle, capsys):
    assert not restyle("score", FORMATS / "ratings-v1", "--baseline", "human")
    lines = {line.split()[0]: line for line in capsys.readouterr().out.splitlines() if line}
    assert (lines["nar"].count("p=0.062"), lines["nar"].count("†"), lines["edit"].count("†")) == (3, 0, 1)


def test_without_nar_there_is_no_baseline(make_study):
    study = make_study(systems=["edit", "human"])
    ratings = collect(study.key, [study.save("a.csv", study.filled(1))])
    result = summarise(study.key, ratings)
    assert (result["baseline"], result["systems"]["edit"]["style"]) == (None, {"mean": 4, "p": None})
    with pytest.raises(RestyleError, match="'nar' was not rated"):
        summarise(study.key, ratings, "nar")


def test_blank_sheets_are_each_named_and_nothing_is_written(restyle, corpus, tmp_path, capsys):
    assert not restyle("export", corpus, "--out", "new", "--sentences", 2, "--system", "nar")
    assert "3 faults" in restyle("score", "new")
    assert capsys.readouterr().err.count("has no ratings") == 3
    assert not (tmp_path / "reports").exists()


def test_a_missing_rater_is_told_and_the_results_replace_no_sheet_or_key(restyle, study, capsys):
    sheet = study.save("a.csv", study.filled(2))
    assert not restyle("score", study.folder, sheet)
    assert "rater 1 of 2 has no sheet" in capsys.readouterr().err
    for out in (sheet, study.folder / "key.json"):
        assert "cannot go to" in restyle("score", study.folder, sheet, "--out", out)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format": FORMAT + 1}, "Upgrade restyle"), ({"raters": 3}, "an id for each"), ({"systems": []}, "each system")],
)
def test_a_newer_or_altered_key_is_refused(tmp_path, change, message):
    write_json(tmp_path / "key.json", read_json(FORMATS / "ratings-v1" / "key.json") | change)
    with pytest.raises(RestyleError, match=message):
        read_key(tmp_path)
