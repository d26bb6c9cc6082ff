"""The search teacher, `edit-search`: its model folder, and running it on every core."""

import os
from collections.abc import Sequence
from functools import cache
from itertools import chain
from pathlib import Path

import joblib
from safetensors import SafetensorError
from safetensors.numpy import load_file, save
from tqdm import tqdm

from restyle.core.errors import style_index
from restyle.core.model_folder import (
    WEIGHTS,
    create_model_folder,
    open_model_folder,
    reporting_damage,
)
from restyle.core.params import Schema, parse
from restyle.core.processes import end_with_parent
from restyle.core.storage import read_json, write_json
from restyle.core.vocabulary import Vocabulary, VocabularySettings
from restyle.data.corpus import Corpus, CorpusInfo
from restyle.methods.edit.evidence import Evidence, Lexicon, LexiconCheck, Limits, trusted
from restyle.methods.edit.fitting import collect_fillers, learn_lexicon, negatability, substitution_vectors
from restyle.methods.edit.search import Search
from restyle.methods.edit.settings import SearchSettings
from restyle.nn.ngram import load_arpa, write_arpa
from restyle.text.edits import Edit, rewrite
from restyle.text.units import Unit, is_plain_word, split_units, unit_words

KIND = "edit-search"
_NEGLIGIBLE = 0.05
"""Five features in six weigh fewer nats than this, and a student does without them."""


class TeacherDescription(Schema):
    corpus: CorpusInfo
    settings: SearchSettings


def fit_teacher(corpus: Corpus, settings: SearchSettings, path: Path) -> None:
    """Count and fit everything that the search needs, and save it at `path`. Nothing here is random."""
    styles = [[unit_words(line, corpus.info.tokenizer) for line in corpus.train[style]] for style in corpus.info.styles]
    sentences = list(chain(*styles))
    vocabulary = Vocabulary.build(
        sentences, VocabularySettings(size=10_000, min_count=5 if len(sentences) > 1000 else 1)
    )
    lexicon = learn_lexicon(styles, settings.evidence.regularisation)
    vectors = substitution_vectors(sentences, vocabulary.words)
    arrays = {"vectors": vectors, "negatability": negatability(sentences, vocabulary.words, vectors, lexicon.reversers)}
    trust = _trust(vocabulary, arrays["negatability"].tolist(), lexicon, settings)

    with create_model_folder(
        path, KIND, TeacherDescription(corpus=corpus.info, settings=settings), vocabulary
    ) as draft:
        (draft / "weights.safetensors").write_bytes(save(arrays))
        write_json(draft / "lexicon.json", lexicon.model_dump())
        for target, text in enumerate(styles):
            others = [Evidence(lexicon, trust, source, target) for source in range(len(styles)) if source != target]
            pull = {word: max(evidence.weight(word) for evidence in others) for word in vocabulary.words}
            weakest = settings.evidence.weakest
            usable = {
                word for word in pull if is_plain_word(word) and (pull[word] > -weakest or word in lexicon.reversers)
            }
            pointed = {word for word in usable if pull[word] >= weakest}
            write_json(
                draft / f"fillers-{target}.json", collect_fillers(text, usable.__contains__, pointed.__contains__)
            )
            write_arpa(text, settings.order, draft / f"language-{target}.arpa")


