"""Taking out of a model what would give away a sentence of a user's training text."""

from collections import Counter
from itertools import chain, pairwise
from pathlib import Path

from restyle.core.model_folder import read_description
from restyle.core.storage import read_json, write_json
from restyle.data.corpus import Corpus
from restyle.methods.edit.evidence import Lexicon, LexiconCheck, pair_features
from restyle.methods.edit.teacher import KIND, TeacherDescription
from restyle.nn.ngram import write_arpa
from restyle.text.units import unit_words


def forget_rare_phrases(path: Path, corpus: Corpus) -> None:
    """Take out of a search's folder the phrases of only one sentence, from which that sentence could be rebuilt."""
    order, sentences = read_description(path, KIND, TeacherDescription).settings.order, _distinct_sentences(corpus)
    shared = _shared_pairs(sentences)

    def is_shared(context: str, phrase: str) -> bool:
        left, right = context.split()
        return all("*" in pair or " ".join(pair) in shared for pair in pairwise([left, *phrase.split(), right]))

    lexicon = Lexicon(**read_json(path / "lexicon.json"))
    write_json(path / "lexicon.json", _with_only(lexicon, shared).model_dump())
    for target, text in enumerate(sentences):
        write_arpa(text, order, path / f"language-{target}.arpa", least=2)
        fillers = read_json(file := path / f"fillers-{target}.json")
        kept = {context: [each for each in phrases if is_shared(context, each)] for context, phrases in fillers.items()}
        write_json(file, {context: phrases for context, phrases in kept.items() if phrases})


def forget_rare_pairs(path: Path, corpus: Corpus) -> None:
    """Do the same for the lexicon in an edit model's folder."""
    check = LexiconCheck.load(path)
    LexiconCheck(check.limits, _with_only(check.lexicon, _shared_pairs(_distinct_sentences(corpus)))).save(path)


def _distinct_sentences(corpus: Corpus) -> list[list[list[str]]]:
    lines = (dict.fromkeys(corpus.train[style]) for style in corpus.info.styles)
    return [[unit_words(line, corpus.info.tokenizer) for line in own] for own in lines]


def _shared_pairs(styles: list[list[list[str]]]) -> set[str]:
    counts = Counter(pair for words in chain(*styles) for pair in set(pair_features(words)))
    return {pair for pair, count in counts.items() if count > 1}


def _with_only(lexicon: Lexicon, pairs: set[str]) -> Lexicon:
    kept = {name: weights for name, weights in lexicon.weights.items() if " " not in name or name in pairs}
    return lexicon.model_copy(update={"weights": kept})
