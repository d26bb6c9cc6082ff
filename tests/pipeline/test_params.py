import re
import shutil
from itertools import permutations

import pytest

from restyle.core.errors import RestyleError
from restyle.core.params import Params, overlay, read_yaml
from restyle.methods import method_named
from restyle.methods.nar.settings import NarSettings
from restyle.pipeline.cautions import cautions
from restyle.pipeline.graph import check, expand
from restyle.pipeline.profiles import read_profile, sync
from restyle.pipeline.schema import validate
from support import DEMO, PARAMS, ROOT, edit, run


def with_value(key, value):
    for part in reversed(key.split(".")):
        value = {part: value}
    return overlay(DEMO, value)


def test_the_committed_parameters_are_valid_and_in_step():
    assert check(PARAMS).jobs["corpora"]


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("nar.train.stpes", 5, "unknown key nar.train.stpes"),
        ("gird", {}, "unknown key gird"),
        ("nar.train.steps", 0, "nar.train.steps is 0"),
        ("nar.train.learning_rate", "fast", "nar.train.learning_rate is 'fast'"),
        ("nar.train.learning_rate", float("nan"), "nar.train.learning_rate is nan"),
        ("nar.network.heads", 5, "nar.network: width"),
        ("nar.reconstruction_steps", 10**6, "nar: reconstruction_steps"),
        ("variants.ar.style_wieght", 1, "unknown key variants.ar.style_wieght"),
        ("corpora.demo.nar.noise", {"blank": 2}, "corpora.demo.nar.noise.blank is 2"),
        ("corpora.gyafc.nar.noise", {"blank": 2}, "corpora.gyafc.nar.noise.blank is 2"),
        ("judges.ngram.order", 9, "judges.ngram.order is 9"),
        ("grid.corpora.demo", ["nar-xl"], "unknown variant 'nar-xl'. Choose from: ar, nar, nar-kd"),
        ("grid.corpora.yelpp", [], "unknown corpus 'yelpp'"),
        ("grid.seeds", [1, 1], "grid.seeds lists an entry twice"),
        ("distill.teacher", "nar-kd", "unknown teacher 'nar-kd'"),
        ("variants.nar.teacher", "ar", "variants.nar names a teacher, and does not learn from pairs"),
        ("variants.edit.teacher", "edit", "edit would learn from itself"),
        ("variants.edit.teacher", "ra", "variants.edit.teacher names the unknown teacher 'ra'"),
        ("variants.edit.method", "edti", "unknown method 'edti'. Choose from: nar, search"),
        ("variants.nar.corpora", {"yelpp": {}}, "variants.nar.corpora names the unknown corpus 'yelpp'"),
        ("selector.seed", DEMO["guide"]["seed"], "must differ"),
        ("latent.autoencoder.network.encoder_dropout", 0, "variants.latent-c.autoencoder: a contrastive"),
        ("corpora.demo.latent.autoencoder.contrastive", True, "a variant's switch"),
        ("corpora.demo.latent", [], "corpora.demo.latent is"),
        ("variants.latent-c.retrieval.pairs.threshold", 0.5, "Set latent.retrieval"),
        ("profile", "../up", "profile is '../up'"),
    ],
)
def test_a_mistake_is_named(key, value, message):
    with pytest.raises(RestyleError, match=re.escape(message)):
        validate(with_value(key, value))


def test_a_misspelt_key_gets_a_suggestion(project):
    edit(project / "params.yaml", "\n  style_weight", "\n  style_wieght")
    message = "error: params.yaml: unknown key nar.style_wieght (did you mean nar.style_weight?).\n"
    assert run("restyle", "check", cwd=project, status=1).stderr == message


def test_any_stage_refuses_a_mistake_in_another_stages_section(project):
    run("dvc", "repro", "fingerprint", cwd=project)
    edit(project / "params.yaml", "order: 5", "order: 50")
    result = run("dvc", "repro", "fetch@demo-demo", cwd=project, status=255)
    assert "judges.ngram.order is 50" in result.stderr
    assert not (project / "data/demo").exists()


