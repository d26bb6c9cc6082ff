import json
import random
import re
import zlib
from itertools import product

import numpy as np
import pytest

import restyle
from restyle.core.errors import RestyleError
from restyle.core.params import overlay
from restyle.data.corpora.settings import FilesData
from restyle.methods.edit import teacher
from restyle.methods.edit.presets import edit_settings, presets
from restyle.methods.edit.settings import TEACHER
from restyle.methods.latent import steps as latent
from restyle.nn import loop
from restyle.training.recipe import Recipe
from restyle.training.run import TrainOptions, train_model
from support import PARAMS, STEADY_LATENT, latent_settings, run
from toy import MANNERS, TINY, german_rows, write_csv

NAR = {"reconstruction_steps": 120, "train": {"steps": 240, "batch_size": 16, "learning_rate": 0.008}}
SETTINGS = overlay(
    TINY,
    {
        "nar": {**NAR, "network": {"width": 32, "hidden": 32, "layers": 1}, "style_weight": 0.5},
        "variants": {"ar": NAR},
        "latent": latent_settings(**STEADY_LATENT).model_dump(),
        "runtime": {"checkpoint_seconds": 0},
    },
)


@pytest.fixture
def train(tmp_path):
    """Train at tmp_path/model, with so much time that the clock changes nothing."""

    def call(rows, variant=TEACHER, changes=None, **options):
        (tmp_path / "tiny.yaml").write_text(json.dumps(overlay(SETTINGS, changes or {})))
        data = FilesData(source="files", path=str(write_csv(tmp_path / "texts.csv", rows)))
        options = {"minutes": 600, "profile": "demo", "params": tmp_path / "tiny.yaml", **options}
        return "\n".join(train_model(data, TrainOptions(tmp_path / "model", variant, **options)))

    return call


def test_a_contrastive_variant_trains_on_the_pairs_that_it_retrieves(train, tmp_path, monkeypatch):
    def by_content(texts):
        """Equal for sentences that differ only in their third word, which carries the style."""
        keys = [zlib.crc32(" ".join(np.delete(text.split(), 2)).encode()) for text in texts]
        vectors = np.array([np.random.default_rng(key).normal(size=64) for key in keys])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def noting_pairs(*arguments, **options):
        pairs.extend(options["pairs"])
        return train_autoencoder(*arguments, **options)

    pairs, train_autoencoder = [], latent.train_autoencoder
    monkeypatch.setattr(latent, "train_autoencoder", noting_pairs)
    monkeypatch.setattr(latent, "load_encoder", lambda *_: by_content)
    train(german_rows(), "latent-c-s")
    assert set(restyle.load(tmp_path / "model").styles) == set(MANNERS)
    assert len(pairs) > 100
    assert all(first != second and first.split()[3:] == second.split()[3:] for first, second in pairs)


@pytest.mark.parametrize("variant", ["edit-search", "nar", "nar-kd-cl-id", "latent", "latent-s"])
def test_every_method_learns_three_styles_and_keeps_the_text_as_typed(train, tmp_path, variant):
    train(german_rows(), variant)
    model = restyle.load(tmp_path / "model")
    for to, words in MANNERS.items():
        texts = [text for text, style in german_rows()[::7] if style != to]
        outputs = model.transfer(texts, to)
        assert np.mean([any(word in output for word in words) for output in outputs]) > 0.7
        assert np.mean([a.split()[:2] == b.split()[:2] for a, b in zip(texts, outputs, strict=True)]) > 0.6


