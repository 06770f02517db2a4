"""Draws the benchmarks' pictures into docs/plots."""

from collections.abc import Mapping

from matplotlib.figure import Figure

from bench.support.processes import ROOT
from bench.support.traffic import Trial

type Curve = Mapping[float, float]
type Panel = Mapping[str, Curve]


def draw(name: str, rows: Mapping[str, Mapping[str, Panel]], across: str = "Seconds") -> None:
    """A row is named for what it measures, and its panels for their columns."""
    columns = len(next(iter(rows.values())))
    figure = Figure(figsize=(10, 0.6 + 2 * len(rows)), layout="constrained")
    grid = figure.subplots(len(rows), columns, sharex="col", sharey="row", squeeze=False)
    for line, (measure, panels) in zip(grid, rows.items(), strict=True):
        for axes, panel in zip(line, panels.values(), strict=True):
            for label, curve in panel.items():
                axes.plot(list(curve), list(curve.values()), label=label, linewidth=1.3)
            axes.grid(alpha=0.3)
        line[0].set_ylabel(measure)
        line[0].set_ylim(0, 1.05 * line[0].get_ylim()[1])
    for top, bottom, title in zip(grid[0], grid[-1], next(iter(rows.values())), strict=True):
        top.set_title(title, fontsize=10)
        bottom.set_xlabel(across)
    handles, labels = grid[0][0].get_legend_handles_labels()
    if handles:
        figure.legend(handles, labels, loc="outside upper center", ncols=4, frameon=False)
    save(figure, name)


def save(figure: Figure, name: str) -> None:
    figure.savefig(ROOT / f"docs/plots/{name}.png", dpi=90)


def on_time_curve(trial: Trial, step: float = 0.5) -> Curve:
    """As a percentage of capacity."""
    ends = [int(end / step) for end in trial.on_time()]
    steps = range(int((trial.seconds + trial.deadline) / step))
    return {(at + 0.5) * step: 100 * ends.count(at) / step / trial.capacity for at in steps}


def draw_trials(name: str, trials: Mapping[str, Mapping[str, Trial]]) -> None:
    """By column, and then by curve."""
    on_time = {column: {label: on_time_curve(t) for label, t in each.items()} for column, each in trials.items()}
    memory = {column: {label: t.memory for label, t in each.items()} for column, each in trials.items()}
    draw(name, {"On time, % of capacity": on_time, "Memory, MiB": memory})


def draw_bars(name: str, panels: Mapping[str, Mapping[str, float]], ours: str) -> None:
    """The bars whose names begin with `ours` stand out."""
    figure = Figure(figsize=(10, 2 * len(panels)), layout="constrained")
    for axes, (title, bars) in zip(figure.subplots(len(panels)), panels.items(), strict=True):
        colours = ["tab:blue" if label.startswith(ours) else "darkgrey" for label in bars]
        axes.bar_label(axes.barh(list(bars), list(bars.values()), color=colours), fmt="%.1f", padding=3)
        axes.set_title(title, fontsize=10, loc="left")
        axes.invert_yaxis()
        axes.margins(x=0.07)
    save(figure, name)