def test_a_variant_overrides_a_corpus_which_overrides_the_method():
    own = {"temperature": 2, "corpora": {"amazon": {"temperature": 4}}}
    values = overlay(with_value("variants.ar", own), {"corpora": {"yelp": {"nar": {"temperature": 3}}}})
    cases = [("nar", "demo"), ("nar", "yelp"), ("ar", "yelp"), ("ar", "amazon")]
    assert [Params(values).variant(NarSettings, *case).temperature for case in cases] == [0.5, 3, 2, 4]


def test_a_stored_params_file_runs_as_it_is(project):
    shutil.copy(ROOT / "tests/store/formats/params-v1/params.yaml", project / "params.yaml")
    assert run("restyle", "check", cwd=project).stderr == ""
    assert "Running stage 'train_kd@demo-demo-nar-kd-s1'" in run("dvc", "repro", "--dry", "--force", cwd=project).stdout
    assert all(
        (project / job["origin"]).exists() for job in read_yaml(project / "params.yaml")["jobs"]["corpora"].values()
    )


@pytest.mark.parametrize("profile", ["demo", "quick", "cpu", "long", "paper"])
def test_every_profile_gives_a_stored_params_file_the_same_models_as_a_new_one(project, profile):
    def models():
        settings = sync(project, profile)
        return {
            (corpus, name): (
                settings.corpora[corpus].data,
                settings.corpora[corpus].outside,
                settings.params.variant(method_named(method).settings, name, corpus),
            )
            for corpus, names in settings.active_corpora().items()
            for name in names
            if (method := settings.variants[name].method) != "seq2seq"  # Its stored settings were for BART.
        }

    new = models()
    shutil.copy(ROOT / "tests/store/formats/params-v1/params.yaml", project / "params.yaml")
    assert models() == new


def test_a_project_with_the_code_of_another_release_is_left_as_it_is(project):
    before = (project / "dvc.yaml").read_bytes()
    (project / "src/restyle/pipeline/fingerprints.py").unlink()
    with pytest.raises(RestyleError, match="restyle init"):
        sync(project)
    assert (project / "dvc.yaml").read_bytes() == before


@pytest.mark.parametrize("profile", ["demo", "cpu", "paper", "quick"])
def test_no_profile_trains_with_a_judge(profile):
    assert list(cautions(validate(overlay(PARAMS, read_profile(ROOT, profile))))) == []


@pytest.mark.parametrize(
    "model", ["distilbert/distilgpt2", "/my/copies/DistilGPT2", DEMO["corpora"]["yelp"]["outside"]["model"]]
)
def test_a_judge_in_training_is_found_by_its_name(model):
    found = list(cautions(validate(with_value("latent.retrieval.embedding.model", model))))
    assert len(found) == 4
    assert f"latent trains with {model} (retrieval.embedding.model), which also judges it" in found[0]


def test_a_variant_can_name_its_teacher_beside_one_that_does_not():
    values = overlay(with_value("variants.nar-kd.teacher", "edit"), {"variants": {"edit": {"teacher": "pairs.csv"}}})
    jobs = expand(
        validate({**values, "profile": "p", "grid": {"corpora": {"demo": ["nar-kd", "nar-kd-cl"]}, "seeds": [1]}})
    )
    assert [
        job["pairs"].removeprefix("data/p/demo/") for group in ("edit", "nar_kd") for job in jobs[group].values()
    ] == ["taught/edit.jsonl", "taught/edit-s1.jsonl", "distilled/s1"]
    assert [list(jobs[group]) for group in ("read_pairs", "teach", "distill")] == [
        ["p-demo-edit"],
        ["p-demo-edit-s1"],
        ["p-demo-s1"],
    ]


def test_a_changed_grid_needs_a_sync(project):
    edit(project / "params.yaml", "seeds: [1]", "seeds: [1, 2]")
    assert "restyle sync" in run("restyle", "check", cwd=project, status=1).stderr
    run("restyle", "sync", cwd=project)
    assert "demo-demo-nar-s2" in check(read_yaml(project / "params.yaml")).jobs["transfer"]


