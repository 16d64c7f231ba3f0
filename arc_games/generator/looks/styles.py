"""Draws a game's palette, sprites and budget bar, and lays its levels out on the screen."""

from random import Random

from arc_games.generator.design.rule_sets import RuleSet
from arc_games.generator.design.tiers import Tier
from arc_games.generator.looks.backdrops import lay_out_boards, lay_out_machines, tile_for
from arc_games.generator.looks.shapes import draw_sprite
from arc_games.generator.runtime.world import Json

# Each pair is close in tone, so that a textured surface stays quieter than what stands on it.
_SURFACES = ["01", "10", "12", "23", "34", "43", "45", "54", "a9", "9a", "76", "d4", "bc", "fd"]
_GREYS, _HUES = "012345", "6789abcdef"


def dress(rules: RuleSet, levels: list[Json], tier: Tier, random: Random) -> Json:
    """Return the game's look, and add to each level its backdrop and places on the screen."""
    floor = random.choice(_SURFACES[:8] * 2 + _SURFACES)
    wall = random.choice([each for each in _SURFACES if not set(each) & set(floor)])
    hues = [hue for hue in random.sample(_HUES, len(_HUES)) if hue not in floor + wall]
    greys = [grey for grey in random.sample(_GREYS, len(_GREYS)) if grey not in floor + wall]
    outside = random.choice([wall[0], *greys])
    is_board = rules.family == "board"
    tinted = not is_board or any(kind.tinted for rule, _ in rules.chosen for kind in rule.kinds)
    spare = [grey for grey in greys if grey != outside]
    # Tints come from the end and rules' colours from the front, so they overlap as late as can be.
    tints, colours = hues[-4:], (hues[:-4] + spare + hues[-4:] if tinted else hues + spare)
    tile = tile_for(levels, tier.least_tile, random) if is_board else random.choice([5, 5, 6, 7])

    kinds: Json = {}
    used: set[str] = set()
    drawn = [rule for rule, _ in rules.chosen if rule.kinds]
    for number, rule in enumerate(drawn):
        # The things of one rule share their colours, which hints that they belong together.
        main = colours[number % len(colours)]
        quiet = [each for each in _GREYS if each not in floor + wall[0] + main]
        second = random.choice(quiet)
        for kind in rule.kinds:
            if kind.name not in kinds:
                plain, changed = draw_sprite(kind.role, tile, used, tier.least_difference, random)
                kinds[kind.name] = {"main": main, "second": second}
                kinds[kind.name] |= {"plain": plain, "changed": changed}

    full, life = random.sample(hues, 2)
    bar: Json = {"full": full, "life": life, "empty": random.choice([outside, floor[0]])}
    bar |= {side: random.random() < 0.5 for side in ("upright", "far", "reversed")}
    look = {"tile": tile, "tints": tints, "kinds": kinds, "animated": random.random() < 0.6}
    look |= {"bar": bar | {"length": random.randint(32, 54), "thickness": random.randint(1, 2)}}
    if is_board:
        lay_out_boards(levels, tile, (floor, wall, outside), random.choice(colours), random)
    else:
        look["ink"] = (hues[:-4] + spare)[0]
        buttons = {k.name for rule in drawn for k in rule.kinds if k.role == "button"}
        look |= lay_out_machines(levels, tile, (floor, wall, outside), buttons, random)
    return look
