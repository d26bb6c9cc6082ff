"""Running the judges on each rewrite, and weighing what they find into its four scores."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from restyle.core.errors import RestyleError
from restyle.core.storage import cache_folder
from restyle.metrics.cache import cached_answers, code_digest
from restyle.metrics.quality import meaning, styles
from restyle.metrics.quality.encoding import LAYERS, EncodedText, encode_texts, masks_numbers, plain, typed
from restyle.metrics.quality.heads import HEADS_FILE, apply, fault, fluency, opinions, sigmoid
from restyle.metrics.quality.models import READER, SIMILARITY, TOXICITY
from restyle.metrics.quality.network import Floats, OnnxEncoder
from restyle.metrics.quality.styles import NEUTRAL, REGISTERS, SENTIMENTS, STYLES, LearntStyle, formality


class Rewrite(NamedTuple):
    source: str
    output: str
    to: str | None


class JudgeFeatures(NamedTuple):
    has_words: float
    """0 for an output that has lost every word, and otherwise 1."""
    source_style: float
    output_style: float
    """Higher is nearer the target, on the scale of that style's judge."""
    leftover: float
    similarity: float
    alignment: float
    facts: float
    source_fault: float
    output_fault: float


class JudgeModels:
    """A network is fetched only if some rewrite needs it."""

    def __init__(self, folder: Path, learnt: Mapping[str, LearntStyle], threads: int) -> None:
        self.reader, self.learnt = OnnxEncoder(READER, folder, LAYERS, threads), learnt
        self.similarity, self.toxicity = (OnnxEncoder(each, folder, threads=threads) for each in (SIMILARITY, TOXICITY))
        self._toxic_words: dict[str, bool] = {}

    def examine(self, rewrites: Sequence[Rewrite]) -> list[JudgeFeatures]:
        texts = {text: plain(text) for rewrite in rewrites for text in (rewrite.source, rewrite.output)}
        encodings_by_text = self._read(texts.values())
        pairs = [
            (encodings_by_text[texts[rewrite.source]], encodings_by_text[texts[rewrite.output]]) for rewrite in rewrites
        ]
        asked = [self._set_aside(*pair, rewrite.to) for rewrite, pair in zip(rewrites, pairs, strict=True)]
        rests = [rest for rest, _ in asked]
        differing = sorted({rest for rest in rests if rest[0] != rest[1]})
        similarity = dict(zip(differing, sigmoid(self.similarity.logits(differing)).ravel(), strict=True))
        return [
            JudgeFeatures(
                float(bool(output.spans) or source.text == output.text != ""),
                *style,
                float(similarity.get(rest, 1)),
                1 if source.text == output.text else meaning.alignment(source, output, *aside),
                self._facts(rewrite, source, output),
                fault(source),
                fault(output),
            )
            for rewrite, (source, output), (rest, aside), style in zip(
                rewrites, pairs, asked, self._styles(rewrites, pairs), strict=True
            )
        ]

    def _read(self, texts: Iterable[str]) -> dict[str, EncodedText]:
        return {encoded.text: encoded for encoded in encode_texts(self.reader, sorted(set(texts)))}

    def _styles(
        self, rewrites: Sequence[Rewrite], pairs: Sequence[tuple[EncodedText, EncodedText]]
    ) -> list[tuple[float, float, float]]:
        """Return each rewrite's `source_style`, `output_style` and `leftover`."""
        # A user's style may lie in case or punctuation, so it is judged on the text as typed.
        as_typed = self._read(typed(text) for *texts, to in rewrites if to in self.learnt for text in texts if text)
        detoxified = sorted({plain(output) for _, output, to in rewrites if to == NEUTRAL and to not in self.learnt})
        toxicity = dict(zip(detoxified, self.toxicity.logits(detoxified)[:, 0].tolist(), strict=True))
        found = []
        for (*texts, to), (source, output) in zip(rewrites, pairs, strict=True):
            before = after = leftover = 0.0
            if to and to in self.learnt:
                head = self.learnt[to].head
                before, after = (float(apply(head, as_typed[typed(text)].register)) if text else 0 for text in texts)
            elif to in SENTIMENTS:
                before, after = (SENTIMENTS[to] * opinions(encoded).sentiment for encoded in (source, output))
                leftover = opinions(output).strongest(-SENTIMENTS[to])
            elif to in REGISTERS:
                before, after = (REGISTERS[to] * formality(*each) for each in zip(texts, (source, output), strict=True))
            elif to == NEUTRAL:
                after = -toxicity[output.text]
            found.append((before, after, leftover))
        return found

    def _set_aside(
        self, source: EncodedText, output: EncodedText, to: str | None
    ) -> tuple[tuple[str, str], tuple[Floats, Floats]]:
        """Remove the words that were meant to change from both texts, and say how far each word is such a one."""
        old, new = set[int](), set[int]()
        before, after = (np.zeros(len(encoded.spans), dtype=np.float32) for encoded in (source, output))
        if to is None or to in SENTIMENTS:
            old, new = meaning.changed_opinions(source, output)
            before, after = opinions(source).strength, opinions(output).strength
        elif to == NEUTRAL:
            # Only a swear word that simply went. People count an insult that is replaced as a part of the meaning.
            old = {place for place, word in meaning.dropped_words(source, output).items() if self._is_toxic(word)}
            before[list(old)] = 1
        return (meaning.without(source, old), meaning.without(output, new)), (before, after)

    def _is_toxic(self, word: str) -> bool:
        if word not in self._toxic_words:
            self._toxic_words[word] = bool(self.toxicity.logits([word])[0, 0] > 0)
        return self._toxic_words[word]

    def _facts(self, rewrite: Rewrite, source: EncodedText, output: EncodedText) -> float:
        masked = masks_numbers(rewrite.source) or masks_numbers(rewrite.output)
        old, new = ([word for word in each.words if not (masked and word[0].isdigit())] for each in (source, output))
        return meaning.facts_kept(old, new, self._is_name)

    def _is_name(self, word: str) -> bool:
        """Return whether the vocabulary has the word far earlier with a capital. The text's own case may be lost."""
        capital, lower = (encoding.ids[1:-1] for encoding in self.reader.encode([word.capitalize(), word]))
        return len(word) > 2 and len(capital) == 1 and (len(lower) > 1 or 3 * capital[0] < lower[0])


