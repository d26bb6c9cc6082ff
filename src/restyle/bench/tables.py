"""A report as Markdown tables, padded to be read in a terminal."""

from collections.abc import Iterator, Sequence
from typing import Any

from restyle.bench.systems import EQUAL_PEER, GENERATORS, PEERS
from restyle.text.escaping import for_markdown, markdown_table

Record = dict[str, Any]
_BASELINES = ("ar", next(iter(PEERS)), EQUAL_PEER, *(name for name, beam in GENERATORS.items() if beam))


def format_report(report: dict[str, Any]) -> str:
    return "\n\n".join(_blocks(report))


def _blocks(report: dict[str, Any]) -> Iterator[str]:
    hardware, text = report["hardware"], report["text"]
    cores = hardware["cores"]
    versions = ", ".join(f"{name} {version}" for name, version in hardware["versions"].items())
    yield for_markdown(
        f"{report['corpus']}, to {report['to']}, on {text['sentences']:,} sentences of {text['origin']}. "
        f"{hardware['cpu']}, {cores} core{'s' * (cores != 1)}, {hardware['gpu'] or 'no GPU measured'}; {versions}. "
        "Figures are medians, with quartiles in brackets. A batch with + is the largest that was tried."
    )
    settings: dict[tuple[str, int], list[Record]] = {}
    for row in report["systems"]:
        settings.setdefault((row["device"], row["threads"]), []).append(row)
    for (device, threads), rows in settings.items():
        where = "CUDA" if device == "cuda" else f"CPU, {threads} thread{'s' * (threads > 1)}"
        yield from (f"### {where}", _speed(rows))
        # Lengths and cold starts are measured once for each device.
        if threads == min(count for other, count in settings if other == device):
            if rows[0]["latency_ms_by_length"]:
                yield from (f"### {where}: ms at batch 1, by tokens in the sentence", _lengths(rows))
            yield from (f"### {where}: a new process", _footprint(rows))
    if report["scaling"]:
        yield from ("### Ten times the input", _scaling(report["scaling"]))
    if report.get("large_file"):
        yield from ("### restyle transfer on a large file", _large_file(report["large_file"]))
    if report.get("copies"):
        yield from ("### ms for a network that is written twice", _copies(report["copies"]))
    agreement = {row["system"]: row["agreement"] for row in report["systems"] if "agreement" in row}
    notes = [f"{name} writes what float32 writes for {share}% of sentences." for name, share in agreement.items()]
    remote = dict.fromkeys(row["system"] for row in report["systems"] if row.get("remote"))
    notes += [f"{name} runs on its server. The threads, memory and size are its client's." for name in remote]
    notes += [f"Skipped: {entry['system']} {entry['reason']}." for entry in report["skipped"]]
    if notes:
        yield "\n".join(f"- {for_markdown(note)}" for note in notes)


def _speed(rows: list[Record]) -> str:
    baselines = [row for row in rows if row["system"] in _BASELINES]
    header = ["System", "Batch 1, ms", "95th pct.", "Best batch", "Sentences/s"]
    return escaped_table(
        header + [f"× {baseline['system']} (1, best)" for baseline in baselines],
        [
            [
                row["system"],
                _spread(row["latency_ms"]),
                _number(row["latency_ms"]["p95"]),
                _batch(row["throughput"]),
                _spread(row["throughput"], "sentences_per_second"),
                *(_speed_up(row, baseline) for baseline in baselines),
            ]
            for row in rows
        ],
    )


def _batch(throughput: Record) -> str:
    return f"{throughput['batch']}{'+' * (throughput['batch'] == max(map(int, throughput['tried'])))}"


def _speed_up(row: Record, baseline: Record) -> str:
    single = baseline["latency_ms"]["median"] / row["latency_ms"]["median"]
    batched = row["throughput"]["sentences_per_second"] / baseline["throughput"]["sentences_per_second"]
    return f"{single:.2f}, {batched:.2f}"


def _lengths(rows: list[Record]) -> str:
    return escaped_table(
        ["System", *rows[0]["latency_ms_by_length"]],
        [
            [row["system"], *(_number(found["median"]) for found in row["latency_ms_by_length"].values())]
            for row in rows
        ],
    )


def _footprint(rows: list[Record]) -> str:
    titles = {"peak_memory_mb": "Peak memory, MB", "peak_gpu_memory_mb": "On the GPU, MB", "size_mb": "Size, MB"}
    keys = [key for key in titles if rows[0].get(key) is not None]
    return escaped_table(
        ["System", "First output, s", *map(titles.__getitem__, keys)],
        [[row["system"], _spread(row["first_output_s"]), *(_number(row[key]) for key in keys)] for row in rows],
    )


def _scaling(rows: list[Record]) -> str:
    return escaped_table(
        ["Task", "Sentences", "Once, s", "Ten times, s", "Ratio"],
        [
            [
                row["task"] + (f" ({row['system']})" if row["system"] else ""),
                f"{row['sentences']:,}",
                *(_number(row[key]["median"]) for key in ("seconds", "seconds_ten_times")),
                _spread(row["ratio"]),
            ]
            for row in rows
        ],
    )


def _large_file(rows: list[Record]) -> str:
    return escaped_table(
        ["System", "Lines", "Workers", "Seconds", "Speed-up", "Same output"],
        [
            [
                row["system"],
                f"{row['lines']:,}",
                str(row["workers"]),
                _number(row["seconds"]),
                f"{rows[0]['seconds'] / row['seconds']:.2f}",
                "yes" if row["same_output"] else "NO",
            ]
            for row in rows
        ],
    )


def _copies(rows: list[Record]) -> str:
    return escaped_table(
        ["Network", "Batch", *rows[0]["ms"]],
        [[row["network"], str(row["batch"]), *map(_spread, row["ms"].values())] for row in rows],
    )


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def _spread(found: Record, key: str = "median") -> str:
    """Format a median with its quartiles. A single sample has none."""
    return _number(found[key]) + (f" ({_number(found['q1'])}–{_number(found['q3'])})" if found["samples"] > 1 else "")


def escaped_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return markdown_table(list(map(for_markdown, header)), [list(map(for_markdown, row)) for row in rows])
