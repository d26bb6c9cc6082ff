import random
import sys

import joblib
import numpy as np
import pytest
import torch

from restyle.core.errors import RestyleError
from restyle.core.params import overlay
from restyle.data.corpus import Corpus, CorpusInfo, Example
from restyle.methods.edit.evidence import governors
from restyle.methods.edit.fitting import learn_lexicon, negatability, substitution_vectors
from restyle.methods.edit.lessons import Lesson, load_lessons, make_lessons, save_lessons
from restyle.methods.edit.model import load_editor
from restyle.methods.edit.settings import EditSettings, SearchSettings
from restyle.methods.edit.tagger import Tagger, export
from restyle.methods.edit.teacher import Teacher, fit_teacher, search_all
from restyle.methods.edit.training import EditTask, train_edit
from restyle.methods.rewriter import Status
from restyle.methods.run import ResumableWork
from restyle.nn.batching import pad
from restyle.nn.classifier import train_classifier
from restyle.nn.devices import CPU
from restyle.nn.loop import Session, update
from restyle.text.tokens import Tokenizer
from support import DEMO, classifier_settings, run

MANNERS = {"calm": ["leise", "sanft"], "loud": ["laut", "schrill"], "fast": ["schnell", "eilig"]}
SETTINGS = EditSettings(
    **overlay(DEMO["edit"], {"train": {"steps": 200, "warmup_steps": 10}, "network": {"width": 32}})
)


@pytest.fixture(scope="module")
def corpus():
    """Three styles, and not English."""
    frames = [
        f"{who} {verb} {{}} {end}"
        for who in ("er", "sie", "der bär")
        for verb in ("singt", "läuft", "isst")
        for end in ("heim .", "weiter .", "!")
    ]
    lines = {style: [frame.format(word) for frame in frames for word in words] * 3 for style, words in MANNERS.items()}
    examples = [Example(lines[style][0], style, to) for style in MANNERS for to in MANNERS if to != style]
    return Corpus(CorpusInfo(styles=list(MANNERS), tokenizer=Tokenizer(), training_text="toy"), lines, lines, examples)


@pytest.fixture(scope="module")
def guide(corpus):
    return train_classifier(corpus, classifier_settings(train={"steps": 100, "learning_rate": 0.02}), Session(CPU))[0]


@pytest.fixture(scope="module")
def teacher(corpus, tmp_path_factory):
    path = tmp_path_factory.mktemp("teacher") / "model"
    fit_teacher(corpus, SearchSettings(**DEMO["search"]), path)
    return path


@pytest.fixture(scope="module")
def lessons(corpus, teacher, guide):
    return make_lessons(corpus, teacher, guide, SETTINGS.lessons, 1)


@pytest.fixture(scope="module")
def student(corpus, teacher, lessons, guide, tmp_path_factory):
    path = tmp_path_factory.mktemp("student") / "model"
    train_edit(corpus, lessons, SETTINGS, selector=guide, seed=1, session=Session(CPU), path=path, teacher=teacher)
    return path


def test_a_reverser_reaches_to_a_polar_word_or_a_mark():
    words = ["not", "very", "good", "food", ",", "not", ",", "bad"]
    assert governors(words, {"not"}, {"good", "bad"}) == [-1, 0, 0, -1, -1, -1, -1, -1]


def test_negation_is_learnt_with_no_word_list():
    rng, styles = random.Random(0), [[], []]
    for _ in range(2000):
        side, adverb = rng.randrange(2), rng.choice(["sehr", "echt", "so", "ganz", "recht", "nicht"])
        noun = f"ding{rng.randrange(20)}"
        styles[side ^ (adverb == "nicht")].append([noun, "!", adverb, ["mies", "gut"][side]])
    lexicon = learn_lexicon(styles, 1.0)
    assert lexicon.reversers == ["nicht"]
    assert np.argmax(lexicon.weights["gut"]) == np.argmax(lexicon.weights["¬mies"]) == 1


def test_a_judgement_is_negatable_even_if_never_seen_negated_and_a_subject_is_not():
    rng = random.Random(0)
    nouns, adjectives = ([f"{kind}{n}" for n in range(30)] for kind in ("pan", "good"))
    sentences = [
        ["the", rng.choice(nouns), "is", rng.choice(["not", "so"]), rng.choice(adjectives), "."] for _ in range(2000)
    ]
    sentences += [["the", "pan0", "is", "so", "awful", "."]] * 20
    words = ["the", "is", "not", "so", ".", "awful", *nouns, *adjectives]
    rates = dict(
        zip(words, negatability(sentences, words, substitution_vectors(sentences, words), {"not"}), strict=True)
    )
    assert rates["awful"] > 1 > 0.1 > rates["pan0"]


@pytest.mark.parametrize("model", ["teacher", "student"])
def test_teacher_and_student_reach_each_of_three_styles_and_keep_the_rest(request, model):
    path = request.getfixturevalue(model)
    transfer = (Teacher if model == "teacher" else load_editor)(path).transfer
    assert transfer(["Er  singt leise weiter."], "calm") == ["Er  singt leise weiter."]
    for to in ("loud", "fast"):
        assert transfer(["Er  singt leise weiter."], to)[0] in [f"Er  singt {word} weiter." for word in MANNERS[to]]


