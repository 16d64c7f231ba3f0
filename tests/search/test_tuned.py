"""The compiled search. Its work is counted in edges, so every machine gives the same results."""

import random
import time
from dataclasses import replace

import numpy as np
import pytest

from arc_games.pushworld.rules import Puzzle
from tests.kit.puzzles.levels import WALKING, families, pushworld_level, text_level
from tests.kit.puzzles.problems import finished, problem_at, table_of
from tests.learner.small_worlds import Play, World
from tests.search.test_learned_rules import logged
from worldmodel.board.rules import UNKNOWN
from worldmodel.sandbox.held import holding
from worldmodel.search.goal_distance import GoalDistance
from worldmodel.search.planning import aimed, solve
from worldmodel.search.problem import Budget, reaches
from worldmodel.search.steering import restricted
from worldmodel.search.tuned.group import Tuned
from worldmodel.search.tuned.guide import Guide
from worldmodel.search.tuned.space import ending_of

slow = pytest.mark.slow
# The agent cannot enter the slot, so the long piece has to push the small one.
SLOT = Puzzle.read("""\
 .  .  .  .  .  .  .  .  .
 . M2  .  .  .  W  W  W  W
 .  .  . M1  . AW AW AW G1
 A  .  .  .  .  W  W  W  W
 . M0 M0 M0  .  . M3 M3  .
 .  .  .  .  .  .  . M3  .
 .  .  .  .  .  .  .  .  .
""")
PUSH_ON_BOARD = """\
USE_BOARD = True
def step(b, action):
    way, letters, cells = MOVES[action.id], {"@"}, b.all("@")
    for cell in cells:
        if (letter := b[cell + way]) == "#":
            return b
        if letter in "BC" and letter not in letters:
            letters.add(letter)
            cells += b.all(letter)
    return b.move(cells, way).set(last=action.id % 2)
def is_goal(b): return b.all("B") == b.start.all("T")
"""
ROOM = ["########", "#......#", "#.@.CC.#", "#..B.C.#", "#......#", "#....T.#", "########"]
# A walker turns the lamps that it steps on off or on. Each test says how it reads them.
LAMPS = """\
from functools import cache
ROW = frozenset((x, 0) for x in range(3))
def ground(grid, level): return {"at": (1, 1), "lit": frozenset({(0, 0), (2, 2)})}
def step(state, action):
    lit, (x, y) = state["lit"], Cell(*state["at"]) + MOVES[action.id]
    at = x % 4, y % 3
    return state if blocked(lit, at) else {"at": at, "lit": lit ^ {at}}
def is_goal(state): return len(state["lit"]) == 9 and ROW <= state["lit"]
"""
USES = [
    "at in lit and (0, 0) in lit",
    "len(lit) % 4 == at[0]",
    "lit & ROW == {at}",
    "not lit.isdisjoint([(at[1], at[0])])",
    "ROW - lit == {at}",
    "lit <= ROW | {at} or lit == {at, (3, 2)}",
    "len(lit.union(ROW) - {at}) == 5",
    "min(lit, default=0) == at",
    "isinstance(lit, frozenset) and type(lit) is not set and at in set(lit)",
    "lit > {at, (0, 0)}",
    "count(lit) == at[1] + 2",
    "at[::-1] in __import__('copy').deepcopy(lit)",
]
SHORT_FORM = """
def packed(start):
    free = np.array([[(x, y) not in start.walls for x in range(16)] for y in range(16)]).ravel()
    wanted = np.array([[(x, y) in start.targets for x in range(16)] for y in range(16)]).ravel()
    ways = np.array([0, -16, 16, -1, 1])
    def pack(state): return [16 * y + x for x, y in [state.player, *state.boxes]]
    def step(v, action):
        ahead, beyond = v[0] + ways[action.id], v[0] + 2 * ways[action.id]
        if ahead == v[1] and free[beyond]:
            v[1] = beyond
        if free[ahead] and ahead != v[1]:
            v[0] = ahead
    def distance(v): return 1 - wanted[v[1]]
    return pack, step, distance
"""
ONE_BOX = ["#######", "#@....#", "#.B.#.#", "#.....#", "#...T.#", "#######"]


def lamps(use="False"):
    source = f"{LAMPS}def blocked(lit, at): return {use}\ncount = cache(len)"
    return problem_at(text_level("lamps", source, WALKING, ["."]))


def one_box(added):
    source = families()["sokoban/1"].code.source
    return problem_at(text_level("one box", source, WALKING, ONE_BOX), added)


