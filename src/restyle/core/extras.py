"""What the base install leaves out."""

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager

from restyle.core.errors import RestyleError

PIPELINE_MODULES = {
    *("faiss", "fasttext", "huggingface_hub", "joblib", "kenlm", "onnx", "ot", "pandas", "requests"),
    *("safetensors", "scipy", "sentence_transformers", "sklearn", "torch", "transformers"),
    *("charset_normalizer", "filelock", "jinja2", "matplotlib", "openpyxl", "psutil", "statsmodels"),
}
SCORE_MODULES = {"huggingface_hub", "onnx", "py3langid", "safetensors"}
PIPELINE_MODULES |= SCORE_MODULES


def needing_pipeline() -> AbstractContextManager[None]:
    """Where the block imports something that the extra `pipeline` brings, and it is not installed, say so."""
    return _needing("pipeline", PIPELINE_MODULES)


def needing_score() -> AbstractContextManager[None]:
    """The same for the extra `score`."""
    return _needing("score", SCORE_MODULES)


def needing_llm() -> AbstractContextManager[None]:
    """The same for the extra `llm`."""
    return _needing("llm", {"openai"})


@contextmanager
def _needing(extra: str, modules: Collection[str]) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if str(error.name).partition(".")[0] not in modules:
            raise
        advice = f"Install the extra that brings it: pip install '.[{extra}]' in restyle's folder."
        raise RestyleError(f"This needs {error.name}, which the base install leaves out. {advice}") from None
