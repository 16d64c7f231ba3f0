import json
import subprocess
import sys

import pytest

from tests.kit.worlds import exact_model
from tests.support.scripted import SCRIPTED, commit, write_calls


@pytest.fixture
def history(play, tmp_path):
    write_calls(commit("4"), commit("4"), commit("2"))
    play(model=SCRIPTED, games=["maze"])
    (tmp_path / "model.py").write_text(exact_model("maze"))
    return "run:maze"


def test_backtest_and_plan_as_json(cli, history, tmp_path):
    status, out, _ = cli("backtest", "model.py", history, "--json")
    fields = {"certified": True, "checked": 3, "exact": 3, "claimed": 1, "mismatches": []}
    assert status == 0 and fields.items() <= json.loads(out).items()
    status, out, _ = cli("plan", "model.py", history, "--at", 1, "--workers", 1, "--json")
    found = json.loads(out)
    assert (status, found["outcome"], len(found["plan"]), found["shortest"]) == (
        0,
        "found",
        26,
        True,
    )
    assert {"edges", "states", "seconds", "untested"} <= found.keys()
    (tmp_path / "model.py").write_text(exact_model("maze").replace("2: (0, 1)", "2: (0, 0)"))
    status, out, _ = cli("backtest", "model.py", history, "--json")
    assert (status, [miss["step"] for miss in json.loads(out)["mismatches"]]) == (1, [3])
    assert cli("plan", "model.py", history)[0] == 1


def test_a_model_as_an_editor_on_windows_saves_it(cli, history, tmp_path):
    (tmp_path / "model.py").write_text(exact_model("maze"), "utf-8-sig", newline="\r\n")
    assert cli("backtest", "model.py", history)[:2] == (
        0,
        "Certified: 3 of 3 steps exact, 100% of the changed cells claimed.\n",
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run -g chess", "unknown game 'chess'"),
        ("run -o run", "already holds a run"),
        ("run -c model.py", "not TOML"),
        ("run --max-actions 0", "max_actions"),
        ("run --ray-address ray://somewhere", "write HOST:PORT"),
        ("resume nowhere", "not a run"),
        ("backtest absent.py run:maze", "absent.py"),
        ("backtest calls.json run:maze", "must define the function step"),
        ("backtest model.py run", "RUN:GAME"),
        ("plan model.py run:maze --at 9", "no step 9"),
    ],
)
def test_bad_input_is_one_line_and_status_2(cli, history, arguments, cause):
    status, out, err = cli(*arguments.split())
    assert (status, out) == (2, "") and cause in err and err.count("\n") == 1


def test_an_error_does_not_send_control_characters_to_the_terminal(cli):
    assert cli("resume", "gone\x1b[2J")[2].startswith("error: gone\\u001b[2J: not a run")


def test_games_and_replay(cli, history):
    assert "maze-v1  4 levels, reference baseline" in cli("games")[1]
    status, out, _ = cli("replay", "run")
    assert status == 0 and "1 episodes replayed to the same frames" in out


def test_doctor_checks_everything_and_fails_on_a_missing_key(cli, shared_ray):
    status, out, _ = cli("doctor", "-m", "anthropic:any")
    assert status == 1
    assert [line.split(":")[0].split() for line in out.splitlines()] == [
        *(["ok", "games"], ["ok", "keys"], ["FAILED", "models"], ["ok", "sandbox"], ["ok", "Ray"])
    ]


def test_tool_imports_nothing_slow_and_replay_no_ray(history):
    code = """
import sys, arc_schema.__main__, arc_schema.cli.tool
assert not {"pydantic", "numpy", "typer"} & sys.modules.keys()
assert arc_schema.replay("run").ok and arc_schema.score("run").games and "ray" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
