"""The Yelp and Amazon sentiment corpora of Li et al. (2018), with references and released outputs."""

from dataclasses import dataclass, replace
from pathlib import Path

from restyle.data.corpus import CorpusInfo, Example, RawCorpus
from restyle.text.tokens import Tokenizer, fingerprint

STYLES = ["negative", "positive"]
LI = "lijuncen/Sentiment-and-Style-Transfer"
_SHEN = "shentianxiao/language-style-transfer/data/yelp"
_AMAZON_PART = "AkshayaRaju/text_style_transfer_via_feature_transforms/DataSet/Amazon/Amazon_on_Sentiment"
_CHATGPT = "FayeXXX/A-Benchmark-of-Text-Style-Transfer/Algorithms/CHATGPT/outputs"
_LI_SYSTEMS = {
    "CrossAlign": "mit",
    "StyleEmb": "fader",
    "MultiDec": "multi_decoder",
    "RuleBase": "rule_base",
    "DelRetrGen": "orgin",
}
# Line 29 of this file writes "décor" in GBK.
_ENCODINGS = {"luofuli/DualRL/references/yelp/reference2.0": "gbk"}


@dataclass(frozen=True)
class FileColumn:
    """One tab-separated column, running through files that hold the negative sources and then the positive ones."""

    files: tuple[str, ...]
    index: int = 0
    detokenized: bool = False
    by_reference: bool = False
    """True where the lines are in the order of Li et al.'s references, which on Amazon is not that of the test set."""

    def by_file(self, folder: Path) -> list[list[str]]:
        texts = ((folder / name).read_text(encoding=_ENCODINGS.get(name, "utf-8")) for name in self.files)
        return [
            [" ".join(line.split("\t")[self.index].split()) for line in text.removesuffix("\n").split("\n")]
            for text in texts
        ]

    def read(self, folder: Path) -> list[str]:
        return [line for lines in self.by_file(folder) for line in lines]


def _both(pattern: str, index: int = 0, *, detokenized: bool = False) -> FileColumn:
    return FileColumn((pattern.format(0), pattern.format(1)), index, detokenized)


_NAST = "thu-coai/NAST/outputs/YELP/latentseq_learnable"
_YELP_SYSTEMS = {
    "DualRL": _both("luofuli/DualRL/outputs/yelp/DualRL/test.{}.tsf"),
    "NAST": FileColumn((f"{_NAST}/neg2pos.txt", f"{_NAST}/pos2neg.txt")),
    "Ma and Li": _both("sunlight-ym/nar_style_transfer/outputs/yelp/natst.{}"),
    "DIRR": _both("yixinL7/Direct-Style-Transfer/output/yelp.direct.{}.txt", 2),
    "Lai et al.": _both("laihuiyuan/Generic-resources-for-TST/outputs/bart_ye_0.{}", detokenized=True),
}
_TRAINING = {
    "yelp": ("Yelp, the full training set of Li et al.", [f"{LI}/data/yelp/sentiment.train.{{}}"]),
    "yelp-small": (
        "Yelp, the dev and test files of Shen et al. (not the papers' training set)",
        [f"{_SHEN}/sentiment.dev.{{}}", f"{_SHEN}/sentiment.test.{{}}"],
    ),
    "amazon": ("Amazon, the full training set of Li et al.", [f"{LI}/data/amazon/sentiment.train.{{}}"]),
    "amazon-small": (
        "Amazon, a part of the corpus of Li et al. (not the papers' training set)",
        [f"{_AMAZON_PART}/sentiment.dev.{{}}"],
    ),
}


class Reviews:
    """The files of `yelp`, `amazon` or their `-small` forms, which differ only in training text."""

    def __init__(self, name: str) -> None:
        site = name.removesuffix("-small")
        yelp = site == "yelp"
        training_text, patterns = _TRAINING[name]
        tokenizer = Tokenizer(number="_num_") if yelp else Tokenizer(number="num_num", apostrophes=False)
        self.info = CorpusInfo(styles=STYLES, tokenizer=tokenizer, training_text=training_text)
        self.train = [_both(pattern) for pattern in patterns]
        self.dev, self.test = (_both(f"{LI}/data/{site}/sentiment.{split}.{{}}") for split in ("dev", "test"))
        self.raw_sources, self.raw_references = (_both(f"{LI}/data/{site}/reference.{{}}", index) for index in (0, 1))
        self.references = [_both(f"luofuli/DualRL/references/yelp/reference{n}.{{}}") for n in range(4) if yelp]
        self.systems = {
            **{
                system: _both(f"{LI}/evaluation/outputs/{site}/sentiment.test.{{}}.{suffix}", 1)
                for system, suffix in _LI_SYSTEMS.items()
            },
            "Fan et al.": FileColumn((f"Facico/style-transfer/outputs/{site}_out",)),
            **(_YELP_SYSTEMS if yelp else {}),
            "ChatGPT": replace(
                _both(f"{_CHATGPT}/{site}/output_fewshot_cleaned.{{}}"), detokenized=True, by_reference=True
            ),
        }

    def files(self) -> list[str]:
        """Return the names in `sources.tsv` that `read` needs."""
        columns = [*self.train, self.dev, self.test, self.raw_references, *self.references, *self.systems.values()]
        return [name for column in columns for name in column.files]

    def read(self, folder: Path) -> RawCorpus:
        normalize = self.info.tokenizer.normalize
        train: dict[str, list[str]] = {style: [] for style in STYLES}
        for column in self.train:
            for style, lines in zip(STYLES, column.by_file(folder), strict=True):
                train[style] += lines
        examples = _examples(self.test, folder)
        # Amazon's references are in another order than its test sentences, so they are joined on the source.
        places = {fingerprint(source): place for place, source in enumerate(self.raw_sources.read(folder))}

        def in_order(lines: list[str]) -> list[str]:
            return [lines[places[fingerprint(example.source)]] for example in examples]

        released = {}
        for system, column in self.systems.items():
            lines = [normalize(line) if column.detokenized else line for line in column.read(folder)]
            released[system] = in_order(lines) if column.by_reference else lines
        tokenized = [column.read(folder) for column in self.references]
        test = []
        for row, (example, raw) in enumerate(zip(examples, in_order(self.raw_references.read(folder)), strict=True)):
            references = [lines[row] for lines in tokenized] or [normalize(raw)]
            test.append(Example(example.source, example.style, example.to, references, raw))
        return RawCorpus(self.info, train, _examples(self.dev, folder), test, released)


def _examples(column: FileColumn, folder: Path) -> list[Example]:
    files = zip(STYLES, reversed(STYLES), column.by_file(folder), strict=True)
    return [Example(line, style, to) for style, to, lines in files for line in lines]