def tuned(problem, edges=3_000_000):
    """Return the search and its last outcome, with the errors and unknown edges of all."""
    search, errors, unknown = Tuned(problem, GoalDistance(problem.is_goal), 2**30), [], 0
    while True:
        outcome = search.run(Budget(time.monotonic() + 0.02))
        edges, unknown = edges - outcome.edges, unknown + outcome.unknown_edges
        errors += outcome.errors
        if edges < 0 or not outcome.active:
            return search, replace(outcome, errors=errors, unknown_edges=unknown)


def shortest(problem):
    return len(solve(problem, Budget(time.monotonic() + 600), "bfs")["plan"])


def assert_table_agrees(problem, steps):
    table, _ = table_of(problem, room=4)
    chance, state, offered = random.Random(1), problem.start, tuple(problem.actions(problem.start))
    for number in range(steps):
        rows, _ = finished(table.step(np.array([table.pack(state)], np.uint16)))
        following = [problem.step(state, action) for action in offered]
        assert rows.tolist() == [table.pack(after) for after in following]
        assert finished(table.judge(rows)).tolist() == [ending_of(problem, s) for s in following]
        state = chance.choice(following) if number % 50 else problem.start
    return table


def test_a_table_gives_what_step_does_and_seldom_has_to_call_it():
    table = assert_table_agrees(problem_at(pushworld_level("slot", SLOT)), 1000)
    assert table.cases < table.edges / 5


@slow
@pytest.mark.parametrize("name", ["sokoban", "sokoban-board", "trail", "trail-board", "toggle"])
def test_a_table_gives_what_step_does_in_each_family(name):
    assert_table_agrees(problem_at(families()[f"{name}/1"]), 400)


@slow
@pytest.mark.parametrize("use", USES)
def test_every_use_of_a_set_counts_as_a_read(use):
    assert_table_agrees(lamps(use), 1000)


@slow
@pytest.mark.parametrize(
    "level",
    [
        pushworld_level("slot", SLOT),
        text_level("push", PUSH_ON_BOARD, WALKING, ROOM),
        *(families()[f"{name}/small"] for name in ("sokoban", "sokoban-board", "trail-board")),
    ],
    ids=lambda level: level.name,
)
def test_it_proves_the_length_that_breadth_first_search_finds(level):
    problem = problem_at(level)
    search, outcome = tuned(problem, 10**8)
    assert (search.kind, search.obstacle, outcome.active) == ("table", "", False)
    assert reaches(problem, outcome.best.plan)
    assert outcome.best.length == outcome.depth + 1 == shortest(problem)


@slow
def test_a_piece_that_first_moves_far_from_the_start_is_taken_in():
    # The piece is in two parts, so nothing but a push shows that it is one.
    rows = ["#" * 70, *["#" + "." * 68 + "#"] * 60, "#@" + "." * 59 + "B.BT.T..#", "#" * 70]
    problem = problem_at(text_level("hall", PUSH_ON_BOARD, WALKING, rows))
    assert len(table_of(problem)[0].pieces) == 1
    assert tuned(problem)[1].best.length == 62


@slow
def test_a_goal_that_only_counts_cells_still_guides_a_piece_that_has_not_moved():
    source = PUSH_ON_BOARD.replace(
        'b.all("B") == b.start.all("T")', 'all(b[c] == "B" for c in b.start.all("T"))'
    )
    table, rows = table_of(problem_at(text_level("push", source, WALKING, ROOM)))
    guide = Guide(table, rows[:1], [0])
    finished(guide.refine(0, 10**6))
    # Alone with the box, the agent needs 7 moves.
    assert (guide.goals, guide(rows[:1]).tolist()) == ([1], [7])


def test_among_symbols_no_piece_is_taken_for_the_floor_of_another():
    rows = [
        "#########",
        "#.......#",
        "#.CCCCC.#",
        "#.CBBBC.#",
        "#.CCCCC.#",
        *["#.......#"] * 6,
        "#@......#",
        "#########",
    ]
    board = problem_at(text_level("ring", PUSH_ON_BOARD, WALKING, rows)).start
    assert {board.under(cell) for cell in board.all("@B")} == {"."}


@slow
def test_it_says_when_there_is_no_plan():
    search, outcome = tuned(replace(lamps(), is_goal=lambda state: len(state["lit"]) > 12))
    assert len({state["at"] for state in search.sampled_states()}) == 12
    assert (outcome.best.plan, outcome.exhausted, outcome.errors) == (None, True, [])


@slow
def test_it_passes_no_unknown_step_and_counts_what_is_raised():
    world = lamps()

    def step(state, action):
        if state["at"] == (3, 1):
            return UNKNOWN if action.id == 1 else {}[action]
        return world.step(state, action)

    problem = replace(world, step=step)
    _, outcome = tuned(problem)
    assert reaches(problem, outcome.best.plan) and outcome.best.length == shortest(problem)
    assert outcome.unknown_edges and outcome.first_unknown == 3
    assert outcome.errors[0]["message"].startswith("KeyError")


