"""Two outcomes of one question: the report, the explanations, and chance."""

import random

from events.actions import Action
from tests.learner.small_worlds import WAYS, Play, World
from worldmodel.board.rules import Disputed, Unexplained, Unknown

BELL = ("@.o...", "......", "....+.", "......")


class Bell(World):
    """Every third ring opens or shuts the gate."""

    rings = 0

    def enter(self, letter, way):
        self.rings += letter == "o"
        if letter == "o" and self.rings % 3 == 0:
            self.swap("+", "-")


def explanations(play):
    return {(e.kind, e.event, e.n) for c in play.learner.conflicts for e in c.explanations}


def ringing(play):
    return f"meet {play.letter('@')}{play.letter('o')}"


def test_two_outcomes_are_reported_with_both_steps():
    play = Play(Bell(*BELL))
    play.keys("r" + "rl" * 3)
    (conflict,) = play.learner.conflicts
    assert conflict.steps == (4, 6)
    assert str(conflict).startswith(f"Steps 4 and 6 differ in what becomes of {play.letter('+')}")
    assert {("modulo", ringing(play), 3), ("threshold", ringing(play), 2)} <= explanations(play)
    assert all(str(e).startswith("It depends on") for e in conflict.explanations)


def test_a_count_is_predicted_once_its_rivals_are_gone():
    play = Play(Bell(*BELL))
    play.keys("r" + "rl" * 4 + "rdul" * 5 + "lr" + "rl" * 13)
    assert play.keys("rl" * 2 + "durl" * 5) == ["right"] * 24
    assert play.verdicts.count("wrong") <= 2


class Fragile(World):
    """The second bump breaks through."""

    bumps = 0

    def blocks(self, cell):
        if self.ground.get(cell) == "D":
            self.bumps += 1
            return self.bumps <= 2
        return super().blocks(cell)


def test_a_search_finds_the_shortest_experiment_that_parts_the_explanations():
    play = Play(Fragile("@.D...", "......", "......"))
    play.keys("druldurrrrr")
    play.restart(Fragile("@.D...", "......", "......"))
    before, rules = explanations(play), play.learner.rules
    plans = [(play.learner.board, [])]
    for board, plan in plans:
        outcomes = {key: rules.step(board, Action(key)) for key in WAYS}
        if parting := [key for key, after in outcomes.items() if isinstance(after, Disputed)]:
            break
        new = [(b, key) for key, b in outcomes.items() if not isinstance(b, Unknown)]
        plans += [(b, [*plan, key]) for b, key in new if b not in dict(plans)]
    for key in [*plan, parting[0]]:
        play.act(Action(key))
    assert before - explanations(play)


class Blinking(World):
    def act(self, action):
        super().act(action)
        if self.steps % 3 == 0:
            self.swap("x", "o")


def test_a_timer_is_kept_in_the_board_and_searched_with_it():
    play = Play(Blinking("@....#x", ".....##", ".....#o"))
    play.wander(60)
    assert ("modulo", "step", 3) in explanations(play)
    assert play.wander(30, seed=1) == ["right"] * 30
    assert play.learner.board.values["step, modulo 3"] == 0
    assert play.predict("u").values["step, modulo 3"] == 1


def test_a_clock_whose_first_tick_was_laid_at_a_contact_is_still_found():
    play = Play(Blinking("@..k.......#x", "...........##", "...........#x"))
    play.keys("r" * 9)
    assert ("modulo", "step", 3) in explanations(play)


class Fused(World):
    """The gate changes four steps after `o` is entered."""

    due = None

    def enter(self, letter, way):
        self.due = self.steps + 4 if letter == "o" else self.due

    def act(self, action):
        super().act(action)
        if self.steps == self.due:
            self.swap("+", "-")


def test_a_timer_that_acts_as_it_runs_out_is_found():
    play = Play(Fused("@.o...", "......", "......", ".....+"))
    play.keys("rdulr")
    for wait in (2, 4, 3, 2, 5, 3, 2, 4):
        play.keys("rl" + "du" * wait)
    assert ("delay", ringing(play), 4) in explanations(play)
    assert play.keys("rldudu") == ["right"] * 6


class Moody(World):
    """`o` opens the door unseen, and `x` shuts it."""

    is_open = False

    def enter(self, letter, way):
        self.is_open = {"o": True, "x": False}.get(letter, self.is_open)

    def blocks(self, cell):
        return not self.is_open if self.ground.get(cell) == "D" else super().blocks(cell)


def test_a_mode_that_events_set_is_found():
    play = Play(Moody("..o...", "@..D..", "..x..."))
    play.keys("rr")
    dice = random.Random(0)
    for _ in range(24):
        play.keys(dice.choice(["ud", "du", "lr"]) + "r")
        play.keys("l" * (play.world.at.x == 4))
    assert ("mode", ringing(play), f"meet {play.letter('@')}{play.letter('x')}") in explanations(
        play
    )
    assert play.keys("udrldur") == ["right"] * 7


class Slippery(World):
    dice = None

    def walk(self, way):
        self.dice = self.dice or random.Random(0)
        return super().walk(way.turned(self.dice.choice([-1, 0, 1])))


def test_a_random_outcome_is_left_open():
    play = Play(Slippery(*["........"] * 3, "...@....", *["........"] * 3))
    play.wander(150)
    assert all(isinstance(verdict, Unexplained) for verdict in play.wander(100, seed=1))
    assert any(not conflict.explanations for conflict in play.learner.conflicts)


def test_rules_that_keep_missing_are_withheld_until_they_have_been_right_for_a_while():
    class Restless(World):
        def act(self, action):
            super().act(action)
            if changes := {8: "xo", 15: "+-"}.get(self.steps):
                self.swap(*changes)

    play = Play(Restless("@.......#x", "........#+", "........##"))
    verdicts = play.keys("rrdll" + "rl" * 20)
    assert [n for n, verdict in enumerate(verdicts, 1) if verdict == "wrong"] == [8, 15]
    assert all(isinstance(verdict, Unknown) for verdict in verdicts[15:25])
    assert verdicts[-5:] == ["right"] * 5
