"""The control arm: it plays without a world model, and never reads a word about one."""

import json
import re
from typing import get_args

from arc_agent.policies import policy_of
from arc_agent.prompts import briefing
from arc_agent.prompts.system import system_prompt
from arc_agent.tools.registry import specifications, tools_under
from arc_schema.runs.replaying import replay
from configs.loading import load_config
from events.values import Policy
from tests.episodes.told import opening
from tests.kit.worlds import MAZE
from tests.support.scripted import code, commit, commit_plan

CONTROL = policy_of(load_config("no-world-model"))
OF_A_WORLD_MODEL = re.compile(
    r"model|predict|backtest|certif|search|simulat|\bmiss(es|ed)?\b|rival|theory|unknowns|"
    r"write_code|run_bfs|find_experiment|store_plan|is_goal|\bgate\b",
    re.IGNORECASE,
)


def test_the_control_shares_the_methods_words_on_the_score_and_the_game():
    method, control = system_prompt(Policy()), system_prompt(CONTROL)
    shared = [line for line in method.splitlines() if line and line in control]
    assert all(
        any(words in line for line in shared) for words in ("You are playing", "Colours: 0 white")
    )
    assert "A cleared level scores" in control
    assert set(tools_under(CONTROL)) == {
        *("write_notes", "commit_actions", "inspect", "read_history", "run_python")
    }


def test_a_queue_needs_no_gate_and_ends_only_at_a_level_up(script, tmp_path):
    episode, (answer,) = script(commit(*MAZE[0], "2", "2"), world_model=False)
    assert (episode.steps, episode.level) == (len(MAZE[0]), 1)
    assert "the level was cleared" in answer.text and answer.image
    assert replay(tmp_path / "run").ok


def test_builtin_plays_under_the_control(play):
    episode = play(games=["maze"], world_model=False, limits={"max_actions": 30}).find("maze")
    assert (episode.steps, episode.source, episode.ending.cause) == (30, None, "max_actions")


def test_nothing_that_the_control_can_see_has_a_word_of_a_world_model(script):
    views = get_args(tools_under(CONTROL)["inspect"].arguments.model_fields["view"].annotation)
    good = [
        commit("4", "4", "2", "1", "0", "4"),
        commit_plan("rest"),
        commit("3", *MAZE[0], first=3),
        commit_plan("rest"),
        *(("inspect", {"view": view}) for view in views),
        ("read_history", {}),
        ("write_notes", {"text": "Keys move."}),
        ("run_python", {"code": "objects(grid)[0], timeline[-1], find_lattice(grid)"}),
        *[commit("1*200")] * 2,
    ]
    bad = [
        ("nothing", {}),
        commit(),
        commit("9"),
        commit("1*100000"),
        commit_plan("p1"),
        commit("1", colour=3),
        ("inspect", {"view": "sideways"}),
        ("inspect", {"step": 9999}),
        ("write_notes", {"edits": [{"old": "absent", "new": ""}]}),
        ("run_python", {"code": "1 / 0"}),
        ("run_python", {"code": "objects(3)"}),
        ("run_python", {"code": "import os; os._exit(1)"}),
    ]
    episode, answers = script(
        *good[:-2], *bad, *good[-2:], world_model=False, escalation={"doubt_after_actions": 2}
    )
    told = [briefing.NUDGE, briefing.HANDOVER, *briefing.AFTER_FAILURE.values()]
    told += [system_prompt(CONTROL), json.dumps(specifications(CONTROL))]
    told += [opening(episode)[1].text, *(answer.text for answer in answers)]

    assert [answer.is_error for answer in answers[:-2]] == [False] * len(good[:-2]) + [True] * 12
    assert episode.level == 1 and any(briefing.DOUBT in text for text in told)
    assert [text for text in told if OF_A_WORLD_MODEL.search(text)] == []


def test_the_world_models_tools_and_views_are_refused(script):
    calls = code("def step(state, action): return state"), ("inspect", {"view": "code"})
    episode, answers = script(*calls, commit("1", expect=[{"after": 1}]), world_model=False)
    assert all(answer.is_error for answer in answers) and episode.source is None
