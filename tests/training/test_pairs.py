"""`restyle train` on a table of pairs, and its choice and verdict."""

import json
import re
import shutil
import sys
from itertools import chain, pairwise

import pytest

import restyle
from restyle.api.results import Replacement, Result
from restyle.core.errors import RestyleError
from restyle.core.model_folder import DEFAULT_MODEL
from restyle.core.params import Params, overlay
from restyle.core.storage import private_path
from restyle.data.corpora.own import is_paired, read_paired
from restyle.data.corpora.settings import FilesData
from restyle.data.corpus import Corpus, Example, load_pairs
from restyle.methods.adapter.training import AdapterTask
from restyle.methods.seq2seq.settings import Seq2SeqSettings
from restyle.nn import loop
from restyle.pipeline.planning import plan, starting_models
from restyle.text.tokens import Tokenizer
from restyle.training.recipe import Recipe, choose_variant
from restyle.training.run import TrainOptions, train_model
from restyle.training.verdict import DevScores, judge, judge_by_check, length_warnings
from support import DEMO, PARAMS, run
from toy import TINY, german_rows, tiny_t5, write_csv

PAIRS = [(text, re.sub("leise|sanft", "SCHRILL", text)) for text, style in german_rows() if style == "calm"]


def files(path):
    return FilesData(source="files", path=str(path))


def train(folder, variant, rows=PAIRS, base=None, **changes):
    base = base or tiny_t5(folder / "base", {"source:", "target:", *" ".join(chain(*PAIRS)).split()})
    (folder / "tiny.yaml").write_text(json.dumps(overlay(TINY, {"seq2seq": {"base": base}}, changes)))
    data = files(write_csv(folder / "pairs.csv", rows, ("source", "target")))
    options = {"variant": variant, "minutes": 600, "profile": "demo", "params": folder / "tiny.yaml"}
    return "\n".join(train_model(data, TrainOptions(folder / "model", **options)))


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pretrained")
    return folder / "model", train(folder, "pretrained", base=DEMO["seq2seq"]["base"], seq2seq={"train": {"steps": 90}})


def test_pretrained_learns_pairs_with_their_case_and_says_how_it_stands_beside_a_copy(trained):
    model, summary = restyle.load(trained[0]), trained[1]
    sources, targets = zip(*PAIRS, strict=True)
    assert sum(map(str.__eq__, model.transfer(sources, "target"), targets)) > 0.9 * len(PAIRS)
    ours, copy = map(float, re.findall(r"(?:In all|Copying the input): .*pairs ([\d.]+)", summary))
    assert ours > copy + 20
    assert "No fault was found" in summary


def test_its_pairs_are_a_file_to_train_on_again_and_hold_no_dev_text(trained):
    learnt = load_pairs(file := private_path(trained[0]) / "pairs.jsonl")
    assert file.parent.stat().st_mode & 0o077 == 0
    assert not list(trained[0].rglob("*.jsonl"))
    assert len(PAIRS) < len(learnt) <= 2 * 0.9 * len(PAIRS)
    assert {(text.text, *text.references) for text in read_paired(files(file))} == {pair[:2] for pair in learnt}


def test_it_runs_without_torch_and_keeps_what_is_too_long_or_spells_its_own_symbols(trained):
    hide = "import sys; sys.modules.update(torch=None, transformers=None); from restyle.cli.main import main; main()"
    texts = ["Er singt leise heim. " * 40, "€" * 400 + " leise", "Er </s> singt <mask> leise."]
    command = [sys.executable, "-c", hide, "transfer", "--model", trained[0], "--to", "target"]
    many, long, symbols = run(*command, *texts).stdout.splitlines()
    assert (many, long) == ("Er singt SCHRILL heim. " * 40, texts[1])
    assert symbols.startswith("Er </s> singt <mask> ")


@pytest.mark.parametrize("name", ["network/weights.bin", "network/decoder.onnx", "network/tokenizer.json"])
def test_a_damaged_part_is_named(trained, tmp_path, name):
    file = shutil.copytree(trained[0], tmp_path / "model") / name
    file.write_bytes(file.read_bytes()[:200])
    with pytest.raises(RestyleError, match="damaged: check network/"):
        restyle.load(tmp_path / "model").transfer("Er singt leise heim.", "target")


def test_its_folder_needs_no_base_and_does_not_name_the_users_paths(tmp_path):
    train(tmp_path, "pretrained", seq2seq={"train": {"steps": 1}, "decoding": {"beam": 1}})
    shutil.rmtree(tmp_path / "base")
    assert restyle.load(tmp_path / "model").rewrite("Er singt leise heim.", "target")[0].status
    assert not any(str(tmp_path).encode() in file.read_bytes() for file in (tmp_path / "model").rglob("*.*"))


def test_pairs_that_the_network_cannot_spell_are_refused_before_training(tmp_path):
    with pytest.raises(RestyleError, match=r"cannot write\. Give a sentence in each pair, or name a network"):
        train(tmp_path, "pretrained", [(source, re.sub("leise|sanft", "głośno", source)) for source, _ in PAIRS])


