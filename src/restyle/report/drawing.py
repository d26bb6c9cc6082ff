"""Drawing with matplotlib: one look, labels that keep clear of each other, and SVG that repeats exactly."""

import io
import math
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any, NamedTuple

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter
from matplotlib.transforms import Bbox

_LABEL_SIZE = 9
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "restyle",
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "font.size": 10.5,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10.5,
    "axes.titlelocation": "left",
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.xmargin": 0.08,
    "axes.ymargin": 0.08,
    "grid.color": "#ececec",
    "legend.frameon": False,
    "legend.fontsize": 9,
}


class Label(NamedTuple):
    text: str
    x: float
    y: float
    colour: str


class Level(NamedTuple):
    """The name of a line that runs right across the plot."""

    text: str
    y: float
    colour: str


def draw(title: str, x: str, y: str, plot: Callable[[Axes], Sequence[Label | Level]]) -> str:
    """Return the SVG of what `plot` draws, with its labels. An empty label only keeps others off its point."""
    # From the defaults and with fixed margins, so that neither a user's matplotlibrc nor a font moves anything.
    with matplotlib.style.context(["default", _STYLE]):
        figure = Figure(figsize=(6, 5), dpi=72)
        axes = figure.add_axes((0.12, 0.24, 0.85, 0.69), title=title, xlabel=x, ylabel=y)
        _place(axes, plot(axes))
        if axes.get_legend_handles_labels()[0]:
            figure.legend(loc="upper center", bbox_to_anchor=(0.5, 0.14), ncols=3, columnspacing=1)
        text = io.StringIO()
        figure.savefig(text, format="svg", metadata={"Date": None, "Title": title})
    return text.getvalue()


def logarithmic_x(axes: Axes) -> None:
    """Give x a log scale with plain numbers. Call it after plotting, since a wide range gets fewer ticks."""
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    ticks = LogLocator(subs=(1, 2, 5) if high < 3000 * low else (1,))
    axes.xaxis.set(major_locator=ticks, major_formatter=StrMethodFormatter("{x:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())


def _size(label: Label | Level) -> tuple[float, float]:
    return 0.58 * _LABEL_SIZE * len(label.text), _LABEL_SIZE + 1


def _name_level(axes: Axes, label: Level, taken: Sequence[Bbox]) -> Bbox:
    """Write the name in a gap of its line, as far right as is clear, so that it is not taken for a point's."""
    (width, height), across = _size(label), axes.get_yaxis_transform()
    centres = {share: across.transform((share, label.y)) for share in (0.88, 0.7, 0.5, 0.3, 0.12)}
    boxes = {share: Bbox.from_bounds(x - width / 2, y - height / 2, width, height) for share, (x, y) in centres.items()}
    share = min(boxes, key=lambda share: boxes[share].expanded(1.6, 3).count_overlaps(taken))
    gap = {"facecolor": "white", "edgecolor": "none", "pad": 1}
    style: dict[str, Any] = {"ha": "center", "va": "center", "size": _LABEL_SIZE, "color": label.colour, "bbox": gap}
    axes.text(share, label.y, label.text, transform=across, zorder=2.5, **style)
    return boxes[share]


def _place(axes: Axes, names: Sequence[Label | Level]) -> None:
    """Put each label in the nearest place that is free of labels and curves, or else the least crowded."""
    axes.autoscale_view()
    axes.set_autoscale_on(False)
    labels = [name for name in names if isinstance(name, Label)]
    points = [axes.transData.transform((label.x, label.y)) for label in labels]
    taken = [Bbox.from_bounds(x - 4, y - 4, 8, 8) for x, y in points]
    for level in (name for name in names if isinstance(name, Level)):
        taken.append(_name_level(axes, level, taken))
    lines = [line for line in axes.lines if line.get_linestyle() != "None" and not line.get_alpha()]
    curves = [line.get_transform().transform(line.get_xydata()) for line in lines]
    along = [np.linspace(ends[:-1], ends[1:], 40).reshape(-1, 2) for ends in curves]
    for label, (x, y) in zip(labels, points, strict=True):
        if not label.text:
            continue
        width, height = _size(label)
        places = []
        for gap, degrees in product((6, 16, 28, 42), (0, 180, 90, 270, 45, 135, 315, 225)):
            across, up = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
            offset = round(gap * across + width / 2 * round(across)), round(gap * up + height / 2 * round(up))
            box = Bbox.from_bounds(x + offset[0] - width / 2, y + offset[1] - height / 2, width, height)
            outside = not (axes.bbox.contains(*box.min) and axes.bbox.contains(*box.max))
            crossed = any(box.count_contains(curve) for curve in along)
            places.append(((outside, box.count_overlaps(taken), crossed, gap), round(across), box))
        (*_, gap), side, box = min(places, key=lambda place: place[0])
        taken.append(box)
        if gap > 6:
            end = axes.transData.inverted().transform((min(max(x, box.x0), box.x1), min(max(y, box.y0), box.y1)))
            line = [label.x, end[0]], [label.y, end[1]]
            axes.plot(*line, color=label.colour, linewidth=0.5)
        # Held by the side that faces its point, since the reader's font sets its true width.
        edge, align = {1: (box.x0, "left"), 0: (box.x0 + width / 2, "center"), -1: (box.x1, "right")}[side]
        offset = round(edge - x), round(box.y0 + height / 2 - y)
        style: dict[str, Any] = {"ha": align, "va": "center", "size": _LABEL_SIZE, "color": label.colour}
        axes.annotate(label.text, (label.x, label.y), offset, textcoords="offset points", **style)
