"""The MCP server, through the SDK's own client."""

import asyncio
import json

import pytest
from mcp import Client

from arc_schema.control.mcp_server import calls
from arc_schema.control.mcp_server.calls import STILL_RUNNING, Calls
from arc_schema.control.mcp_server.server import make_server
from events.run import read_run
from events.types import ToolAnswered, ToolCalled
from tests.kit.commands import logged, until

# The counter never repeats a state, so a search in this model runs until its time is up.
ENDLESS = """
def ground(grid, level):
    return 0
def step(state, action):
    return state + 1
def render(state):
    return [[-1] * 64] * 64
def is_goal(state):
    return False
"""


def connect(folder):
    return Client(make_server(Calls(folder, "game-1")), mode="legacy")


def text_of(result):
    return "\n".join(block.text for block in result.content if block.type == "text")


def sleep(seconds):
    return {"code": f"import time; time.sleep({seconds}); print('woke')"}


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(calls, "PROGRESS_SECONDS", 0.05)
    monkeypatch.setattr(calls, "ANSWER_SECONDS", 0.3)


def test_the_instructions_are_one_line_and_the_method_comes_with_the_first_result(live):
    async def play(folder):
        async with connect(folder) as client:
            results = [await client.call_tool("read_history", {}) for _ in "ab"]
            return client.instructions, *map(text_of, results)

    instructions, first, second = asyncio.run(play(live(append_system_prompt="Mind the gap.")))
    assert len(instructions) < 250 and "\n" not in instructions
    assert "world_model.py" in first and "Mind the gap." in first and "# Now" in first
    assert "Mind the gap." not in second


def test_tools_are_annotated_and_say_their_defaults_and_bounds_in_words(live):
    async def listed(folder):
        async with connect(folder) as client:
            return {tool.name: tool for tool in (await client.list_tools()).tools}

    tools = asyncio.run(listed(live()))
    assert [name for name in tools if tools[name].annotations.destructive_hint] == ["give_up"]
    assert tools["inspect"].annotations.read_only_hint
    assert not tools["commit_actions"].annotations.read_only_hint
    stated = [
        json.dumps(schema[key]) in schema["description"]
        for tool in tools.values()
        for schema in tool.input_schema["properties"].values()
        for key in ("default", "minimum", "maxItems", "minLength")
        if key in schema
    ]
    assert len(stated) > 5 and all(stated)


def test_a_server_that_starts_before_its_run_takes_up_the_runs_own_tools(live, tmp_path):
    async def play():
        changes = []

        async def note(message):
            changes.append(message.method)

        server = make_server(Calls(tmp_path / "run", "game-1"))
        async with Client(server, mode="legacy", message_handler=note) as client:
            before = (await client.list_tools()).tools
            assert "no run is live" in text_of(await client.call_tool("inspect", {}))
            live(planner=False)
            assert "Level 1 of 4" in text_of(await client.call_tool("inspect", {}))
            after = (await client.list_tools()).tools
        return {tool.name for tool in before} - {tool.name for tool in after}, changes

    gone, changes = asyncio.run(play())
    assert "run_bfs" in gone and changes == ["notifications/tools/list_changed"]


def test_a_client_of_the_newest_protocol_hears_that_the_tools_changed(live, tmp_path):
    async def play():
        server = make_server(Calls(tmp_path / "run", "game-1"))
        async with Client(server) as client, client.listen(tools_list_changed=True) as changes:
            await client.list_tools()
            live(planner=False)
            await client.call_tool("inspect", {})
            return await asyncio.wait_for(anext(aiter(changes)), 30)

    assert type(asyncio.run(play())).__name__ == "ToolsListChanged"


def test_a_search_does_not_hold_up_a_new_client_and_ends_when_its_caller_goes(live):
    folder = live(gate="checked")

    async def play():
        async with connect(folder) as client:
            await client.call_tool("write_code", {"source": ENDLESS})
            search = asyncio.create_task(client.call_tool("run_bfs", {"seconds": 300}))
            await asyncio.to_thread(until, lambda: read_run(folder).find("push").calls, 10)
            async with connect(folder) as second:
                assert (await second.list_tools()).tools and not search.done()
                search.cancel()
                return await asyncio.wait_for(second.call_tool("run_backtest", {}), 30)

    assert not asyncio.run(play()).is_error
    assert "search was cancelled" in logged(folder, ToolAnswered)[1].text


def test_a_long_call_reports_progress_answers_in_time_and_runs_once(live, impatient):
    folder, progress = live(), []

    async def note(seconds, total, message):
        progress.append(seconds)

    async def play():
        async with connect(folder) as client:
            texts = []
            while not texts or texts[-1] == STILL_RUNNING:
                result = await client.call_tool("run_python", sleep(1), progress_callback=note)
                texts.append(text_of(result))
            return texts

    texts = asyncio.run(play())
    assert len(texts) > 1 and texts[-1].startswith("woke") and progress
    assert len(logged(folder, ToolCalled)) == 1


def test_a_result_that_came_late_is_given_with_the_next_call(live, impatient):
    folder = live()

    async def play():
        async with Client(make_server(passing := Calls(folder, "game-1"))) as client:
            assert text_of(await client.call_tool("run_python", sleep(0.5))) == STILL_RUNNING
            await asyncio.wait(passing._overdue.values())
            return text_of(await client.call_tool("read_history", {}))

    assert "Its result follows.\nwoke" in asyncio.run(play())
