"""The overview's document: a run's rows, and how each level went. It holds no frames."""

from itertools import accumulate
from typing import Any

from events.types import stream_name
from scoring.attempts import AttemptScore
from scoring.games import by_game
from scoring.report import combine
from scoring.results import RunResult
from scoring.rhae import points_lost
from scoring.tally import RunTally, Tally

Document = dict[str, Any]


def overview(run: RunTally, result: RunResult) -> Document:
    scores = combine([result], "current")
    tried = by_game(scores.attempts)
    return {
        **scores.model_dump(exclude={"games", "attempts", "usage"}),
        "tokens": scores.usage.total,
        "damaged": bool(run.damage),
        "games": [
            {
                **game.model_dump(include={"game_id", "finished", "cost"}),
                "best_attempt": best.attempt,
                "first_attempt_score": best.first_attempt_score,
                "attempts": [_attempt(score, run) for score in tried[game.game_id]],
            }
            for game, best in zip(result.games(), scores.games, strict=True)
        ],
    }


def attempt_facts(score: AttemptScore) -> Document:
    return {
        **score.model_dump(exclude={"usage", "level_actions", "run", "models"}),
        "stream": stream_name(score.game_id, score.attempt) if score.models else None,
        "players": score.players,
        "tokens": score.usage.total,
    }


def _attempt(score: AttemptScore, run: RunTally) -> Document:
    facts = attempt_facts(score)
    played = _levels(run.episodes[facts["stream"]]) if facts["stream"] in run.episodes else []
    return {**facts, "played": played, "points_lost": points_lost(score.level_scores)}


def _levels(tally: Tally) -> list[Document]:
    cleared, spent = tally.level_actions(official=False)
    counts = [*cleared, spent] if spent else cleared
    return [
        {
            "start": end - count,
            "actions": count,
            "cleared": level < len(cleared),
            "checked": len(tally.checked.intersection(range(end - count + 1, end + 1))),
            "missed": len(tally.missed.intersection(range(end - count + 1, end + 1))),
        }
        for level, (count, end) in enumerate(zip(counts, accumulate(counts), strict=True))
    ]
