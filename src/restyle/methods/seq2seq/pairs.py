"""The steps that get the generator its pairs, from a teacher, people or refilling, and choose which to learn from."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import partial
from itertools import chain, islice, permutations

import numpy as np

from restyle.core.errors import RestyleError
from restyle.core.storage import read_stored_lines
from restyle.core.terminal import tell
from restyle.data.corpora.counterfactuals import STYLES, fetch_counterfactuals
from restyle.data.corpora.prepare import is_held_out
from restyle.data.corpus import Pair, load_pairs, save_pairs
from restyle.methods.run import Run, seconds_each
from restyle.methods.seq2seq.method import CHOSEN, CRITIC, PEOPLE
from restyle.methods.seq2seq.settings import PairSettings, Seq2SeqSettings
from restyle.nn.critic import Critic
from restyle.text.alignment import clauses, keeps_facts, overlap, readable
from restyle.text.tokens import Tokenizer

_SURE = 0.97
"""A clause that both sides have, and whose style the critic is this sure of, was left unturned."""


def filter_pairs(
    pairs: Sequence[Pair], critic: Critic, styles: list[str], settings: PairSettings, *, by_people: bool = False
) -> tuple[list[Pair], Counter[str]]:
    """Return the pairs to learn from, and what became of the rewrites.

    Each good one is learnt backwards, so that the target is a real sentence. A fluent one is also learnt forwards.
    """
    sources, targets = (critic.judge([pair[side] for pair in pairs]) for side in (0, 1))
    kept, counts, fluent = [], Counter[str](), np.quantile(sources.natural, settings.fluency) if pairs else 0
    standing = [set(clauses(pair.source)) & set(clauses(pair.target)) for pair in pairs]
    parts = sorted(set().union(*standing))
    styled = {part for part, row in zip(parts, critic.judge(parts).styles, strict=True) if row.max() > _SURE}
    for row, pair in enumerate(pairs):
        style = min(sources.styles[row, styles.index(pair.style)], targets.styles[row, styles.index(pair.to)])
        if style < settings.style or standing[row] & styled:
            counts["dropped for style"] += 1
        elif not keeps_facts(*pair[:2]) or overlap(*pair[:2]) < settings.overlap:
            counts["dropped for meaning"] += 1
        elif targets.natural[row] < fluent and not by_people:
            counts["learnt backwards"] += 1
            kept.append(pair.reversed())
        else:
            counts["learnt both ways"] += 1
            kept += [pair, pair.reversed()]
    return kept, counts


def closest(pairs: Sequence[Pair], room: int) -> list[Pair]:
    """Keep the `room` pairs that change least, since the freer ones teach the model to invent."""
    if len(pairs) <= room:
        return list(pairs)
    ranked = sorted(pairs, key=lambda pair: (pair.source == pair.target, -_shared_words(pair)))
    return ranked[: max(room, len(pairs) // 2)]


def _shared_words(pair: Pair) -> float:
    words = Tokenizer(characters=True).words
    return SequenceMatcher(None, words(pair.source), words(pair.target), autojunk=False).ratio()


_FEWEST = 200
"""Rewrites to consider, however little time there is."""
_PULL_SENTENCES = 50_000


def is_lowercase(run: Run) -> bool:
    if (chosen := run.settings(Seq2SeqSettings).lowercase) != "auto":
        return chosen is True
    lines = list(chain(*run.text.train.values()))
    return 100 * sum(line != line.lower() for line in lines) < len(lines) and any(
        line != line.upper() for line in lines
    )


def _readable(run: Run, texts: Iterable[str]) -> list[str]:
    lowercase = is_lowercase(run)
    return [readable(text, run.text.info.tokenizer, lowercase) for text in texts]


def readable_pairs(run: Run, pairs: Sequence[Pair]) -> list[Pair]:
    sides = (_readable(run, (pair[side] for pair in pairs)) for side in (0, 1))
    return [pair._replace(source=source, target=target) for pair, source, target in zip(pairs, *sides, strict=True)]


def distinct(run: Run, lines: Sequence[str], count: int, rng: random.Random) -> list[str]:
    """Sample distinct lines, in the form that the networks read."""
    lines = list(dict.fromkeys(lines))
    return _readable(run, rng.sample(lines, min(count, len(lines))))


def gather_people(run: Run) -> None:
    """Gather the published sets of pairs that the variant names, less any pair that holds dev or test text."""
    info, names = run.text.info, [name for name in run.settings(Seq2SeqSettings).pairs.people if name != "corpus"]
    if names and not set(STYLES) <= set(info.styles):
        raise RestyleError(
            f"The pairs of {names[0]} are for the styles {' and '.join(STYLES)}, and this text has "
            f"{', '.join(info.styles)}. Take it out of seq2seq.pairs.people."
        )
    held_out = set(read_stored_lines(run.folder / "held-out.txt"))
    found = [pair for name in names for pair in fetch_counterfactuals(name) if not is_held_out(pair, held_out, info)]
    save_pairs(readable_pairs(run, found), run.path(PEOPLE))


def _teacher(run: Run) -> str | None:
    return run.params.value(f"variants.{run.variant}").get("teacher")


def learns_from_a_model(run: Run) -> bool:
    return run.params.has_variant(_teacher(run) or "") or _refills(run)


def _refills(run: Run) -> bool:
    """Return whether to make pairs by refilling. The corpus's own pairs, or a file of them, are better."""
    settings, teacher = run.settings(Seq2SeqSettings).pairs, _teacher(run)
    given = "corpus" in settings.people or (teacher and not run.params.has_variant(teacher))
    return settings.refilled > 0 and not given


