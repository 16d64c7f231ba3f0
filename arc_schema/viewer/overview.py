"""The overview's document: scores, and how each level went. It holds no frames."""

from bisect import bisect_left
from itertools import accumulate
from typing import Any

from events.folds.timeline import Timeline
from events.run import Run
from events.types import stream_name
from scoring.attempts import AttemptScore
from scoring.notes import not_human
from scoring.report import report
from scoring.rhae import count_actions, points_lost
from scoring.status import FINISHED, status_of

Document = dict[str, Any]


def overview(run: Run, live: bool) -> Document:
    scores = report([run])
    attempts: dict[str, list[Document]] = {}
    for score in scores.attempts:
        episode = run.episodes.get(stream_name(score.game_id, score.attempt))
        attempts.setdefault(score.game_id, []).append(
            {
                **attempt_facts(score, episode, live, run.damage),
                "played": _levels(episode) if episode else [],
                "points_lost": points_lost(score.level_scores),
            }
        )
    return {
        "score": scores.score,
        "first_attempt_score": scores.first_attempt_score,
        "tokens": scores.usage.total,
        "cost": scores.cost,
        "predicted_share": scores.predicted_share,
        "unpredicted_single_share": scores.unpredicted_single_share,
        "notes": scores.notes,
        "damaged": bool(run.damage),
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


def attempt_facts(
    score: AttemptScore, episode: Timeline | None, live: bool, damage: str | None
) -> Document:
    status = status_of(score, live, bool(damage))
    return {
        **score.model_dump(exclude={"usage", "level_actions", "run"}),
        "stream": episode.stream if episode else None,
        "tokens": score.usage.total,
        "status": status,
        "finished": status in FINISHED,
        "not_human": not_human(score),
    }


def _levels(episode: Timeline) -> list[Document]:
    cleared, spent = count_actions(episode.timeline, official=False)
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
            level["checked"] += (verdict.check.checked or verdict.missed) and not verdict.probed
            level["missed"] += verdict.missed
    return levels
