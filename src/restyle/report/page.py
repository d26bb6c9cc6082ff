"""One HTML page for a profile's corpora, which needs no other file."""

from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from restyle.report import formats
from restyle.report.figures import figures
from restyle.report.findings import Findings, read_sentences
from restyle.report.layout import Number
from restyle.report.rendering import tables
from restyle.report.summary import summary
from restyle.report.table import write_text


def write_page(folders: Sequence[Path], path: Path) -> None:
    """`folders` are as `write_corpus` left them."""
    environment = Environment(
        loader=PackageLoader("restyle.report", "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.tests["figure"] = lambda cell: isinstance(cell, Number)
    write_text(path, environment.get_template("page.html").render(corpora=list(map(_corpus, folders)), formats=formats))


def _corpus(folder: Path) -> dict[str, Any]:
    findings = Findings.load(folder / "data")
    charts: dict[str, list[tuple[str, str]]] = {}
    for chart in figures(findings):
        image = b64encode((folder / "figures" / f"{chart.name}.svg").read_bytes()).decode()
        charts.setdefault(chart.name.partition("-")[0], []).append((chart.caption, image))
    origins = findings.measured()["origin"].to_dict()
    rows = [
        [each.source, f"{each.style} → {each.to}", [each.outputs.get(system) for system in origins], each.missed]
        for each in read_sentences(folder / "sentences.json")
    ]
    return {
        "about": findings.about,
        "summary": summary(findings),
        "tables": tables(findings),
        "charts": charts,
        "sentences": {"systems": list(origins.items()), "rows": rows},
    }
