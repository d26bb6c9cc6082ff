"""Adding a finished run's outputs to reports/published, with the lock that made them."""

import hashlib
import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from restyle.core.errors import RestyleError
from restyle.core.params import Params, parse, read_yaml
from restyle.core.storage import read_json, whole_folder, write_json
from restyle.data.corpus import Benchmark
from restyle.methods.method import FINGERPRINTS
from restyle.report.findings import PLOTTED, Findings, Hardware, read_frame
from restyle.report.provenance import Provenance, out_of_date, verified_provenance
from restyle.report.published import (
    PUBLISHED,
    TEST_SET,
    CorpusRecord,
    ModelRecord,
    PublishedCorpus,
    examples_digest,
    md5,
)
from restyle.report.published_graph import write_graph
from restyle.report.results import csv_text, write_text

_NOT_PUBLIC = {"gyafc": "GYAFC is given out only on request", "files": "the corpus is your own"}


def publish(root: Path, corpus: str, hardware: Hardware, *, examples: bool = True, force: bool = False) -> list[str]:
    """Add the active profile's run on one corpus to what is published of it. Returns what was left out.

    Without `examples`, no text is published. With `force`, the run takes the place of all that was there.
    """
    run, params, left_out = verified_provenance(root, corpus, hardware), Params.load(root / "params.yaml"), []
    reports, old = root / "reports" / params.value("profile"), PublishedCorpus(root / PUBLISHED / corpus)
    findings = Findings.load(reports / "corpora" / corpus / "data")
    if (source := findings.about.source) == "demo":
        raise RestyleError(f"{corpus} is synthetic, and its scores say nothing about real text. Publish a real corpus.")
    if findings.ratings and findings.ratings.made_up:
        findings = replace(findings, ratings=None)
        left_out.append("the ratings, which are made up")
    if not examples or source == "gyafc":
        findings = replace(findings, examples=[])
        left_out.append("the example sentences")
    if not (with_outputs := examples and source not in _NOT_PUBLIC):
        left_out.append("the outputs" + (f", as {_NOT_PUBLIC[source]}" if source in _NOT_PUBLIC else ""))
    adding = with_outputs and old.has_outputs and not force
    if not (adding or force) and old.folder.exists() and (lost := _lost(old, findings)):
        raise RestyleError(f"The published {corpus} has {lost}, which this would drop. To drop them, add --force.")

    with whole_folder(old.folder) as draft:
        if adding:
            shutil.copytree(old.folder, draft, dirs_exist_ok=True)
        kept = _save_run(root, run, draft)
        if with_outputs:
            _add_outputs(root, params, findings, kept, PublishedCorpus(draft))
        else:
            findings.save(draft / "data")
    for name, job in params.section_or_empty("jobs.agreement").items():
        if (table := reports / "agreement" / f"{job['rated']}.csv").exists() and not out_of_date(
            root, f"agreement@{name}"
        ):
            shutil.copyfile(table, root / PUBLISHED / f"agreement-{table.name}")
    write_graph(root)
    return left_out


def _lost(old: PublishedCorpus, new: Findings) -> str:
    """Name what a run would drop by taking the place of the published one."""
    if old.has_outputs:
        return "outputs"
    before = Findings.load(old.folder / "data")
    if seeds := sorted(set(before.about.seeds) - set(new.about.seeds)):
        return f"seeds that this run lacks ({', '.join(map(str, seeds))})"
    variants = [name for name in before.about.variants if name not in new.about.variants]
    return f"variants that this run lacks ({', '.join(variants)})" if variants else ""


def _save_run(root: Path, run: Provenance, folder: Path) -> str:
    name = md5(root / "dvc.lock")[:10]
    write_json(folder / "runs" / name / "run.json", run.model_dump())
    for file in ("dvc.lock", "params.yaml"):
        shutil.copyfile(root / file, folder / "runs" / name / file)
    return name


