"""Copying a model folder with other decoding settings. It needs no torch."""

import shutil
from pathlib import Path

from restyle.methods.nar.settings import InferenceSettings, RedecodeSettings
from restyle.steps.run import Run
from restyle.store.atomic import read_json, whole_folder, write_json
from restyle.store.model_folder import reading


def copy_with_decoding(source: Path, destination: Path, inference: InferenceSettings) -> None:
    changes = inference.model_dump(include=set(InferenceSettings.model_fields), exclude_none=True)
    with whole_folder(destination) as draft, reading(source, KeyError):
        shutil.copytree(source, draft, dirs_exist_ok=True)
        description = read_json(draft / "model.json")
        description["settings"]["decoding"] |= changes
        write_json(draft / "model.json", description)


def redecode(run: Run) -> None:
    copy_with_decoding(run.path("{dir}/models/{weights}-s{seed}"), run.model, run.settings(RedecodeSettings))
