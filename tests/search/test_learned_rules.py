"""Searches, probes and experiments for a player that has written no program."""

from events.frames import encode_frames
from events.types import FrameObserved
from tests.learner.small_worlds import Play, World
from tests.learner.test_hidden_state import Blinking, Fragile, explanations
from worldmodel.board.rules import Disputed, UntriedContact

ROOM = ("########", "#@.....#", "#......#", "#...k..#", "#.....e#", "########")
# This walks every way, and runs into the wall.
TOUR = "rdrdlulu" * 2 + "ul"


def logged(play):
    return [
        FrameObserved(
            step=number,
            action=step.action,
            level=step.level,
            state="NOT_FINISHED",
            legal=(1, 2, 3, 5),
            win_levels=9,
            frames=encode_frames(step.grid),
        )
        for number, step in enumerate(play.history)
    ]


def toured(*levels):
    play = Play(*(World(*rows) for rows in levels))
    play.keys(TOUR)
    return play


def follow(play, plan):
    return [play.act(action) for action in plan]


def test_with_no_goal_the_probes_lead_to_a_win_and_the_next_level_is_planned(search):
    play = toured(
        ROOM, ("########", "#.....@#", "#.####.#", "#......#", "#e.....#", "########"), ROOM
    )
    found = search(logged(play))
    contact = UntriedContact(play.letter("@"), play.letter("k"))
    assert (found.no_goal, found.probe.question) == (True, str(contact))
    assert follow(play, found.probe.plan) == ["right"] * 4 + [contact]
    for _ in range(4):
        if play.history[-1].level == 0:
            follow(play, search(logged(play)).probe.plan)
    found = search(logged(play))
    assert (len(found.plan), found.first_touches, found.errors) == (8, (), ())
    follow(play, found.plan)
    assert play.history[-1].level == 2


def test_a_named_goal_is_reached_through_known_steps(search):
    play = toured(ROOM)
    found = search(logged(play), goal=f"state.find({play.letter('@')!r}) == (7, 2)")
    assert follow(play, found.plan) == ["right"] * 5 and found.shortest


def test_a_named_goal_may_be_won_on_the_guess_that_the_mover_gets_in(search):
    play = toured(ROOM, ROOM)
    avatar, door = play.letter("@"), play.letter("e")
    found = search(logged(play), goal=f"b.under(b.find({avatar!r})) == {door!r}")
    assert [(touch.move, touch.letter) for touch in found.first_touches] == [(8, door)]
    assert follow(play, found.plan)[:-1] == ["right"] * 7 and play.history[-1].level == 1


def test_a_goal_may_name_a_hidden_counter(search):
    play = Play(Blinking("@....#x", ".....##", ".....#o"))
    play.wander(90)
    at, avatar = play.learner.board.find(play.letter("@")), play.letter("@")
    goal = f"b.find({avatar!r}) == {tuple(at)} and b.values['step, modulo 3'] == 2"
    found = search(logged(play), goal=goal)
    assert follow(play, found.plan) == ["right"] * 2 and play.world.at == at


def test_an_experiment_parts_the_explanations_of_a_hidden_count(search):
    play = Play(Fragile("@.D...", "......", "......"))
    play.keys("druldurrrrr")
    play.restart(Fragile("@.D...", "......", "......"))
    before, found = explanations(play), search(logged(play), operation="experiment")
    *known, last = follow(play, found.plan)
    assert set(known) <= {"right"} and isinstance(last, Disputed)
    assert found.probe.question == str(last) and before - explanations(play)


def test_without_rivals_or_explanations_there_is_no_experiment(search):
    found = search(logged(toured(ROOM)), operation="experiment")
    assert "no rivals to tell apart" in found.errors[0].message


def test_a_program_that_takes_a_new_thing_for_a_wall_is_offered_the_contact(search):
    play = toured(ROOM)
    source = f"""\
USE_BOARD = True
WAYS = {{3: (0, -1), 5: (0, 1), 2: (-1, 0), 1: (1, 0)}}
def step(b, action):
    at, way = b.find({play.letter("@")!r}), WAYS[action.id]
    return b.move(at, way) if b[at + way] == {play.letter(".")!r} else b
def is_goal(b): return {play.letter("e")!r} not in b
"""
    found = search(logged(play), source)
    assert found.outcome == "exhausted"
    assert follow(play, found.probe.plan)[-1] == UntriedContact(play.letter("@"), play.letter("k"))