def test_a_run_that_was_killed_resumes_and_ends_with_the_same_weights(tmp_path, monkeypatch, capsys):
    def until_killed(task, optimizer, settings, step):
        if isinstance(task, AdapterTask) and step == 30:
            raise KeyboardInterrupt  # Nothing catches it, and nothing is saved on the way out.
        return update(task, optimizer, settings, step)

    def weights(folder):
        folder.mkdir(exist_ok=True)
        brief = {"train": {"steps": 40}, "decoding": {"beam": 1}}
        train(folder, "pretrained", seq2seq=brief, runtime={"checkpoint_seconds": 0})
        return (folder / "model/network/weights.bin").read_bytes()

    update = loop.update
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "update", until_killed)
        weights(tmp_path / "killed")
    capsys.readouterr()
    resumed, progress = weights(tmp_path / "killed"), capsys.readouterr().err
    assert "resuming after step 25" in progress
    assert "selector" not in progress
    assert resumed == weights(tmp_path / "unbroken")


@pytest.mark.parametrize("switches", [{"pairs": {"people": ["cebab"]}}, {"from_default": True}])
def test_a_row_that_learns_from_pairs_that_it_was_given_must_be_named_supervised(switches):
    params = Params(overlay(PARAMS, {"variants": {"pretrained": switches}}))
    with pytest.raises(RestyleError, match="End its name in -supervised"):
        plan(params, "pretrained", 1, "yelp-small")
    assert plan(params, "pretrained-supervised", 1, "yelp-small")


def test_a_users_pairs_go_on_from_the_default_model_and_need_no_critic(tmp_path):
    recipe = Recipe("pretrained", "cpu", None)
    assert len(list(starting_models(recipe.params, "pretrained"))) == 2
    assert recipe.teach("pretrained", tmp_path / "pairs.csv")
    default = json.loads((DEFAULT_MODEL / "model.json").read_text())["base"]
    assert [model.model_dump() for model in starting_models(recipe.params, "pretrained")] == [default]
    assert recipe.params.variant(Seq2SeqSettings, "pretrained").from_default


def test_published_pairs_are_refused_for_other_styles(tmp_path):
    with pytest.raises(RestyleError, match="cebab are for the styles negative and positive"):
        train(tmp_path, "pretrained-supervised")


