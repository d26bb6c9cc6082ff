"""Gather the scores of the grid's corpora into the report."""

from functools import partial
from pathlib import Path

from restyle.report.table import read_results, write_report
from stage import launch, running


def main(corpora: list[str]) -> None:
    with running() as stage:
        results = [read_results(stage.params, corpus, partial(stage.scores, corpus)) for corpus in corpora]
        write_report(results, Path("reports", stage.profile))


if __name__ == "__main__":
    launch(main)
