"""From a large model's rewrites to a student's model folder."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from restyle.chat.teacher import listed
from restyle.core.errors import RestyleError
from restyle.core.terminal import tell
from restyle.corpora.labelled import MIN_TEXTS
from restyle.corpora.settings import FilesData
from restyle.distilling.sifting import sift
from restyle.store.pairs import Pair, save_pairs
from restyle.training.destination import require_free
from restyle.training.recipe import Recipe
from restyle.training.run import train_model

FEWEST_PAIRS = 2 * MIN_TEXTS


@dataclass(frozen=True)
class Student:
    """The options of `restyle train`."""

    out: Path
    variant: str | None = None
    minutes: float = 20
    force: bool = False
    profile: str = "cpu"
    params: Path | None = None
    seed: int = 1

    def recipe(self) -> Recipe:
        return Recipe(self.variant or "edit", self.profile, self.params)

    def check(self, inputs: Sequence[Path]) -> None:
        """Refuse now what training would refuse after the teacher has been paid."""
        if not 0 < self.minutes < math.inf:
            raise RestyleError(f"--minutes is {self.minutes:g}, and must be a number above 0.")
        for path in inputs:
            require_free(self.out, path, force=self.force)
        if self.variant and not self.recipe().teach(self.variant, Path("pairs.jsonl")):
            raise RestyleError(f"{self.variant} does not learn from pairs. Choose another --variant.")

    def learn(
        self, pairs: Sequence[Pair], dropped: Counter[str], styles: Sequence[str]
    ) -> tuple[list[Pair], list[str]]:
        """The pairs that passed the filters, and the lines of the summary. `dropped` counts the faulty replies."""
        kept, filtered = sift(pairs, self.recipe())
        fates = Counter({"learnt from": len(kept)}) + dropped + filtered
        tell(account := f"Of the large model's {fates.total():,} replies: {listed(fates)}.")
        sizes = Counter(pair.to for pair in kept)
        if sizes[rarest := min(styles, key=sizes.__getitem__)] < FEWEST_PAIRS:
            raise RestyleError(
                f"Only {sizes[rarest]} rewrites to {rarest} are fit to learn from, and a student needs {FEWEST_PAIRS}. "
                "Give more sentences, examples or a clearer style, or ask a better model."
            )
        with TemporaryDirectory() as scratch:
            save_pairs(kept, file := Path(scratch, "pairs.jsonl"))
            summary = train_model(
                FilesData(source="files", path=str(file), seed=self.seed),
                self.out,
                variant=self.variant,
                minutes=self.minutes,
                force=self.force,
                profile=self.profile,
                params=self.params,
            )
        return kept, [account, *summary]
