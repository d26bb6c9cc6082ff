"""The tables of Ma and Li (2021) and Fan et al. (2022), laid out as theirs. None is a table with nothing to show."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import get_args

from restyle.metrics.metric import BETTER
from restyle.metrics.significance import LEVEL
from restyle.report.comparisons import BASELINE, MA_LI, over_seeds, resampled
from restyle.report.findings import Aspect, ComparedSentence, Findings, Ratings
from restyle.report.layout import Cell, Cells, Number, Table, TableRow, arrow
from restyle.report.quoted import original_rows

_MA_LI_NAMES = {
    "ar": "BaseAR",
    **{
        f"nar{switches}": f"BaseNAR{switches.upper().replace('-', '+')}"
        for switches in ("", "-kd", "-cl", "-id", "-kd-cl", "-kd-id", "-cl-id", "-kd-cl-id")
    },
}
_FAN_NAMES = {"latent": "GBT", "latent-c": "C", "latent-s": "S", "latent-c-s": "C+S"}
_ABLATIONS = {"latent-c-s": "C+S", "latent-c": "−S", "latent-s": "−C", "latent": "−C−S"}
_MA_LI_RELEASED = {"DualRL": "O(T)", "Ma and Li": "O(1)"}
_FAN_RELEASED = ("CrossAlign", "StyleEmb", "MultiDec", "RuleBase", "DelRetrGen", "Fan et al.")
_MA_LI_COLUMNS = {"acc": "ACC", "bleu": "BLEU", "ppl_gru": "PPL"}
_FAN_COLUMNS = {
    "acc_fasttext": "Acc",
    "ppl_ngram": "PPL",
    "human_bleu": "human-BLEU",
    "self_bleu": "self-BLEU",
    "human_wmd": "human-WMD",
    "self_wmd": "self-WMD",
}
_ASPECTS: tuple[Aspect, ...] = get_args(Aspect)
_UNRATED = "No people have rated our outputs."


def ma_li(findings: Findings) -> Table | None:
    """Build Ma and Li's Tables 1 and 2. Each automatic column has its human one beside it, where there are ratings."""
    if not findings.trained("nar"):
        return None
    cells, ratings = Cells(replace(findings, tests=over_seeds(findings.tests))), findings.ratings

    def paired(automatic: Iterable[Cell], human: Iterable[Cell] = (None,) * 3) -> list[Cell]:
        return [cell for pair in zip(automatic, human, strict=True) for cell in pair[: 2 if ratings else 1]]

    def measured(system: str, iterations: str) -> TableRow:
        automatic, human = [], []
        for column, aspect in zip(_MA_LI_COLUMNS, _ASPECTS, strict=True):
            score, test = cells.score(system, column), cells.difference(system, column, "baseline")
            rating = _rating(ratings, system, aspect)
            if rating and ratings:
                both = test and test.mark and rating.mark and ratings.baseline == BASELINE
                rating = replace(rating, mark="‡" if both else "")
            automatic.append(replace(score, p=test.p, mark=test.mark) if score and test else score)
            human.append(rating)
        return TableRow(
            _label(system, _MA_LI_NAMES), cells.origin(system), [iterations, *paired(automatic, human)], system
        )

    def quoted(name: str, figures: Iterable[Cell]) -> TableRow:
        iterations = "O(K)" if name.endswith("+ID") else "O(1)" if name.startswith("BaseNAR") else "O(T)"
        return TableRow(name, "quoted", [iterations, *paired(figures)])

    released, variants = findings.systems("released"), findings.about.variants
    rows = [measured(system, iterations) for system, iterations in _MA_LI_RELEASED.items() if system in released]
    rows += [measured(system, variants[system].iterations) for system in _ours(findings, "nar")]
    rows += [measured(system, "") for system in findings.systems("yardstick")]
    rows += [quoted(name, figures) for name, figures in _quoted(findings, "ma-li", list(_MA_LI_COLUMNS)).items()]
    names = paired([arrow(name, column) for column, name in _MA_LI_COLUMNS.items()], ["TA ↑", "CP ↑", "LF ↑"])
    remarks = ["DI: decoding iterations."]
    if BASELINE in variants:
        over = resampled(findings.scores, MA_LI)
        remarks.append(f"†: better than {BASELINE} with p < {LEVEL} over {over}, by the automatic score only.")
    if ratings:
        remarks.append("TA, CP and LF rate style, content and fluency. ‡: by the ratings too, which is the paper's †.")
    title = f"Ma and Li's Table {2 if findings.about.source == 'gyafc' else 1}, on {findings.about.corpus}"
    remarks.append(_ratings_note(ratings))
    return Table(title, ["Model", "DI", *map(str, names)], rows, findings, remarks, warning=_warning(ratings))


