"""builtin beside random play, through the real loop: python -m benchmarks.builtin GAMES_DIR"""

import argparse
import random
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from configs.loading import amend
from configs.schema import Config
from events.actions import RESET, RESET_ID, Action
from events.episode import Episode
from events.values import Call
from scoring.report import Report, report
from tests.kit import runs


class RandomPlay:
    """Any legal action with equal chance, a click on any cell, and RESET only after a death."""

    def deliberate(self, episode: Episode) -> Call:
        dice = random.Random(f"{episode.stream} {episode.steps}")
        action = Action(dice.choice([key for key in episode.now.legal if key != RESET_ID]))
        if episode.game_over:
            action = RESET
        elif action.id in episode.world.positional_ids:
            height, width = episode.grid_at(episode.steps).shape
            action = Action(action.id, dice.randrange(width), dice.randrange(height))
        return Call(tool="commit_actions", arguments={"actions": [str(action)]})


def play(settings: dict[str, object]) -> tuple[Report, float]:
    """The scores, and this process's CPU time per action in milliseconds."""
    with TemporaryDirectory() as scratch:
        began = time.process_time()
        run = runs.start(amend(Config(), settings), Path(scratch) / "run")
        seconds = time.process_time() - began
    scores = report([run])
    if faults := [f"{g.game_id}: {g.detail}" for g in scores.games if g.ending == "fault"]:
        raise SystemExit("\n".join(faults))
    return scores, 1000 * seconds / sum(game.actions for game in scores.games)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games_dir")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--max-actions", type=int, default=1000)
    options = parser.parse_args()
    common = {"games_dir": options.games_dir, "limits": {"max_actions": options.max_actions}}
    players: dict[str, dict[str, object]] = {
        **{f"builtin, seed {seed}": {"seed": seed} for seed in options.seeds},
        "random": {"model": "plugin:benchmarks.builtin:RandomPlay"},
    }
    reports, costs = zip(*(play(common | player) for player in players.values()), strict=True)

    def row(name: str, cells: list[str]) -> None:
        print(f"{name:<16}" + "".join(f"{cell:>18}" for cell in cells))

    row("Levels and RHAE", list(players))
    for plays in zip(*(scores.games for scores in reports), strict=True):
        row(plays[0].game_id, [_cell(g.levels_completed, g.levels, g.score) for g in plays])
    totals = [
        _cell(sum(g.levels_completed for g in r.games), sum(g.levels for g in r.games), r.score)
        for r in reports
    ]
    row("Total", totals)
    row("CPU ms an action", [f"{cost:.1f}" for cost in costs])


def _cell(cleared: int, levels: int, score: float | None) -> str:
    return f"{cleared}/{levels} " + ("     -" if score is None else f"{score:6.2f}")


if __name__ == "__main__":
    main()