@pytest.mark.parametrize(
    ("variant", "switches"), [("edit", {}), ("nar-kd", {"train": {"steps": 600}, "decoding": {"length_radius": 0}})]
)
def test_a_student_learns_the_words_of_its_file_of_pairs(train, tmp_path, capsys, variant, switches):
    """Left to itself, a model could write either word of a style. The file has only one."""
    taught = [(text, re.sub("leise|sanft", "schrill", text)) for text, style in german_rows() if style == "calm"]
    file = write_csv(tmp_path / "pairs.csv", taught, ("Source", "Target"))
    train(german_rows(), variant, {"variants": {variant: {"teacher": str(file), **switches}}})
    assert int(re.search(r"(\d+) left out as dev", capsys.readouterr().err)[1]) >= 16
    sources, targets = zip(*taught, strict=True)
    assert np.mean(np.equal(restyle.load(tmp_path / "model").transfer(sources, "loud"), targets)) > 0.8


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("source", "rewrite"), ("a", "b")], "no column is named 'target'"),
        ([("source", "target", "to"), ("a", "b", "shy")], "line 2: the style 'shy' is not one of calm, fast, loud"),
        ([("source", "target", "style", "to"), ("a", "b", "calm", "Calm")], "line 2: style and to are both 'calm'"),
        ([("source", "target"), ("a", " ")], "no pair to learn from"),
    ],
)
def test_a_fault_in_a_file_of_pairs_is_named(train, tmp_path, rows, message):
    file = write_csv(tmp_path / "pairs.csv", rows[1:], rows[0])
    with pytest.raises(RestyleError, match=message):
        train(german_rows(), "nar-kd", {"variants": {"nar-kd": {"teacher": str(file)}}})


def test_an_interrupted_run_resumes_and_ends_with_a_summary(train, tmp_path, monkeypatch, capsys):
    def until_interrupted(task, optimizer, settings, step):
        if hasattr(task, "editor") and step == 60:
            raise KeyboardInterrupt
        return update(task, optimizer, settings, step)

    update = loop.update
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "update", until_interrupted)
        train(german_rows(), "edit")
    assert not (tmp_path / "model").exists()
    assert (tmp_path / ".model.training").stat().st_mode & 0o077 == 0
    capsys.readouterr()

    monkeypatch.delattr(teacher, "fit_teacher")
    monkeypatch.delattr("restyle.methods.edit.training.make_lessons")
    summary, progress = train(german_rows(), "edit"), capsys.readouterr().err
    assert "edit-s0: resuming after step 50" in progress
    assert "guide" not in progress
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model", "texts.csv", "tiny.yaml"]
    for to, words in MANNERS.items():
        heading, strongest, edits = summary[summary.index(f"To {to}") :].split("\n")[:3]
        assert heading.endswith("on 16 sentences")
        assert sorted(strongest.split(": ")[1].split(", ")[:2]) == sorted(words)
        assert any(word in edits for word in words)
    accuracy, content = map(float, re.search(r"In all: accuracy (.+)%, self-BLEU (.+), on 48", summary).groups())
    assert accuracy > 85 > content
    rewrites = re.findall(r"^    (.+)\n  → (.+)", summary, re.M)
    assert len(rewrites) == 10
    model = restyle.load(tmp_path / "model")
    for source, shown in rewrites:
        results = model.rewrite([source] * len(MANNERS), list(MANNERS))
        assert shown in [result.output if result.edits else f"({result.status})" for result in results]
    assert float(re.search(r"Copying the input: accuracy (.+)%, self-BLEU 100.0", summary)[1]) < 10
    assert "No fault was found" in summary


def test_a_script_without_spaces_is_learnt_by_words(train, tmp_path):
    parts = product(
        ["这家店的", "那家店的", "今天的", "昨天的"], ["米饭", "面条", "服务", "环境"], ["很", "真", "非常"]
    )
    words = {"差评": "糟糕", "好评": "满意"}
    train([(f"{''.join(part)}{word}。", style) for part in parts for style, word in words.items()])
    (result,) = restyle.load(tmp_path / "model").rewrite("今天的米饭很糟糕。环境真糟糕。", "好评")
    assert result.output == "今天的米饭很满意。环境真满意。"
    assert [(edit.old, edit.new) for edit in result.edits] == [("糟糕", "满意")] * 2


def test_thirty_lines_and_a_great_imbalance_work_with_a_warning(train):
    calm, loud = ([row for row in german_rows() if row[1] == style] for style in ("calm", "loud"))
    assert "'calm' has only 14 training sentences" in train(calm[:15] + loud[:15])
    many = [(f"{text[:-1]} {a}{b}.", style) for text, style in calm for a, b in product("abc", repeat=2)]
    assert "'calm' has 100 times the text of 'loud'" in train(many[:1000] + loud[:10], force=True)


