"""An adapter's generator without its check, in our engine and in CTranslate2.

Each rewrites every sentence that it is given, with the handling of text that our models have. Neither needs torch.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

from restyle.api.model import Model
from restyle.bench.systems import GENERATOR_KIND
from restyle.core.model_folder import read_description
from restyle.core.params import Schema
from restyle.data.corpus import CorpusInfo
from restyle.methods.adapter.preparing import NETWORK
from restyle.methods.adapter.prompts import Need, Tokens, rewrite_prompt
from restyle.methods.rewriter import Outcome, Rewriter
from restyle.text.model_input import ModelInput

Generate = Callable[[Sequence[str], str], list[str]]
"""It takes texts and a style, and gives the likeliest rewrites. One that does not end is the text itself."""
_PEER_BATCH_TOKENS = 1024


class GeneratorDescription(Schema):
    corpus: CorpusInfo
    peer_beam: int | None
    """The width of CTranslate2's search. None is for our own engine, which decodes greedily."""


def _ours(folder: Path) -> Generate:
    from restyle.methods.adapter.engine import AdapterEngine

    engine = AdapterEngine(folder, None)

    def generate(texts: Sequence[str], to: str) -> list[str]:
        found = (own for batch in engine.read(texts, to) for own in batch.rewrites(range(len(batch.rows)), 1))
        return [next(iter(own), text) for own, text in zip(found, texts, strict=True)]

    return generate


def _theirs(folder: Path, beam: int) -> Generate:
    import ctranslate2

    from restyle.nn.ctranslate import beam_search, placement

    translator, tokens = ctranslate2.Translator(str(folder / NETWORK), **placement("cpu")), Tokens(folder / NETWORK)
    numbers = tokens.tokenizer.get_vocab()
    spelt = {number: token for token, number in numbers.items()}

    def generate(texts: Sequence[str], to: str) -> list[str]:
        prompts = [[spelt[each] for each in tokens.ids(rewrite_prompt(text, to))] for text in texts]
        found = beam_search(translator, prompts, spelt[tokens.ids(Need.CHANGE)[0]], beam, _PEER_BATCH_TOKENS)
        return [
            tokens.text([numbers.get(token, 0) for token in own[0][0]]) if own else text
            for own, text in zip(found, texts, strict=True)
        ]

    return generate


def open_generator(folder: Path) -> Model:
    description, tokens = read_description(folder, GENERATOR_KIND, GeneratorDescription), Tokens(folder / NETWORK)
    generate = _theirs(folder, description.peer_beam) if description.peer_beam else _ours(folder)

    def rewrite(sentences: list[str], to: str, _strength: float | None) -> list[Outcome]:
        read = [ModelInput.of(sentence, tokens.spelling, calm=False) for sentence in sentences]
        outputs = generate([each.text for each in read], to)
        return [Outcome(each.changes(output)) for each, output in zip(read, outputs, strict=True)]

    return Model(Rewriter(description.corpus, rewrite, spaced=True))
