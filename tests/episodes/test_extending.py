"""A prompt, tools and modules of the user's own, from config."""

import sys
from hashlib import sha256
from pathlib import Path

import pytest

import arc_schema
from arc_agent.policies import policy_of
from arc_agent.prompts.system import system_prompt
from arc_agent.tools.user_tools import load_tool
from arc_common.errors import BadInput
from configs.loading import load_config
from events.values import Policy
from tests.episodes import told
from tests.support.manual import python_example

MORE_TOOLS = '''
@arc_schema.tool
async def inspect(episode, divisor: int):
    """Divide."""
    return len(episode.game.baselines) / divisor


def undecorated(episode): ...
'''


@pytest.fixture(autouse=True)
def my_tools(tmp_path, monkeypatch):
    (path := tmp_path / "my_tools.py").write_text(python_example("extending.md") + MORE_TOOLS)
    monkeypatch.syspath_prepend(tmp_path)
    yield path
    sys.modules.pop("my_tools", None)
    load_tool.cache_clear()


def test_the_manuals_tool_is_offered_checked_run_and_logged(script, my_tools):
    episode, (counted, refused, removed) = script(
        ("count_colours", {"most": 2}),
        ("count_colours", {"most": "many"}),
        ("run_bfs", {}),
        extra_tools=["my_tools:count_colours"],
        removed_tools=["run_bfs"],
    )
    opening, _ = told.opening(episode)

    assert counted.text.count("colour") == 2 and not counted.is_error
    assert "most: Input should be a valid integer" in refused.text
    assert "there is no tool 'run_bfs'" in removed.text
    assert "you do not have: run_bfs" in opening.system
    assert opening.tools[-1]["input_schema"]["properties"] == {
        "most": {"type": "integer", "default": 3}
    }
    (logged,) = episode.policy.extra_tools
    assert logged.version == f"sha256:{sha256(my_tools.read_bytes()).hexdigest()}"


def test_a_tool_may_replace_one_of_ours_sees_no_baselines_and_may_fail(script):
    calls = ("inspect", {"divisor": 0}), ("inspect", {"divisor": 1})
    _, answers = script(*calls, extra_tools=["my_tools:inspect"], removed_tools=["inspect"])
    assert [answer.text for answer in answers] == [
        "inspect: ZeroDivisionError: division by zero.",
        "0.0",
    ]


def test_added_modules_can_be_imported_and_their_neighbours_stay_unreadable(script, tmp_path):
    (tmp_path / "my_rules.py").write_text("ANSWER = 42")
    (tmp_path / "my_package").mkdir()
    (tmp_path / "my_package" / "__init__.py").write_text("")
    (tmp_path / "my_package" / "part.py").write_text("ANSWER = 43")
    source = "import my_rules\nUSE_BOARD = True\ndef step(board, action): return board"
    (tmp_path / "model.py").write_text(source)
    episode, (imported, unlisted, neighbour, _) = script(
        ("run_python", {"code": "from my_package import part; print(part.ANSWER)"}),
        ("run_python", {"code": "import my_tools"}),
        ("run_python", {"code": f"open({str(tmp_path / 'my_tools.py')!r})"}),
        ("write_code", {"source": source}),
        sandbox={"modules": ["my_rules", "my_package"]},
    )
    assert "43" in imported.text and episode.loaded
    assert "ModuleNotFoundError" in unlisted.text and "PermissionError" in neighbour.text
    assert arc_schema.backtest(tmp_path / "model.py", f"{tmp_path / 'run'}:maze").loaded


def test_a_prompt_is_read_beside_its_config_and_kept_as_text(tmp_path):
    (folder := tmp_path / "idea").mkdir()
    (folder / "p.txt").write_bytes("\ufeffWin $5.\r\nSoon.\r\n".encode())
    (folder / "a.toml").write_text('system_prompt = {file = "p.txt"}\nappend_system_prompt = "Go."')
    (folder / "b.toml").write_text('append_system_prompt = {file = "p.txt"}')

    assert system_prompt(policy_of(load_config(folder / "a.toml"))) == "Win $5.\nSoon.\nGo."
    appended = system_prompt(policy_of(load_config(folder / "b.toml")))
    assert appended == f"{system_prompt(Policy())}\nWin $5.\nSoon."


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"system_prompt": {"file": "nowhere.txt"}}, "system_prompt: nowhere.txt: No such file"),
        ({"system_prompt": {"path": "p.txt"}}, "must be text, or"),
        ({"extra_tools": ["my_tools:absent"]}, "cannot load 'my_tools:absent'"),
        ({"extra_tools": ["my_tools:undecorated"]}, "not a function under @arc_schema.tool"),
        ({"extra_tools": ["my_tools:inspect"]}, "already a tool called inspect"),
        ({"removed_tools": ["bfs"]}, "no tool is called 'bfs'"),
        ({"removed_tools": ["commit_actions"]}, "the only way to act"),
        ({"sandbox": {"modules": ["absent"]}}, "no module or package 'absent'"),
        ({"sandbox": {"modules": ["os.path"]}}, "top-level"),
        ({"sandbox": {"modules": ["arc_games"]}}, "part of the harness"),
    ],
)
def test_a_bad_addition_is_refused_before_the_run_begins(play, settings, cause):
    with pytest.raises(BadInput, match=cause):
        play(**settings)
    assert not Path("run").exists()


def test_a_function_that_cannot_be_a_tool_is_told_why():
    def silent(episode): ...

    def blind(step: int):
        """Look."""

    def untyped(episode, step):
        """Look."""

    for function, cause in [(silent, "docstring"), (blind, "`episode`"), (untyped, "with a type")]:
        with pytest.raises(TypeError, match=cause):
            arc_schema.tool(function)


def test_a_series_of_failed_calls_ends_with_the_last_error(script):
    episode, _ = script(("first", {}), ("second", {}), limits={"max_failed_calls": 2})
    assert episode.ending.detail.startswith("2 tool calls in a row failed")
    assert "there is no tool 'second'" in episode.ending.detail