@slow
def test_more_work_never_gives_a_longer_plan():
    problem = problem_at(families()["trail/2"])
    lengths = [tuned(problem, edges)[1].best.length for edges in (2e5, 6e5, 2e6, 6e6)]
    assert lengths == sorted(lengths, reverse=True) and lengths[0] > lengths[-1] == 25


@slow
def test_more_edges_never_give_a_longer_plan_without_compiling():
    problem, budgets = problem_at(families()["sokoban/1"]), (20_000, 40_000, 80_000, 160_000)
    reports = [solve(problem, Budget(time.monotonic() + 600, edges)) for edges in budgets]
    lengths = [len(report.get("plan", range(999))) for report in reports]
    assert lengths == sorted(lengths, reverse=True) and lengths[-1] < 999
    assert reports[-1]["improving"] and not reports[-1]["tuned"]


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("def ground(g, l): return 0\ndef step(n, a): return (n + a.id) % 50", "no frozensets"),
        (families()["sliding/1"].code.source, "reads nearly all"),
    ],
    ids=["numbers", "sliding"],
)
def test_a_model_that_a_table_would_not_serve_is_told_why(source, reason):
    level = families()["sliding/1"]
    search, outcome = tuned(problem_at(replace(level, code=level.code._replace(source=source))))
    assert (search.kind, outcome.active, outcome.depth) == ("", False, 0)
    assert reason in search.obstacle


@slow
def test_the_short_form_is_compiled_and_claims_no_proof():
    search, outcome = tuned(problem := one_box(SHORT_FORM))
    assert (search.kind, outcome.best.length, outcome.depth) == ("packed", shortest(problem), 0)
    assert "`packed` agrees" in outcome.assumption
    assert aimed(problem, lambda state: False).short_form is None


@slow
@pytest.mark.parametrize(
    ("right", "wrong", "told"),
    [
        ("v[1] = beyond", "pass", "and `step` gives"),
        ("1 - wanted[v[1]]", "0", "is_goal or is_dead says otherwise"),
        ("free[ahead]", "free[ahead + 999]", "IndexError"),
        ("v[0] = ahead", "v[0] = open(ahead)", "TypingError"),
        ("16 * y + x for", "-x for", "must give integers"),
        ("return pack, step, distance", "return b''", "ValueError"),
    ],
)
def test_a_wrong_short_form_is_named_and_the_search_goes_on_without_it(right, wrong, told):
    search, outcome = tuned(problem := one_box(SHORT_FORM.replace(right, wrong)))
    assert search.obstacle.startswith("`packed` failed") and told in search.obstacle
    assert (search.kind, outcome.best.length) == ("table", shortest(problem))


@slow
@pytest.mark.parametrize("workers", [1, 2])
def test_a_large_search_is_compiled_in_the_sandbox(search, workers):
    level = families()["toggle/1"]
    found = search(level.timeline, level.code.source, level.code.world, seconds=25, workers=workers)
    assert (found.tuned, found.untuned, found.workers) == ("table", "", workers)
    assert (len(found.plan), found.errors) == (level.shortest, ())


@slow
def test_the_learned_rules_are_compiled(search):
    rows = ["#" * 12, *["#" + "." * 10 + "#"] * 10, "#" * 12]
    rows[3], rows[8] = "#..b...b...#", "#..b...b.@.#"
    play = Play(World("#######", "#@....#", "#.b.b.#", "#..b..#", "#.....#", "#######"))
    play.wander(150)
    play.restart(World(*rows))
    wanted = [(2, 2), (11, 2), (2, 11), (11, 11)]
    goal = " and ".join(f"state[{x}, {y}] == {play.letter('b')!r}" for x, y in wanted)
    found = search(logged(play), goal=goal, seconds=25)
    assert (found.tuned, found.errors) == ("table", ())
    for action in found.plan:
        play.act(action)
    assert sorted(play.world.boxes) == sorted(wanted)


@slow
def test_a_search_with_pieces_held_still_is_compiled():
    problem = problem_at(text_level("push", PUSH_ON_BOARD, WALKING, ROOM))
    held = restricted(problem, holding(["@B"], problem.start))
    search, outcome = tuned(held)
    assert (search.kind, outcome.best.length) == ("table", shortest(held))
    assert problem.after(outcome.best.plan).all("C") == problem.start.all("C")


def test_a_small_search_is_not_compiled(search):
    level = families()["sokoban/small"]
    found = search(level.timeline, level.code.source, level.code.world)
    assert (found.tuned, found.untuned, found.shortest) == ("", "", True)
