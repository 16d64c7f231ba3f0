"""Keeps the plays of an experiment on generated games, and plays them back to print its tables.

python -m benchmarks.evidence [PLAYS]                     by default its own plays/
python -m benchmarks.evidence PLAYS --keep EXPERIMENT --seed S
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import arc_schema
from arc_schema.reports.table_printer import markdown_lines
from tests.kit.worlds import ROOT

ARMS, UNSEEN = ("control", "default"), 200


def keep(experiment: Path, seed: int, folder: Path) -> None:
    """Each play is kept as a run file, beside the counts that playing it back cannot give."""
    games = arc_schema.dataframes(experiment).games.set_index(["arm", "game_id"])
    counts = {}
    for arm in ARMS:
        (folder / arm).mkdir(parents=True)
        for episode in arc_schema.read_run(experiment / arm / "1").episodes.values():
            game_id = episode.game.game_id
            actions = [str(step.action) for step in episode.timeline[1:]]
            play = json.dumps({"game_id": game_id, "actions": actions})
            (folder / arm / f"{game_id}.json").write_text(play + "\n")
            if episode.source is not None:
                (folder / arm / f"{game_id}.world_model.txt").write_text(episode.source)
            logged = games.loc[arm, game_id]
            counts[f"{arm}/{game_id}"] = {
                "ending": logged.cause,
                "tool_calls": int(logged.tool_calls),
                "predicted_actions": round(logged.predicted_share * logged.actions),
            }
    kept = {"tier": "hard", "seed": seed, "count": len(counts) // len(ARMS), "plays": counts}
    (folder / "plays.json").write_text(json.dumps(kept, indent=1) + "\n")


def play_back(folder: Path, scratch: Path) -> None:
    kept, games_dir = json.loads((folder / "plays.json").read_text()), scratch / "games"
    games = arc_schema.generate(games_dir, **{key: kept[key] for key in ("tier", "seed", "count")})
    if {game.game_id for game in games} != {name.split("/")[1] for name in kept["plays"]}:
        sys.exit(f"The generator has changed. Check out the last commit that changed {folder}.")
    for arm in ARMS:
        player = f"playback:{folder / arm}"
        arc_schema.run(scratch / arm, games_dir=games_dir, mode="offline", model=player)
    comparison = arc_schema.compare(*(scratch / arm for arm in ARMS))
    plays = [
        play.model_dump() | kept["plays"][f"{play.arm}/{play.game_id}"]
        for play in sorted(comparison.plays, key=lambda play: (play.game_id, play.arm))
    ]
    for play in plays:
        arm, game_id = play["arm"], play["game_id"]
        if (model := folder / arm / f"{game_id}.world_model.txt").exists():
            history = f"{scratch / arm}:{game_id}"
            report = arc_schema.backtest(model, history, unseen=UNSEEN, games_dir=games_dir)
            play["unseen"] = report.unseen
    print_plays(plays)
    print()
    print_measures(comparison, plays)


def print_plays(plays: list[dict]) -> None:
    headings = ["Game", "Arm", "Ending", "Levels", "Score", "Actions", "Tool calls"]
    rows = []
    for play in plays:
        levels, unseen = f"{play['levels_completed']}/{play['levels']}", play.get("unseen")
        cells = [play["game_id"], play["arm"], play["ending"], levels, f"{play['score']:.1f}"]
        cells += [f"{play[name]:,}" for name in ("actions", "tool_calls", "predicted_actions")]
        exact = unseen and f"{unseen.exact}/{unseen.checked}, {unseen.claimed:.0%} claimed"
        rows.append([*cells, exact or "–"])
    print_markdown([*headings, "Predicted", "Unseen"], rows, first_numeric=3)


def print_markdown(headings: list[str], rows: list[list[str]], first_numeric: int) -> None:
    table = [dict(zip(headings, row, strict=True)) for row in rows]
    print(*markdown_lines(table, headings[first_numeric:]), sep="\n")


def print_measures(comparison: arc_schema.Comparison, plays: list[dict]) -> None:
    def total(arm: str, field: str) -> int:
        return sum(play[field] for play in plays if play["arm"] == arm)

    def calls_per_level(arm: str) -> str:
        return f"{total(arm, 'tool_calls') / max(total(arm, 'levels_completed'), 1):.1f}"

    (pair,), unseen = comparison.pairs, [play["unseen"] for play in plays if "unseen" in play]
    exact = sum(each.exact for each in unseen) / max(sum(each.checked for each in unseen), 1)
    predicted = total("default", "predicted_actions") / total("default", "actions")
    difference = f"{pair.difference:+.1f} ({pair.low:+.1f} to {pair.high:+.1f})"
    rows = [
        ["Mean score", *(f"{arm.mean:.1f}" for arm in comparison.arms)],
        ["Score, default minus control, with its 95% interval", "", difference],
        ["Levels won", *(f"{arm.levels_completed}/{arm.levels}" for arm in comparison.arms)],
        ["Actions", *(f"{total(arm, 'actions'):,}" for arm in ARMS)],
        ["Tool calls per level won", *map(calls_per_level, ARMS)],
        ["Actions sent with a prediction", "", f"{predicted:.1%}"],
        ["Final world models, exact on unseen transitions", "", f"{exact:.1%}"],
    ]
    print_markdown(["Measure", "Control", "Default"], rows, first_numeric=1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "plays", type=Path, nargs="?", default=ROOT / "benchmarks" / "evidence" / "plays"
    )
    parser.add_argument("--keep", type=Path, metavar="EXPERIMENT")
    parser.add_argument("--seed", type=int, help="The seed from which the games were generated.")
    given = parser.parse_args()
    if given.keep:
        if given.seed is None:
            parser.error("--keep needs --seed")
        keep(given.keep, given.seed, given.plays)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            play_back(given.plays, Path(scratch))
