"""A gauge with a brake moves only while another gauge is in its upper half."""

from functools import partial

from arc_games.generator.runtime.machine import MachineRule
from arc_games.generator.runtime.world import Face, Kind, Thing


class Interlock(MachineRule):
    part = "twist"
    kinds = (Kind("brake", "badge", tinted=True),)
    obstacle = True

    def attach(self) -> None:
        for brake in self.world.all("brake"):
            self.world.holds[brake.place] = partial(self.is_on, brake)

    def is_on(self, brake: Thing) -> bool:
        return self.world.values[brake.value] < self.world.sizes[brake.value] // 2

    def face(self, thing: Thing, face: Face) -> Face:
        return face._replace(changed=self.is_on(thing)) if thing.kind == "brake" else face