def test_interrupted_lessons_go_on_from_their_last_piece(corpus, teacher, guide, lessons, tmp_path, monkeypatch):
    def search(path, requests):
        sizes.append(len(requests))
        if len(sizes) == 2:
            raise KeyboardInterrupt
        return search_all(path, requests)

    sizes, arguments = [], (corpus, teacher, guide, SETTINGS.lessons, 1, ResumableWork(tmp_path / "checkpoint.pt"))
    monkeypatch.setattr("restyle.methods.edit.lessons._SENTENCES_PER_CHECKPOINT", 100)
    monkeypatch.setattr("restyle.methods.edit.lessons.search_all", search)
    with pytest.raises(KeyboardInterrupt):
        make_lessons(*arguments)
    assert make_lessons(*arguments) == lessons
    assert sizes == [100, 62, 62]


def test_the_search_does_not_depend_on_the_number_of_cores(corpus, teacher, monkeypatch):
    requests = [(line, "loud") for line in corpus.train["calm"][:7]]
    alone = search_all(teacher, requests)
    monkeypatch.setattr("restyle.methods.edit.teacher.MIN_SENTENCES_PER_WORKER", 1)
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    assert search_all(teacher, requests) == alone
    assert all(alone)


def test_lessons_include_leaving_alone_and_survive_the_disk(lessons, tmp_path):
    save_lessons(lessons, tmp_path)
    assert load_lessons(tmp_path) == lessons
    assert {(lesson.status, bool(lesson.edits)) for lesson in lessons} >= {
        (Status.CHANGED, True),
        (Status.IN_STYLE, False),
    }


def test_a_teacher_that_turned_nothing_is_reported(corpus, guide):
    with pytest.raises(RestyleError, match="turned no sentence"):
        EditTask(corpus, [Lesson(["er"], "loud", Status.NOT_TRANSFERRED, [])], guide, SETTINGS, 1)


def test_a_step_reads_nothing_back_from_the_device(corpus, lessons, guide):
    task = EditTask(corpus, lessons, guide, SETTINGS, 1)
    task.network.to("meta")
    logged = update(task, torch.optim.SGD(task.network.parameters()), SETTINGS.train, 0)
    assert {value.device.type for value in logged.values()} == {"meta"}


def test_onnx_on_single_sentences_gives_what_torch_gives_on_a_padded_batch(tmp_path):
    import onnxruntime

    torch.manual_seed(0)
    network, rows = Tagger(SETTINGS.network, words=9, styles=2, tags=7), [[4, 2], [5, 6, 7, 8, 4, 2]]
    network.embedding.half().float()  # As it is stored.
    export(network, tmp_path / "tagger.onnx")
    assert b"tagger.py" not in (tmp_path / "tagger.onnx").read_bytes()
    session = onnxruntime.InferenceSession(tmp_path / "tagger.onnx")
    with torch.no_grad():
        status, *by_token = network(pad(rows, CPU), torch.tensor([1, 1]))
    for n, row in enumerate(rows):
        found = session.run(None, {"tokens": np.array([row]), "styles": np.array([1])})
        for actual, expected in zip(found, [status[n], *(part[n, : len(row)] for part in by_token)], strict=True):
            np.testing.assert_allclose(actual[0], expected, atol=1e-5)


def test_the_graph_offers_tags_only_above_its_floor_and_reads_each_row_alone(tmp_path):
    import onnxruntime

    torch.manual_seed(0)
    export(Tagger(SETTINGS.network, words=9, styles=2, tags=20), tmp_path / "tagger.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "tagger.onnx")
    inputs = {"tokens": np.array([[4, 5, 6, 2], [8, 7, 4, 2]]), "styles": np.array([0, 1])}
    _, sites, tags, shares = whole = session.run(None, inputs)
    for alone, part in zip(session.run(None, {name: rows[1:] for name, rows in inputs.items()}), whole, strict=True):
        np.testing.assert_allclose(alone, part[1:], atol=1e-6)
    for floor in (np.median(sites), 1):
        *_, found_tags, found_shares = session.run(None, inputs | {"floor": np.array(floor, np.float32)})
        above = (sites > floor)[..., None]
        np.testing.assert_array_equal(found_tags, tags * above)
        np.testing.assert_allclose(found_shares, shares * above, atol=1e-6)


@pytest.mark.parametrize(
    ("variable", "given", "expected"), [("2,1", None, 2), ("", None, 1), ("x", None, 1), ("2", 1, 1)]
)
def test_the_environment_sets_the_threads_unless_the_caller_does(student, monkeypatch, variable, given, expected):
    import onnxruntime

    seen, real = [], onnxruntime.InferenceSession
    monkeypatch.setenv("OMP_NUM_THREADS", variable)
    monkeypatch.setattr(onnxruntime, "InferenceSession", lambda *args: seen.append(args[1]) or real(*args))
    load_editor(student, given)
    assert [options.intra_op_num_threads for options in seen] == [expected]


def test_the_saved_model_runs_without_the_pipeline_extra(student):
    program = f"""
import sys
sys.modules.update(dict.fromkeys(["torch", "kenlm", "pandas", "sklearn", "scipy", "safetensors", "joblib", "tqdm"]))
from pathlib import Path
from restyle.methods.edit.model import load_editor
print(load_editor(Path({str(student)!r})).rewrite(["er singt leise heim ."], "loud")[0].status)
"""
    assert run(sys.executable, "-c", program).stdout == "changed\n"