def choose_pairs(run: Run) -> None:
    """Choose the pairs to train on. A file's and the corpus's own are all kept, and the rest face the critic."""
    settings, critic = run.settings(Seq2SeqSettings).pairs, Critic(run.path(CRITIC), run.device.type)
    taught = list(dict.fromkeys(load_pairs(run.path("{pairs}")))) if _teacher(run) else []
    if "corpus" in settings.people and not run.text.pairs:
        raise RestyleError("seq2seq.pairs.people names corpus, and this corpus has no pairs of its own.")
    found = readable_pairs(run, run.text.pairs if "corpus" in settings.people else [])

    def some(pairs: list[Pair], wanted: int) -> list[Pair]:
        trial = partial(seconds_each, critic.judge, [pair.source for pair in pairs])
        return random.Random(run.seed).sample(pairs, run.affordable(min(wanted, len(pairs)), _FEWEST, 0.2, trial))

    if run.params.has_variant(_teacher(run) or ""):
        changed = [pair for pair in taught if pair.source != pair.target]
        found += _filtered(run, readable_pairs(run, some(changed, settings.sentences)), critic, "the teacher")
    else:
        found += readable_pairs(run, taught)
    if published := load_pairs(run.path(PEOPLE)):
        found += _filtered(run, some(published, settings.people_pairs), critic, "people", by_people=True)
    if _refills(run):
        found += _filtered(run, _refill(run), critic, "masking and refilling")
    if not found:
        raise RestyleError(
            "None of the rewrites passed the critic, so there is nothing to learn. Give it pairs, or more "
            "text, or lower seq2seq.pairs.style."
        )
    save_pairs(found, run.path(CHOSEN))


def _refill(run: Run) -> list[Pair]:
    from restyle.methods.seq2seq.refilling import Refiller, word_pulls
    from restyle.nn.pretrained import open_masked_model

    settings, info, rng = run.settings(Seq2SeqSettings), run.text.info, random.Random(run.seed)
    network, pieces = open_masked_model(settings.critic.base)
    directions, pairs = list(permutations(info.styles, 2)), []
    wanted = settings.pairs.refilled // len(directions)
    sample = {style: rng.sample(own, min(len(own), _PULL_SENTENCES)) for style, own in run.tokens.train.items()}
    for done, (style, to) in enumerate(directions):
        pulls = word_pulls(sample[style], sample[to], info.tokenizer)
        refiller = Refiller(network.to(run.device), pieces, info.tokenizer, pulls)
        if lines := list(islice(filter(refiller.gaps, distinct(run, run.text.train[style], 10 * wanted, rng)), wanted)):
            trial = partial(seconds_each, refiller.rewrite, lines)
            lines = lines[
                : run.affordable(len(lines), _FEWEST // len(directions), 0.5 / (len(directions) - done), trial)
            ]
            rewrites = zip(lines, refiller.rewrite(lines), strict=True)
            pairs += [Pair(line, rewrite, style, to) for line, rewrite in rewrites if rewrite != line]
    return pairs


def _filtered(run: Run, pairs: list[Pair], critic: Critic, origin: str, *, by_people: bool = False) -> list[Pair]:
    if not pairs:
        return pairs
    settings = run.settings(Seq2SeqSettings).pairs
    kept, counts = filter_pairs(pairs, critic, run.text.info.styles, settings, by_people=by_people)
    fates = ", ".join(f"{count:,} {fate}" for fate, count in counts.most_common())
    tell(f"Of {len(pairs):,} rewrites from {origin}: {fates}.")
    return kept
