"""Opening a model of this kind. The default model is one, and the method `seq2seq` makes others."""

from pathlib import Path

from restyle.core.model_folder import read_description
from restyle.core.params import Schema
from restyle.data.corpus import CorpusInfo
from restyle.methods.decoding import Decoding
from restyle.methods.rewriter import Rewriter
from restyle.nn.settings import PretrainedModel

KIND = "adapter"


class Description(Schema):
    corpus: CorpusInfo
    base: PretrainedModel | None
    """What its adapter is added to. None where the folder holds the whole network."""
    decoding: Decoding


def load(path: Path, _device: str) -> Rewriter:
    from restyle.methods.adapter.engine import AdapterEngine
    from restyle.methods.checked_generator import CheckedGenerator

    description = read_description(path, KIND, Description)
    generator = CheckedGenerator(AdapterEngine(path, description.base), description.decoding)
    return generator.rewriter(description.corpus)._replace(batch_size=16, is_large=True)
