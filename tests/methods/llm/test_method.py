import json

import pytest

import restyle
from chat_server import server as server
from chat_server import teacher_folder
from restyle.bench.plan import make_plan
from restyle.bench.run import run_benchmark
from restyle.core.errors import RestyleError
from restyle.core.params import overlay
from restyle.data.corpora.settings import FilesData
from restyle.pipeline.schema import validate
from restyle.training.run import TrainOptions, train_model
from support import DEMO, make_brief, run
from toy import MANNERS, TINY, german_rows, write_csv


def test_the_grid_refuses_it_until_a_model_is_named():
    values = overlay(DEMO, {"grid": {"corpora": {"demo": ["llm"]}}})
    with pytest.raises(RestyleError, match=r"llm\.model names no model"):
        validate(values)
    assert validate(overlay(values, {"llm": {"model": "big"}})).group("llm") == "llm"


@pytest.mark.usefixtures("preloaded")
def test_its_stages_are_reproduced_from_the_cache_without_a_server(server, project):
    small = {"demo": {"data": {"sentences": 50, "held_out": 5}}}
    make_brief(project, {"demo": ["llm"]}, corpora=small, llm={"model": "big"})
    stage, outputs = "transfer@demo-demo-llm-s1", project / "data/demo/demo/outputs/typed/llm-s1.txt"
    run("dvc", "repro", stage, cwd=project)
    first = outputs.read_text().splitlines()
    assert first and all(line.endswith(" Indeed.") for line in first)
    assert "each complaint turned into praise" in str(server.seen)
    outputs.unlink()
    run("dvc", "repro", "--force", "--single-item", stage, cwd=project, RESTYLE_LLM_SERVER="")
    assert outputs.read_text().splitlines() == first


def test_it_teaches_another_variant(server, tmp_path):
    def answer(text, body):
        words = text.split()
        words[2] = MANNERS[body["messages"][0]["content"].splitlines()[0].split()[-1]][0]
        return " ".join(words)

    server.answer, rows = answer, [row for row in german_rows() if row[1] != "fast"][::3]
    changes = {**TINY, "llm": {"model": "big"}, "variants": {"edit": {"teacher": "llm"}}}
    (params := tmp_path / "tiny.yaml").write_text(json.dumps(changes))
    data = FilesData(source="files", path=str(write_csv(tmp_path / "texts.csv", rows)))
    train_model(data, TrainOptions(tmp_path / "model", minutes=600, profile="demo", params=params))
    assert restyle.load(tmp_path / "model").transfer("Er singt sanft heim.", "loud") == "Er singt laut heim."


def test_the_benchmark_times_the_server_and_never_the_cache_and_its_processes_share_one_limit(
    server, tmp_path, monkeypatch
):
    folder = teacher_folder(tmp_path / "llm")
    restyle.load(folder).transfer("It is late.", "positive")
    (tmp_path / "text.txt").write_text("It is late. It is dark. It is cold.")
    monkeypatch.setenv("RESTYLE_LLM_MAX_REQUESTS", "4")
    server.answer = lambda sentence, _: f"{sentence} Truly."
    with pytest.raises(RestyleError, match="limit of 4 requests"):
        run_benchmark(make_plan([folder], text=tmp_path / "text.txt", to="positive"), 30, device="cpu")
    assert [each["sentence"] for each in server.seen].count("It is late.") > 1
    assert len(server.seen) == 1 + 4
    assert restyle.load(folder).transfer("It is late.", "positive") == "It is late. Indeed."
    monkeypatch.delenv("RESTYLE_LLM_SERVER")
    with pytest.raises(RestyleError, match="llm needs a server"):
        run_benchmark(make_plan([folder], text=tmp_path / "text.txt"), 1, device="cpu")