class Teacher:
    """A model that rewrites by search. It is slower than the tagger that it teaches, and needs the `pipeline` extra."""

    def __init__(self, path: Path) -> None:
        description, vocabulary = open_model_folder(path, KIND, TeacherDescription)
        self.corpus, self.settings = description.corpus, description.settings
        styles = range(len(self.corpus.styles))
        with reporting_damage(path, ValueError, file="lexicon.json"):
            self._lexicon = parse(Lexicon, read_json(path / "lexicon.json"), str(path / "lexicon.json"))
        with reporting_damage(path, SafetensorError, KeyError, ValueError, OSError, file=WEIGHTS):
            arrays = load_file(path / "weights.safetensors")
            self._vectors = dict(zip(vocabulary.words, arrays["vectors"], strict=True))
            self._trust = _trust(vocabulary, arrays["negatability"].tolist(), self._lexicon, self.settings)
        self._fillers, self._languages = [], []
        for style in styles:
            with reporting_damage(path, ValueError, file=(name := f"fillers-{style}.json")):
                self._fillers.append(read_json(path / name))
            with reporting_damage(path, ValueError, OSError, file=(name := f"language-{style}.arpa")):
                self._languages.append(load_arpa(path / name))
        self._search = cache(self._new_search)

    def edits(self, units: Sequence[Unit], to: str) -> list[Edit]:
        """Return the edits that carry a sentence to the style `to`, from whichever other style it is nearest."""
        target, words = style_index(self.corpus.styles, to), [unit.word for unit in units]
        searches = [self._search(source, target) for source in range(len(self.corpus.styles)) if source != target]
        search = min(searches, key=lambda search: search.evidence.read(words).margin)
        return search.edits(words, [unit.protected for unit in units])

    def transfer(self, texts: Sequence[str], to: str) -> list[str]:
        """Rewrite each sentence. What is not edited comes back as typed."""
        sentences = [(text, split_units(text, self.corpus.tokenizer)) for text in texts]
        return [rewrite(text, units, self.edits(units, to)) for text, units in sentences]

    def check(self, caution: float) -> LexiconCheck:
        """Return what a student keeps of the lexicon and its limits. It asks for `caution` more evidence."""
        weights = {
            name: [round(weight * trusted(name, self._trust), 3) for weight in row]
            for name, row in self._lexicon.weights.items()
        }
        kept = {name: row for name, row in weights.items() if max(row) - min(row) > _NEGLIGIBLE}
        ours = self.settings.evidence
        limits = Limits(
            required=ours.required + caution, strong=ours.strong, weakest=ours.weakest, safe_margin=ours.safe_margin
        )
        return LexiconCheck(limits, self._lexicon.model_copy(update={"weights": kept}))

    def _new_search(self, source: int, target: int) -> Search:
        evidence = Evidence(self._lexicon, self._trust, source, target)
        return Search(self.settings, evidence, self._languages[target].score, self._fillers[target], self._vectors)


def _trust(vocabulary: Vocabulary, rates: list[float], lexicon: Lexicon, settings: SearchSettings) -> dict[str, float]:
    """Return how much of each word's weight counts as style. The key "" is for every word that is not listed."""
    if not (needed := settings.evidence.negatable):
        return {"": 1.0}
    trust = {word: min(1.0, rate / needed) for word, rate in zip(vocabulary.words, rates, strict=True)}
    return trust | dict.fromkeys(lexicon.reversers, 1.0) | {"": 0.0}


MIN_SENTENCES_PER_WORKER = 2000
"""Fewer are searched in less time than a worker takes to load the teacher."""


def search_all(teacher: Path, requests: Sequence[tuple[str, str]]) -> list[list[Edit]]:
    """Return the edits for each (text, target style). They do not depend on the number of cores."""
    workers = max(1, min(joblib.cpu_count(), len(requests) // MIN_SENTENCES_PER_WORKER))
    jobs = (joblib.delayed(_search)(teacher, requests[n::workers], quiet=n > 0) for n in range(workers))
    shares = joblib.Parallel(n_jobs=workers, initializer=end_with_parent, initargs=(os.getpid(),))(jobs)
    return [shares[row % workers][row // workers] for row in range(len(requests))]


def transfer_all(teacher: Path, corpus: CorpusInfo, texts: Sequence[str], to: str) -> list[str]:
    """Do what `Teacher.transfer` does, on every core."""
    found = search_all(teacher, [(text, to) for text in texts])
    return [rewrite(text, split_units(text, corpus.tokenizer), edits) for text, edits in zip(texts, found, strict=True)]


def _search(path: Path, requests: Sequence[tuple[str, str]], *, quiet: bool) -> list[list[Edit]]:
    teacher = Teacher(path)
    progress = tqdm(requests, desc="search", disable=quiet, mininterval=10, leave=False)
    return [teacher.edits(split_units(text, teacher.corpus.tokenizer), to) for text, to in progress]
