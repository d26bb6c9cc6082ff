"""Where a run saves its model, and keeps its parts until then."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from restyle.core.errors import RestyleError
from restyle.core.storage import make_private, private_folder, private_path, whole_folder
from restyle.core.terminal import tell

_OF_A_MODEL = (
    *("model.json", "training.json", "vocabulary.txt", "weights.safetensors", "adapter.safetensors", "teacher"),
    *("check.json", "lexicon.json", "fillers-*.json", "language-*.arpa", "seams.npz", "skips.npz", "tagger.onnx"),
    *("network", "network.onnx", "critic", "generator", "rescorer"),
)
"""What a model of any kind has in its folder. Anything else there is the user's own."""
_OF_CTRANSLATE2 = ("model.bin", "model.bin.gz", "config.json", "shared_vocabulary.json", "tokenizer.json")
"""These are a model's only where one of the first two is there."""


def require_free(out: Path, data: Path, *, force: bool) -> None:
    """Refuse to overwrite `out`. Only a model is ever replaced, and only with `force`."""
    if any(path.resolve().is_relative_to(out.resolve()) for path in (data, Path.cwd())):
        raise RestyleError(f"--out {out} is or holds your texts, or the current folder. Give the model a new folder.")
    if data.resolve().parent == private_path(out):
        raise RestyleError(f"{data} would be replaced by the new model's pairs. Copy it elsewhere, and name the copy.")
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return
    header = out / "model.json"
    if not (header.is_file() and ((out / "vocabulary.txt").is_file() or b'"format_version"' in header.read_bytes())):
        raise RestyleError(f"{out} exists, and is not a model folder. Choose another --out.")
    if not force:
        raise RestyleError(f"{out} already holds a model. Add --force to replace it, or choose another --out.")


@contextmanager
def workspace(out: Path, key: Any) -> Iterator[Path]:
    """Open a folder beside `out` that outlives an interruption, and that only a run with the same `key` takes up."""
    out = out.resolve()
    top = out.with_name(f".{out.name}.training")
    folder = top / hashlib.sha256(json.dumps(key, sort_keys=True, default=str).encode()).hexdigest()[:20]
    if folder.is_dir():
        tell("Resuming the run that was interrupted.")
    make_private(top)
    folder.mkdir(exist_ok=True)
    yield folder
    discard(folder)


def discard(workspace: Path) -> None:
    """Remove it, and those of earlier runs for the same model folder."""
    shutil.rmtree(workspace.parent)


def publish(model: Path, out: Path, pairs: Path | None) -> None:
    """Put the model at `out`, and the pairs that it learnt from beside it, in place of those of an earlier model.

    The user's own files in `out` stay.
    """
    out = out.resolve()
    of_a_model = shutil.ignore_patterns(*_OF_A_MODEL, *(_OF_CTRANSLATE2 if any(out.glob("model.bin*")) else ()))

    def replaced(folder: str, names: list[str]) -> set[str]:
        return of_a_model(folder, names) if Path(folder) == out else set()

    with whole_folder(out) as draft:
        if out.is_dir():
            shutil.copytree(out, draft, symlinks=True, ignore=replaced, dirs_exist_ok=True)
        shutil.copytree(model, draft, dirs_exist_ok=True)
    for name in ("pairs.jsonl", "examples.json"):
        (private_path(out) / name).unlink(missing_ok=True)
    if pairs:
        shutil.copyfile(pairs, private_folder(out) / "pairs.jsonl")
