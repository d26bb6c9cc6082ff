"""Gather the scores of the grid's corpora into the report."""

from pathlib import Path

from restyle.report.table import CorpusResults, write_report
from restyle.report.variants import describe_variants
from restyle.store.atomic import read_json
from stage import launch, running


def main(corpora: list[str]) -> None:
    with running() as stage:
        results = [
            CorpusResults(
                name=corpus,
                source=stage.params.value(f"corpora.{corpus}.data.source"),
                trained=read_json(stage.scores(corpus, "trained"))
                if stage.params.value(f"grid.corpora.{corpus}")
                else {},
                variants=describe_variants(stage.params, corpus),
                **read_json(stage.scores(corpus, "baselines")),
            )
            for corpus in corpora
        ]
        write_report(results, Path("reports", stage.profile))


if __name__ == "__main__":
    launch(main)
