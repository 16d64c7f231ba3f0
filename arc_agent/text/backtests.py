"""A backtest as text."""

from collections.abc import Mapping, Sequence

from arc_agent.text.code import code_error, printed
from arc_agent.text.misses import miss
from arc_agent.text.sizes import sizes_of
from events.backtests import Backtest, SkipReason
from events.episode import Episode
from worldmodel.backtest import MIN_CLAIMED

_LOOKS_TOLD, _PAIRS_TOLD = 6, 2
_SKIPPED: dict[SkipReason, str] = {
    "reset": "for RESET",
    "frame_lost": "for a lost frame",
    "no_state": "with no state to start from, after a lost frame or a win",
    "first_frame": "to stand in for the missing opening frame",
}


def backtest(
    episode: Episode, report: Backtest, misses: int = 4, earlier: Backtest | None = None
) -> str:
    """The crops and the new looks that were told with an `earlier` backtest are left out."""
    misses = min(misses, sizes_of(episode).notices) if episode.policy.small else misses
    seen = earlier.mismatches[:misses] if earlier else ()
    looks = [look for look in report.new_looks if not earlier or look not in earlier.new_looks]
    lines = [_verdict(report)]
    if report.loaded:
        shown = [m for m in report.mismatches if 0 < m.step <= episode.steps][:misses]
        lines += [f"Wrong steps: {ranges(report.wrong)}."] if report.wrong else []
        lines += [miss(episode, mismatch, mismatch not in seen) for mismatch in shown]
        if report.unclaimed_steps:
            lines.append(f"Steps with no change claimed: {ranges(report.unclaimed_steps)}.")
        lines += _left_open(episode, report)
        lines += [new_looks(looks)] if looks else []
    if report.unknowns:
        left = f"{report.survivors} combination{'s' * (report.survivors != 1)} left"
        lines.append(f"Unknowns, {left}: {unknowns(report.unknowns)}")
    for level, fitted in report.earlier_levels.items():
        lines.append(f"  level {level + 1} had {unknowns(fitted)}")
    return "\n".join([*lines, *map(code_error, report.errors), *printed(report.output)])


def _verdict(report: Backtest) -> str:
    if not report.loaded:
        began = report.errors and report.errors[0].step is not None
        what = "the backtest did not finish" if began else "the model does not run"
        return f"Not certified: {what}."
    counts = f"{report.exact} of {report.checked} steps exact"
    ways = (report.by_learned, "by the learned rules"), (report.by_chance, "as one of several")
    if how := ", ".join(f"{count} {way}" for count, way in ways if count):
        counts += f" ({how})"
    if report.untested:
        return f"Untested: no step has tested the model. {skipped(report.skipped)}".rstrip()
    standing = "Certified" if report.certified else "Not certified"
    claimed = share(report.claimed, report.by_timers)
    claimed += ", but it must predict half of the steps" * report.mostly_unknown
    return f"{standing}: {counts}, {claimed}. {skipped(report.skipped)}".rstrip()


def _left_open(episode: Episode, report: Backtest) -> list[str]:
    """What is no fault of the program's, or may be none."""
    lines = []
    if report.unknown_steps:
        lines.append(f"Steps left unknown, which are no misses: {ranges(report.unknown_steps)}.")
    if report.mended_steps:
        mended = ranges(report.mended_steps)
        lines.append(f"Steps that the learned rules missed, and have learned from: {mended}.")
    pairs = (
        "#{} and #{} [{}]".format(*pair.steps, episode.world.written(pair.action))
        for pair in report.two_outcomes[:_PAIRS_TOLD]
    )
    if report.two_outcomes:
        lines.append(
            f"The same frame and action gave two outcomes: {'; '.join(pairs)}. Either the game is "
            "random (return one_of([a, b]) there), or it has state that no frame shows."
        )
    return lines


def skipped(counts: Mapping[SkipReason, int]) -> str:
    total, reasons = sum(counts.values()), (f"{n} {_SKIPPED[why]}" for why, n in counts.items())
    return f"Skipped {total} step{'s' * (total != 1)}: {'; '.join(reasons)}." if counts else ""


def share(claimed: float, by_timers: float = 0) -> str:
    """It is rounded down, so that a share under the limit is never told as the limit."""
    told = f"{int(claimed * 100 + 1e-9)}% of the changed cells claimed"
    if claimed >= MIN_CLAIMED:
        return told
    if by_timers:
        return f"{told} (a timer made {by_timers:.0%}; {MIN_CLAIMED:.0%} of the rest is needed)"
    return f"{told} (it must be {MIN_CLAIMED:.0%})"


def new_looks(looks: Sequence[str]) -> str:
    return f"Learned as new looks, not misses: {'; '.join(looks[-_LOOKS_TOLD:])}." if looks else ""


def unknowns(values: dict[str, tuple[str, ...]]) -> str:
    return "; ".join(
        f"{name} = {' | '.join(left[:8])}{f' | … ({len(left)} in all)' if len(left) > 8 else ''}"
        for name, left in values.items()
    )


def ranges(numbers: tuple[int, ...], most: int = 12) -> str:
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    told = [str(first) if first == last else f"{first}-{last}" for first, last in runs]
    return ", ".join(told[:most]) + (", …" if len(told) > most else "")
