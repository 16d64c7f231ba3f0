"""Plays kept actions on the real worlds, and holds each kept score to the one that results."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import arc_schema
from arc_common.errors import BadInput
from arc_schema.runs.experiments.definition import read_experiment
from benchmarks.evidence.plays import Play, score_at
from configs.loading import amend
from events.episode import Episode
from scoring.comparison import Comparison
from scoring.grouping import grouped
from tests.kit import runs


class Played(NamedTuple):
    play: Play
    episode: Episode

    @property
    def score(self) -> float:
        return score_at(self.episode, self.episode.steps)


def play_back(plays: Sequence[Play], games: Path, scratch: Path) -> tuple[list[Played], Comparison]:
    """The plays are of one suite, whose games are in `games`."""
    played, by_arm = [], grouped(plays, lambda play: play.arm)
    configs = read_experiment(Path(__file__).with_name(f"{plays[0].round}.toml"), {}).arms
    for arm, of_arm in by_arm.items():
        (files := scratch / "actions" / arm).mkdir(parents=True)
        for play in of_arm:
            listed = {"game_id": play.game_id, "actions": play.actions.split()}
            (files / f"{play.game_id}.json").write_text(json.dumps(listed))
        config = configs[f"{plays[0].suite}-{arm}"]
        changes = {"model": f"playback:{files}", "games_dir": config.games_dir and str(games)}
        run = runs.start(amend(config, changes), scratch / arm)
        played += [_checked(play, run.find(play.game_id)) for play in of_arm]
    return played, arc_schema.compare(*(scratch / arm for arm in by_arm))


def _checked(play: Play, episode: Episode) -> Played:
    name = f"{play.game_id} in {play.suite}-{play.arm}"
    if episode.game.digest != play.digest:
        raise BadInput(f"{name} was another game: check out the commit that kept the plays")
    scores_agree = all(call.score == score_at(episode, call.actions) for call in play.calls)
    if episode.steps != len(play.actions.split()) or not scores_agree:
        raise BadInput(f"{name} does not play back as it was kept")
    return Played(play, episode)
