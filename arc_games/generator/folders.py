"""Proves a designed game on the real engine, and writes it in the toolkit's layout."""

import json
from hashlib import sha256
from pathlib import Path

from arc_common.errors import Fault
from arc_games.generator.design.games import Design
from arc_games.generator.sources import game_source
from arc_games.local import LocalGame
from arc_games.sources import GameSource, digest_of
from events.values import GameInfo

SOLUTIONS = "solutions"


def proved_source(design: Design) -> GameSource:
    """The game's code, once the engine has cleared each level on its solution's last action."""
    code = game_source(design)
    info = GameInfo(
        game_id=f"{design.name}-{sha256(code.encode()).hexdigest()[:8]}",
        title=design.name.upper(),
        baselines=tuple(map(len, design.solutions)),
        baseline_kind="reference",
        digest=digest_of(code),
    )
    source = GameSource(info, design.name.capitalize(), code)
    play = LocalGame(source)
    for level, solution in enumerate(design.solutions):
        for number, action in enumerate(solution, 1):
            play.act(action)
            if play.last.level != level + (number == len(solution)):
                raise Fault(
                    f"the engine rejects the solution to level {level + 1} of {design.name}"
                )
    return source


def write_game(design: Design, folder: Path) -> GameInfo:
    source = proved_source(design)
    info = source.info
    metadata = {
        "game_id": info.game_id,
        "title": info.title,
        "class_name": source.class_name,
        "tags": ["generated", design.tier],
        "private_tags": sorted(rule.name() for rule, _ in design.rules.chosen)
        + ["undo"] * design.game["undo"],
        "level_tags": design.lessons,
        "baseline_actions": info.baselines,
        "baseline_kind": info.baseline_kind,
    }
    own = folder.joinpath(*info.game_id.split("-"))
    solutions = [[str(action) for action in solution] for solution in design.solutions]
    # The metadata goes last, because it is what makes a folder count as a game.
    for file, text in (
        (folder / SOLUTIONS / f"{info.game_id}.json", json.dumps(solutions) + "\n"),
        (own / f"{design.name}.py", source.code),
        (own / "metadata.json", json.dumps(metadata, indent=2) + "\n"),
    ):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())
    return info