def fan_automatic(findings: Findings) -> Table | None:
    """Return our counterpart of Fan et al.'s Table 2."""
    if not findings.trained("latent") and not _fan_released(findings):
        return None
    systems = [*_fan_released(findings), *_ours(findings, "latent"), *findings.systems("yardstick")]
    rows = _fan_rows(findings, "fan-automatic", systems, _FAN_NAMES, list(_FAN_COLUMNS))
    remarks = [
        "Bold is the best of the trained and released rows. Quoted WMDs are left out: their vectors are unknown."
    ]
    header = ["Method", *(arrow(name, column) for column, name in _FAN_COLUMNS.items())]
    return Table(f"Fan et al.'s Table 2, on {findings.about.corpus}", header, _embolden(rows), findings, remarks)


def fan_human(findings: Findings) -> Table | None:
    """Return our counterpart of Fan et al.'s Table 4."""
    cells, ratings, known = Cells(findings), findings.ratings, findings.measured().index
    rows = [
        TableRow(
            _label(system, _FAN_NAMES), cells.origin(system), [_rating(ratings, system, a) for a in _ASPECTS], system
        )
        for system in (ratings.systems if ratings else ())
        if system in known
    ]
    original = original_rows("fan-human", findings.about.source)
    rows += [TableRow(name, "quoted", [Number(mean, 2) for mean in means]) for name, means in original.items()]
    remarks = ["Ratings of style, content and grammar.", _ratings_note(ratings)]
    if ratings and ratings.baseline:
        remarks.append(f"†: rated above {ratings.baseline} with p < {LEVEL}.")
    title = f"Fan et al.'s Table 4, on {findings.about.corpus}"
    header = ["Method", "Acc ↑", "Con ↑", "Gra ↑"]
    return Table(title, header, rows, findings, remarks, warning=_warning(ratings)) if rows else None


def fan_ablation(findings: Findings) -> Table | None:
    """Return our counterpart of Fan et al.'s Table 5."""
    if not (systems := [system for system in _ABLATIONS if system in findings.about.variants]):
        return None
    columns = list(_FAN_COLUMNS)[:4]
    rows = _fan_rows(findings, "fan-ablation", systems, _ABLATIONS, columns)
    header = ["Model", *(arrow(_FAN_COLUMNS[column], column) for column in columns)]
    remarks = ["C is the contrastive auto-encoder, and S the siamese classifier."]
    return Table(f"Fan et al.'s Table 5, on {findings.about.corpus}", header, rows, findings, remarks)


def corpus_statistics(findings: Findings) -> Table:
    """Build Ma and Li's Table 4, and Fan et al.'s Table 1."""
    about = findings.about
    rows = [TableRow(style, "", [Number(size, 0) for size in sizes.values()]) for style, sizes in about.sizes.items()]
    remarks = ["Counted after copies of held-out text were dropped from the training text."]
    return Table(f"Sentences of {about.corpus}", ["Style", "Train", "Dev", "Test"], rows, findings, remarks)


def ma_li_examples(findings: Findings) -> Table | None:
    """Build Ma and Li's Table 3, with sentences side by side."""
    if not (examples := findings.examples[:2]) or not findings.trained("nar"):
        return None
    rows = [TableRow("Input", "", [example.source for example in examples])]
    rows += [
        TableRow(_label(system, _MA_LI_NAMES), "trained", [example.outputs[system] for example in examples], system)
        for system in _ours(findings, "nar")
    ]
    header = ["Model", *(f"{example.style} → {example.to}" for example in examples)]
    return _examples(f"Ma and Li's Table 3, on {findings.about.corpus}", header, rows, findings)


