"""A world of your own: text, named actions, a message and a reward."""

import arc_schema
from arc_schema import Action, GameInfo, Observation, World

WORLD = World(actions=("left", "right"), metric="return", metric_range=(0, 2))


class Ledge:
    def __init__(self) -> None:
        self.place, self.coins = 3, {2, 6}

    def opening(self, reward: int = 0) -> Observation:
        row = ["$" if x in self.coins else "." for x in range(8)]
        row[0], row[self.place] = "~", "@"
        state = "GAME_OVER" if self.place == 0 else "NOT_FINISHED" if self.coins else "WIN"
        lines, message = ["".join(row), "#" * 8], f"{len(self.coins)} left"
        return Observation(lines, state=state, message=message, reward=reward)

    def act(self, action: Action) -> Observation:
        self.place = min(self.place + {"left": -1, "right": 1}[WORLD.name_of(action.id)], 7)
        reward = int(self.place in self.coins)
        self.coins.discard(self.place)
        return self.opening(reward)


class Ledges:
    def games(self) -> list[GameInfo]:
        return [GameInfo(game_id="ledge", world=WORLD)]

    def start(self, game_id: str) -> Ledge:
        return Ledge()


if __name__ == "__main__":
    print(arc_schema.run("runs/ledge", environment="own_world:Ledges").score)
