"""Steered searches, searches in the background and poor plans, as a player meets them."""

import asyncio

import psutil
import pytest

import arc_schema
from actors.messages import Close, Release, RunSearch
from actors.planner import Planner
from arc_agent.players.protocol import Player
from arc_agent.text.searches import PACKED_FORM
from arc_common.errors import BadInput
from arc_schema.runs.replaying import replay
from configs.schema import SandboxSettings
from events.log import Log, LogWriter
from events.types import ToolAnswered
from tests.kit import runs
from tests.kit.commands import command, logged, until
from tests.kit.worlds import MAZE, exact_model, history
from tests.support.scripted import SCRIPTED, commit, commit_plan, search, write_calls
from worldmodel.host.history import HistoryUpdate
from worldmodel.host.requests import SearchRequest

EXACT = exact_model("maze")
# No state repeats, so a search for NEVER ends only at its limit.
ENDLESS = EXACT.replace("moves_left=max(", "budget=state.budget + 1, moves_left=1 + max(")
NEVER = {"goal": "state.budget < 0", "method": "bfs", "seconds": 300}
NOTE = "write_notes", {"append": "Thinking."}
NEAR = "state.player == (3, 2)"


def quiet(source):
    return "write_code", {"source": source, "no_search": True}


@pytest.fixture
def reporting(monkeypatch):
    """reporting(**fields) adds those to the report of every real search."""

    def reporting(**fields):
        search = Planner._search

        async def amended(*arguments):
            result = await search(*arguments)
            return result.model_copy(update=fields) if hasattr(result, "outcome") else result

        monkeypatch.setattr(Planner, "_search", amended)

    return reporting


def test_the_plan_up_to_a_failed_leg_is_stored_and_a_search_goes_on_from_it(script):
    failing = search(subgoals=[NEAR], goal="False")
    calls = search(after="p9"), search(after="p1"), commit_plan("latest", no_search=True)
    episode, (written, failed, unknown, found, played) = script(quiet(EXACT), failing, *calls)
    assert "Plan" not in written.text and "there is no plan 'p9'" in unknown.text
    assert "Plan p1 reaches subgoal 1 in 1 actions: 4\nLeg 2 of 2, to the final" in failed.text
    assert f"{len(MAZE[0])} actions, not known to be shortest" in found.text
    assert episode.level == 1 and "Plan" not in played.text


@pytest.mark.slow
def test_subgoals_take_the_short_forms_on_the_learned_rules(room):
    steered = search(subgoals=["reach [5,1]"], goal="reach G", movable=["@"])
    episode, answers = room(
        "hall",
        commit("right*3", "left"),
        search(subgoals=["reach G"]),
        steered,
        commit_plan("latest"),
    )
    assert "give the last subgoal as `goal`" in answers[1].text
    assert ": right*5\n" in answers[2].text and episode.won
    assert episode.searches[-1].report.subgoals_reached == 1


def test_a_plan_that_is_still_improving_is_told_so_and_not_played_unasked(script, reporting):
    reporting(improving=True, shortest=False, stopped="time")
    both = "write_code", {"commit": True, "no_search": True}
    episode, (answer, refused) = script(("write_code", {"source": EXACT, "commit": True}), both)
    assert "Let run_bfs go on" in answer.text and "Nothing was played" in answer.text
    assert episode.steps == 0 and refused.refused


@pytest.mark.slow
def test_a_search_that_a_limit_cuts_short_is_improving(script):
    far = search(goal="state.budget > 80 and state.player == (3, 2)", max_edges=3000)
    episode, answers = script(quiet(ENDLESS), far)
    assert episode.searches[0].report.improving and "still improving" in answers[1].text


