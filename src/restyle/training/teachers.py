"""The steps that get training pairs: from a user's file, or from a trained model that rewrites the training text."""

import random
from collections.abc import Callable, Iterator
from functools import partial
from itertools import permutations

import numpy as np

from restyle.api.model import Model, open_rewriter
from restyle.core.errors import RestyleError
from restyle.core.storage import read_stored_lines, whole_folder, write_lines
from restyle.core.terminal import tell
from restyle.data.corpora.own import read_pairs_file
from restyle.data.corpora.prepare import is_held_out
from restyle.data.corpora.settings import FilesData
from restyle.data.corpus import Corpus, Pair, save_pairs
from restyle.methods.run import ResumableWork, Run, seconds_each
from restyle.nn.devices import reseed


def read_pairs(run: Run) -> None:
    """Drop the pairs that hold dev or test text, and let the guide fill in each direction that is not given."""
    info, held_out = run.tokens.info, set(read_stored_lines(run.folder / "held-out.txt"))
    found = list(read_pairs_file(FilesData(source="files", path=(path := run.values["file"])), info.styles))
    if not (kept := [pair for pair in found if not is_held_out(pair, held_out, info)]):
        raise RestyleError(f"{path} has no pair to learn from, once blank rows and held-out text are dropped.")
    pairs = kept if all(pair.style and pair.to for pair in kept) else list(_directed(run, kept))
    tell(f"{path}: {len(pairs):,} pairs, and {len(found) - len(kept):,} left out as dev or test text.")
    save_pairs(pairs, run.path("{dir}/taught/{variant}.jsonl"))


def _directed(run: Run, pairs: list[Pair]) -> Iterator[Pair]:
    guide, styles = run.classifier("guide"), run.tokens.info.styles
    before, after = (np.array(guide.probabilities([pair[side] for pair in pairs])) for side in (0, 1))
    for pair, gains in zip(pairs, after - before, strict=True):
        ranked = [styles[index] for index in gains.argsort()]
        to = pair.to or next(style for style in reversed(ranked) if style != pair.style)
        yield pair._replace(style=pair.style or next(style for style in ranked if style != to), to=to)


_MIN_SENTENCES = 1000
"""However little time there is, this many are rewritten in each direction."""
_SENTENCES_PER_CHECKPOINT = 120_000
"""A network rounds by its batch, so another size could change a few rewrites."""


def _rewritten(run: Run, corpus: Corpus, transfer: Callable[[list[str], str], list[str]]) -> Iterator[list[Pair]]:
    """Yield each direction's pairs. Where a time limit left no room for a line, its target is blank."""
    directions = list(permutations(corpus.info.styles, 2))
    device, saved = run.device, ResumableWork(run.checkpoint(f"taught-{run.name}"))

    def rewrite(texts: list[str], to: str, *place: int) -> list[str]:
        reseed(device, run.seed, *place)  # So that a teacher that samples draws the same after a resume.
        return transfer(texts, to)

    for done, (style, to) in enumerate(directions):
        lines = corpus.train[style]
        trial = partial(seconds_each, transfer, lines, to)
        count = run.affordable(len(lines), _MIN_SENTENCES, 1 / (len(directions) - done), trial)
        rows = sorted(random.Random(run.seed).sample(range(len(lines)), count))
        outputs: dict[int, str] = {}
        for first in range(0, count, _SENTENCES_PER_CHECKPOINT):
            some = rows[first : first + _SENTENCES_PER_CHECKPOINT]
            work = partial(rewrite, [lines[row] for row in some], to, done, first)
            outputs.update(zip(some, saved.values([style, to, some], work), strict=True))
        yield [Pair(line, outputs.get(row, ""), style, to) for row, line in enumerate(lines)]


def teach(run: Run) -> None:
    """Save what the model writes for the training text as it was typed."""
    teacher = Model(open_rewriter(run.model, str(run.device)), guarded=False)
    directions = _rewritten(run, run.text, teacher.transfer)
    save_pairs((pair for pairs in directions for pair in pairs if pair.target), run.path("{dir}/taught/{name}.jsonl"))


def distill(run: Run) -> None:
    """Write the teacher's own tokens, line for line with the training text (Ma and Li's section 3.2)."""
    settings, normalize = run.params.value("distill"), run.tokens.info.tokenizer.normalize
    teacher = open_rewriter(run.folder / "models" / f"{settings['teacher']}-s{run.seed}", str(run.device))
    if teacher.configure:
        teacher.configure({"sample": settings["targets"] == "sampled"})
    with whole_folder(run.path("{dir}/distilled/s{seed}")) as draft:
        for pairs in _rewritten(run, run.tokens, teacher.write or Model(teacher, guarded=False).transfer):
            write_lines(draft / pairs[0].style / f"{pairs[0].to}.txt", (normalize(pair.target) for pair in pairs))
