"""The user's own copy of GYAFC (Rao and Tetreault 2018)."""

from pathlib import Path

from restyle.core.errors import RestyleError
from restyle.data.corpora.settings import GyafcData
from restyle.data.corpus import CorpusInfo, Example, Pair, RawCorpus, normalize_held_out
from restyle.data.files.texts import read_lines, require_same_length
from restyle.text.tokens import Tokenizer

STYLES = ["informal", "formal"]
REFERENCES = 4
FILES = [
    *(f"{split}/{style}" for split in ("train", "tune", "test") for style in STYLES),
    *(f"{split}/{style}.ref{n}" for split in ("tune", "test") for style in STYLES for n in range(REFERENCES)),
]


def locate_gyafc(settings: GyafcData) -> Path:
    """Return the folder of the chosen domain, once all its files are known to be there."""
    advice = (
        "GYAFC is given out on request at github.com/raosudha89/GYAFC-corpus. In params.yaml, set the corpus's "
        "data.folder to your GYAFC_Corpus folder, or to null to leave it out, and run `restyle sync`."
    )
    if settings.folder is None:
        raise RestyleError(f"No GYAFC folder is set. {advice}")
    domain = Path(settings.folder).expanduser() / settings.domain
    for path in (domain, *(domain / name for name in FILES)):
        if not path.exists():
            raise RestyleError(f"{path} is missing. {advice}")
    return domain


def read_gyafc(domain: Path) -> RawCorpus:
    """Read one domain's folder. The training files are parallel, and are also used as two unpaired sets."""
    info = CorpusInfo(styles=STYLES, tokenizer=Tokenizer(), training_text=f"GYAFC, {domain.name.replace('_', ' & ')}")
    train = {style: read_lines(domain / "train" / style) for style in STYLES}
    rows = list(zip(*train.values(), strict=True)) if len(train["informal"]) == len(train["formal"]) else []
    pairs = [Pair(*row, *STYLES) for row in rows] + [Pair(*row[::-1], *STYLES[::-1]) for row in rows]
    dev, test = _examples(domain / "tune"), _examples(domain / "test")
    return normalize_held_out(RawCorpus(info, train, dev, test, pairs=pairs))


def _examples(split: Path) -> list[Example]:
    examples = []
    for style, to in zip(STYLES, reversed(STYLES), strict=True):
        paths = [split / style, *(split / f"{to}.ref{n}" for n in range(REFERENCES))]
        files = {path: read_lines(path) for path in paths}
        require_same_length(files)
        for source, *cells in zip(*files.values(), strict=True):
            if source:
                examples.append(Example(source, style, to, list(filter(None, cells))))
    return examples
