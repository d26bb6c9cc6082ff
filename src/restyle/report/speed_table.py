"""A stored result of `restyle bench`, as the table that docs/performance.md shows."""

from typing import Any

from restyle.report.findings import Hardware
from restyle.text.escaping import for_markdown, markdown_table


def speed_table(report: dict[str, Any]) -> str:
    """Give each system a row. A cell of a time has a figure for each number of threads."""
    timed: dict[str, list[dict[str, Any]]] = {}
    for row in report["systems"]:
        timed.setdefault(row["system"] + " on the GPU" * (row["device"] == "cuda"), []).append(row)
    rows = [
        [
            for_markdown(name),
            " / ".join(_figure(row["latency_ms"]["median"]) for row in own),
            " / ".join(_figure(row["throughput"]["sentences_per_second"]) for row in own),
            _figure(own[0]["first_output_s"]["median"]),
            _figure(own[0]["peak_memory_mb"]),
            f"{100 - own[0]['agreement']:.0f}%" if "agreement" in own[0] else "",
        ]
        for name, own in timed.items()
    ]
    header = [
        "system",
        "one sentence, ms",
        "sentences a second",
        "first output, s",
        "memory, MB",
        "changed by rounding",
    ]
    threads = " / ".join(map(str, sorted({row["threads"] for row in report["systems"]})))
    machine = for_markdown(str(Hardware(**report["hardware"])))
    return f"{markdown_table(header, rows)}\n\nMedians with {threads} threads, on {machine}.\n"


def _figure(value: float | None) -> str:
    return "" if value is None else f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"
