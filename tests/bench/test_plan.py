import shutil
from statistics import fmean

import pytest

from restyle.bench.engines import nar_copy
from restyle.bench.plan import LENGTHS, evenly, make_plan
from restyle.core.errors import RestyleError
from restyle.methods.nar.model import NarModel
from restyle.text.sentences import sentence_spans
from support import ROOT

FORMATS = ROOT / "tests/store/formats"


@pytest.fixture
def pipeline(demo, tmp_path, monkeypatch):
    """A project in which `edit` of the corpus `built` exists, and has no test text to find."""
    monkeypatch.chdir(tmp_path)
    grid = "{corpora: {unbuilt: [edit], built: [nar, edit]}, seeds: [3, 4]}"
    (tmp_path / "params.yaml").write_text(f"profile: cpu\ngrid: {grid}\n")
    demo.corpus.save(tmp_path / "data/cpu/built/text")
    for seed in (3, 4):
        shutil.copytree(ROOT / "src/restyle/bundled/yelp", tmp_path / f"data/cpu/built/models/edit-s{seed}")
    return tmp_path / "data/cpu/built/models"


def test_the_default_is_the_first_built_corpus_on_distinct_sentences_of_the_other_style(pipeline, demo):
    plan = make_plan()
    assert (plan.corpus, plan.to, plan.derived) == ("built", "positive", {})
    assert plan.systems == [("edit", "edit", "data/cpu/built/models/edit-s3")]
    _, singles, bulk, by_length = plan.workload
    assert set(singles) < set(demo.corpus.dev["negative"])
    assert set(singles + bulk) == set(demo.corpus.dev["negative"] + demo.corpus.train["negative"])
    everything = [*singles, *bulk, *(text for texts in by_length.values() for text in texts)]
    assert len(everything) == len(set(everything))
    for length in LENGTHS:
        assert {len(demo.corpus.info.tokenizer.words(text)) for text in by_length[str(length)]} == {length}
        assert all(len(sentence_spans(text)) == 1 for text in by_length[str(length)])


def test_two_folders_of_one_name_stay_apart(pipeline):
    folders = [pipeline / "edit-s3", pipeline / "edit-s4"]
    assert [system.name for system in make_plan(folders).systems] == list(map(str, folders))


def test_without_a_project_it_is_the_bundled_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plan = make_plan()
    assert (plan.corpus, [system.name for system in plan.systems]) == ("bundled", ["edit"])


def test_nar_is_also_timed_with_one_length_and_its_own_folder_stays(tmp_path):
    plan = make_plan([FORMATS / "v1/nar"], only=["nar-b0"], text=ROOT / "LICENSE")
    assert nar_copy("nar-b0", plan.derived["nar-b0"], tmp_path / "copy").name == "nar-b0"
    radii = [
        NarModel.load(folder).settings.decoding.length_radius for folder in (tmp_path / "copy", FORMATS / "v1/nar")
    ]
    assert radii[0] == 0 < radii[1]
    assert make_plan([FORMATS / "v1/nar"], only=["nar"], text=ROOT / "LICENSE").derived == {}


def test_the_default_model_is_found_by_its_name():
    plan = make_plan(["default"], to="positive")
    assert [system[:2] for system in plan.systems] == [("default", "adapter")]
    assert list(plan.derived) == ["default-generator", "default-ctranslate2", "default-ctranslate2-beam4"]


def test_the_peer_can_be_picked_without_its_ar_model():
    plan = make_plan([FORMATS / "v1/nar", FORMATS / "v1/ar"], only=["ar-ctranslate2"], text=ROOT / "LICENSE")
    assert (plan.systems, {name: source.name for name, source in plan.derived.items()}) == (
        [],
        {"ar-ctranslate2": "ar"},
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"corpus": "unbuilt"}, "no built model of 'unbuilt'"),
        ({"only": ["nar"]}, "Unknown system 'nar'. Choose from: edit."),
        ({"to": "formal"}, "Unknown style 'formal'"),
        ({"folders": [FORMATS / "v1/gru"]}, "does not rewrite text"),
        ({"folders": [FORMATS]}, "not a model folder"),
        ({"text": ROOT / "src/restyle/py.typed"}, "fewer than two different sentences"),
    ],
)
def test_a_wrong_option_is_named(pipeline, options, message):
    with pytest.raises(RestyleError, match=message):
        make_plan(**options)


def test_every_stretch_of_sentences_has_the_same_mix_of_lengths():
    lengths = [len(text) for text in evenly("a" * length for length in range(1000))]
    assert sorted(lengths) == list(range(1000))
    assert all(abs(fmean(lengths[first : first + 20]) - 500) < 100 for first in range(980))
