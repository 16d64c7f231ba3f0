"""No call starts unless the limits on cost cover the most that it can cost."""

import asyncio
from collections import Counter
from datetime import UTC, datetime

import pytest

from arc_agent.call_limits import Budget, CallLimiter
from arc_agent.permits import Reservation, Shortfall
from configs.schema import Limits
from events.log import Row
from events.types import ModelCallStarted, ModelReplied, Record
from tests.models.players import MISS, dawdler
from tests.models.runs import FOLDER, logged, play, play_flip
from tests.models.stand_ins.server import OUTPUT_TOKENS


def at(dollars):
    """Return the fields of a profile whose calls cost this much, and could cost hardly more."""
    price = {"input": 0, "output": dollars * 1e6 / OUTPUT_TOKENS}
    return {"price": price, "max_output_tokens": OUTPUT_TOKENS + 1}


def test_a_limit_that_covers_no_call_starts_none(serve):
    server = serve("anthropic", dawdler(MISS))
    run = play(model="m", profiles={"m": server.profile()}, limits={"max_cost": 0.01})
    assert (server.bodies, run.cost) == ([], 0)
    for episode in run.episodes.values():
        assert episode.ending.cause == "max_cost"
        assert "leaves $0.01, and the next call could cost $" in episode.ending.detail


def test_games_at_once_stay_under_the_limit_together(serve):
    server = serve("anthropic", dawdler(MISS))
    run = play(model="m", profiles={"m": server.profile(**at(1))}, limits={"max_cost": 4.5})
    assert (len(run.episodes), run.cost) == (3, pytest.approx(4))


def test_what_is_reserved_covers_what_is_billed(serve, provider):
    server = serve(provider, dawdler(MISS))
    play_flip(server, {"max_output_tokens": OUTPUT_TOKENS + 1}, limits={"max_actions": 4})
    calls = list(zip(logged(ModelCallStarted), logged(ModelReplied), strict=True))
    assert len(calls) == 4 and all(0 < reply.cost <= call.reserved for call, reply in calls)


def test_a_game_may_cost_100_dollars_over_all_attempts_unless_a_limit_is_given(serve):
    server = serve("anthropic", dawdler(MISS))
    run = play_flip(server, at(30), fallback={"model": "first"})
    assert run.cost == pytest.approx(90)
    assert {episode.ending.cause for episode in run.episodes.values()} == {"max_cost_per_game"}
    for name in ("max_cost", "max_cost_per_game"):
        run = play_flip(server, at(30), folder=FOLDER.with_name(name), limits={name: 130})
        assert (run.cost, run.find("flip").ending.cause) == (pytest.approx(120), name)


@pytest.mark.parametrize(
    ("price", "waves"), [(3, ["abc", "de"]), (None, ["a", "bc", "de"])], ids=["stated", "unknown"]
)
def test_calls_wait_for_those_in_flight_that_may_need_the_money(price, waves):
    limiter, versions = CallLimiter([Budget.of([FOLDER], Limits(max_cost=10))]), Counter()

    def charge(stream):
        versions[stream] += 1
        reply = ModelReplied(model="m", output=(), cost=3)
        record = Record(stream, versions[stream], datetime.now(UTC), None, reply)
        limiter.observe(FOLDER, [Row.of(record)])

    async def spend():
        asked = {
            stream: asyncio.create_task(limiter.request(FOLDER, stream, 0, Reservation(price)))
            for stream in "abcde"
        }
        answered = []
        while asked:
            await asyncio.sleep(0.01)
            done = {name: asked.pop(name).result() for name in [*asked] if asked[name].done()}
            answered.append("".join(done))
            for stream in (stream for stream, shortfall in done.items() if not shortfall):
                charge(stream)
        return answered, set(done.values())

    assert asyncio.run(spend()) == (waves, {Shortfall("max_cost", 1, 3)})