@pytest.mark.parametrize("small", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_the_packed_form_is_offered_once_a_level(script, reporting, monkeypatch, small):
    policy = Player.policy
    monkeypatch.setattr(
        Player, "policy", lambda *it: policy(*it).model_copy(update={"small": small})
    )
    reporting(untuned="the state has no sets of cells")
    short = search(max_edges=5)
    next_level = commit(*MAZE[0], no_search=True)
    _, answers = script(short, quiet(EXACT), short, short, next_level, short)
    why = "not compiled, as the state has no sets of cells."
    assert [n for n, answer in enumerate(answers) if why in answer.text] == [2, 3, 5]
    assert [n for n, a in enumerate(answers) if PACKED_FORM in a.text] == ([] if small else [2, 5])


def test_other_tools_work_beside_a_search_and_a_step_or_a_program_cancels_it(script, tmp_path):
    waiting = search(**NEVER, background=True)
    episode, answers = script(
        *(quiet(ENDLESS), waiting, ("run_python", {"code": "6 * 7"}), search(goal=NEAR)),
        *(commit("4"), waiting, quiet(ENDLESS + "\n"), waiting),
    )
    assert "runs in the background for up to 300 s" in answers[1].text
    assert answers[2].text == "42" and answers[3].text.startswith("Plan p1: 1 actions")
    assert answers[4].text.endswith("cancelled, as an action was played.")
    assert answers[6].text.endswith("cancelled, as the model changed.")
    assert [answer.searching for answer in answers] == [0, 1, 1, 1, 0, 1, 0, 1]
    assert len(episode.searches) == 1 and replay(tmp_path / "run").ok


@pytest.mark.slow
def test_the_same_call_collects_a_result_within_the_limit_of_the_run(script):
    waiting = search(background=True, seconds=1000)
    episode, answers = script(quiet(EXACT), waiting, waiting, commit_plan("latest", no_search=True))
    assert "for up to 300 s" in answers[1].text and answers[2].text.startswith("Plan p1: 27")
    assert episode.level == 1 and len(episode.searches) == 1


@pytest.mark.slow
def test_a_result_comes_with_a_later_reply_under_an_id_of_its_own(script):
    slow = "run_python", {"code": "import time; time.sleep(4); store_plan([1])"}
    episode, answers = script(quiet(EXACT), search(background=True), slow, NOTE, commit_plan("p2"))
    assert "Plan p1, 1 actions" in answers[2].text and "ended.\nPlan p2: 27" in answers[2].text
    assert "background" not in answers[3].text and episode.level == 1


@pytest.mark.slow
def test_a_new_search_in_the_background_takes_the_place_of_the_old(script):
    near = search(goal=NEAR, background=True)
    _, answers = script(quiet(ENDLESS), search(**NEVER, background=True), near, near)
    assert "another takes its place.\nThe search runs" in answers[2].text
    assert answers[3].text.startswith("Plan p1: 1 actions")


@pytest.mark.slow
def test_nothing_runs_on_after_the_episode_and_a_resume_tells_of_the_loss(
    script, tmp_path, monkeypatch
):
    # The pool would end whatever the episode had left.
    monkeypatch.setattr("actors.pools.SharedActors.close_sandboxes", lambda _: asyncio.sleep(0))
    script(quiet(EXACT), NOTE)
    before = set(psutil.Process().children(recursive=True))
    calls = quiet(ENDLESS), search(**NEVER, background=True), search(goal=NEAR), NOTE, NOTE
    script(*calls, folder="whole")
    until(lambda: set(psutil.Process().children(recursive=True)) <= before, 20)

    with Log(tmp_path / "whole") as log:
        records = list(log.read())
    cut = [n for n, record in enumerate(records) if record.event.kind == "tool_answered"][2]
    (tmp_path / "cut").mkdir()
    with LogWriter(tmp_path / "cut") as log:
        log.append(records[: cut + 1])
    runs.resume(tmp_path / "cut")
    *_, first, second = logged(tmp_path / "cut", ToolAnswered)
    assert "lost when the run was interrupted" in first.text and "lost" not in second.text


@pytest.mark.slow
def test_a_search_in_the_background_on_ray(tmp_path):
    waiting, near = search(**NEVER, background=True), search(goal=NEAR, background=True)
    write_calls(quiet(ENDLESS), near, near, waiting, search(goal=NEAR), commit("4"), waiting)
    command("run", "-g", "maze", "-m", SCRIPTED, "-o", tmp_path / "run")
    answers = logged(tmp_path / "run", ToolAnswered)
    assert answers[2].text.startswith("Plan p1") and answers[4].text.startswith("Plan p1")
    assert "cancelled" in answers[5].text


def test_a_search_that_waits_for_memory_can_be_stopped():
    async def stopped():
        planner = Planner(SandboxSettings())
        planner._room = asyncio.Semaphore(0)
        message = RunSearch(HistoryUpdate("waiting", 1, "", 0, history()), SearchRequest())
        waiting = asyncio.create_task(planner.send(message))
        await asyncio.sleep(0)
        await planner.send(Release("waiting"))
        await planner.send(Close())
        return await waiting

    assert asyncio.run(stopped()).outcome == "error"


@pytest.mark.slow
def test_the_plan_command_is_steered(script, tmp_path):
    script()
    (tmp_path / "maze.py").write_text(EXACT)
    named = "maze.py", f"{tmp_path / 'run'}:maze"
    with pytest.raises(BadInput, match="subgoals must be a list"):
        arc_schema.plan(*named, subgoals=NEAR)
    movable = "--movable", "player", "--movable", "moves_left"
    done = command("plan", *named, "--goal", "False", "--subgoal", NEAR, *movable)
    assert done.returncode == 1 and "Plan reaches subgoal 1 in 1 actions" in done.stdout
