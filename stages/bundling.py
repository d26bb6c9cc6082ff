"""The stages of bundling/dvc.yaml, which build the model `fast` and score it, and the fingerprints of them all."""

import shutil
from pathlib import Path
from typing import Any

from default import DATA
from restyle.core.params import Params, overlay, read_yaml
from restyle.core.storage import whole_folder, write_json
from restyle.data.corpora.catalogue import load_corpus
from restyle.data.corpora.settings import Data, DataSettings
from restyle.methods.method import Job
from restyle.methods.run import Run
from restyle.metrics.metric import LEADING, SystemOutputs, measure, scores_of
from restyle.metrics.settings import PretrainedSettings
from restyle.metrics.typed_reviews import KINDS, pass_rates, typed_cases
from restyle.pipeline.fingerprints import GIVEN, settings_read
from restyle.pipeline.planning import plan, values_of
from restyle.pipeline.profiles import params_of_profile
from restyle.pipeline.reachable import Code
from restyle.report.published import PUBLISHED, md5
from stage import Stage

PROFILE, CORPUS, VARIANT, SEED = "cpu", "yelp-small", "edit", 1
"""`fast` is the model that the grid trains under these names."""
FINGERPRINTS = Path("bundling", "fingerprints")


def _params() -> Params:
    return Params(overlay(params_of_profile(Path(), PROFILE), {"runtime": {"device": "cpu"}}))


def _data(params: Params) -> Data:
    return params.section(DataSettings, f"corpora.{CORPUS}.data").root


def _pins(params: Params) -> PretrainedSettings:
    return PretrainedSettings(outside=params.value(f"corpora.{CORPUS}.outside"), **params.value("pretrained"))


def _jobs(params: Params) -> list[Job]:
    return [job for job in plan(params, VARIANT, SEED, CORPUS) if not job.step.analyses]


_DEFAULT_STAGES = {
    "draft": ("training:draft", ["teaching", "draft"]),
    "rewrite_drafts": ("drafting:rewrite_drafts", ["teaching", "to_grade"]),
    "finish": ("training:finish", ["teaching", "draft", "finish"]),
    "rewrite_again": ("drafting:rewrite_again", ["teaching", "to_grade"]),
    "refine": ("training:refine", ["teaching", "refining", "refine"]),
    "offer_dev": ("measuring:offer_dev", ["teaching", "decoding"]),
    "describe": ("calibration:describe", ["teaching", "decoding", "choice"]),
    "rewrite_test": ("measuring:rewrite_test", []),
    "score_default": ("card:score", []),
}
"""The function of each of the default model's stages, and the sections of its recipe that it reads."""


def _default_fingerprints(code: Code) -> dict[str, Any]:
    recipe, found = read_yaml(DATA / "recipe.yaml"), dict[str, Any]()
    for name, (function, sections) in _DEFAULT_STAGES.items():
        by_name = ["restyle.methods.adapter.model:load"] if name == "rewrite_test" else []
        reached = code.reachable([f"default.{function}", *by_name])
        # A stage depends on the model's own files itself, and the card beside them is filled from its results.
        reached = {key: digest for key, digest in reached.items() if not key.startswith("src/restyle/bundled/")}
        found[name] = {"settings": {key: recipe[key] for key in sections}, "code": reached}
    return found


def _code_alone(code: Code, *functions: str) -> dict[str, str]:
    """Leave out the judge's own files. They are built after this is written, so a stage depends on them itself."""
    reached = code.reachable(functions)
    return {key: digest for key, digest in reached.items() if not key.startswith("src/restyle/metrics/quality/")}


def fingerprints() -> dict[str, Any]:
    code, params = Code(Path()), _params()
    jobs, data = _jobs(params), _data(params).model_dump()
    settings = {key: params.value(key) for job in jobs for key in job.step.params}
    settings |= {
        job.step.name: settings_read(params, job.step, job.values["variant"], CORPUS) for job in jobs if job.values
    }
    training = code.reachable(["restyle.data.corpora.catalogue:load_corpus", *GIVEN, *(job.step.run for job in jobs)])
    scoring = _code_alone(code, "bundling:score_fast", "restyle.methods.edit.method:load")
    return {
        "judge": _code_alone(code, "judge.training:train"),
        "weigh": _code_alone(code, "judge.weighing:weigh"),
        "score_judge": _code_alone(code, "judge.card:score"),
        **_default_fingerprints(code),
        "fast": {"data": data, "seed": SEED, "settings": settings, "code": training},
        "score_fast": {"data": data, "judges": _pins(params).model_dump(), "code": scoring},
    }


def fingerprint(_stage: Stage) -> None:
    for name, content in fingerprints().items():
        write_json(FINGERPRINTS / f"{name}.json", content)


def fast(stage: Stage) -> None:
    """Run the grid's own steps, in a folder from which an interrupted run goes on."""
    params, folder = _params(), Path("data", "_checkpoints", f"fast-{md5(FINGERPRINTS / 'fast.json')}")
    load_corpus(_data(params)).corpus.save(folder / "text")
    for job in _jobs(params):
        if not (run := Run(params, values_of(job, {"corpus": CORPUS, "dir": folder}))).is_done(job.step):
            run.perform(job.step)
    with whole_folder(Path(stage.values["model"])) as draft:
        shutil.copytree(run.model, draft, dirs_exist_ok=True)
    shutil.rmtree(folder)


def score_fast(stage: Stage) -> None:
    """Score the very files that ship, as the grid scores a model. The model's card shows the result."""
    import pandas as pd

    from restyle.api.model import open_rewriter
    from restyle.metrics.corpus_scores import corpus_metrics
    from restyle.metrics.judges import PretrainedJudges
    from restyle.report.results import csv_text, write_text
    from transfer import rewrite_test

    text, test, _ = load_corpus(_data(params := _params()))
    outputs = rewrite_test(rewriter := open_rewriter(Path(stage.values["model"])), test)
    system = SystemOutputs(list(map(text.info.tokenizer.normalize, outputs)), test.examples)
    judges = PretrainedJudges(_pins(params), text.info.tokenizer)
    scores = scores_of(measure(corpus_metrics(judges, text, {"fast": system}), system))
    row = {column: scores[column] for column in (*LEADING, "acc_outside", "bleu", "self_bleu")}
    write_text(PUBLISHED / "bundled-fast.csv", csv_text(pd.DataFrame([{"model": "fast", **row}]).round(1)))

    assert judges.outside and rewriter.write
    outputs = [rewriter.write([case.text], case.to)[0] for case in typed_cases()]
    rates = pd.DataFrame(pass_rates(typed_cases(), outputs, judges.outside.hits)).T.astype({"cases": int})
    rates = rates.rename(index=KINDS, columns={"passed": "passed, %", "changed": "changed, %"})
    write_text(PUBLISHED / "bundled-fast-typed.csv", csv_text(rates.reset_index(names="a case passes if")))
