"""A plan that the world model predicts to be fatal is refused once, and then played."""

import pytest

from events.actions import Action
from events.episode import Episode
from events.journal import Journal
from events.types import CommitRefused, ToolAnswered, ToolCalled
from events.values import Call
from tests.kit.runs import resume
from tests.kit.worlds import exact_model
from tests.support.scripted import code, commit, commit_plan, write_calls

EXACT = exact_model("maze")
# The first move to the right kills.
DEADLY = EXACT + "\ndef is_dead(state): return state.player == (3, 2)"
DEADLY_GOAL = DEADLY + "\nis_goal = is_dead"
STORE = "run_python", {"code": "store_plan('44')"}


@pytest.mark.parametrize(
    ("before", "call"),
    [
        ([code(DEADLY)], commit("4", "4")),
        ([code(DEADLY)], commit("4")),
        ([code(DEADLY)], commit("4", probe=True)),
        ([code(DEADLY + "\ndel is_goal"), STORE], commit_plan("p1")),
        ([code(DEADLY), commit("1", "4", first=1)], commit_plan("rest")),
        ([code(DEADLY_GOAL)], commit_plan("p1")),
        ([], ("write_code", {"source": DEADLY_GOAL, "commit": True})),
    ],
)
def test_a_fatal_plan_is_refused_once_however_it_is_sent(script, before, call):
    episode, (*_, refused, played) = script(*before, call, call)
    assert "move 1 of this plan is fatal" in refused.text and "Ran " not in refused.text
    assert "Ran 1 of" in played.text
    assert [step.action for step in episode.timeline].count(Action(4)) == 1


def test_a_warning_holds_for_its_own_plan_and_step(script):
    calls = commit("4"), commit("1", "4"), commit("1"), commit("4")
    episode, (_, *answers) = script(code(DEADLY), *calls)
    assert ["is fatal" in answer.text for answer in answers] == [True, True, False, True]
    assert episode.steps == 1


def test_the_warning_holds_after_a_resume(script, tmp_path):
    calls = code(DEADLY), commit("4")
    stopped, _ = script(*calls, limits={"max_failed_calls": 1})
    write_calls(*calls, commit("4"))
    resumed = resume(tmp_path / "run", [{"limits": {"max_failed_calls": 5}}]).find("maze")
    assert (stopped.steps, resumed.steps) == (0, 1)


def test_a_call_that_was_made_before_the_warning_does_not_count_as_its_answer():
    journal, plan = Journal("any", Episode("any"), None), (Action(4),)
    called = ToolCalled(call=Call(tool="commit_actions"), seen_step=0)
    refusal = CommitRefused(actions=plan), ToolAnswered(call_id="", tool="commit_actions", text="")
    journal.add(called, called, *refusal)
    assert not journal.state.was_warned_of(plan)
    journal.add(*refusal, called)
    assert journal.state.was_warned_of(plan)


def test_a_model_that_takes_the_present_for_dead_refuses_nothing(script):
    episode, _ = script(code(EXACT + "\ndef is_dead(state): return True"), commit("4"))
    assert episode.steps == 1


def test_a_dry_run_tells_of_a_goal_that_is_also_dead(script):
    _, answers = script(code(DEADLY_GOAL), commit("4", dry_run=True))
    assert "both goal and dead" in answers[1].text
