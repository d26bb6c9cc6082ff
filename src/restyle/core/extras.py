"""What the base install leaves out."""

from collections.abc import Iterator
from contextlib import contextmanager

from restyle.core.errors import RestyleError

PIPELINE_MODULES = {
    *("faiss", "fasttext", "huggingface_hub", "joblib", "kenlm", "onnx", "ot", "pandas", "requests"),
    *("safetensors", "scipy", "sentence_transformers", "sklearn", "torch", "tqdm", "transformers"),
    *("charset_normalizer", "ctranslate2", "filelock", "jinja2", "matplotlib", "openpyxl", "psutil", "statsmodels"),
}


@contextmanager
def needing_pipeline() -> Iterator[None]:
    """Where the block imports something that the extra `pipeline` brings, and it is not installed, say so."""
    try:
        yield
    except ModuleNotFoundError as error:
        if str(error.name).partition(".")[0] not in PIPELINE_MODULES:
            raise
        advice = "Install the extra that brings it: pip install '.[pipeline]' in restyle's folder."
        raise RestyleError(f"This needs {error.name}, which the base install leaves out. {advice}") from None
