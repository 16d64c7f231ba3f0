"""The tables of a round, as Markdown."""

from collections.abc import Callable, Mapping, Sequence
from statistics import fmean

from arc_schema.reports.table_printer import markdown_lines
from benchmarks.evidence.playback import Played
from benchmarks.evidence.solvers import own_solvers
from events.types import FrameObserved
from scoring.comparison import Comparison
from scoring.grouping import grouped
from scoring.metric import range_in_words

_POINTS_ON_A_CURVE = 10
_SPENDING: dict[str, Callable[[Played], float]] = {
    "Tool calls": lambda each: len(each.play.calls),
    "Characters": lambda each: sum(call.characters for call in each.play.calls),
    "Computing, s": lambda each: sum(call.seconds for call in each.play.calls),
    "Actions": lambda each: each.episode.steps,
}


def print_suite(suite: str, played: Sequence[Played], comparison: Comparison) -> None:
    arms = grouped(played, lambda each: each.play.arm)
    print(f"# {suite.capitalize()}")
    _print("Totals", [{"Arm": arm, **_totals(suite, each)} for arm, each in arms.items()])
    differences = [
        {
            "Arms": f"{pair.b} minus {pair.a}",
            "Difference": "–" if pair.difference is None else f"{pair.difference:+z.1f}",
            "95% interval": range_in_words(pair.low, pair.high, "+z.1f"),
            "Pairs": str(pair.n),
        }
        for pair in comparison.pairs
    ]
    _print("Paired differences in score", differences)
    _print("Mean score after so many tool calls", _curves(arms))
    ordered = sorted(played, key=lambda each: each.play.game_id)
    _print("Every play", [_row(suite, each) for each in ordered], words=3)
    solvers = [
        {**_name(each), "Line": line, "Level": str(level), "Call": str(call)}
        for each in ordered
        for level, (call, line) in own_solvers(each.play).items()
    ]
    _print("Solvers of the players' own", solvers, words=3)
    print()


def _name(played: Played) -> dict[str, str]:
    return {"Game": played.play.game_id, "Arm": played.play.arm}


def _row(suite: str, played: Played) -> dict[str, str]:
    return {**_name(played), "Ending": played.play.ending, **_totals(suite, [played])}


def _totals(suite: str, played: Sequence[Played]) -> dict[str, str]:
    """Scores, gems and rooms are means, and the rest are sums."""
    score = f"{fmean(each.score for each in played):.1f}"
    if suite == "long":
        cells = {"Gems": score, "Rooms": f"{fmean(map(_rooms, played)):.1f}"}
    else:
        won = sum(each.episode.level for each in played)
        levels = sum(len(each.episode.game.baselines) for each in played)
        cells = {"Score": score, "Levels won": f"{won}/{levels}"}
    cells |= {name: f"{sum(map(count, played)):,.0f}" for name, count in _SPENDING.items()}
    own = sum(len(own_solvers(each.play)) for each in played)
    tried = sum(len({call.level for call in each.play.calls}) for each in played)
    return cells | {"Levels with an own solver": f"{own}/{tried} ({own / max(tried, 1):.0%})"}


def _rooms(played: Played) -> int:
    """The first room counts. Each message begins by naming the room."""
    frames = [step for step in played.episode.timeline if isinstance(step, FrameObserved)]
    return len({(frame.message or "").partition(";")[0] for frame in frames})


def _curves(arms: Mapping[str, Sequence[Played]]) -> list[dict[str, str]]:
    most = max(1, *(len(each.play.calls) for played in arms.values() for each in played))
    stride = -(-most // _POINTS_ON_A_CURVE)
    return [
        {"Arm": arm}
        | {
            str(calls): f"{fmean(each.play.score_after(calls) for each in played):.1f}"
            for calls in range(stride, most + stride, stride)
        }
        for arm, played in arms.items()
    ]


def _print(title: str, rows: Sequence[dict[str, str]], words: int = 1) -> None:
    if rows:
        print(f"\n## {title}\n", *markdown_lines(rows, [*rows[0]][words:]), sep="\n")
