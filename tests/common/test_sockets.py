import asyncio
from pathlib import Path

import pytest
from pydantic import BaseModel

from arc_common.errors import BadInput, NotLive
from arc_common.sockets.client import ask, ask_async
from arc_common.sockets.server import listening, serving

LINK = Path("test.sock")


class Request(BaseModel):
    word: str


def test_a_request_gets_its_reply_or_its_refusal_and_a_caller_can_hang_up():
    async def main():
        waiting, left = asyncio.Event(), asyncio.Event()

        async def reply(request, hung_up):
            if request.word == "bad":
                raise BadInput("not that word")
            if request.word == "wait":
                waiting.set()
                await hung_up
                left.set()
            return {"word": request.word * 100_000}

        async with serving(listener, Request, reply):
            assert await ask_async(LINK, {"word": "é\n"}) == {"word": "é\n" * 100_000}
            for request, message in [({"word": "bad"}, "not that"), ({}, "word: Field required")]:
                with pytest.raises(BadInput, match=message):
                    await ask_async(LINK, request)
            asking = asyncio.create_task(ask_async(LINK, {"word": "wait"}))
            await waiting.wait()
            asking.cancel()
            await left.wait()

    with listening(LINK.name, linked_from=Path()) as listener:
        asyncio.run(asyncio.wait_for(main(), 30))
    assert not LINK.is_symlink()


def test_no_listener_a_silent_one_and_one_that_ends_are_told_apart():
    async def end_meanwhile():
        asking = asyncio.create_task(ask_async(LINK, {}))
        (await asyncio.to_thread(listener.accept))[0].close()
        await asking

    with pytest.raises(NotLive) as nobody:
        ask(LINK, {})
    with listening(LINK.name, linked_from=Path()) as listener:
        with pytest.raises(NotLive) as ended:
            asyncio.run(end_meanwhile())
        with pytest.raises(TimeoutError):
            ask(LINK, {}, seconds=0.01)
    assert (nobody.value.reached, ended.value.reached) == (False, True)
