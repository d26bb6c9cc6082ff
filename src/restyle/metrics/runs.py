"""What the scoring stages keep of each system beside its scores, for the report."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from restyle.metrics.statistics import Statistics
from restyle.store.atomic import read_stored_lines, write_lines


class Run(NamedTuple):
    """One system's outputs. A variant has a run for each seed."""

    system: str
    outputs: list[str]
    statistics: Statistics


def write_runs(path: Path, runs: Iterable[Run]) -> None:
    write_lines(path, (json.dumps(run._asdict(), ensure_ascii=False, separators=(",", ":")) for run in runs))


def read_runs(path: Path) -> list[Run]:
    return [Run(**json.loads(line)) for line in read_stored_lines(path)]
