"""The rate limit and the cookies are the run's, not a game's or an actor's."""

import asyncio
import threading
import time
from contextlib import suppress
from math import inf

import psutil
import pytest

from actors.on_ray import on_ray
from arc_games.arc.service.rate_limit import RateLimiter
from events.types import ServiceFailed
from tests.kit.kills import processes
from tests.service.players import FLIP, MAZE, PUSH, playback
from tests.service.runs import CONFIRMED, gaps, logged, notes
from tests.service.server import answer

SPACING = 0.05
PACED = {"requests_per_minute": 60 / SPACING}


def assert_paced(service):
    """All that follows the card's opening was sent after it, so delays only widen these gaps."""
    paths = [arrival.path for arrival in service.arrivals]
    opening, *rest = service.arrivals[paths.index("/api/scorecard/open") :]
    assert len(rest) > 10
    for turns, arrival in enumerate(rest):
        assert arrival.time - opening.time >= turns * SPACING


def test_the_rate_limit_holds_across_games(play, service):
    play(playback(flip=FLIP[:5], push=PUSH[:5], maze=MAZE[:5]), service=PACED)
    assert_paced(service)


def test_turns_do_not_bunch_up_after_a_stall_and_a_hold_delays_those_in_line():
    async def last_turn_after_stall():
        limiter = RateLimiter(60 / SPACING)
        turns = [asyncio.create_task(limiter.turn()) for _ in range(4)]
        await turns[0]
        time.sleep(4 * SPACING)
        waiting, stalled = sum(not turn.done() for turn in turns), time.monotonic()
        limiter.hold(2 * SPACING)
        await asyncio.gather(*turns)
        return waiting, time.monotonic() - stalled

    waiting, seconds = asyncio.run(last_turn_after_stall())
    assert waiting and seconds >= (2 + waiting - 1) * SPACING


def test_retry_after_is_obeyed(play, service):
    service.on_move(1, answer(429, **{"Retry-After": "1"}))
    play(playback(flip=FLIP[:1]))

    refused, repeated = (arrival.time for arrival in service.arrivals if arrival.is_move)
    assert repeated - refused >= 1


def test_a_request_whose_cookie_went_stale_on_the_way_is_sent_again(play, service):
    overtaken, held = threading.Event(), threading.Event()
    service.cookie_life = 3
    service.on_move(
        1, lambda arrival: held.set() or (overtaken.wait(30) and arrival.serve()), "flip"
    )
    service.on_move(1, lambda arrival: held.wait(30) and arrival.serve(), "push")
    service.on_move(6, lambda arrival: overtaken.set() or arrival.serve(), "push")
    run = play(playback(flip=FLIP[:3], push=PUSH[:6]))

    assert service.stale_cookies >= 1
    assert [episode.level for episode in run.episodes.values()] == [1, 1]
    assert CONFIRMED in notes()


@pytest.mark.slow
def test_two_games_an_actors_death_and_the_closing_all_go_through(play, service, shared_ray):
    callers, flips_actors = set(), []

    def caller(arrival):
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
                if any(link.laddr.port == arrival.port for link in child.net_connections("tcp")):
                    callers.add(child.pid)
                    return child
        raise AssertionError("no actor of ours sent this request")

    def serve_and_kill_once(arrival):
        response = arrival.serve()
        if response.status_code == 200:
            flips_actors.append(caller(arrival))
            if len(flips_actors) == 1:
                flips_actors[0].kill()
        return response

    service.cookie_life = 3
    service.on_move(1, serve_and_kill_once, "flip", times=inf)
    service.on_move(1, lambda arrival: caller(arrival) and arrival.serve(), "push")
    scripts = playback(flip=FLIP[:3], push=PUSH[:12])
    run = play(scripts, hosting=on_ray, service=PACED, limits={"max_retries": 8})

    # One Environment is the gateway for both games, and then its successor.
    assert len(callers) == 2
    assert "the Environment actor died" in [failure.body for failure in logged(ServiceFailed)]
    assert gaps(run.find("flip")) == [(1, "applied")]
    assert [service.plays(game)[0].actions for game in ("flip", "push")] == [3, 12]
    assert CONFIRMED in notes()
    assert_paced(service)


@pytest.mark.parametrize("mode", ["competition"])
@pytest.mark.slow
def test_a_frame_is_not_lost_with_the_deliberator_that_asked_for_it(play, service, shared_ray):
    def kill_and_serve(arrival):
        for deliberator in processes(psutil.Process(), "Deliberator"):
            deliberator.kill()
        return arrival.serve()

    service.on_move(2, kill_and_serve)
    episode = play(playback(flip=FLIP[:3]), hosting=on_ray).find("flip")

    assert (episode.level, gaps(episode), service.moves()) == (1, [], FLIP[:3])
    assert CONFIRMED in notes()