VERSION = 1
"""Raise it with any change that moves a score. It is in the signatures."""
_BATCH = 64


class Quality(NamedTuple):
    """A rewrite's scores run from 0 to 100. Without a target style, there is no `style` and no `overall`."""

    style: float | None
    meaning: float
    fluency: float
    overall: float | None


class Scorer:
    """A judge of rewrites. `examples` are texts by style, from which any style not named in `built_in` is learnt."""

    def __init__(
        self, examples: Mapping[str, Sequence[str]] | None = None, built_in: Sequence[str] = (), threads: int = 0
    ) -> None:
        self.examples = examples or {}
        self.styles, self._built_in = list(dict.fromkeys([*STYLES, *self.examples])), built_in
        self.learnt: dict[str, LearntStyle] = {}
        self._models = JudgeModels(cache_folder(), self.learnt, threads)

    def score(self, rewrites: Sequence[Rewrite]) -> list[Quality]:
        for to in {rewrite.to for rewrite in rewrites if rewrite.to} - {*self.learnt, *self._built_in}:
            if to in self.examples:
                self.learnt[to] = styles.learn_style(self._models.reader, self.examples, to)
            elif to not in STYLES:
                raise RestyleError(
                    f"Unknown style '{to}'. Choose one of: {', '.join(self.styles)}. "
                    "For another, give labelled examples of it with --examples."
                )
        code = code_digest(*sorted(HEADS_FILE.parent.glob("*.py")))
        judges = {to: [self.signatures([to]), code] for to in {rewrite.to for rewrite in rewrites}}
        by_source = sorted(rewrites, key=lambda each: each[:2])  # Side by side, a source's rewrites share its encoding.
        found = cached_answers(by_source, lambda each: judges[each.to], self._models.examine, _BATCH)
        return [self._weigh(rewrite.to, JudgeFeatures(*found[rewrite].tolist())) for rewrite in rewrites]

    def signatures(self, targets: Sequence[str | None]) -> dict[str, str]:
        """Return how each column was computed, once `score` has met these target styles."""
        common, names = f"v{VERSION}|heads:{code_digest(HEADS_FILE)}", sorted({to for to in targets if to})
        judges = sorted({self._style_judge(to) for to in names})
        signatures = {
            "style": f"{common}|{'+'.join(judges)}",
            "meaning": f"{common}|{READER}+{SIMILARITY}|to:{'+'.join(names) or 'none'}",
            "fluency": f"{common}|{READER}",
            "overall": "style*meaning*fluency|mean:sentence",
        }
        return signatures if names else {column: signatures[column] for column in ("meaning", "fluency")}

    def _style_judge(self, to: str) -> str:
        if to in self.learnt:
            return f"{READER}|examples:{hashlib.sha256(self.learnt[to].head.tobytes()).hexdigest()[:8]}"
        return str(TOXICITY if to == NEUTRAL else READER)

    def _weigh(self, to: str | None, seen: JudgeFeatures) -> Quality:
        kept = seen.has_words * meaning.meaning(seen.similarity, seen.alignment, seen.facts)
        fluent = seen.has_words * fluency(seen.source_fault, seen.output_fault)
        if to is None:
            return Quality(None, 100 * kept, 100 * fluent, None)
        if to in self.learnt or to in styles.REGISTERS:
            style = styles.register_style(seen.source_style, seen.output_style)
        elif to in SENTIMENTS:
            style = styles.sentiment_style(seen.source_style, seen.output_style, seen.leftover)
        else:
            style = styles.neutral_style(-seen.output_style)
        style *= seen.has_words
        return Quality(100 * style, 100 * kept, 100 * fluent, 100 * style * kept * fluent)
