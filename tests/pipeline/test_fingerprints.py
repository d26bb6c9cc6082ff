"""Which fingerprints a change moves. test_demo_grid.py checks that DVC then reruns just those stages."""

import os
import re
from contextlib import chdir
from pathlib import Path

import pytest

from restyle.core.errors import RestyleError
from restyle.core.params import overlay
from restyle.methods.latent import method as latent
from restyle.methods.latent.steps import finish_latent
from restyle.methods.latent.training import train_autoencoder
from restyle.methods.nar import method as nar
from restyle.methods.nar.training import train_nar
from restyle.nn.devices import CPU
from restyle.nn.loop import Session
from restyle.pipeline.fingerprints import fingerprints, require_current, write_fingerprints
from restyle.pipeline.graph import check_project
from support import edit, latent_settings, nar_settings, run


@pytest.fixture
def moved(project):
    """A function that names the fingerprints which have changed since the test began."""

    def current():
        with chdir(project):
            files = fingerprints(Path(), check_project())
        return {path.removeprefix("data/_fingerprints/").removesuffix(".json"): own for path, own in files.items()}

    before = current()
    return lambda: {name for name, content in current().items() if content != before[name]}


def test_a_comment_in_every_file_and_every_message_reworded_move_nothing(project, moved):
    for file in [*(project / "src").rglob("*.py"), *(project / "stages").glob("*.py")]:
        text = re.sub(r'(?m)^ *(raise \w+|tell)\(\s*f?"', r"\g<0>Alas: ", file.read_text())
        file.write_text(f"# A comment.\n\n{text}\n# Another.\n")
    assert moved() == set()


def test_the_wording_of_the_report_moves_only_the_reports_stages(project, moved):
    edit(project / "src/restyle/report/score_tables.py", "Every score on", "All scores on")
    edit(project / "src/restyle/cli/project.py", "Profile {", "The profile {")
    assert moved() == {"code/report_corpus", "code/report"}


def test_what_a_method_tells_the_tables_moves_the_report(project, moved):
    edit(project / "src/restyle/methods/nar/method.py", "O(K)", "O(k)")
    assert moved() == {"code/report_corpus"}


@pytest.mark.parametrize(
    ("file", "old", "new", "stages"),
    [
        ("nar/losses.py", ".relu()", ".abs()", {"code/train", "code/train_kd"}),
        ("edit/training.py", "total / len(lessons)", "total", {"code/train_edit"}),
    ],
)
def test_a_loss_moves_only_the_stages_that_train_with_it(project, moved, file, old, new, stages):
    edit(project / "src/restyle/methods" / file, old, new)
    assert moved() == stages


@pytest.mark.parametrize(
    ("old", "new", "variants"),
    [
        ("remask: 0.5", "remask: 0.4", {"nar-id", "nar-cl-id", "nar-kd-id", "nar-kd-cl-id"}),
        ("margin: 1.0", "margin: 2.0", {"nar-cl", "nar-cl-id", "nar-kd-cl", "nar-kd-cl-id"}),
        ("positives: 10", "positives: 5", {"latent-s", "latent-c-s"}),
        ("nar-kd: {method: nar,", "nar-kd: {method: nar, temperature: 0.5,", set()),
    ],
)
def test_a_setting_moves_only_the_variants_that_read_it(project, moved, old, new, variants):
    edit(project / "params.yaml", old, new)
    assert {Path(name).name for name in moved()} == variants


OTHER_VALUES = {
    "remask": 0.9,
    "decoding.iterations": 2,
    "decoding.extra_tokens": 0,
    "decoding.length_score": "sum",
    "decoding.length_cost": 9.0,
    "contrast.margin": 5.0,
    "contrast.score": "sum",
    "contrast.anchor_weight": 0.0,
    "contrast.share": 0.6,
    "classifier.mlp": {"hidden": [3], "train": {"steps": 1}},
    "classifier.siamese": {"predictor": 3, "train": {"steps": 1}},
    "autoencoder.contrast": {"weight": 9.0, "batch_size": 2},
    "editing.fgim": {"weights": [0.1], "steps": 1},
}


def with_other_values(settings, keys):
    values = settings.model_dump()
    for key in keys:
        change = OTHER_VALUES[key]
        for part in reversed(key.split(".")):
            change = {part: change}
        values = overlay(values, change)
    return type(settings)(**values)


@pytest.mark.parametrize("switches", [{"autoregressive": True}, {}, {"contrastive": True}, {"iterative": True}])
def test_what_a_nar_variant_is_said_not_to_read_changes_neither_its_weights_nor_its_outputs(demo, classifier, switches):
    def result(settings):
        model, curve = train_nar(
            demo.corpus, settings, guide=classifier, selector=classifier, seed=1, session=Session(CPU)
        )
        return curve, model.transfer(demo.corpus.dev["negative"], "positive"), model.network.embedding.weight.tolist()

    settings = nar_settings(**switches)
    assert result(settings) == result(with_other_values(settings, nar.unread(settings)))


@pytest.mark.parametrize("kind", ["mlp", "siamese"])
def test_the_same_holds_for_a_latent_variant(demo, classifier, kind):
    def result(settings):
        autoencoder, curve = train_autoencoder(
            demo.corpus, settings.autoencoder, seed=1, session=Session(CPU), pairs=[]
        )
        finished = finish_latent(demo.corpus, settings, autoencoder, selector=classifier, seed=1, session=Session(CPU))
        return curve, finished.curve, finished.points

    brief = {"train": {"steps": 10}}
    settings = latent_settings(
        autoencoder=brief, classifier={"kind": kind, kind: brief}, editing={"steps": [2]}, selection={"sentences": 6}
    )
    assert result(settings) == result(with_other_values(settings, latent.unread(settings)))


def test_a_stage_refuses_code_that_changed_after_its_fingerprint_was_made(project):
    with chdir(project):
        write_fingerprints(None)
        edit(project / "src/restyle/data/corpora/catalogue.py", '"source.json"', '"origin.json"')
        require_current([Path("data/_fingerprints/code/train.json")])
        with pytest.raises(RestyleError, match="changed after"):
            require_current([Path("data/_fingerprints/code/fetch.json")])
    os.utime(project / "data/_fingerprints/code/fetch.json", (0, 0))
    refused = run("dvc", "repro", "--single-item", "fetch@demo-demo", cwd=project, status=255)
    assert "changed after `fingerprint` ran" in refused.stderr
