import math
import os
from collections import Counter
from contextlib import chdir

import numpy as np
import pytest
import regex
import torch
from safetensors.numpy import save_file

from default import samples
from default.rows import read_rows
from default.sentences import sentence_of
from default.written_pairs import fetch_texts, read_written_pairs
from judge.graded import Graded, Grades, read_graded
from judge.network import JudgeNetwork
from judge.training import wanted_answers
from judge.weighing import RatedFeatures, choose, scaled
from restyle.data.corpora.catalogue import load_corpus
from restyle.data.corpora.download import download, sources
from restyle.data.corpora.rated import RATED_SETS, Rating
from restyle.data.corpora.settings import DataSettings
from restyle.metrics.quality.judging import Rewrite
from restyle.metrics.quality.reading import LAYERS, Answers
from restyle.metrics.quality.tuned import TunedJudge
from restyle.metrics.quality.weighing import JudgeFeatures, Weighing
from support import ROOT

needs_corpora = pytest.mark.skipif("RESTYLE_MIRROR" not in os.environ, reason="set RESTYLE_MIRROR")


@pytest.fixture(scope="module")
def graded():
    with chdir(ROOT):
        return read_graded()


def test_the_judge_answers_without_torch_as_it_does_in_training(tmp_path):
    torch.manual_seed(0)
    network = JudgeNetwork(LAYERS, 2, torch.device("cpu"))
    pairs = [("The soup was cold.", "The soup was hot, and Joe's too."), ("No.", "I would rather not."), ("Hm.", "")]
    with torch.no_grad():
        for weight in network.learnt.parameters():
            weight.normal_(std=0.03)
        save_file(network.weights(), tmp_path / "judge")
        tuned = TunedJudge(weights=tmp_path / "judge")
        expected = network.answer(tuned.encode(pairs)).numpy()
    assert expected.std(axis=0).min() > 0.01
    assert np.stack(tuned.answer(pairs)) == pytest.approx(expected, abs=1e-3)


def test_a_turned_opinion_keeps_the_facts_and_not_the_meaning():
    wanted = Answers(*wanted_answers(Graded("", Rewrite("Bad tea.", "Good tea.", "positive"), Grades(4, 4, 4))))
    assert (wanted.positive, wanted.negative, wanted.facts, wanted.meaning) == (1, 0, 1, 0)
    assert math.isnan(wanted.formal)


def features(meaning, overlap):
    return JudgeFeatures(meaning, meaning, meaning, overlap, 0, has_words=True, copied=False)


def test_a_set_has_no_say_in_the_weighing_that_is_measured_on_it():
    def rated(*marks):
        return RatedFeatures([features(1, 0), features(0, 1)], [Rating(math.nan, mark, math.nan) for mark in marks])

    plain, lexical = Weighing(overlap=0, toxicity=0), Weighing(overlap=4, toxicity=0)
    chosen = choose(
        [plain, lexical], rated(1, 0), {"a": rated(0, 1), "b": rated(0, 1), "c": rated(0, 1), "d": rated(1, 0)}
    )
    assert chosen == {"all": lexical, "a": plain, "b": plain, "c": plain, "d": lexical}


def test_the_scale_puts_keepable_rewrites_at_95():
    keepable = [features(0.5, 0.2), features(2, 0.9)]
    weighing = scaled(Weighing(overlap=2, toxicity=0), keepable)
    assert np.mean([weighing.weigh(each)[:3] for each in keepable], axis=0) == pytest.approx([95] * 3, abs=0.1)


@needs_corpora
def test_the_judge_learnt_no_sentence_that_is_tested_or_rated_or_that_taught_the_default_model(graded, tmp_path):
    def letters(texts):
        return {regex.sub(r"_num_|[^a-z]", "", text.lower()) for text in texts}

    others = [pair.source for pair in read_written_pairs(ROOT / "bundling/pairs", fetch_texts())]
    with chdir(ROOT):
        for name in ("draft", "finish"):
            others += map(sentence_of, read_rows(ROOT / f"bundling/default/graded/{name}.jsonl"))
        others += [sample.source for split in samples.SPLITS for sample in samples.draw(split)]
    for rated in RATED_SETS.values():
        download((sources()[name] for name in rated.files()), tmp_path)
        others += [each.example.source for each in rated.read(tmp_path)]
    for data in (
        {"source": "yelp-small"},
        {"source": "amazon-small"},
        {"source": "paradetox", "held_out": 1000, "seed": 0},
    ):
        others += [example.source for example in load_corpus(DataSettings(data).root).benchmark.examples]
    assert letters(each.rewrite.source for each in graded).isdisjoint(letters(others))


@needs_corpora
def test_the_card_counts_what_is_stored(graded):
    card = (ROOT / "bundling/judge/README.md").read_text("utf-8")
    assert f"{len(graded):,} rewrites of {len({each.rewrite.source for each in graded}):,} sentences" in card
    keepable = Counter(each.system for each in graded if each.grades.keepable)
    for system, count in Counter(each.system for each in graded).items():
        assert regex.search(rf"`{system}` \|[^|]+\| {count:,} \| {keepable[system] / count:.0%} \|", card), system
