"""Settings that were written for the fine-tuned BART of an earlier release."""

import copy
import shutil

import pytest

from restyle.core.errors import RestyleError
from restyle.core.params import overlay, read_yaml
from restyle.core.upgrading import read_params, upgrade
from restyle.methods.seq2seq.settings import Seq2SeqSettings
from restyle.pipeline.profiles import sync
from restyle.pipeline.schema import validate
from restyle.training.recipe import Recipe
from support import PARAMS, ROOT

STORED = ROOT / "tests/store/formats/params-v1/params.yaml"


def test_the_users_own_values_stay_and_only_the_generators_are_replaced():
    own = {
        "seq2seq": {"base": {"model": "facebook/bart-base"}, "train": {"steps": 77}, "decoding": {"strength": 0.7}},
        "compact": {"epochs": 7.0, "train": {"steps": 55}},
        "variants": {"mine": {"method": "compact", "teacher": "ar", "train": {"batch_size": 5}, "frozen_layers": 1}},
    }
    values = copy.deepcopy(before := overlay(read_yaml(STORED), own))
    assert "variants.mine.frozen_layers: 1 is gone" in upgrade(values)
    large, mine = (validate(values).params.variant(Seq2SeqSettings, name) for name in ("pretrained", "mine"))
    assert (large.base.model, large.train.steps, large.decoding.min_confidence) == ("google/flan-t5-large", 77, 0.3)
    assert (mine.base.model, mine.epochs, mine.train.steps, mine.train.batch_size) == ("google/flan-t5-base", 7, 55, 5)
    assert large.train.learning_rate == mine.train.learning_rate == 0.001
    assert {key for key in before if before[key] != values.get(key)} == {"seq2seq", "compact", "variants", "corpora"}
    assert upgrade(values) == []


def test_todays_settings_are_left_alone():
    assert (upgrade(values := copy.deepcopy(PARAMS)), values) == ([], PARAMS)


def test_sync_writes_the_upgrade_down_and_says_what_it_replaced(project, capsys):
    shutil.copy(STORED, project / "params.yaml")
    sync(project)
    assert "seq2seq.decoding.rounds: 2 is gone" in capsys.readouterr().err
    written, wanted = read_yaml(project / "params.yaml"), read_params(STORED)
    assert all(written[key] == wanted[key] for key in ("seq2seq", "variants", "corpora", "nar"))


def test_changes_for_restyle_train_are_upgraded_too(tmp_path, capsys):
    (changes := tmp_path / "old.yaml").write_text(
        "{seq2seq: {decoding: {likelihood: 10, enough: 1}}, compact: {train: {steps: 9}}}"
    )
    settings = Recipe("compact", "cpu", changes).params.variant(Seq2SeqSettings, "compact")
    assert (settings.decoding.enough, settings.train.steps) == (1, 9)
    assert "likelihood: 10 is gone" in capsys.readouterr().err


@pytest.mark.parametrize("key", ["seq2seq", "variants", "corpora"])
@pytest.mark.parametrize("value", [None, 3, ["a"], {"base": 3, "train": "x", 4: None}])
def test_a_broken_section_is_left_for_validation_to_name(key, value):
    upgrade(values := read_yaml(STORED) | {key: value})
    with pytest.raises(RestyleError, match=key):
        validate(values)
