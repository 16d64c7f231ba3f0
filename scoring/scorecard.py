"""A run's scores in the shape of the toolkit's scorecard."""

from collections.abc import Mapping
from typing import Any

from events.run import Run
from events.types import stream_name
from scoring.attempts import AttemptScore, beside
from scoring.notes import NOT_HUMAN, weakest_kind
from scoring.results import result_of
from scoring.tally import RunTally, Tally

# The toolkit's own words.
_NO_BASELINE = "Human baseline actions are not available for this environment"
_UNUSABLE_BASELINES = "Human baseline actions size mismatch"


def scorecard(run: Run, card_id: str, guids: Mapping[str, str]) -> dict[str, Any]:
    """`guids` goes by stream. As in the toolkit, a game with no baseline counts as zero, and any
    attempt can be a game's best.
    """
    run = RunTally.of(run)
    plays: dict[str, list[dict[str, Any]]] = {}
    for attempt in result_of(run).attempts:
        stream = stream_name(attempt.game_id, attempt.attempt)
        play = _play(attempt, guids.get(stream), run.episodes.get(stream, Tally(stream)))
        plays.setdefault(attempt.game_id, []).append(play)
    games = [_game(game_id, runs) for game_id, runs in plays.items()]
    return {
        "card_id": card_id,
        "score": sum(game["score"] for game in games) / len(games) if games else 0.0,
        "environments": games,
        "tags_scores": [],
        "competition_mode": run.config.get("mode") == "competition",
        "total_environments_completed": sum(game["completed"] for game in games),
        "total_environments": len(games),
        "total_levels_completed": sum(game["levels_completed"] for game in games),
        "total_levels": sum(game["level_count"] for game in games),
        "total_actions": sum(game["actions"] for game in games),
    }


def _game(game_id: str, runs: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        "id": game_id,
        "runs": runs,
        "score": max(play["score"] for play in runs),
        "actions": sum(play["actions"] for play in runs),
        "levels_completed": max(play["levels_completed"] for play in runs),
        "completed": any(play["completed"] for play in runs),
        "level_count": max(len(play["level_scores"]) for play in runs),
        "resets": sum(play["resets"] for play in runs),
    }


def _state(tally: Tally) -> str:
    """The toolkit's card still says GAME_OVER after the RESET that follows one."""
    return next(
        (s for s in ("WIN", "GAME_OVER", "NOT_FINISHED") if s in tally.states), "NOT_PLAYED"
    )


def _play(attempt: AttemptScore, guid: str | None, tally: Tally) -> dict[str, Any]:
    # Not the attempt's own counts, since the toolkit takes a jump of several levels for one.
    cleared, spent = tally.level_actions()
    caveat = NOT_HUMAN.get(weakest_kind([attempt.baseline_kind]))
    level_actions = cleared if attempt.state == "WIN" else [*cleared, spent]
    play = {
        **({"guid": guid} if guid else {}),
        "score": attempt.score or 0.0,
        "levels_completed": len(cleared),
        "actions": attempt.actions,
        "resets": attempt.resets,
        "state": _state(tally),
        "completed": attempt.state == "WIN",
        "level_scores": attempt.level_scores,
        "level_actions": beside(attempt.level_scores, level_actions),
        "level_baseline_actions": attempt.baselines,
        **({"message": caveat} if caveat else {}),
    }
    if attempt.score is not None:
        return play
    return play | {
        "id": attempt.game_id,
        "levels_completed": attempt.levels_completed,
        "level_scores": [0.0] * len(level_actions),
        "level_baseline_actions": [-1] * len(level_actions),
        "number_of_environments": 0,
        "message": _UNUSABLE_BASELINES if attempt.baselines else _NO_BASELINE,
    }
