"""One corpus's figures."""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import cycle
from typing import NamedTuple

import pandas as pd
from matplotlib.axes import Axes

from restyle.report.drawing import Label, Level, draw, logarithmic_x
from restyle.report.findings import Findings
from restyle.report.glossary import LARGE_MODELS
from restyle.report.score_tables import best, content_column, overall_column

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#7f3c8d", "#8c6d31")
_FAMILIES = {
    "edit": ("edit model, trained", "#d55e00", "o"),
    "nar": ("Ma and Li's, trained", "#0072b2", "o"),
    "latent": ("Fan et al.'s, trained", "#009e73", "o"),
    "seq2seq": ("pretrained, fine-tuned", "#8c6d31", "o"),
    "llm": ("large language models", "#7f3c8d", "s"),
    "trained": ("other methods, trained", "#cc79a7", "o"),
    "released": ("released outputs", "#333333", "D"),
    "yardstick": ("yardsticks", "#777777", "x"),
}
"""The legend's text, the colour and the marker."""
_AXES = {
    "acc": "Accuracy by the judge (acc), %",
    "acc_fasttext": "Accuracy by fastText, %",
    "bleu": "BLEU against the references",
    "self_bleu": "self-BLEU",
    "human_bleu": "human-BLEU",
    "joint": "joint score",
    "overall": "overall score",
}
_TRAINING = {
    "nar": ("Ma and Li's variants", {"loss": "loss", "dev_acc": "dev accuracy", "dev_self_bleu": "dev self-BLEU"}),
    "edit": ("The edit model", {"loss": "loss", "dev_acc": "dev accuracy"}),
    "autoencoder": ("Auto-encoders", {"loss": "loss", "dev_score": "dev BLEU of reconstruction"}),
    "latent": ("Latent classifiers", {"loss": "loss", "dev_score": "dev accuracy"}),
}


class Chart(NamedTuple):
    name: str
    """Its first word is its topic."""
    caption: str
    draw: Callable[[], str]
    """This returns the SVG. The page needs only the captions, and drawing is slow."""


def figures(findings: Findings) -> list[Chart]:
    return [*_trade_off(findings), *_fan(findings), *_speed(findings), *_training(findings)]


def _family(findings: Findings, system: str, origin: str) -> str:
    if origin == "released" and system in LARGE_MODELS:
        return "llm"
    method = findings.about.variants[system].method.replace("search", "edit") if origin == "trained" else origin
    return method if method in _FAMILIES else origin


def _points(findings: Findings, axes: Axes, rows: pd.DataFrame, x: str, y: str, named: Collection[str]) -> list[Label]:
    rows, labels = rows.dropna(subset=[x, y]), []
    for family, (legend, colour, marker) in _FAMILIES.items():
        own = rows.loc[[system for system in rows.index if _family(findings, system, rows["origin"][system]) == family]]
        if len(own):
            face = "white" if family == "released" else colour
            axes.plot(
                own[x], own[y], marker, color=colour, markerfacecolor=face, markersize=5.5, label=legend, zorder=3
            )
            labels += [Label(system * (system in named), row[x], row[y], colour) for system, row in own.iterrows()]
    return labels


def _lines(axes: Axes, rows: pd.DataFrame, x: str, y: str) -> list[Label]:
    """Draw a colour for each system, and a line for each of its seeds."""
    for (system, own), colour in zip(rows.groupby("system", sort=False), cycle(_COLOURS)):
        for place, (_, run) in enumerate(own.groupby("seed")):
            axes.plot(run[x], run[y], ".-", color=colour, linewidth=1.2, markersize=5, label=None if place else system)
    return []


def _trade_off(findings: Findings) -> Iterator[Chart]:
    scores, y, corpus = findings.measured(), content_column(findings), findings.about.corpus
    sweeps = findings.sweeps.reindex(columns=["system", "seed", "acc", y]).dropna()
    systems = scores[scores["origin"] != "yardstick"]
    # Of the systems that mostly transfer, those that keep nearly as much as the best.
    close = systems[systems["acc"] >= 0.8 * systems["acc"].max()]
    close = close[close[y] >= 0.85 * close[y].max()]
    crowd = [name for name in close.index if name in findings.trained("nar", "search")] if len(close) > 5 else []

    def curves(axes: Axes) -> None:
        for (system, _), run in sweeps.groupby(["system", "seed"], sort=False):
            axes.plot(run["acc"], run[y], color=_FAMILIES[_family(findings, system, "trained")][1], linewidth=1)
        if len(sweeps):
            axes.plot([], [], color="#777777", linewidth=1, label="one model, by strength")

    def whole(axes: Axes) -> list[Label]:
        curves(axes)
        axes.set(xlim=(-3, 112), xticks=range(0, 101, 20))
        return _points(findings, axes, scores, "acc", y, scores.index.difference(crowd))

    def detail(axes: Axes) -> list[Label]:
        ranges = findings.intervals.set_index(["system", "column"])
        for system, row in close.iterrows():
            bar = partial(axes.plot, color=_FAMILIES[_family(findings, system, row["origin"])][1], alpha=0.2, lw=1)
            bar(ranges.loc[system, "acc"], [row[y]] * 2)
            bar([row["acc"]] * 2, ranges.loc[system, y])
        labels = _points(findings, axes, close, "acc", y, close.index)
        axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())
        curves(axes)
        return labels

    caption = "Up and to the right is better. A line is one model at every strength, on test."
    yield Chart("tradeoff", caption, partial(draw, f"Style against content on {corpus}", _AXES["acc"], _AXES[y], whole))
    if crowd:
        caption = "The crowded corner, with 95% intervals."
        yield Chart(
            "tradeoff-detail",
            caption,
            partial(draw, f"The closest systems on {corpus}", _AXES["acc"], _AXES[y], detail),
        )