def _add_outputs(root: Path, params: Params, findings: Findings, run: str, corpus: PublishedCorpus) -> None:
    """Copy the run's outputs beside those that are there. A model of the same name is replaced."""
    about, stages = findings.about, read_yaml(root / "dvc.lock")["stages"]
    place, old = f"data/{about.profile}/{about.corpus}", dict(corpus.models)
    made = {out["path"]: out["md5"] for stage in stages.values() for out in stage.get("outs", [])}
    values = {
        "profile": about.profile,
        "data": params.value(f"corpora.{about.corpus}.data"),
        "pretrained": read_json(root / place / "judges/pretrained.json"),
        "yardsticks": params.value("yardsticks"),
        "text": {
            "training text": made[f"{place}/text"],
            TEST_SET: examples_digest(Benchmark.load(root / place / "test").examples),
        },
        "judges": {Path(path).name: digest for path, digest in made.items() if path.startswith(f"{place}/judges/")},
        "variants": list(dict.fromkeys([*(model.variant for model in old.values()), *about.variants])),
    }
    record, new = parse(CorpusRecord, values, "params.yaml"), {}
    for (variant, summary), seed in product(about.variants.items(), about.seeds):
        recipe = _recipe(stages, f"{place}/outputs/{(name := f'{variant}-s{seed}')}.txt", place)
        passes = read_json(root / place / "outputs" / f"{name}.json")["passes"]
        new[name] = ModelRecord(variant=variant, seed=seed, summary=summary, passes=passes, recipe=recipe, run=run)
    _require_comparable(corpus, record, new)

    write_json(corpus.folder / "corpus.json", record.model_dump())
    (corpus.folder / "outputs").mkdir(exist_ok=True)
    changed = {
        model.variant
        for name, model in new.items()
        if name in old and md5(corpus.outputs_file(name)) != made[f"{place}/outputs/{name}.txt"]
    }
    for name, model in new.items():
        shutil.copyfile(root / place / "outputs" / f"{name}.txt", corpus.outputs_file(name))
        write_json(corpus.folder / "training" / f"{name}.json", model.model_dump())
    for name in PLOTTED:
        _merge_rows(corpus.folder / "training" / f"{name}.csv", getattr(findings, name))
    for name in ("ratings", "speed"):
        if attachment := getattr(findings, name):
            write_json(corpus.folder / f"{name}.json", attachment.model_dump())
        else:
            _drop_if_outdated(corpus.folder / f"{name}.json", changed, record.variants)
    for folder in (corpus.folder / "runs").iterdir():
        if folder.name not in {run, *(model.run for model in (old | new).values())}:
            shutil.rmtree(folder)


def _drop_if_outdated(path: Path, changed: set[str], variants: Sequence[str]) -> None:
    """Delete timings or ratings if they have a changed variant, or an engine of one, such as `nar-torch`."""
    systems = read_json(path)["systems"] if path.exists() else []
    names = systems if isinstance(systems, dict) else [timing["system"] for timing in systems]
    beginnings = ([variant for variant in variants if f"{name}-".startswith(f"{variant}-")] for name in names)
    if any(max(some, key=len) in changed for some in beginnings if some):
        path.unlink()


def _recipe(stages: Mapping[str, Any], output: str, place: str) -> dict[str, str]:
    """Return the digests of the fingerprints and parameters of every stage between the corpus's text and `output`."""
    makers = {out["path"]: stage for stage in stages.values() for out in stage.get("outs", [])}
    recipe, waiting = dict[str, str](), [output]
    while waiting:
        stage = makers[waiting.pop()]
        for key, value in stage.get("params", {}).get("params.yaml", {}).items():
            if not key.startswith("runtime."):
                recipe[key] = hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]
        for path, digest in ((dep["path"], dep["md5"]) for dep in stage["deps"]):
            if path not in makers:
                recipe[path.removeprefix(f"{FINGERPRINTS}/")] = digest[:12]
            elif path not in (f"{place}/text", f"{place}/test", f"{place}/held-out.txt"):
                waiting.append(path)
    return dict(sorted(recipe.items()))


def _require_comparable(corpus: PublishedCorpus, record: CorpusRecord, new: Mapping[str, ModelRecord]) -> None:
    """Refuse to keep a published model beside a run that had other text, or made its variant in another way."""
    advice = "Run its seeds again too, or add --force to drop all that is not in this run"
    recipes = {model.variant: model.recipe for model in new.values()}
    for name, model in ((name, model) for name, model in corpus.models.items() if name not in new):
        ours, theirs = record.text | recipes.get(model.variant, model.recipe), corpus.record.text | model.recipe
        if differing := [key for key in ours | theirs if ours.get(key) != theirs.get(key)]:
            raise RestyleError(f"The published {name} differs from this run in its {differing[0]}. {advice}.")


def _merge_rows(path: Path, rows: pd.DataFrame) -> None:
    """Put the rows in the place of any that the file has for the same networks."""
    if path.exists():
        old = read_frame(path)
        # A shared auto-encoder's curve goes by its first variant's name, which need not be in this run.
        keys = [key for key in ("system", "seed", "part") if key in rows]
        models, replaced = (pd.MultiIndex.from_frame(frame[keys]) for frame in (old, rows))
        rows = pd.concat([old[~models.isin(replaced)], rows])
    write_text(path, csv_text(rows))
