"""Checks a log: its hash chain, that each episode kept its policy, and that its games agree."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import structlog

from arc_agent.gate import may_probe, may_queue
from arc_common.errors import BadInput, Fault
from arc_games.catalogue import GameSource, local_games, seeded
from arc_games.local import LocalGame
from arc_schema.runs.changed_games import change_in
from configs.loading import variable
from events import types as e
from events.actions import RESET, RESET_ID
from events.episode import Episode
from events.log import DamagedLog, Log
from events.run import Run


@dataclass
class Replay:
    """What a replay found. `unplayed` names the episodes whose games were not at hand."""

    run: Run = field(default_factory=Run)
    events: int = 0
    problems: list[str] = field(default_factory=list)
    replayed: list[str] = field(default_factory=list)
    unplayed: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.problems


def replay(folder: Path, games_dir: str | None = None) -> Replay:
    """Without `games_dir`, the games are looked for where the run had them. Nothing is written."""
    result = Replay()
    with Log(folder) as log:
        try:
            _audit(log, result)
            log.verify()
        except DamagedLog as damage:
            result.problems.append(str(damage))
    sources = _games_at_hand(result.run, games_dir)
    for episode in result.run.episodes.values():
        if (source := sources.get(episode.game.base_id)) is None:
            result.unplayed.append(episode.stream)
            continue
        if change := change_in(episode.game, source):
            result.problems.append(f"{episode.stream}: {change}")
        if not episode.timeline:
            # The game failed or was stopped before its first frame, so there is nothing to play.
            continue
        # Past an action that may or may not have been played, there is nothing to compare.
        gaps = (
            s.step for s in episode.timeline if type(s) is e.FrameLost and s.outcome == "unknown"
        )
        try:
            source = replace(seeded(source, episode.game.seed), seed=episode.seed)
            LocalGame(source, episode.timeline[: next(gaps, None)])
            result.replayed.append(episode.stream)
        except Fault as difference:
            result.problems.append(f"{episode.stream}: {difference}")
    return result


def _games_at_hand(run: Run, games_dir: str | None) -> dict[str, GameSource]:
    environment = run.config.get("environment")
    wanted = [episode.game.base_id for episode in run.episodes.values() if environment]
    if games_dir:
        return local_games(games_dir, environment, wanted)
    try:
        folder = run.config.get("games_dir") or variable("ENVIRONMENTS_DIR")
        return local_games(folder, environment, wanted)
    except BadInput as error:
        if environment:
            structlog.get_logger().warning(str(error))
        return {}


def _audit(log: Log, result: Replay) -> None:
    broken: set[str] = set()
    for record in log.read():
        episode = result.run.episodes.get(record.stream)
        checkable = episode and not episode.policy.imported and record.stream not in broken
        if episode and checkable and (breach := _breach(episode, record.event)):
            # What follows a breach would only repeat it.
            broken.add(record.stream)
            result.problems.append(f"{record.stream}, event {record.position}: {breach}")
        result.run.apply(record)
        result.events += 1


def _breach(episode: Episode, event: e.Event) -> str | None:
    """How an event breaks the policy in force before it."""
    match event:
        case e.ActionsCommitted(probe=True):
            if not may_probe(episode.policy.gate, event.actions):
                return "a probe was committed that is too long or repeats an action"
        case e.ActionsCommitted() if len(event.actions) > 1:
            gate, expecting = episode.policy.gate, bool(event.expectations)
            if not may_queue(gate, episode.loaded, episode.unrefuted, expecting):
                return f"a queue was committed that the {gate} gate forbids"
        case e.ActionRequested() if episode.timeline or event.action != RESET:
            return _request_breach(episode, event)
        case e.FrameObserved() | e.FrameLost():
            asked = episode.request
            if not asked or (asked.step, asked.action) != (event.step, event.action):
                return f"step {event.step} was played without being requested"
            if event.step and (reason := episode.refusal_of(event.action)):
                return f"step {event.step} should have been refused: {reason}"
    return None


def _request_breach(episode: Episode, event: e.ActionRequested) -> str | None:
    queue, step = episode.queue, event.step
    if episode.ending or episode.request or step != len(episode.timeline):
        return f"step {step} is out of turn"
    if not queue or queue.answered or queue.commit.actions[queue.used :][:1] != (event.action,):
        return f"step {step} belongs to no commit"
    if step == queue.first_step:
        return None
    if (verdict := episode.verdicts.get(step - 1)) is None:
        return f"step {step} follows a step with no verdict"
    if verdict.missed and episode.policy.stop_on_miss:
        return f"step {step} follows a miss"
    now = episode.now
    final = now.state != "NOT_FINISHED" or now.action.id == RESET_ID
    final |= episode.level_began_at_step == now.step or isinstance(now, e.FrameLost)
    if verdict.stop or (final and episode.policy.gate != "none"):
        return f"step {step} follows the end of its queue"
    return None
