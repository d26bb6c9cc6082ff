"""Fetching and reading any corpus, by its settings."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from restyle.core.storage import whole_folder, write_json
from restyle.data.corpora import gyafc, paradetox
from restyle.data.corpora.demo import generate_demo
from restyle.data.corpora.download import download, sources
from restyle.data.corpora.labelled import copy_labelled, read_labelled
from restyle.data.corpora.own import split_corpus
from restyle.data.corpora.prepare import Prepared, prepare, thinned, with_less_training
from restyle.data.corpora.reviews import Reviews
from restyle.data.corpora.settings import Data, DemoData, FilesData, GyafcData, ParadetoxData, ReviewData
from restyle.data.corpus import RawCorpus, normalize_held_out

_OWN_COPY = "texts"


def fetch_corpus(settings: Data, path: Path) -> None:
    """Gather the corpus's files in the folder `path`, which appears only once they are all there and verified."""
    with whole_folder(path) as draft:
        write_json(draft / "source.json", {"source": settings.source})
        match settings:
            case ReviewData():
                download((sources()[name] for name in Reviews(settings.source).files()), draft)
            case ParadetoxData():
                download([sources()[name] for name in (paradetox.FILE, paradetox.LLAMA_FILE)], draft)
            case GyafcData():
                domain = gyafc.locate_gyafc(settings)
                gyafc.read_gyafc(domain)  # A fault is reported in the user's file, not in our copy of it.
                for name in gyafc.FILES:
                    copy = draft / settings.domain / name
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(domain / name, copy)
            case FilesData():
                read_labelled(settings, splits=True)
                copy_labelled(settings, draft / _OWN_COPY)


def prepare_corpus(settings: Data, raw: RawCorpus) -> Prepared:
    """Filter out leaks, and keep the part of the test set that the settings ask for."""
    corpus, benchmark, counts = prepare(raw)
    benchmark = thinned(benchmark, settings) if isinstance(settings, ReviewData) else benchmark
    return Prepared(corpus, benchmark, counts | {"test": len(benchmark.examples)})


def load_corpus(settings: Data) -> Prepared:
    """Fetch and prepare a corpus as the grid does, and keep none of its files."""
    with TemporaryDirectory() as scratch:
        fetch_corpus(settings, Path(scratch, "raw"))
        return prepare_corpus(settings, read_corpus(settings, Path(scratch, "raw")))


def read_corpus(settings: Data, path: Path) -> RawCorpus:
    """Read what `fetch_corpus` put at `path`."""
    match settings:
        case DemoData():
            return generate_demo(settings)
        case ReviewData():
            return with_less_training(Reviews(settings.source).read(path), settings.train_step)
        case ParadetoxData():
            return paradetox.read_paradetox(path, settings)
        case GyafcData():
            return gyafc.read_gyafc(path / settings.domain)
        case FilesData():
            copy = settings.model_copy(update={"path": str(path / _OWN_COPY)})
            return normalize_held_out(split_corpus(read_labelled(copy, splits=True), settings, ("test", "dev")))
