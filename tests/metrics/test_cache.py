import numpy as np
import torch

from restyle.metrics import pretrained
from restyle.metrics.cache import cached_answers
from restyle.nn.settings import PretrainedModel


def test_an_answer_is_kept_until_the_judges_code_changes(tmp_path, monkeypatch):
    monkeypatch.setenv("RESTYLE_CACHE", str(tmp_path))
    judge = pretrained.FluencyJudge(PretrainedModel(model="any", revision="1"), torch.device("cpu"))

    def fluent(losses):
        monkeypatch.setattr(judge, "_losses", lambda texts: np.array([[losses[text]] for text in texts]))
        return judge.fluent(["new"], ["old"]).tolist()

    assert fluent({"new": 1, "old": 1}) == fluent({"new": 9, "old": 1}) == [True]
    monkeypatch.setattr(pretrained, "_CODE", "changed")
    assert fluent({"new": 9, "old": 1}) == [False]


def test_each_question_is_asked_once_of_each_judge_and_is_not_kept_as_text(tmp_path, monkeypatch):
    def ask(texts):
        asked.extend(texts)
        return [[len(text), 1] for text in texts]

    def lengths(judge, texts):
        answers = cached_answers(texts, lambda _: judge, ask, 2)
        return [answers[text][0] for text in texts]

    asked = []
    monkeypatch.setenv("RESTYLE_CACHE", str(tmp_path))
    assert lengths("m", ["secret", "a", "secret"]) == [6, 1, 6]
    assert (lengths("m", ["'; --", "a"]), lengths("other", ["a"])) == ([5, 1], [1])
    assert asked == ["secret", "a", "'; --", "a"]
    assert b"secret" not in (tmp_path / "scores.sqlite").read_bytes()
