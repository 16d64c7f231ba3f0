"""Plots of each arm's score against what it spent on a game."""

from collections.abc import Callable
from itertools import cycle
from pathlib import Path

from matplotlib.figure import Figure

from arc_common.terminal import printable
from scoring.comparison import Arm, Comparison
from scoring.metric import RHAE

# What an arm spent in all, and the label of its axis.
_SPENDING: dict[str, tuple[Callable[[Arm], float | None], str]] = {
    "actions": (lambda arm: arm.actions, "Actions per game"),
    "cost": (lambda arm: arm.cost, "Dollars per game"),
}
_SCALES = {
    "reference": "Score against reference values, not human RHAE",
    "given": "Score against the given baselines",
}


def write_plots(comparison: Comparison, folder: Path) -> dict[str, str]:
    """Return each plot's description by its file's name."""
    written = {}
    for spent in _SPENDING:
        plot(comparison, spent).savefig(folder / (name := f"score-against-{spent}.png"))
        written[name] = f"Score against {spent}"
    return written


def plot(comparison: Comparison, spent: str) -> Figure:
    total_of, label = _SPENDING[spent]
    figure = Figure(figsize=(7.5, 4.2), dpi=120, layout="constrained")
    axes = figure.subplots()
    handles, names, most = [], [], 0.0
    for arm, marker in zip(comparison.arms, cycle("osD^vP*")):
        total, name = total_of(arm), printable(arm.name, one_line=True)
        if total is None or arm.mean is None or arm.low is None or arm.high is None:
            handles.append(axes.errorbar([], [], fmt=marker))
            names.append(f"{name} (no {'known price' if arm.n else 'score'})")
            continue
        x, reach = total / arm.finished, [[arm.mean - arm.low], [arm.high - arm.mean]]
        handles.append(axes.errorbar([x], [arm.mean], reach, fmt=marker, capsize=4, alpha=0.8))
        names.append(name)
        most = max(most, x)
    scale, margin = _SCALES.get(comparison.baseline_kind, RHAE.name), 0.03 * RHAE.span
    ends = RHAE.lowest - margin, RHAE.highest + margin
    axes.set(xlabel=label, ylabel=scale, ylim=ends, title="Means with 95% intervals")
    axes.set_xlim(-0.03 * (most or 1), 1.1 * (most or 1))
    axes.grid(alpha=0.3)
    for text in figure.legend(handles, names, loc="outside right upper").get_texts():
        text.set_parse_math(False)
    return figure
