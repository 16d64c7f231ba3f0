"""Plots of each arm's score against what it spent on a game."""

from collections.abc import Callable
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from arc_common.terminal import printable
from scoring.arms import Arm
from scoring.comparison import Comparison
from scoring.metric import RHAE, Scale

# What an arm spent in all, and the label of its axis.
_SPENDING: dict[str, tuple[Callable[[Arm], float | None], str]] = {
    "actions": (lambda arm: arm.actions, "Actions per game"),
    "cost": (lambda arm: arm.cost, "Dollars per game"),
}
_MARKERS = "osD^vP*"
_NOT_HUMAN = {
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
    """Each metric has a panel of its own."""
    panels = len(comparison.metrics)
    figure = Figure(figsize=(7.5, 1 + 3.2 * panels), dpi=120, layout="constrained")
    for row, metric in enumerate(comparison.metrics, 1):
        _draw(figure.add_subplot(panels, 1, row), comparison, metric, spent)
    return figure


def _draw(axes: Axes, comparison: Comparison, metric: Scale, spent: str) -> None:
    total_of, label = _SPENDING[spent]
    arms = [arm for arm in comparison.arms if arm.metric == metric]
    order = [*dict.fromkeys(arm.name for arm in comparison.arms)]
    bottom, top = _ends(metric, arms)
    handles, names, most = [], [], 0.0
    for arm in arms:
        total, name = total_of(arm), printable(arm.name, one_line=True)
        place = order.index(arm.name)
        marker, colour = _MARKERS[place % len(_MARKERS)], f"C{place}"
        if total is None or arm.mean is None:
            handles.append(axes.errorbar([], [], fmt=marker, color=colour))
            names.append(f"{name} (no {'known price' if arm.n else 'score'})")
            continue
        # An interval with no end runs off the panel.
        low = 2 * bottom - top if arm.low is None else arm.low
        high = 2 * top - bottom if arm.high is None else arm.high
        x, reach = total / arm.finished, [[arm.mean - low], [high - arm.mean]]
        handles.append(
            axes.errorbar([x], [arm.mean], reach, fmt=marker, color=colour, capsize=4, alpha=0.8)
        )
        names.append(name)
        most = max(most, x)
    caveat = _NOT_HUMAN.get(comparison.baseline_kind) if metric == RHAE else None
    axes.set(xlabel=label, ylabel=caveat or metric.label, title="Means with 95% intervals")
    axes.set(xlim=(-0.03 * (most or 1), 1.1 * (most or 1)), ylim=(bottom, top))
    axes.grid(alpha=0.3)
    for text in axes.legend(handles, names, loc="upper left", bbox_to_anchor=(1, 1)).get_texts():
        text.set_parse_math(False)


def _ends(metric: Scale, arms: list[Arm]) -> tuple[float, float]:
    """A return's range may be far wider than any play, so its panel fits what is drawn."""
    drawn = [value for arm in arms for value in (arm.low, arm.mean, arm.high) if value is not None]
    shown = (drawn or [0.0]) if metric.name == "return" else [*metric.bounds]
    margin = 0.03 * (max(shown) - min(shown)) or 1.0
    return min(shown) - margin, max(shown) + margin
