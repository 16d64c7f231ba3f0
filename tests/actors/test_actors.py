"""The actors' own duties, without Ray."""

import asyncio

import pytest

from actors import messages as m
from actors.clients import RecorderClient, SandboxClient
from actors.environment import Environment
from actors.per_run import RunAddress
from actors.planner import Planner
from actors.pools import placement
from actors.recorder import Recorder
from arc_agent.call_limits import Budget
from arc_agent.permits import Reservation
from configs.schema import Limits, SandboxSettings
from events import types as e
from events.episode import Episode
from events.log import Log
from tests.kit.worlds import CORRIDOR, history
from tests.support.scripted import SCRIPTED, commit, write_calls
from worldmodel.host.requests import SearchRequest


def test_an_action_is_sent_only_once_its_request_is_on_disk(play, tmp_path, monkeypatch):
    handle, on_disk = Environment.handle, {}

    async def look_first(self, message):
        if isinstance(message, m.PlayAction):
            with Log(tmp_path / "run") as log:
                on_disk[message.request.step] = message.request in [r.event for r in log.read()]
        return await handle(self, message)

    monkeypatch.setattr(Environment, "handle", look_first)
    write_calls(commit("4*2", expect=[{"after": 1, "cells": [[17, 12, 9]]}]), commit("2"))
    play(model=SCRIPTED, games=["maze"], gate="checked")
    assert on_disk == dict.fromkeys(range(4), True)


def test_the_planner_is_sent_each_step_once_however_many_episodes_it_serves():
    planner, sent = Planner(SandboxSettings(warm=2)), []

    class Counting:
        async def send(self, message):
            sent.append(len(message.update.steps))
            return await planner.send(message)

    async def search_twice():
        steps = history(("4", 1), ("4", 2))
        episodes = [
            Episode(f"{n}", timeline=steps[:2], source=CORRIDOR, revision=1, loaded=True)
            for n in range(4)
        ]
        clients = [SandboxClient(episode, None, Counting()) for episode in episodes]
        first = [await client.search(SearchRequest()) for client in clients]
        for episode in episodes:
            episode.timeline.append(steps[2])
        second = [await client.search(SearchRequest()) for client in clients]
        await planner.send(m.Close())
        return [len(result.plan) for result in first + second]

    assert asyncio.run(search_twice()) == [4] * 4 + [3] * 4
    assert sent == [2] * 4 + [1] * 4


def test_a_new_recorder_knows_the_calls_in_flight_and_what_has_been_spent(tmp_path):
    budget = Budget.of([tmp_path], Limits(max_concurrent_calls=1, max_cost=1))

    async def across_a_restart():
        old, new = (RunAddress(Recorder([tmp_path], [budget]), tmp_path) for _ in range(2))
        client = RecorderClient(old)
        assert await client.request("a@1", 0, Reservation()) is None
        await client.journal("a@1", Episode("a@1"), []).record(e.ModelCallStarted())
        await old.send(m.Close())

        client = RecorderClient(new)
        waiting = asyncio.create_task(client.request("b@1", 0, Reservation()))
        journal = client.journal("a@1", Episode("a@1"), await client.read("a@1"))
        assert not (await asyncio.wait([waiting], timeout=0.05))[0]
        await journal.record(e.ModelReplied(model="any", output=(), cost=1.0))
        assert (await waiting).cause == "max_cost"
        await new.send(m.Close())

    asyncio.run(across_a_restart())


@pytest.mark.parametrize(
    ("cores", "games", "nodes"),
    [
        ({"a": 2}, 250, "a"),
        ({"a": 8}, 1, "a"),
        ({"a": 1, "b": 6}, 250, "abbb"),
        ({"a": 8, "b": 8}, 3, "aba"),
        ({"a": 64, "b": 64}, 250, "ab" * 32),
    ],
)
def test_a_pool_grows_with_the_cluster_and_never_past_the_games(cores, games, nodes):
    assert "".join(placement(cores, 2, games)) == nodes
