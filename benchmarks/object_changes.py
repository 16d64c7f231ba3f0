"""How often the moves that perception reports are those of the engine's own sprites.

python -m benchmarks.object_changes GAMES_DIR...

Each folder holds generated games with their solutions, which are played. A step is right if every
sprite that visibly moved is reported with its shift, and no other move is reported. A move is not
visible if the sprite is hidden, or if no cell changed at one of its two places.
"""

import json
import sys
from pathlib import Path

import numpy as np

from arc_games.arc.toolkit import ToolkitGame
from arc_games.catalogue import local_games
from events.actions import parse_action
from worldmodel.perception.background import EARLIER_FRAMES
from worldmodel.perception.components import extent
from worldmodel.perception.differences import differences


def scene(game, seen):
    """The last frame, and for each sprite its corner, its pixels and the cells where it shows."""
    owner, sprites = np.full((192, 192), -1), {}
    listed = sorted(game._game.current_level.get_sprites(), key=lambda s: s.layer)
    for number, sprite in enumerate(listed):
        pixels = sprite.render()
        ys, xs = np.nonzero(pixels >= 0)
        owner[64 + sprite.y + ys, 64 + sprite.x + xs] = number if sprite.is_visible else -1
    for number, sprite in enumerate(listed):
        shows = owner[64:128, 64:128] == number
        if (pixels := sprite.render()).max() >= 0:
            rows, columns = extent(pixels >= 0)
            corner = np.array([sprite.x + columns.start, sprite.y + rows.start])
            sprites[sprite.name] = corner, pixels[rows, columns], shows
    return np.array(seen.frames[-1], np.int8), sprites


def played_levels(folder):
    """Each level's scenes, without the step that clears it."""
    for game_id, source in local_games(str(folder)).items():
        if (solution := folder / "solutions" / f"{game_id}.json").exists():
            game = ToolkitGame(source)
            seen = game.opening()
            for level in json.loads(solution.read_text()):
                scenes = []
                for action in level:
                    scenes.append(scene(game, seen))
                    seen = game.act(parse_action(action))
                yield game_id, scenes


def faults(before, after, earlier):
    (old, was), (new, now) = before, after
    moves = differences(old, new, earlier).moves
    confirmed = set()
    for name in was.keys() & now.keys():
        (corner, pixels, showed), (new_corner, new_pixels, shows) = was[name], now[name]
        dx, dy = (new_corner - corner).tolist()
        if dx or dy or not np.array_equal(pixels, new_pixels):
            told = [m for m in moves if (m.dx, m.dy) == (dx, dy) and (m.cells & shows).any()]
            confirmed.update(told)
            visible = (np.roll(showed, (dy, dx), (0, 1)) & shows).any()
            visible &= (old != new)[showed].any() and (old != new)[shows].any()
            if visible and not told and np.array_equal(pixels, new_pixels):
                yield f"{name} moved by {dx},{dy}"
    yield from (f"nothing moved by {m.dx},{m.dy}" for m in moves if m not in confirmed)


def measure(levels):
    games, steps, wrong = set(), 0, 0
    for game_id, scenes in levels:
        games.add(game_id)
        for n in range(1, len(scenes)):
            earlier = [grid for grid, _ in scenes[: n - 1][-EARLIER_FRAMES:]]
            steps += 1
            wrong += any(faults(scenes[n - 1], scenes[n], earlier))
    print(f"{len(games)} games, {steps:,} steps: {1 - wrong / steps:.1%} right")


if __name__ == "__main__":
    measure(level for folder in sys.argv[1:] for level in played_levels(Path(folder)))
