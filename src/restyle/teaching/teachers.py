"""Having a trained model, of any method, rewrite the training text."""

import random
from collections.abc import Callable, Iterator
from functools import partial
from itertools import permutations

from restyle.api.kinds import open_rewriter
from restyle.api.model import Model
from restyle.nn.devices import reseed
from restyle.steps.pieces import Pieces
from restyle.steps.run import Run, seconds_each
from restyle.store.atomic import whole_folder, write_lines
from restyle.store.corpus import Corpus
from restyle.store.pairs import Pair, save_pairs

_FEWEST = 1000
"""Sentences of each direction, however little time there is."""
_PIECE = 120_000
"""Sentences between checkpoints. A network rounds by its batch, so another size could change a few rewrites."""


def _rewritten(run: Run, corpus: Corpus, transfer: Callable[[list[str], str], list[str]]) -> Iterator[list[Pair]]:
    """For each direction, a pair for each line. Where a time limit left no room for a line, its target is blank."""
    directions = list(permutations(corpus.info.styles, 2))
    device, pieces = run.device, Pieces(run.checkpoint(f"taught-{run.name}"))

    def rewrite(texts: list[str], to: str, *place: int) -> list[str]:
        reseed(device, run.seed, *place)  # So that a teacher that samples draws the same after a resume.
        return transfer(texts, to)

    for done, (style, to) in enumerate(directions):
        lines = corpus.train[style]
        trial = partial(seconds_each, transfer, lines, to)
        count = run.affordable(len(lines), _FEWEST, 1 / (len(directions) - done), trial)
        rows = sorted(random.Random(run.seed).sample(range(len(lines)), count))
        outputs: dict[int, str] = {}
        for first in range(0, count, _PIECE):
            some = rows[first : first + _PIECE]
            work = partial(rewrite, [lines[row] for row in some], to, done, first)
            outputs.update(zip(some, pieces.values([style, to, some], work), strict=True))
        yield [Pair(line, outputs.get(row, ""), style, to) for row, line in enumerate(lines)]


def teach(run: Run) -> None:
    """What the model writes for the text as it was typed."""
    teacher = Model(open_rewriter(run.model, str(run.device)), guarded=False)
    directions = _rewritten(run, run.text, teacher.transfer)
    save_pairs((pair for pairs in directions for pair in pairs if pair.target), run.path("{dir}/taught/{name}.jsonl"))


def distill(run: Run) -> None:
    """Ma and Li's section 3.2: the teacher's own tokens, line for line with the training text."""
    settings, normalize = run.params.value("distill"), run.tokens.info.tokenizer.normalize
    teacher = open_rewriter(run.folder / "models" / f"{settings['teacher']}-s{run.seed}", str(run.device))
    if teacher.configure:
        teacher.configure({"sample": settings["targets"] == "sampled"})
    with whole_folder(run.path("{dir}/distilled/s{seed}")) as draft:
        for pairs in _rewritten(run, run.tokens, teacher.write or Model(teacher, guarded=False).transfer):
            write_lines(draft / pairs[0].style / f"{pairs[0].to}.txt", (normalize(pair.target) for pair in pairs))
