"""The neutral names by which players know games, since language models know the public ids."""

import re

from arc_common.errors import BadInput
from arc_schema.runs.roster import Roster
from events.folds.lifecycle import Lifecycle
from events.values import GameInfo


def labels(roster: Roster) -> dict[str, str]:
    """Return each game's label by its id. The games are numbered in the run's order."""
    games = {entry.game.game_id: entry.game for entry in roster.episodes.values()}
    stem = "game-"
    # A label must never be the start of an id, or it could mean two games.
    while any(game_id.lower().startswith(stem) for game_id in games):
        stem = f"a-{stem}"
    ordered = sorted(games.values(), key=roster.number_of)
    return {game.game_id: f"{stem}{roster.number_of(game) + 1}" for game in ordered}


def find(roster: Roster, name: str) -> Lifecycle:
    """Find `GAME[@attempt]`, where GAME is a label, an id or its start. No error shows an id."""
    known = labels(roster)
    game, at, attempt = name.partition("@")
    game = next((game_id for game_id, label in known.items() if label == game), game)
    try:
        entry = roster.find(game)
    except BadInput:
        listed = ", ".join(known.values())
        raise BadInput(f"unknown game, or more than one begins so; there are: {listed}") from None
    try:
        return roster.find(f"{entry.game.game_id}{at}{attempt}")
    except BadInput:
        label = known[entry.game.game_id]
        raise BadInput(f"{label} has no such attempt; its latest is {entry.attempt}") from None


def reveals(text: str, game: GameInfo) -> bool:
    """Whether a text holds the game's id, with or without its version."""
    return re.sub("-[^-]*$", "", game.game_id).lower() in text.lower()
