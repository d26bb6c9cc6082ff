import numpy as np
import torch

from restyle.metrics import pretrained
from restyle.metrics.settings import PretrainedModel


def test_an_answer_is_kept_until_the_judges_code_changes(tmp_path, monkeypatch):
    judge = pretrained.FluencyJudge(PretrainedModel(model="any", revision="1"), torch.device("cpu"), tmp_path / "cache")

    def fluent(losses):
        monkeypatch.setattr(judge, "_losses", lambda texts: np.array([[losses[text]] for text in texts]))
        return judge.fluent(["new"], ["old"]).tolist()

    assert fluent({"new": 1, "old": 1}) == fluent({"new": 9, "old": 1}) == [True]
    monkeypatch.setattr(pretrained, "_CODE", "changed")
    assert fluent({"new": 9, "old": 1}) == [False]
