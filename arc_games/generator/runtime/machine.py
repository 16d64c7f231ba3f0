"""A world without a grid, in which buttons change the readings of gauges."""

from collections.abc import Callable

from arc_games.generator.runtime.world import Area, Picture, Rule, Thing, World


class Machine(World):
    """`values[n]` is the reading of gauge n, from 0 to one below its size."""

    def prepare(self) -> None:
        self.sizes: list[int] = self.level["sizes"]
        self.values += self.level["readings"]
        self.buttons = [each for each in self.things if self.kinds[each.kind].role == "button"]
        self.effects: dict[str, Callable[[Thing], object]] = {}
        self.press: Callable[[Thing], object] = self.operate
        # Rules can scale the turns of a gauge, hold it still, or hear of it passing its end.
        self.ratios = [1] * len(self.sizes)
        self.holds: dict[int, Callable[[], bool]] = {}
        self.laps: dict[int, Callable[[int], object]] = {}

    def operate(self, button: Thing) -> None:
        if button.kind in self.effects:
            self.effects[button.kind](button)

    def held(self, gauge: int) -> bool:
        return gauge in self.holds and self.holds[gauge]()

    def turn(self, gauge: int, notches: int) -> None:
        """Move a gauge on, and round to its other end if need be."""
        if not self.held(gauge):
            reading = self.values[gauge] + notches * self.ratios[gauge]
            laps, self.values[gauge] = divmod(reading, self.sizes[gauge])
            if laps and gauge in self.laps:
                self.laps[gauge](laps)

    def set(self, readings: dict[int, int]) -> None:
        """Give several gauges new readings, unless one of them is held."""
        if not any(map(self.held, readings)):
            for gauge, reading in readings.items():
                self.values[gauge] = min(reading, self.sizes[gauge] - 1)

    def area(self, thing: Thing) -> Area:
        x, y = self.level["corners"][thing.number]
        return x, y, self.look["tile"], self.look["tile"]

    def own_pictures(self) -> list[Picture]:
        pictures, tints = [], self.look["tints"]
        width, height = self.look["notch"]
        for gauge, notches in enumerate(self.level["notches"]):
            reading, rows = self.values[gauge], [tints[gauge] * width] * height
            for notch, (x, y, _, _) in enumerate(notches):
                if notch == reading:
                    pictures.append(Picture(f"gauge-{gauge}", x, y, 2, rows))
                elif notch < reading and self.look["filled"]:
                    pictures.append(Picture(f"fill-{gauge}-{notch}", x, y, 2, rows))
        for thing in self.things:
            x, y, side, _ = self.area(thing)
            kind, face = self.kinds[thing.kind], self.face_of(thing)
            # A button has the colour of its gauge. A strip below it names any second gauge.
            rows = self.rows(kind.name, face._replace(tint=thing.place))
            rows += [tints[thing.value] * side] * (2 if kind.tinted else 0)
            if not face.hidden:
                pictures.append(Picture(f"{kind.name}-{thing.number}", x, y, 1, rows))
        return pictures


MachineRule = Rule[Machine]