def _fan(findings: Findings) -> Iterator[Chart]:
    sweeps, corpus = findings.sweeps[findings.sweeps["system"].isin(findings.trained("latent"))], findings.about.corpus
    released = findings.measured().loc[findings.systems("released")]

    def panel(y: str, axes: Axes) -> list[Label]:
        return _lines(axes, sweeps, "acc_fasttext", y) + _points(
            findings, axes, released, "acc_fasttext", y, released.index
        )

    for y in findings.filled("self_bleu", "human_bleu") if len(sweeps) else ():
        svg = partial(draw, f"Fan et al.'s Figure 2, on {corpus}", _AXES["acc_fasttext"], _AXES[y], partial(panel, y))
        yield Chart(f"fan-2-{y.replace('_', '-')}", "Each latent variant at every strength, on test.", svg)
    if len(findings.robustness):
        plot = partial(_lines, rows=findings.robustness, x="label_change", y="suc")
        svg = partial(
            draw, f"Fan et al.'s Figure 3, on {corpus}", "Change: labels changed by the edit, %", "Suc, %", plot
        )
        yield Chart("fan-3", "Of the edits that leave the text as it was, Suc is the share that keep the label.", svg)


def _speed(findings: Findings) -> Iterator[Chart]:
    if not findings.speed:
        return
    scores, y = findings.measured(), overall_column(findings)
    timings = pd.DataFrame(
        [
            (each.system, each.device, each.threads, each.latency_ms.median, each.throughput.sentences_per_second)
            for each in findings.speed.systems
            if each.system in scores.index
        ],
        columns=["system", "device", "threads", "latency", "throughput"],
    )

    def untimed(rows: pd.DataFrame) -> list[str]:
        """List the systems that a fast model is weighed against. Only their outputs exist, so they cannot be timed."""
        wanted = [*LARGE_MODELS, *findings.trained("llm"), best(findings, "released"), "human"]
        return [system for system in scores[y].dropna().index if system in wanted and system not in rows.index]

    def plot(rows: pd.DataFrame, x: str, axes: Axes) -> list[Label | Level]:
        labels: list[Label | Level] = [*_points(findings, axes, rows, x, y, rows.index)]
        levels = untimed(rows)
        for system in levels:
            colour = _FAMILIES[_family(findings, system, scores["origin"][system])][1]
            axes.axhline(scores[y][system], color=colour, linestyle="--", linewidth=0.9)
            labels.append(Level(system, scores[y][system], colour))
        if levels:
            axes.plot([], [], "--", color="#777777", linewidth=0.9, label="score only: not timed")
        logarithmic_x(axes)
        return labels

    names = {
        "latency": "Median milliseconds for one sentence",
        "throughput": "Sentences a second, at the best batch size",
    }
    for (device, threads), own in timings.groupby(["device", "threads"]):
        rows = scores.join(own.drop_duplicates("system").set_index("system"), how="inner")
        title = f"Speed on {findings.about.corpus} ({device}, threads: {threads})"
        for x, name in names.items():
            svg = partial(draw, title, name, _AXES[y], partial(plot, rows, x))
            caption = f"Up and to the {'left' if x == 'latency' else 'right'} is better."
            caption += " A dashed line is the score of a system that was not timed." * bool(untimed(rows))
            yield Chart(f"speed-{x}-{device}-{threads}", f"{caption} Measured on {findings.speed.hardware}.", svg)


def _training(findings: Findings) -> Iterator[Chart]:
    for part, (title, columns) in _TRAINING.items():
        rows = findings.curves[findings.curves["part"] == part]
        if rows["step"].nunique() > 1:
            for y, name in columns.items():
                svg = partial(
                    draw, f"{title} on {findings.about.corpus}", "step", name, partial(_lines, rows=rows, x="step", y=y)
                )
                yield Chart(f"training-{part}-{y.replace('_', '-')}", f"{title}: {name}.", svg)
