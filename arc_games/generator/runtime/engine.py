"""Plays a session on the ARC engine, with one lasting sprite for each picture."""

from arcengine import ARCBaseGame, Camera, GameAction, Level, Sprite

from arc_games.generator.runtime.pixels import pixels_of
from arc_games.generator.runtime.session import Session
from arc_games.generator.runtime.world import Picture


class GeneratedGame(ARCBaseGame):
    def __init__(self, name: str, session: Session) -> None:
        self.session = session
        levels = [Level([], grid_size=(64, 64)) for _ in session.worlds]
        super().__init__(name, levels, Camera(), available_actions=session.actions)

    def on_set_level(self, level: Level) -> None:
        self.position = self.session.begin(self.level_index)
        self.frames_to_show: list[list[Picture]] = []
        self.sprites: dict[str, Sprite] = {}
        self.show(self.session.pictures(self.position))

    def step(self) -> None:
        """The engine calls this once for each frame of an action."""
        if self.action.id != GameAction.RESET:
            self.frames_to_show = self.frames_to_show or self.play()
            self.show(self.frames_to_show.pop(0))
            if self.frames_to_show:
                return
            if self.position.won:
                self.next_level()
            elif self.position.lost:
                self.lose()
        self.complete_action()

    def play(self) -> list[list[Picture]]:
        """Play the action, and return its frames."""
        session, before, data = self.session, self.position, self.action.data
        world = session.worlds[before.level]
        film: list[list[Picture]] = []
        world.film = film
        self.position = session.act(before, self.action.id.value, data.get("x"), data.get("y"))
        world.film = None
        # A death is always shown, or the player could not tell why the level began again.
        died = self.position.lives < before.lives
        if died:
            film.append(world.pictures())
        last = session.pictures(self.position)
        shown = film if died or session.look["animated"] else []
        frames = [session.scenery(self.position) + pictures for pictures in shown]
        return [frame for frame in frames if frame != last] + [last]

    def show(self, pictures: list[Picture]) -> None:
        self.current_level.remove_all_sprites()
        for name, x, y, layer, rows in sorted(pictures):
            pixels = pixels_of(tuple(rows))
            if name not in self.sprites:
                self.sprites[name] = Sprite(pixels, name=name, layer=layer)
            self.sprites[name].pixels = pixels
            self.current_level.add_sprite(self.sprites[name].set_position(x, y))
