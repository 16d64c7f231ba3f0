import asyncio
from contextlib import suppress

import pytest

from arc_schema.control.tool_client import call, call_async, request
from events.types import ToolAnswered, ToolCalled
from tests.episodes.test_steering import ENDLESS, NEVER, NOTE, quiet
from tests.kit.commands import logged, until


@pytest.mark.slow
def test_a_caller_that_hangs_up_ends_only_the_search_that_it_waited_for(live):
    folder = live(games=["maze"])

    async def hang_up(arguments):
        made = len(logged(folder, ToolCalled))
        calling = asyncio.create_task(call_async(folder, request("maze", "run_bfs", arguments)))
        await asyncio.to_thread(until, lambda: len(logged(folder, ToolCalled)) > made)
        calling.cancel()
        with suppress(asyncio.CancelledError):
            await calling

    call(folder, request("maze", *quiet(ENDLESS)))
    call(folder, request("maze", "run_bfs", NEVER | {"background": True}))
    for arguments in (NEVER | {"goal": "state.budget < -1"}, NEVER):
        asyncio.run(hang_up(arguments))
        call(folder, request("maze", *NOTE))
    answers = logged(folder, ToolAnswered)
    assert [answer.searching for answer in answers] == [0, 1, 1, 1, 0, 0]
    assert all("as its caller had gone" in answers[n].text for n in (2, 4))