def test_styles_that_nothing_tells_apart_get_a_warning_also_when_the_model_is_loaded(train, tmp_path, capsys):
    rng = random.Random(0)
    summary = train([(text, rng.choice("ab")) for text, _ in german_rows()])
    assert "not fit to use.\n- A classifier cannot tell 'a' from 'b'" in summary
    capsys.readouterr()
    restyle.load(tmp_path / "model")
    assert "was found not fit to use. A classifier cannot tell 'a' from 'b'" in capsys.readouterr().err


@pytest.mark.parametrize("variant", ["edit-search", "edit"])
def test_a_model_folder_holds_no_phrase_that_only_one_sentence_has(train, tmp_path, variant):
    train([*german_rows(), *[("Konto geheim leise gesperrt.", "calm")] * 2], variant)
    saved = b"".join(file.read_bytes() for file in (tmp_path / "model").iterdir())
    assert not [phrase for phrase in (b"konto geheim", b"geheim leise", b"leise gesperrt") if phrase in saved]


def test_negation_may_change_only_in_a_model_whose_styles_differ_in_it(train, tmp_path):
    parts = list(
        product(["soup", "room", "tea", "bed", "view", "bus"], ["warm", "clean", "new"], ["here", "now", "yet"])
    )
    train([(f"The {a} is {no}{b} {c}.", style) for a, b, c in parts for style, no in {"a": "", "b": "not "}.items()])
    assert restyle.load(tmp_path / "model").transfer("The soup is not warm here.", "a") == "The soup is warm here."
    (tmp_path / "model/training.json").unlink()
    (result,) = restyle.load(tmp_path / "model").rewrite("The soup is not warm here.", "a")
    assert (result.status, result.refused) == ("not transferred", "The soup is warm here.")


def test_a_corpus_with_nothing_to_learn_is_refused_and_leaves_nothing(train, tmp_path):
    with pytest.raises(RestyleError, match="nothing to learn"):
        train([(f"Es kostet {n}{mark}", style) for n in "abcdefgh" for mark, style in ("!a", "?b")], "edit")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["texts.csv", "tiny.yaml"]


def test_only_a_model_is_replaced_and_only_when_told(train, tmp_path):
    (out := tmp_path / "model").mkdir()
    (out / "model.json").write_text("mine")
    with pytest.raises(RestyleError, match="is not a model folder"):
        train(german_rows(), force=True)
    (out / "vocabulary.txt").touch()
    with pytest.raises(RestyleError, match="Add --force"):
        train(german_rows())
    with pytest.raises(RestyleError, match="holds your texts"):
        train_model(FilesData(source="files", path=str(out / "texts.csv")), TrainOptions(out, force=True))
    with pytest.raises(RestyleError, match="holds your texts"):
        train(german_rows(), "edit", {"variants": {"edit": {"teacher": str(out / "pairs.jsonl")}}}, force=True)
    with pytest.raises(RestyleError, match="only the style"):
        train(german_rows()[:1], force=True)
    assert (out / "model.json").read_text() == "mine"


def test_each_corpus_preset_is_tried_unless_the_user_sets_the_search(tmp_path):
    recipe = Recipe("edit", "cpu", None)
    found = {preset.name: preset for preset in presets(recipe.params, TEACHER, {})}
    assert {"default", "amazon", "paradetox"} <= set(found)
    settings = edit_settings(recipe.params, "edit", found["paradetox"], {})
    assert settings.unknown_limit == PARAMS["corpora"]["paradetox"]["edit"]["unknown_limit"]
    assert settings.train == recipe.sections.edit.train
    (tmp_path / "mine.yaml").write_text("search: {max_edits: 1}")
    mine = Recipe("edit", "cpu", tmp_path / "mine.yaml")
    assert [preset.search.max_edits for preset in presets(mine.params, TEACHER, mine.changes)] == [1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--variant", "gpt"], "Unknown variant 'gpt'. Choose from: ar, nar"),
        (["--minutes", "0"], "must be a number above 0"),
        (["--params", "texts.csv"], "--params needs a YAML file"),
        (["--text-column", "body"], "texts.csv, line 1: no column is named 'body'"),
    ],
)
def test_the_command_refuses_a_mistake_in_one_line(tmp_path, options, message):
    write_csv(tmp_path / "texts.csv", german_rows())
    result = run("restyle", "train", "texts.csv", "--out", "model", *options, cwd=tmp_path, status=1)
    assert message in result.stderr
    assert result.stderr.count("\n") == 1
