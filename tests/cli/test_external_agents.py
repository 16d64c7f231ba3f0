"""One live run of the real command, on Ray, played through the shell and through MCP."""

import asyncio
import json
import os
import signal
import socket
import stat
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from arc_schema.control import tool_client
from arc_schema.runs.replaying import replay
from events.run import read_run
from tests.kit.commands import COMMAND, command, environment, in_background, is_gone, until
from tests.kit.kills import processes
from tests.kit.solutions import SOLUTIONS
from tests.kit.worlds import MAZE, exact_model

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    folder = tmp_path_factory.mktemp("live") / ("a long name " * 10)
    with in_background("run", "--mode", "offline", "-m", "external", "-o", folder) as driver:
        until((folder / "tools.sock").exists)
        yield folder, driver


def test_a_level_is_played_from_the_shell(live):
    def tool(*arguments, stdin=None):
        return command("tool", live[0], "push", *arguments, stdin=stdin)

    page = tool().stdout
    assert "## commit_actions" in page and "Level 1 of 4" in page
    assert "Untested" in tool("write_code", "--stdin", "source", stdin=exact_model("push")).stdout
    edits = json.dumps([{"old": "def is_goal", "new": "def  is_goal"}])
    assert "Revision 2 saved" in tool("write_code", "--stdin", "edits", stdin=edits).stdout
    assert "Plan p1: 6 actions" in tool("run_bfs").stdout
    cleared = tool("commit_actions", "-", stdin='{"plan": "p1"}').stdout
    image = Path(cleared.rpartition("The frame as an image: ")[2].strip())
    assert "cleared level 1" in cleared and image.read_bytes().startswith(b"\x89PNG")
    assert tool("commit_actions", '{"actions": ["0"]}').returncode == 2
    assert tool("run_python", '{"code": "1 / 0"}').returncode == 1
    assert "not usable JSON" in tool("inspect", "{view}").stderr
    assert "unknown game" in command("tool", live[0], "chess").stderr


def test_a_level_is_played_over_mcp_and_concurrent_commits_do_not_both_run(live):
    arguments = [*COMMAND[1:], "mcp", str(live[0]), "flip"]
    server = StdioServerParameters(command=COMMAND[0], args=arguments, env=environment())

    async def play():
        async with Client(server) as client:
            assert len((await client.list_tools()).tools) == 10
            assert "world_model.py" in (await client.get_prompt("play")).messages[0].content.text
            await client.call_tool("write_code", {"source": exact_model("flip")})
            # The script holds the episode until both commits are waiting behind it.
            held = asyncio.create_task(
                client.call_tool("run_python", {"code": "import time; time.sleep(2)"})
            )
            await asyncio.sleep(0.3)
            commit = {"actions": SOLUTIONS["flip-v1"][0]}
            return await asyncio.gather(
                held, *(client.call_tool("commit_actions", commit) for _ in "ab")
            )

    played, refused = sorted(asyncio.run(play())[1:], key=lambda result: result.is_error)
    assert (
        "cleared level 1" in played.content[0].text and played.content[1].mime_type == "image/png"
    )
    assert "another commit has moved the game" in refused.content[0].text
    assert read_run(live[0]).find("flip").steps == 3


def test_a_caller_that_hangs_up_does_not_cut_its_commit_short(live):
    folder, _ = live
    command("tool", folder, "maze", "write_code", json.dumps({"source": exact_model("maze")}))
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str((folder / "tools.sock").resolve()))
        request = tool_client.request("maze", "commit_actions", {"actions": MAZE[0]})
        connection.sendall(json.dumps(request).encode() + b"\n")
        until(lambda: read_run(folder).find("maze").steps)
    until(lambda: read_run(folder).find("maze").level == 1)
    assert "Step 27." in command("tool", folder, "maze").stdout


def test_a_call_is_answered_even_if_its_deliberator_dies_while_it_runs(live):
    folder, driver = live
    command("tool", folder, "push", "run_python", '{"code": "kept = 1"}')
    script = json.dumps({"code": "import time; time.sleep(1); print('survived')"})
    with in_background("tool", folder, "push", "run_python", script) as caller:
        until(lambda: read_run(folder).find("push").calls)
        for deliberator in processes(driver, "Deliberator"):
            deliberator.kill()
        fresh = "The interpreter is fresh: the variables of earlier calls are gone."
        assert (caller.stdout.read(), caller.wait()) == (f"{fresh}\nsurvived\n", 0)
    assert "Level 2 of 4" in command("tool", folder, "push").stdout


def test_only_its_user_can_open_the_socket_and_a_second_driver_is_refused(live):
    assert stat.S_IMODE((live[0] / "tools.sock").resolve().parent.stat().st_mode) == 0o700
    second = command("resume", live[0])
    assert second.returncode == 2 and "another driver" in second.stderr


def test_ctrl_c_ends_the_run_in_order_and_ray_is_gone(live):
    folder, driver = live
    command("tool", folder, "push")
    family = driver.children(recursive=True)
    assert any("raylet" in member.name() for member in family)
    os.killpg(driver.pid, signal.SIGINT)
    assert "cannot confine" in driver.stdout.read() and driver.wait() == 130
    until(lambda: all(map(is_gone, family)), 20)
    checked = replay(folder)
    assert checked.ok and {ep.ending.reason for ep in checked.run.episodes.values()} == {
        "cancelled"
    }
    assert "arc-schema resume" in command("tool", folder, "push").stderr
