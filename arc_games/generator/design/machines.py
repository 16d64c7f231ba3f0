"""Draws the gauges and wiring of a machine at random, and makes small changes to them."""

from random import Random

from arc_games.generator.runtime.world import Json, Kind, State

_MOST_BUTTONS = 6


class MachineLayouts:
    def __init__(self, random: Random) -> None:
        self._random = random

    def draw(self, kinds: list[Kind], size: float) -> Json:
        random = self._random
        gauges = random.choice([2] if size < 0.2 else [2, 3] if size < 0.38 else [3, 3, 4])
        sizes = [random.randint(5, 7 if gauges == 4 else 9) for _ in range(gauges)]
        names = [kind.name for kind in kinds]
        names += [kind.name for kind in kinds if kind.most > 1 and random.random() < 0.6]
        buttons = [kind.name for kind in kinds if kind.role == "button"]
        while sum(name in buttons for name in names) < gauges:
            names.append(random.choice(buttons))
        things = [[name, *random.sample(range(gauges), 2)] for name in names[:_MOST_BUTTONS]]
        random.shuffle(things)
        readings = [random.randrange(each - 1) for each in sizes]
        return {"sizes": sizes, "readings": readings, "things": things}

    def trim(self, level: Json) -> Json:
        """A machine has no margins to remove."""
        return level

    def tighten(self, level: Json, kinds: list[Kind], route: list[State]) -> Json:
        """One change seldom frees a machine from a repeated button, so it may make several."""
        for _ in range(self._random.randint(1, 3)):
            level = self.change(level, kinds, [], route)
        return level

    def change(self, level: Json, kinds: list[Kind], idle: list[Kind], route: list[State]) -> Json:
        """`idle` are the kinds whose rules do not matter yet on the best solution."""
        random = self._random
        sizes, readings, things = (list(level[part]) for part in ("sizes", "readings", "things"))
        if random.random() < 0.35:
            gauge = random.randrange(len(sizes))
            sizes[gauge] = random.randint(5, 9)
            readings[gauge] = random.randrange(sizes[gauge] - 1)
        else:
            name = random.choice(idle if idle and random.random() < 0.6 else kinds).name
            number = random.choice([n for n, thing in enumerate(things) if thing[0] == name])
            things[number] = [name, *random.sample(range(len(sizes)), 2)]
        return {"sizes": sizes, "readings": readings, "things": things}
