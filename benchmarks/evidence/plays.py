"""What is kept of a play, and how it is taken from a run's log."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from arc_schema.runs.experiments.folder import members
from events.episode import Episode
from events.folds.dialogue import characters_of
from events.log import Log
from events.run import Run
from events.types import RUN_STREAM
from scoring.rhae import game_score

_CODE_ARGUMENTS = {"run_python": ("helpers", "code"), "write_code": ("source", "edits")}


class KeptCall(BaseModel):
    """`level` counts the levels cleared before the call. `actions` and `score` are as after it."""

    tool: str
    characters: int
    seconds: float
    level: int
    actions: int
    score: float
    refused: bool = False
    code: dict[str, Any] = {}


class Play(BaseModel):
    round: str
    suite: str
    arm: str
    game_id: str
    digest: str
    ending: str
    actions: str
    calls: list[KeptCall]

    def score_after(self, calls: int) -> float:
        return made[-1].score if (made := self.calls[:calls]) else 0.0


def score_at(episode: Episode, step: int) -> float:
    steps = episode.timeline[1 : step + 1]
    if episode.world.metric == "return":
        return sum(getattr(each, "reward", None) or 0 for each in steps)
    began_at = [before.level for before in episode.timeline[: len(steps)]]
    cleared = [began_at.count(level) for level in range(steps[-1].level if steps else 0)]
    return round(game_score(episode.game.baselines, cleared) or 0.0, 4)


def plays_of(experiment: Path, round_name: str) -> Iterator[Play]:
    """Give every play, whatever its ending. An arm of the experiment is named SUITE-ARM."""
    for member in members(experiment):
        suite, arm = member.arm.split("-")
        run, calls = _read(member.folder)
        for game in run.games:
            attempts = run.attempts(game.game_id)
            episode = attempts[0] if attempts else Episode("")
            yield Play(
                round=round_name,
                suite=suite,
                arm=arm,
                game_id=game.game_id,
                digest=game.digest,
                ending=episode.ending.cause if episode.ending else "unfinished",
                actions=" ".join(str(step.action) for step in episode.timeline[1:]),
                calls=calls.get(episode.stream, []),
            )


def _read(folder: Path) -> tuple[Run, dict[str, list[KeptCall]]]:
    run, calls = Run(), dict[str, list[KeptCall]]()
    with Log(folder) as log:
        for record in log.read():
            if record.stream != RUN_STREAM and (answer := record.event).kind == "tool_answered":
                episode, earlier = run.episodes[record.stream], calls.setdefault(record.stream, [])
                call = episode.calls[0].call
                given = call.arguments if isinstance(call.arguments, dict) else {}
                names = _CODE_ARGUMENTS.get(call.tool, ())
                kept = KeptCall(
                    tool=call.tool,
                    characters=characters_of(call),
                    seconds=answer.computing_seconds,
                    level=episode.timeline[earlier[-1].actions].level if earlier else 0,
                    actions=episode.steps,
                    score=score_at(episode, episode.steps),
                    refused=answer.refused,
                    code={name: given[name] for name in names if given.get(name)},
                )
                earlier.append(kept)
            run.apply(record)
    return run, calls
