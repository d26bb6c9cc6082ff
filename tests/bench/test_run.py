import json
import os
import sys

import pytest

from restyle.bench.processes import run_job
from restyle.bench.systems import System
from restyle.bench.tables import format_report
from restyle.core.errors import RestyleError
from support import ROOT, run

FORMATS = ROOT / "tests/store/formats"


@pytest.fixture(scope="module")
def base_install(tmp_path_factory):
    """The folder of a run that has no torch, kenlm or CTranslate2, and what it printed."""
    folder = tmp_path_factory.mktemp("bench")
    (folder / "sitecustomize.py").write_text(
        "import os, sys\n"
        "sys.modules.update(dict.fromkeys(['torch', 'kenlm', 'ctranslate2', 'pandas', 'psutil', 'safetensors']))\n"
        "with open('threads.txt', 'a') as log: print(sys.orig_argv[-1], os.environ['OMP_NUM_THREADS'], file=log)\n"
    )
    (folder / "text.txt").write_text(
        "".join(f"The cat ran {number} times. It sang {number}.\n" for number in range(40))
    )
    options = ["--input", "text.txt", "--corpus", "toy", "--seconds", "1"]
    command = [sys.executable, "-m", "restyle", "bench", FORMATS / "v1/ar", FORMATS / "v2/edit", *options]
    paths = os.pathsep.join(map(str, [folder, ROOT / "src"]))
    return folder, run(*command, cwd=folder, PYTHONPATH=paths, OMP_NUM_THREADS="7").stdout


@pytest.fixture
def report(base_install):
    return json.loads((base_install[0] / "reports/bench/toy.json").read_text())


def test_the_base_install_times_an_edit_model_and_skips_the_rest(report):
    assert (report["format"], report["corpus"], report["hardware"]["gpu"]) == (1, "toy", None)
    assert report["text"] == {"origin": "text.txt", "sentences": 80}
    rows = report["systems"]
    assert [(row["system"], row["device"], row["threads"]) for row in rows] == [("edit", "cpu", 1), ("edit", "cpu", 2)]
    for row in rows:
        assert 0 < row["latency_ms"]["median"] <= row["latency_ms"]["p95"]
        assert row["throughput"]["batch"] in (16, 40) and row["throughput"]["sentences_per_second"] > 0
    assert [entry["task"] for entry in report["scaling"]] == ["preprocessing", "transfer"]
    skipped = {entry["system"]: entry["reason"] for entry in report["skipped"]}
    assert skipped.keys() == {"ar", "ar-ctranslate2", "ar-ctranslate2-float32", "ar-ctranslate2-text"}
    assert skipped["ar"] == "needs torch, which is not installed"


def test_a_large_file_is_rewritten_with_each_number_of_workers(report):
    found = [(row["system"], row["workers"], row["same_output"]) for row in report["large_file"]]
    assert found == [("edit", 1, True), ("edit", 2, True)]


def test_each_network_by_hand_is_timed_beside_its_exports(report):
    report["copies"] = rows = run_job("copies", {"seconds": 0})["rows"]
    assert {(row["network"], row["batch"]) for row in rows} == {("edit", 1), ("edit", 24)}
    assert all(list(row["ms"]) == ["by hand", "in torch", "exported"] for row in rows)
    assert "exported |" in format_report(report)


def test_each_timing_process_is_given_its_threads(base_install):
    log = (base_install[0] / "threads.txt").read_text().splitlines()
    assert [line for line in log if line.startswith("speed")] == ["speed 1", "speed 2"]


def test_the_tables_are_those_of_the_json(base_install, report):
    assert base_install[1] == format_report(report) + "\n"


def test_a_speed_up_is_against_the_same_setting_and_a_name_stays_text(report):
    def row(system, threads, median, rate):
        changes = {"latency_ms": {"median": median, "p95": median, "samples": 1}, "threads": threads}
        throughput = {"batch": 16, "sentences_per_second": rate, "samples": 1, "tried": {16 * threads: rate}}
        return report["systems"][0] | changes | {"system": system, "throughput": throughput}

    report["systems"] = [row("ar", 1, 6, 100), row("a|b", 1, 2, 25), row("ar", 2, 3, 200), row("a|b", 2, 2, 25)]
    lines = [line for line in format_report(report).splitlines() if line.startswith(r"| a\|b")]
    assert lines[0].endswith(" 3.00, 0.25 |") and lines[-1].endswith(" 1.50, 0.12 |")
    assert " 16+ |" in lines[0] and " 16 |" in lines[-1]


def test_a_measuring_process_passes_on_its_error(tmp_path):
    job = {"system": System("gone", "edit", str(tmp_path)), "device": "cpu", "texts": [], "to": "positive"}
    with pytest.raises(RestyleError, match="is not a model folder"):
        run_job("memory", job)
