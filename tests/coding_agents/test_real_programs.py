"""The makers' own programs, with a private home, a dummy key and no network but loopback."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from arc_agent.tools.registry import all_tools
from arc_schema.runs.replaying import replay
from events.run import read_run
from events.types import ModelCallFailed, ModelReplied
from events.values import Usage
from tests.coding_agents.model_server import CACHED, INPUT, OUTPUT
from tests.coding_agents.real_run import REPLIES, RUN
from tests.kit.commands import logged
from tests.kit.worlds import ROOT

pytestmark = pytest.mark.slow
ISOLATED = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
# None of these runs a command, reads a file or reaches the web. `exec` is JavaScript in isolation.
HARMLESS = {
    *("DeferredToolPlaceholder", "exec", "wait"),
    *("request_user_input_async", "send_message_to_user_async"),
}


def offered_tools(request):
    spaces = [space for item in request.get("input", []) for space in item.get("tools", [])]
    tools = request.get("tools") or [tool for space in spaces for tool in space["tools"]]
    return {tool["name"].removeprefix("mcp__arc__") for tool in tools}


@pytest.fixture(params=["claude-code", "codex"])
def real(request, tmp_path):
    """real(case) runs a case of real_run.py, and gives the episode and what the model saw."""
    if not shutil.which(program := request.param.removesuffix("-code")):
        pytest.skip(f"{program} is not installed")
    if not shutil.which("unshare") or subprocess.run([*ISOLATED, "true"]).returncode:
        pytest.skip("no network namespace can be made here")
    (home := tmp_path / "home").mkdir()
    variables = {"HOME": str(home), "PATH": os.environ["PATH"], "PYTHONPATH": str(ROOT)}

    def real(case):
        command = [sys.executable, "-m", "tests.coding_agents.real_run", request.param, case]
        subprocess.run([*ISOLATED, *command], env=variables, check=True, timeout=300)
        seen = json.loads((tmp_path / "model.json").read_text())
        assert offered_tools(seen["requests"][0]) - HARMLESS - {"give_up"} == set(all_tools())
        return read_run(RUN).find("push"), seen

    return real


def test_it_wins_on_ray_through_an_early_stop_and_a_usage_limit(real):
    episode, seen = real("win")
    requests, paid = seen["requests"], len(REPLIES["win"]) - 1
    replies, last = logged(RUN, ModelReplied), json.dumps(requests[-1])

    assert episode.won and replay(RUN).ok
    assert episode.usage == Usage(
        input=INPUT * paid, cache_read=CACHED * paid, output=OUTPUT * paid
    )
    assert (replies[4].text, replies[4].reasoning) == ("That will do.", "Let me think.")
    assert [failure.cause for failure in logged(RUN, ModelCallFailed)] == ["quota"]
    assert requests[8]["received"] >= seen["resets_at"]
    assert "That will do." in last and "world_model.py" in json.dumps(requests[0])
    assert "push-run" not in last and "push-v1" not in last


def test_a_rejected_key_ends_the_game_before_any_action(real):
    episode, _ = real("bad key")
    assert (episode.ending.cause, episode.steps) == ("player_failed", 0)
    assert "Invalid API key" in episode.ending.detail and len(episode.failures) == 1


def test_the_launch_line_of_the_manual_plays_a_level(real):
    episode, _ = real("manual")
    assert episode.level == 1


@pytest.mark.parametrize("real", ["codex"], indirect=True)
def test_a_patch_cannot_even_find_the_users_files(real, tmp_path):
    (own := tmp_path / "own.txt").write_text("a\n")
    _, seen = real("patch")
    assert "No such file" in json.dumps(seen["requests"][1]) and own.read_text() == "a\n"
