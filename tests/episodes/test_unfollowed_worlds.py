"""Worlds whose view the learned rules cannot follow, and whose legal actions change."""

import random

from arc_schema import Call, GameInfo, GiveUp, Observation, World
from events.types import ToolAnswered
from tests.models.runs import logged

WORLD = World(actions=("turn", "fall", "rise"), reset="level")


class Kaleidoscope:
    def __init__(self):
        self.chance, self.down = random.Random(0), False

    def games(self):
        return [GameInfo(game_id="kaleidoscope", world=WORLD)]

    def start(self, game_id):
        return self

    def opening(self):
        lines = ["".join(self.chance.choices(".#o", k=6)) for _ in range(6)]
        return Observation(lines, legal=[3] if self.down else [1, 2])

    def act(self, action):
        self.down = action.id == 2
        return self.opening()


class Commits:
    queues = (["fall"], ["turn"], ["rise", "turn"], *[["turn"]] * 24)

    def deliberate(self, episode):
        if episode.call_count == len(self.queues):
            return GiveUp("done")
        return Call(tool="commit_actions", arguments={"actions": self.queues[episode.call_count]})


def test_a_queue_may_hold_what_becomes_legal_and_rules_that_are_lost_give_no_advice(play):
    play(environment=f"{__name__}:Kaleidoscope", model=f"plugin:{__name__}:Commits")
    _, refused, risen, *_, last = (answer.text for answer in logged(ToolAnswered))

    assert "action turn is not legal now; legal are rise, RESET" in refused
    assert risen.startswith("Ran 2 of 2")
    assert "which the learned rules cannot follow" in last
    assert "hidden state" not in last and "Plan" not in last
