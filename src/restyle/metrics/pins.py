"""Fixing each pretrained model to one version."""

import hashlib
from pathlib import Path

from huggingface_hub import snapshot_download
from huggingface_hub.utils.tqdm import disable_progress_bars

from restyle.core.errors import RestyleError
from restyle.core.network import is_network_failure
from restyle.core.schema import overlay
from restyle.metrics.settings import PretrainedModel, PretrainedSettings

_NEEDED = ["*.json", "*.txt", "*.model", "model*.safetensors", "*/model.safetensors"]


def locate(model: PretrainedModel) -> Path:
    """The folder that holds the model, downloading it if need be. The library retries a request that fails."""
    if Path(model.model).is_dir():
        return Path(model.model)
    disable_progress_bars()
    try:
        return Path(snapshot_download(model.model, revision=model.revision, allow_patterns=_NEEDED))
    except Exception as error:
        if not (isinstance(error, OSError | ValueError) or is_network_failure(error)):
            raise
        raise RestyleError(
            f"Cannot fetch the pretrained model {model.model} ({type(error).__name__}). Check its name and the "
            "network, or in params.yaml give a local folder as `model`. A judge can be null, to leave its column blank."
        ) from None


def is_fetched(model: PretrainedModel) -> bool:
    """Whether the cache has it, weights and all. It asks no network."""
    try:
        folder = snapshot_download(model.model, revision=model.revision, allow_patterns=_NEEDED, local_files_only=True)
    except (OSError, ValueError):
        return False
    return any(Path(folder).rglob("*.safetensors"))


def pin(settings: PretrainedSettings) -> PretrainedSettings:
    """Fetch every model. Its revision becomes the commit fetched or, for a local folder, a hash of its files."""
    revisions = {role: {"revision": _revision(model)} for role, model in settings if model is not None}
    return PretrainedSettings(**overlay(settings.model_dump(), revisions))


def _revision(model: PretrainedModel) -> str:
    folder = locate(model)
    if folder != Path(model.model):
        return folder.name
    digest = hashlib.sha256()
    for file in sorted({file for pattern in _NEEDED for file in folder.rglob(pattern)}):
        with file.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()[:40]