def test_sync_can_make_the_change_to_the_grid(project):
    sync(project, "cpu")
    run("restyle", "sync", "--corpus", "paradetox", "--seed", "4", "--seed", "5", cwd=project)
    grid = check(read_yaml(project / "params.yaml")).grid
    assert (list(grid.corpora), grid.seeds) == (["paradetox"], [4, 5])
    assert list(sync(project, variants=["nar"]).grid.corpora.items()) == [("paradetox", ["nar"])]
    before = (project / "params.yaml").read_text()
    mistakes = {"unknown variant 'nra'": {"variants": ["nra"]}, "with --variant": {"corpora": ["yelp"]}}
    for message, choice in mistakes.items():
        with pytest.raises(RestyleError, match=message):
            sync(project, **choice)
    assert (project / "params.yaml").read_text() == before


def test_a_teacher_is_trained_but_not_reported_unless_listed():
    jobs = expand(validate({**DEMO, "profile": "p", "grid": {"corpora": {"demo": ["nar-kd"]}, "seeds": [1]}}))
    assert (list(jobs["nar"]), list(jobs["transfer"])) == (["p-demo-ar-s1"], ["p-demo-nar-kd-s1"])


def test_latent_variants_share_an_autoencoder_unless_their_switches_differ():
    values = with_value("variants.wide", {"method": "latent", "autoencoder": {"network": {"width": 96}}})

    def jobs(*variants):
        found = expand(
            validate({**values, "profile": "p", "grid": {"corpora": {"demo": list(variants)}, "seeds": [1]}})
        )
        return [list(found[group]) for group in ("retrieval", "autoencoder", "autoencoder_cl")]

    assert jobs("latent", "latent-s", "wide") == [[], ["p-demo-latent-s1", "p-demo-wide-s1"], []]
    assert jobs("latent-c-s") == [["p-demo"], [], ["p-demo-latent-c-s1"]]


def test_parameters_with_no_latent_sections_are_valid_and_in_step():
    def without_latent(values):
        if isinstance(values, dict):
            return {key: without_latent(value) for key, value in values.items() if "latent" not in key}
        return [item for item in values if "latent" not in str(item)] if isinstance(values, list) else values

    values = without_latent(PARAMS)
    for group in ("retrieval", "autoencoder", "autoencoder_cl"):
        del values["jobs"][group]
    assert check(values).latent is None


def test_a_profile_leaves_nothing_of_the_one_before_and_keeps_comments(project):
    texts = {}
    for before, profile in permutations(["demo", "cpu", "long", "paper"], 2):
        sync(project, before)
        sync(project, profile)
        text = (project / "params.yaml").read_text()
        assert texts.setdefault(profile, text) == text
        assert re.findall("#.*", text) == re.findall("#.*", next(iter(texts.values())))


def test_a_profile_extends_another_and_replaces_its_grid(project):
    cpu, quick = (sync(project, profile) for profile in ("cpu", "quick"))
    assert (list(quick.grid.corpora), quick.nar) == (["yelp-quick"], cpu.nar)
    assert quick.judges.textcnn.train.steps < cpu.judges.textcnn.train.steps
    assert expand(cpu)["agreement"]
    assert not expand(quick)["agreement"]
    assert sync(project, "cpu").model_dump(exclude={"jobs"}) == cpu.model_dump(exclude={"jobs"})
    for base in ("quick", "none"):
        (project / "profiles/mine.yaml").write_text(f"extends: {base}")
        with pytest.raises(RestyleError, match=f"extends '{base}'"):
            sync(project, "mine")


def test_a_refused_profile_changes_nothing(project):
    edit(project / "params.yaml", "folder: null", "folder: nowhere")
    before = (project / "params.yaml").read_text()
    assert (
        "Choose from: cpu, demo, long, paper, quick" in run("restyle", "profile", "gpu", cwd=project, status=1).stderr
    )
    assert "GYAFC is given out" in run("restyle", "profile", "paper", cwd=project, status=1).stderr
    assert (project / "params.yaml").read_text() == before
