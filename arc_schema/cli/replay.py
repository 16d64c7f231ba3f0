"""The `replay` command."""

import arc_schema
from arc_common.errors import Fault
from arc_common.terminal import printable
from arc_schema.cli import options as o


def replay(run: o.RunFolder, games_dir: o.GamesDir = None) -> None:
    """Check a run's log and policies, and replay its actions on the games at hand."""
    from arc_schema.reports.score_tables import print_report
    from scoring.report import report

    result = arc_schema.replay(run, games_dir=games_dir)
    print_report(report([result.run]))
    if result.unplayed:
        unplayed = printable(", ".join(result.unplayed))
        print(f"Not replayed, for want of the game (--games-dir): {unplayed}.")
    for problem in result.problems:
        print(printable(f"Failed: {problem}"))
    if not result.ok:
        raise Fault(f"{run} fails its checks: {result.problems[0]}")
    print(
        f"Passed: {result.events} events, hash chain intact, policies kept, "
        f"{len(result.replayed)} episodes replayed to the same frames."
    )
