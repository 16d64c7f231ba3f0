"""The overview's document: scores, and how each level went. It holds no frames."""

from bisect import bisect_left
from itertools import accumulate
from typing import Any

from events.episode import Episode
from events.run import Run
from events.types import stream_name
from scoring.attempts import AttemptScore
from scoring.report import report
from scoring.rhae import count_actions


def overview(run: Run) -> dict[str, Any]:
    scores = report([run])
    attempts: dict[str, list[dict[str, Any]]] = {}
    for attempt in scores.attempts:
        attempts.setdefault(attempt.game_id, []).append(_attempt(attempt, run))
    return {
        "score": scores.score,
        "first_attempt_score": scores.first_attempt_score,
        "tokens": scores.usage.total,
        "cost": scores.cost,
        "notes": scores.notes,
        "games": [
            {
                "game_id": game.game_id,
                "best_attempt": game.attempt,
                "first_attempt_score": game.first_attempt_score,
                "attempts": attempts[game.game_id],
            }
            for game in scores.games
        ],
    }


def _attempt(score: AttemptScore, run: Run) -> dict[str, Any]:
    episode = run.episodes.get(stream_name(score.game_id, score.attempt))
    return {
        **score.model_dump(exclude={"usage", "level_actions", "level_scores"}),
        "stream": episode.stream if episode else None,
        "tokens": score.usage.total,
        "played": _levels(episode) if episode else [],
    }


def _levels(episode: Episode) -> list[dict[str, Any]]:
    cleared, spent = count_actions(episode.timeline)
    counts = [*cleared, spent] if spent else cleared
    ends = list(accumulate(counts))
    levels = [
        {"start": end - count, "actions": count, "cleared": level < len(cleared)}
        | {"checked": 0, "missed": 0}
        for level, (count, end) in enumerate(zip(counts, ends, strict=True))
    ]
    for step, verdict in episode.verdicts.items():
        if verdict.check and 0 < step <= episode.steps:
            level = levels[bisect_left(ends, step)]
            level["checked"] += verdict.check.checked or verdict.missed
            level["missed"] += verdict.missed
    return levels