def fan_examples(findings: Findings) -> Table | None:
    """Build Fan et al.'s Table 3, with one sentence under another."""
    cells, names = Cells(findings), {**_FAN_NAMES, "human": "Reference"}
    systems = [*_fan_released(findings), *_ours(findings, "latent")]
    if not findings.examples or not systems or (findings.trained("nar") and not fan_automatic(findings)):
        return None

    def block(number: int, example: ComparedSentence) -> list[TableRow]:
        section = f"{number}. From {example.style} to {example.to}"
        return [TableRow("Source", "", [example.source], section=section)] + [
            TableRow(_label(system, names), cells.origin(system), [example.outputs[system]], system, section)
            for system in ["human", *systems]
            if system in example.outputs
        ]

    rows = [row for number, example in enumerate(findings.examples[-2:], 1) for row in block(number, example)]
    return _examples(f"Fan et al.'s Table 3, on {findings.about.corpus}", ["Method", "Sentence"], rows, findings)


def _examples(title: str, header: list[str], rows: list[TableRow], findings: Findings) -> Table:
    remarks = ["The sentences were drawn by a fixed seed, not chosen. Outputs are from each variant's first seed."]
    return Table(title, header, rows, findings, remarks, prose=True)


def _label(system: str, names: Mapping[str, str]) -> str:
    return f"{names[system]} ({system})" if system in names else system


def _ours(findings: Findings, method: str) -> list[str]:
    """Return a paper's variants, and the edit model to compare them with."""
    return [*findings.trained(method), *findings.trained("edit")]


def _fan_released(findings: Findings) -> list[str]:
    return [system for system in findings.systems("released") if system in _FAN_RELEASED]


def _quoted(findings: Findings, table: str, columns: list[str]) -> dict[str, list[Cell]]:
    """Return the quoted rows of results.csv that have the first column, and then the paper's own models."""
    cells = Cells(findings)
    rows: dict[str, list[Cell]] = {}
    for system in findings.systems("quoted") if table != "fan-ablation" else ():
        if cells.score(system, columns[0], quoted=True):
            rows[system] = [cells.score(system, column, quoted=True) for column in columns]
    for name, figures in original_rows(table, findings.about.source).items():
        rows[name] = [*map(Number, figures), *[None] * (len(columns) - len(figures))]
    return rows


def _fan_rows(
    findings: Findings, table: str, systems: Sequence[str], names: Mapping[str, str], columns: list[str]
) -> list[TableRow]:
    def as_printed(scores: Iterable[Cell]) -> list[Cell]:
        return [
            replace(score, places=2) if isinstance(score, Number) and column.endswith("bleu") else score
            for score, column in zip(scores, columns, strict=True)
        ]

    cells = Cells(findings)
    return [
        TableRow(
            _label(system, names), cells.origin(system), as_printed(cells.score(system, c) for c in columns), system
        )
        for system in systems
    ] + [TableRow(name, "quoted", as_printed(scores)) for name, scores in _quoted(findings, table, columns).items()]


def _embolden(rows: list[TableRow]) -> list[TableRow]:
    rivals = [row.cells for row in rows if row.origin in ("trained", "released")]
    for place, column in enumerate(_FAN_COLUMNS):
        numbers = [(cells, cell) for cells in rivals if isinstance(cell := cells[place], Number)]
        best = max((BETTER[column] * number.value for _, number in numbers), default=None)
        for cells, number in numbers:
            cells[place] = replace(number, bold=BETTER[column] * number.value == best)
    return rows


def _rating(ratings: Ratings | None, system: str, aspect: Aspect) -> Number | None:
    """Return a system's rating, with † where it is significantly above the ratings' baseline."""
    if not ratings or system not in ratings.systems:
        return None
    rating, baseline = ratings.systems[system][aspect], ratings.systems.get(ratings.baseline or "")
    above = baseline and rating.p is not None and rating.p < LEVEL and rating.mean > baseline[aspect].mean
    return Number(rating.mean, 2, p=rating.p, mark="†" if above else "")


def _warning(ratings: Ratings | None) -> str:
    return "THE RATINGS ARE MADE UP: no person gave them." if ratings and ratings.made_up else ""


def _ratings_note(ratings: Ratings | None) -> str:
    if not ratings:
        return _UNRATED
    kappa = ", ".join(f"{name} {'undefined' if k is None else f'{k:.2f}'}" for name, k in ratings.kappa.items())
    study = (
        f"Raters: {ratings.raters}, on {ratings.sentences} sentences, from {ratings.scale[0]} to {ratings.scale[1]}."
    )
    return f"{study} Fleiss' kappa: {kappa}."
