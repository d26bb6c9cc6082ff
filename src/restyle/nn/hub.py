"""Fetching pretrained models from huggingface.co. Every judge, encoder and base network comes through here."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download
from huggingface_hub.utils import disable_progress_bars, enable_progress_bars

from restyle.core.errors import DownloadError, is_network_failure
from restyle.core.terminal import tell
from restyle.nn.settings import PretrainedModel


def locate(model: PretrainedModel, advice: str = "", *, announced: bool = False) -> Path:
    """Return the folder that holds the model, and download it if need be. The library retries a failed request.

    An `announced` download gives its size first, and shows its progress.
    """
    if Path(model.model).is_dir():
        return Path(model.model)
    disable_progress_bars()
    fetch: Callable[..., Any] = partial(
        snapshot_download, model.model, revision=model.revision, allow_patterns=model.files
    )
    try:
        if announced and not is_fetched(model):
            size = sum(file.file_size for file in fetch(dry_run=True) if file.will_download)
            tell(f"Downloading {model.model} from huggingface.co, which is {size / 1e9:.1f} GB.")
            enable_progress_bars()
        return Path(fetch())
    except Exception as error:
        if not (isinstance(error, OSError | ValueError) or is_network_failure(error)):
            raise
        cause = f"Cannot fetch the pretrained model {model.model} ({type(error).__name__}) from huggingface.co"
        raise DownloadError(f"{cause}. Check the network. It is needed only the first time. {advice}".strip()) from None


@contextmanager
def opening(model: PretrainedModel, key: str) -> Iterator[Path]:
    """Yield the folder of the model that `key` of params.yaml names, and report it if the block cannot load it."""
    advice = f"Check its name and revision, or give a local folder with safetensors weights as {key}.model."
    try:
        yield locate(model, advice)
    except (OSError, ValueError) as error:
        raise DownloadError(f"Cannot load {model.model} ({' '.join(str(error).split()):.150}). {advice}") from None


def is_fetched(model: PretrainedModel) -> bool:
    """Return whether the cache has the model, weights and all, without asking the network."""
    try:
        folder = snapshot_download(
            model.model, revision=model.revision, allow_patterns=model.files, local_files_only=True
        )
    except (OSError, ValueError):
        return False
    return any(Path(folder).rglob("*.safetensors"))


def exact_revision(model: PretrainedModel, advice: str = "") -> str:
    """Fetch the model, and give its commit or, for a local folder, a hash of its files."""
    if (folder := locate(model, advice)) != Path(model.model):
        return folder.name
    digest = hashlib.sha256()
    for file in sorted({file for pattern in model.files for file in folder.rglob(pattern)}):
        with file.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()[:40]
