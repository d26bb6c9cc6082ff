"""Fetching and preparing a corpus."""

from pathlib import Path

from restyle.core.storage import is_public, make_private, whole_folder, write_json, write_lines
from restyle.core.terminal import tell
from restyle.data.corpora.catalogue import fetch_corpus, prepare_corpus, read_corpus
from restyle.data.corpora.download import download, sources
from restyle.data.corpora.prepare import held_out
from restyle.data.corpora.rated import RATED_SETS
from restyle.data.corpora.settings import DataSettings, own_files
from stage import Stage


def fetch(stage: Stage) -> None:
    """Fetch a corpus. The pipeline's copies of a user's files are no more readable than those are."""
    settings = stage.params.section(DataSettings, f"corpora.{stage.corpus}.data").root
    if (own := own_files(settings)) and own.exists() and not is_public(own):
        for folder in (Path("data"), Path("reports", stage.params.value("profile")), Path(".dvc", "cache")):
            make_private(folder)
    fetch_corpus(settings, stage.folder / "raw")


def fetch_ratings(stage: Stage) -> None:
    with whole_folder(stage.ratings) as draft:
        download((sources()[name] for name in RATED_SETS[stage.values["rated"]].files()), draft)


def preprocess(stage: Stage) -> None:
    """Filter out leaks, and set the test half apart."""
    settings = stage.params.section(DataSettings, f"corpora.{stage.corpus}.data").root
    corpus, benchmark, counts = prepare_corpus(settings, raw := read_corpus(settings, stage.folder / "raw"))
    corpus.save(stage.folder / "text")
    benchmark.save(stage.folder / "test")
    write_lines(stage.folder / "held-out.txt", sorted(held_out(raw.dev + raw.test, raw.info)))
    write_json(stage.folder / "counts.json", counts)
    tell(f"{stage.corpus}: " + ", ".join(f"{name} {count}" for name, count in counts.items()))
