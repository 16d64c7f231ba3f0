"""What the learner comes to predict, and where it abstains."""

import pickle

import pytest

from events.actions import Action
from tests.learner.small_worlds import KEYS, TILE, WAYS, Play, World
from worldmodel.board import Cell
from worldmodel.board.rules import Learner, Unknown, UntriedAction, UntriedContact

ROOM = ("......", ".@....", "......", "......")


def settles(play, first=150, then=80):
    """Whether random play, after some of it, is nearly always predicted and never wrongly."""
    play.wander(first)
    later = play.wander(then, seed=1)
    return "wrong" not in later and later.count("right") >= 0.9 * then


def test_the_ways_of_keys_are_learned_and_nothing_is_assumed():
    play = Play(World(*ROOM))
    assert play.keys("rrd") == [UntriedAction(key=1), "right", UntriedAction(key=5)]


def test_a_wall_met_in_one_direction_blocks_in_all():
    play = Play(World(*ROOM))
    play.keys("rdlul")
    assert play.keys("l") == [UntriedContact(play.letter("@"), play.letter("#"))]
    assert play.keys("uu") == ["right", "right"]


def test_a_key_that_was_blocked_is_not_taken_to_do_nothing():
    play = Play(World("@....", ".....", "....."))
    assert "wrong" not in play.keys("urdru")
    assert settles(play, 30, 30)


def test_a_key_that_does_nothing_in_the_open_is_predicted():
    assert Play(World(*ROOM)).keys("rxx")[-1] == "right"


@pytest.mark.parametrize(
    "rows",
    [
        ("......", ".@bb..", "..b...", "......"),
        ("......", ".@c...", "..cc..", "......", "......"),
        ("..k...", ".@.k..", "k....k", "...k.."),
    ],
    ids=["rows", "many cells", "collecting"],
)
def test_random_play_comes_to_be_predicted(rows):
    play = Play(World(*rows))
    for seed in range(6):
        play.keys("rr")
        play.wander(25, seed)
        play.restart(World(*rows))
    assert settles(play, 0)
    assert play.verdicts.count("wrong") == 0


def test_pushing_one_box_says_nothing_of_pushing_two():
    play = Play(World("........", "@.b..b..", "........"))
    one, two = play.keys("rrrr")[-2:]
    assert one == "right"
    assert isinstance(two, Unknown)


def test_a_box_that_had_no_room_is_not_taken_for_a_wall():
    play = Play(World("......", "....@b", "......", "..b...", "......"))
    assert "wrong" not in play.keys("urdlrlllddd" + "lurrd")


class Switched(World):
    def enter(self, letter, way):
        if letter == "o":
            self.swap("+", "-")


def test_a_switch_changes_every_cell_of_a_letter():
    play = Play(Switched("@.o...", "....+.", "-....+", "......"))
    assert play.keys("rrrllrrl")[-3:] == ["right"] * 3
    assert "wrong" not in play.verdicts
    assert settles(play)


class Icy(World):
    def enter(self, letter, way):
        if letter == "~":
            self.walk(way)


def test_sliding_goes_on_for_any_length():
    play = Play(Icy("@.~~......", "..........", "..~~~~~...", ".........."))
    assert play.keys("rrrrrrrddlll")[-1] == "right"
    assert play.world.at == Cell(2, 3)


class Pulling(World):
    def walk(self, way):
        behind = self.at - way
        if not self.blocks(self.at + way) and self.at + way not in self.boxes:
            if behind in self.boxes:
                self.boxes[self.at] = self.boxes.pop(behind)
            self.at += way


def test_a_thing_behind_the_avatar_may_follow_it():
    play = Play(Pulling(".........", "b.@......", "........."))
    assert play.keys("rdulrdull" + "rrrrr")[-3:] == ["right"] * 3
    assert play.world.boxes == {Cell(6, 2): "b"}


class Round(World):
    def walk(self, way):
        x, y = self.at + way
        self.at = Cell((x - 1) % 6 + 1, (y - 1) % 4 + 1)


def test_the_avatar_may_leave_by_one_edge_and_come_in_by_the_other():
    play = Play(Round(*ROOM))
    assert play.keys("rdlu" + "l" * 3 + "u" * 4)[-4:] == ["right"] * 4


class Haunted(World):
    """`c` wanders in a room of its own."""

    def act(self, action):
        super().act(action)
        self.boxes = {Cell(8 + self.steps * self.steps % 7 % 3, 1 + self.steps % 3): "c"}


def test_all_but_a_thing_that_moves_by_itself_is_predicted():
    play = Play(Haunted("......#c..", ".@....#...", "......#..."))
    play.keys("rdlu" * 3)
    rules, board = play.learner.rules, play.learner.board
    right, left = (rules.partly(board, Action(KEYS[key])) for key in "rl")
    assert isinstance(play.keys("r")[0], Unknown)
    assert right.letters == {play.letter("c")}
    assert right.differences(play.reader.board()) == []
    assert len(left.differences(play.reader.board())) == 2
    assert rules.partly(board, Action(KEYS["x"])) is None