@pytest.mark.parametrize(("config", "cause"), [(None, "config.json"), ({"model_type": "bart"}, "it is no T5")])
def test_a_base_that_cannot_be_loaded_is_named(tmp_path, config, cause):
    if config:
        (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(RestyleError, match=rf"Cannot load .*{cause}.*seq2seq\.base\.model"):
        train(tmp_path, "pretrained", seq2seq={"base": {"model": str(tmp_path)}})
    assert list(tmp_path.glob(".model.training/*/selector"))  # A download can work the next time.


def test_another_network_does_not_take_the_revision_of_the_default(tmp_path):
    (changes := tmp_path / "t5.yaml").write_text("seq2seq: {base: {model: google/flan-t5-small}}")
    settings = Recipe("pretrained", "cpu", changes).values["seq2seq"]
    assert (settings["base"]["revision"], bool(settings["critic"]["base"]["revision"])) == (None, True)


def test_pairs_beside_texts_are_read_in_the_named_encoding(tmp_path):
    (pairs := tmp_path / "pairs.csv").write_bytes("source,target,to\nschön,schöner,shy\n".encode("cp1252"))
    (texts := tmp_path / "texts.csv").write_bytes(write_csv(texts, german_rows()).read_text().encode("cp1252"))
    data = FilesData(source="files", path=str(texts), encoding="cp1252")
    with pytest.raises(RestyleError, match="the style 'shy' is not one of"):
        train_model(data, TrainOptions(tmp_path / "model", profile="demo"), pairs)


def test_the_edit_model_learns_a_table_of_pairs(tmp_path):
    train(tmp_path, "edit", [(source, target.replace("SCHRILL", "schrill")) for source, target in PAIRS])
    assert restyle.load(tmp_path / "model").transfer("Er singt sanft heim.", "target") == "Er singt schrill heim."


@pytest.mark.parametrize(
    ("header", "names", "styles"),
    [
        ((), [()], {("source", "target")}),
        (("to",), [("Loud",)], {("source", "loud")}),
        (("to",), [("loud",), ("calm",)], {("calm", "loud"), ("loud", "calm")}),
        (("style", "to"), [("a", "b"), ("a", "c")], {("a", "b"), ("a", "c")}),
    ],
)
def test_the_styles_of_pairs_come_from_their_columns(tmp_path, header, names, styles):
    rows = [(*pair, *names[row % len(names)]) for row, pair in enumerate(PAIRS)]
    texts = read_paired(files(write_csv(tmp_path / "pairs.csv", rows, (" Source", "TARGET", *header))))
    assert {(text.style, text.to) for text in texts[::2]} == styles
    assert [text.split for text in texts[::2]] == [text.split for text in texts[1::2]]


def test_a_table_of_texts_is_not_taken_for_pairs_and_a_pair_needs_a_direction(tmp_path):
    for names, paired in ((("text", "style"), False), (("tweet", "sentiment"), False), (("comment", "id"), True)):
        table = write_csv(tmp_path / "a.csv", [("a", "b", "web", "c")], (*names, "source", "target"))
        assert is_paired(files(table)) == paired
    rows = [(*pair, "abc"[row % 3]) for row, pair in enumerate(PAIRS)]
    with pytest.raises(RestyleError, match="names no direction"):
        read_paired(files(write_csv(tmp_path / "b.csv", rows, ("source", "target", "to"))))


@pytest.mark.parametrize(
    ("line", "minutes", "paired", "own_base", "variant"),
    [
        ("the soup is cold", 8, False, False, "edit"),
        ("the soup is cold", 30, False, False, "pretrained"),
        ("die suppe ist schon wieder kalt", 30, False, False, "edit"),
        ("die suppe ist kalt", 8, True, False, "pretrained"),
        ("zupa była zimna", 8, True, False, "edit"),
        ("the soup is cold", 2, True, False, "edit"),
        ("汤 很 凉", 60, True, False, "edit"),
        ("汤 很 凉", 60, True, True, "pretrained"),
    ],
)
def test_the_variant_suits_the_data_the_language_and_the_time(line, minutes, paired, own_base, variant):
    corpus = Corpus(None, {"a": [line]}, {}, [])
    assert choose_variant(corpus, minutes, paired=paired, own_base=own_base)[0] == variant


@pytest.mark.parametrize(
    ("old", "new", "ours", "fault"),
    [
        ("", "nie ", DevScores(93, 80, None), 'it adds "nie" to 20 of the 20'),
        ("singt", "singt nie", DevScores(93, 80, None), 'it adds "nie" to 20 of the 20'),
        ("singt", "brüllt", DevScores(30, 80, None), "Only 30% of its outputs"),
        ("singt", "brüllt", DevScores(93, 80, 22.5), "hardly nearer to your pairs"),
        ("singt", "brüllt", DevScores(93, 80, 14), "further from your pairs"),
        ("singt", "brüllt", DevScores(93, 80, None), None),
        ("", "nie ", DevScores(93, 80, 30), None),
    ],
)
def test_the_verdict_names_each_fault(old, new, ours, fault):
    results = [Result("Er singt.", [Replacement(3, 3 + len(old), old, new)], [])] * 20
    _, faults = judge(results, [Example("Er singt.", "a", "b")] * 20, ours, DevScores(5, 100, ours.bleu and 22))
    assert [fault in found for found in faults] == ([True] if fault else [])


def test_a_style_that_was_not_learnt_makes_the_model_unfit_though_the_mean_is_good():
    results, dev = [Result("Er singt.", [], [])] * 3, [Example("Er singt.", "a", to) for to in "bcd"]
    _, faults = judge(results, dev, DevScores(67, 80, None), DevScores(0, 100, None), (), {"b": 100, "c": 0, "d": 100})
    assert [fault.split(", ")[0] for fault in faults] == ["Toward 'c'"]


def test_styles_of_very_different_lengths_get_a_warning():
    assert (
        "'b' has 6 tokens a sentence, and 'a' 3"
        in length_warnings(Corpus(None, {"a": ["x x x"], "b": ["x x x x x x"]}, {}, []))[0]
    )
    assert not length_warnings(Corpus(None, {"a": ["x x x"], "b": ["x x x x"]}, {}, []))


@pytest.mark.parametrize(("passed", "is_fit"), [(5, True), (4, False)])
def test_a_model_with_a_check_is_judged_by_the_sentences_that_need_a_change_and_pass_it(passed, is_fit):
    made, left = Result("a", [Replacement(0, 1, "a", "b")], []), Result("a", [], [])
    dev = [Example("a", "long", "short", ["c"])] * 10 + [Example("a", "long", "short", ["a"])] * 20
    remarks, faults = judge_by_check([made] * passed + [left] * (30 - passed), dev, Tokenizer())
    assert (len(remarks), len(faults)) == (is_fit, not is_fit)
    assert f"'short', {passed} of 10 held-out" in (remarks + faults)[0]


def test_rewrites_that_lose_what_the_pairs_keep_are_unfit_though_they_pass_the_check():
    dev = [Example("we saw a very big dog", "long", "short", ["we saw a big dog"])]
    for end, faulty in ((7, False), (14, True)):
        results = [Result(dev[0].source, [Replacement(3, end, dev[0].source[3:end], "")], [])]
        assert ["lose 40% of the words" in each for each in judge_by_check(results, dev, Tokenizer())[1]] == [
            True
        ] * faulty


def test_pairs_of_a_relative_style_are_not_blamed_for_their_labels(tmp_path, capsys):
    texts = [source for source, _ in PAIRS]
    summary = train(tmp_path, "pretrained", list(pairwise(texts)), seq2seq={"train": {"steps": 2}})
    assert "Check the labels" not in summary + capsys.readouterr().err
    assert "so there is no accuracy" in summary
    assert "not fit to use.\n- Toward 'target', " in summary
