"""How a run shares its model calls under a deadline, and how it ends."""

import asyncio
import time
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import accumulate

import pytest

from arc_agent.call_limits import Budget, CallLimiter
from arc_agent.permits import Reservation, Shortfall
from configs.schema import Limits
from events import types as e
from events.folds.lifecycle import Lifecycle
from events.log import Row
from tests.kit import runs
from tests.models.players import MISS, dawdler
from tests.models.runs import FOLDER, logged, play_flip

SECONDS_PER_CALL = 10


def shared_out(monkeypatch, needs, seconds, can_yield=False):
    """Let games take turns at one slot on a made-up clock. `needs` has the calls for each level.

    Return each game's number of calls, and the time at which it was told that it gets no more.
    """
    clock, calls, told = [1000.0], Counter(), {}
    monkeypatch.setattr("arc_agent.call_limits.time", type("Clock", (), {"time": lambda: clock[0]}))
    limiter = CallLimiter([Budget.of([FOLDER], Limits(max_concurrent_calls=1))])

    async def play(game):
        totals = list(accumulate(needs[game]))
        while (level := sum(total <= calls[game] for total in totals)) < len(totals):
            asked = Reservation(0, None, 1000 + seconds, level, len(totals), can_yield)
            if shortfall := await limiter.request(FOLDER, game, calls[game], asked):
                assert shortfall == Shortfall("deadline")
                told[game] = clock[0] - 1000
                return
            for _ in range(3):
                await asyncio.sleep(0)
            clock[0] += SECONDS_PER_CALL
            calls[game] += 1
            reply = e.ModelReplied(model="m", output=())
            record = e.Record(game, calls[game], datetime.now(UTC), None, reply)
            limiter.observe(FOLDER, [Row.of(record)])

    async def play_all():
        await asyncio.gather(*map(play, needs))

    asyncio.run(play_all())
    return calls, told


NEEDS = {f"stuck{n}": [999] * 9 for n in range(6)} | {f"good{n}": [3] * 9 for n in range(2)}


def test_every_game_gets_a_turn_and_those_that_clear_levels_get_more(monkeypatch):
    calls, _ = shared_out(monkeypatch, NEEDS, seconds=705)
    assert sum(calls.values()) == 70
    assert all(1 <= calls[game] <= 4 for game in NEEDS if game.startswith("stuck"))
    assert min(calls["good0"], calls["good1"]) > 20


def test_a_game_that_will_get_no_more_calls_is_told_early_if_it_can_yield(monkeypatch):
    _, told = shared_out(monkeypatch, NEEDS, seconds=705, can_yield=True)
    assert max(time for game, time in told.items() if game.startswith("stuck")) < 500
    assert told["good0"] == told["good1"] == 700


def test_waiting_for_a_slot_is_not_an_episodes_own_time():
    start = datetime(2026, 1, 1, tzinfo=UTC)
    events = {
        0: e.NotesRevised(text=""),
        50: e.ModelCallStarted(waited=48),
        53: e.DoubtRaised(level=0),
    }
    records = [
        e.Record("a@1", version, start + timedelta(seconds=second), None, event)
        for version, (second, event) in enumerate(events.items(), 1)
    ]
    assert Lifecycle.of("a@1", records).seconds == 5


@pytest.fixture
def short_of_time(monkeypatch):
    """The third call is found not to fit."""
    answers = iter([True, True])
    monkeypatch.setattr("arc_agent.deadline.CallShares.fits", lambda *_: next(answers, False))


def test_builtin_uses_the_time_of_a_game_that_gets_no_more_calls(serve, short_of_time):
    server = serve("anthropic", dawdler(MISS))
    episode = play_flip(server, limits={"deadline": 3600, "max_actions": 5}).find("flip")
    assert (len(server.bodies), episode.models, episode.steps) == (2, ["first", "builtin"], 5)
    assert [swap.reason for swap in logged(e.ModelSwapped)] == ["deadline"]


def test_without_builtin_it_ends_with_no_fallback_and_a_resume_goes_on(serve, short_of_time):
    server = serve("anthropic", dawdler(MISS))
    limits = {"deadline": 3600, "builtin_when_idle": False, "max_actions": 5}
    (episode,) = play_flip(server, limits=limits, fallback={"model": "first"}).episodes.values()
    assert (episode.steps, episode.ending.cause) == (2, "deadline")
    assert runs.resume(FOLDER, model="builtin").episodes["flip-v1@1"].steps == 5


def test_the_deadline_cuts_a_call_that_does_not_end_and_counts_its_cost(serve, monkeypatch):
    loop_time = {}
    timeout = asyncio.timeout

    def remembered(delay):
        made = timeout(delay)
        if delay and delay > 3000:
            loop_time["end"] = asyncio.get_running_loop(), made
        return made

    def hang(seen):
        # The deadline is brought forward to this moment, so that the test does not wait for it.
        loop, made = loop_time["end"]
        loop.call_soon_threadsafe(made.reschedule, 0)
        time.sleep(1)
        return dawdler(MISS)(seen)

    monkeypatch.setattr(asyncio, "timeout", remembered)
    episode = play_flip(serve("anthropic", hang), limits={"deadline": 3600}).find("flip")
    assert (episode.steps, episode.ending.cause, episode.awaiting_reply) == (0, "deadline", False)
    assert episode.cost > 0