class Keyed(World):
    def enter(self, letter, way):
        super().enter(letter, way)
        if letter == "k" and "k" not in self.ground.values():
            self.swap("+", "-")


def test_taking_the_last_of_a_kind_is_not_taken_to_be_like_the_others():
    play = Play(Keyed("@.k.k.k.", "........", ".......+"))
    second, _, last = play.keys("rrrrrr")[-3:]
    assert second == "right"
    assert isinstance(last, Unknown)


class Steered(World):
    facing = Cell(0, -1)

    def act(self, action):
        if action.id == KEYS["u"]:
            self.walk(self.facing)
        elif action.id in (KEYS["l"], KEYS["r"]):
            self.facing = self.facing.turned(1 if action.id == KEYS["r"] else -1)


def test_keys_may_turn_the_avatar_and_move_it_ahead():
    play = Play(Steered(*ROOM))
    play.keys("u")
    assert settles(play)


class Lights(World):
    def act(self, action):
        for way in (Cell(0, 0), *WAYS.values()):
            cell = Cell(action.x // TILE, action.y // TILE) + way
            if cell in self.ground:
                self.ground[cell] = "o" if self.ground[cell] == "x" else "x"


def test_a_click_changes_the_same_neighbours_anywhere():
    play = Play(Lights("ooxoo", "oxoox", "ooooo", "xooxo", "ooxoo"))
    play.click(2, 2), play.click(2, 2)
    assert [play.click(4, 2), play.click(2, 4), play.click(5, 5)] == ["right"] * 3
    assert play.click(9, 9) == UntriedAction(letter=play.letter("#"))


def test_the_cells_that_a_click_reaches_do_not_carry_over_to_another_letter():
    play = Play(Lights("ooooo", "ooooo", "ooooo", "oooxo", "ooooo"))
    play.click(2, 2), play.click(4, 2)
    assert isinstance(play.click(4, 4), Unknown)


def test_a_death_is_predicted_once_it_has_been_seen():
    play = Play(World("@.!..", ".....", "....."))
    play.keys("rr")
    play.restart(World("@...!", ".....", "....."))
    assert play.keys("rrrr") == ["right"] * 4
    assert play.learner.board is None


def test_rules_and_goals_carry_to_the_next_level():
    levels = [World("@..e", "....", "...."), World("@....e", "......"), World("@.e", "...", "...")]
    play = Play(*levels)
    play.keys("rrr")
    assert play.keys("rrrrr") == ["right"] * 5
    goal = play.learner.rules.goals[0]
    assert goal.description == f"{play.letter('@')} is on {play.letter('e')}"


class Locked(World):
    def won(self):
        return super().won() and "k" not in self.ground.values()


def test_a_goal_that_did_not_clear_a_level_gives_way():
    play = Play(Locked("@.k.e", ".....", "....."), Locked("@.e.k", ".....", "....."))
    play.keys("rrrr" + "rrrr")
    on_exit = f"{play.letter('@')} is on {play.letter('e')}"
    both = f"{on_exit} and no {play.letter('k')} is left"
    assert both in [goal.description for goal in play.learner.rules.goals]
    assert all(on_exit != goal.description for goal in play.learner.rules.goals)


def test_what_holds_as_a_level_opens_is_no_goal():
    play = Play(World("@.k.e", ".....", "....."), World("@...e", ".....", "....."))
    play.keys("rrrr")
    assert play.learner.rules.goals
    assert not any(goal.holds(play.learner.board) for goal in play.learner.rules.goals)


def test_a_new_letter_is_watched_for_a_step_before_it_is_taken_to_be_still():
    play = Play(World("@..e", "....", "...."), World("@.....", "....x."))
    first, second = play.keys("rrr" + "rr")[-2:]
    assert isinstance(first, Unknown)
    assert second == "right"


def test_rules_are_pure_and_follow_from_the_history_alone():
    plays = [Play(World("......", ".@bb.k", "..b...", "......")) for _ in range(2)]
    for play in plays:
        play.wander(40)
    rules, board = plays[0].learner.rules, plays[0].learner.board
    assert rules.mechanics.tables == plays[1].learner.rules.mechanics.tables
    before = [rules.step(board, Action(key)) for key in WAYS]
    plays[0].wander(20, seed=3)
    assert [pickle.loads(pickle.dumps(rules)).step(board, Action(key)) for key in WAYS] == before


def test_a_step_outside_an_attempt_is_refused():
    with pytest.raises(ValueError, match="call begin"):
        Learner().see(Action(1), Play(World(*ROOM)).reader.board())


def test_an_action_counts_as_tried_wherever_the_same_letters_are_near():
    play = Play(World(*["........."] * 2, "..@......", *["........."] * 2))
    play.keys("r")
    assert play.learner.has_tried(play.learner.board, Action(KEYS["r"]))
    assert not play.learner.has_tried(play.learner.board, Action(KEYS["l"]))
    play.keys("rrrr")
    assert not play.learner.has_tried(play.learner.board, Action(KEYS["r"]))
