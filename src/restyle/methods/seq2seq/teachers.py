"""The steps that get the generator its pairs: from a teacher, from people, and by masking and refilling."""

import random
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain, islice, permutations

from restyle.core.errors import RestyleError
from restyle.core.terminal import tell
from restyle.corpora.counterfactuals import STYLES, fetch_counterfactuals
from restyle.corpora.prepare import is_held_out
from restyle.methods.seq2seq.engines import Critic
from restyle.methods.seq2seq.method import CRITIC, FIRST_PAIRS, PEOPLE
from restyle.methods.seq2seq.pairs import filter_pairs
from restyle.methods.seq2seq.settings import Seq2SeqSettings
from restyle.rewriting.comparing import readable
from restyle.steps.run import Run, seconds_each
from restyle.store.atomic import read_stored_lines
from restyle.store.pairs import Pair, load_pairs, save_pairs, with_opposites

FEWEST = 200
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


def _readable_pairs(run: Run, pairs: Sequence[Pair]) -> list[Pair]:
    sides = (_readable(run, (pair[side] for pair in pairs)) for side in (0, 1))
    return [pair._replace(source=source, target=target) for pair, source, target in zip(pairs, *sides, strict=True)]


def distinct(run: Run, lines: Sequence[str], count: int, rng: random.Random) -> list[str]:
    """A sample, in the form that the networks read."""
    lines = list(dict.fromkeys(lines))
    return _readable(run, rng.sample(lines, min(count, len(lines))))


def gather_people(run: Run) -> None:
    """The published sets that the variant names, less any pair that holds dev or test text."""
    info, names = run.text.info, [name for name in run.settings(Seq2SeqSettings).pairs.people if name != "corpus"]
    if names and not set(STYLES) <= set(info.styles):
        raise RestyleError(
            f"The pairs of {names[0]} are for the styles {' and '.join(STYLES)}, and this text has "
            f"{', '.join(info.styles)}. Take it out of seq2seq.pairs.people."
        )
    held_out = set(read_stored_lines(run.folder / "held-out.txt"))
    found = [pair for name in names for pair in fetch_counterfactuals(name) if not is_held_out(pair, held_out, info)]
    save_pairs(_readable_pairs(run, found), run.path(PEOPLE))


def _teacher(run: Run) -> str | None:
    return run.params.value(f"variants.{run.variant}").get("teacher")


def learns_from_a_model(run: Run) -> bool:
    return run.params.has_variant(_teacher(run) or "") or _refills(run)


def _refills(run: Run) -> bool:
    """Not where it is given the corpus's own pairs or a file of them, which are better than any that it could make."""
    settings, teacher = run.settings(Seq2SeqSettings).pairs, _teacher(run)
    given = "corpus" in settings.people or (teacher and not run.params.has_variant(teacher))
    return settings.refilled > 0 and not given


def choose_pairs(run: Run) -> None:
    """A file's pairs and the corpus's own are whole rewrites by people, and are all kept. The rest face the critic."""
    settings, critic = run.settings(Seq2SeqSettings).pairs, Critic(run.path(CRITIC), run.device.type)
    taught = list(dict.fromkeys(load_pairs(run.path("{pairs}")))) if _teacher(run) else []
    if "corpus" in settings.people and not run.text.pairs:
        raise RestyleError("seq2seq.pairs.people names corpus, and this corpus has no pairs of its own.")
    found = _readable_pairs(run, run.text.pairs if "corpus" in settings.people else [])

    def some(pairs: list[Pair], wanted: int) -> list[Pair]:
        trial = partial(seconds_each, critic.judge, [pair.source for pair in pairs])
        return random.Random(run.seed).sample(pairs, run.affordable(min(wanted, len(pairs)), FEWEST, 0.2, trial))

    if run.params.has_variant(_teacher(run) or ""):
        changed = [pair for pair in taught if pair.source != pair.target or run.rehearsal]
        found += filtered(run, _readable_pairs(run, some(changed, settings.sentences)), critic, "the teacher")
    else:
        found += _readable_pairs(run, taught)
    if published := load_pairs(run.path(PEOPLE)):
        found += filtered(run, some(published, settings.people_pairs), critic, "people", by_people=True)
    if _refills(run):
        found += filtered(run, _refill(run), critic, "masking and refilling")
    if not found:
        raise RestyleError(
            "None of the rewrites passed the critic, so there is nothing to learn. Give it pairs, or more "
            "text, or lower seq2seq.pairs.style."
        )
    # Where dev is only ever rewritten one way, as from toxic to neutral, the way back is not learnt.
    wanted = {(each.style, each.to) for each in run.text.dev_examples} | {(pair.style, pair.to) for pair in found}
    save_pairs((pair for pair in with_opposites(found) if (pair.style, pair.to) in wanted), run.path(FIRST_PAIRS))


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
                : run.affordable(len(lines), FEWEST // len(directions), 0.5 / (len(directions) - done), trial)
            ]
            rewrites = zip(lines, refiller.rewrite(lines), strict=True)
            pairs += [Pair(line, rewrite, style, to) for line, rewrite in rewrites if rewrite != line]
    return pairs


def filtered(run: Run, pairs: list[Pair], critic: Critic, origin: str, *, by_people: bool = False) -> list[Pair]:
    if run.rehearsal or not pairs:
        return pairs
    settings = run.settings(Seq2SeqSettings).pairs
    kept, counts = filter_pairs(pairs, critic, run.text.info.styles, settings, by_people=by_people)
    fates = ", ".join(f"{count:,} {fate}" for fate, count in counts.most_common())
    tell(f"Of {len(pairs):,} rewrites from {origin}: {fates}.")
    return kept
