"""Whole games through the Ray actors, the real SDKs and the strict stand-ins.

One run serves every test here, because actors take seconds to start.
"""

import threading
from contextlib import suppress
from dataclasses import replace
from functools import partial

import psutil
import pytest

from actors.on_ray import on_ray
from arc_agent.providers.pricing import cost
from events.types import ConversationOpened, ModelCallFailed, ModelReplied
from events.values import Usage
from tests.models.players import NOTES, solver, spoiled
from tests.models.runs import fewest_actions, logged, play
from tests.models.stand_ins.script import Say
from tests.models.stand_ins.server import KEY, KEY_VARIABLE, StandIn

PLAYERS = {"maze": "anthropic", "push": "openai", "flip": "compatible"}
FAULTS = {
    "rate_limit": "transient",
    "overload": "transient",
    "overload_midstream": "transient",
    "ended_early": "transient",
    "dropped": "transient",
    "truncated": "truncated",
    "refusal": "refusal",
    "overflow": "overflow",
}


class FaultyRun:
    """Each game meets every fault, two handovers and then the death of its Deliberator."""

    def __init__(self, folder):
        self.folder = folder
        # After two sound replies comes a commit, which must not be played while it is spoiled.
        self.servers = {
            game: StandIn(provider, spoiled(partial(self._reply, game), None, None, *FAULTS))
            for game, provider in PLAYERS.items()
        }
        self._all_waiting = threading.Barrier(len(PLAYERS), self._kill_the_callers, timeout=120)
        self._interrupted = set()

    def play(self):
        profiles = {s.provider: s.profile(handover_tokens=15_000) for s in self.servers.values()}
        self.run = play(on_ray, self.folder, game_models=PLAYERS, profiles=profiles)

    def _reply(self, game, seen):
        # The refusal and the overflow each opened a conversation, and a handover each later one.
        conversations = sum(not earlier.replies for earlier in self.servers[game].seen)
        if conversations == 5 and seen.replies and game not in self._interrupted:
            self._interrupted.add(game)
            self._all_waiting.wait()
            return Say(fault="overload")  # Nobody is left to hear it, and nothing is billed.
        say = solver(game)(seen)
        # A long-winded commit fills the conversation, so each level has its own.
        return replace(say, reasoning="Hmm. " * 10_000) if "plan" in say.calls[0].arguments else say

    def _kill_the_callers(self):
        ports = {server.server_port for server in self.servers.values()}
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
                if any(link.raddr and link.raddr.port in ports for link in child.net_connections()):
                    child.kill()


@pytest.fixture(scope="module")
def faulty(shared_ray, tmp_path_factory):
    faulty = FaultyRun(tmp_path_factory.mktemp("faulty") / "run")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(KEY_VARIABLE, KEY)
        faulty.play()
    yield faulty
    for server in faulty.servers.values():
        server.stop()


@pytest.fixture(params=PLAYERS, ids=PLAYERS.get)
def game(request):
    return request.param


def events_of(faulty, game, kind):
    return logged(kind, faulty.run.find(game).stream, faulty.folder)


@pytest.mark.slow
def test_the_game_is_won_through_every_fault_with_no_wasted_action(faulty, game):
    episode = faulty.run.find(game)
    causes = [failure.cause for failure in events_of(faulty, game, ModelCallFailed)]

    assert (episode.ending.reason, episode.models) == ("won", [PLAYERS[game]])
    assert episode.steps == fewest_actions(episode)
    assert causes[:-1] == list(FAULTS.values())
    assert faulty.servers[game].seen[-1].images


@pytest.mark.slow
def test_no_request_is_rejected_after_handovers_and_a_restart(faulty, game):
    server = faulty.servers[game]
    assert "Deliberator actor died" in events_of(faulty, game, ModelCallFailed)[-1].detail
    assert len(events_of(faulty, game, ConversationOpened)) == 6
    assert NOTES in server.seen[-1].heard[0]
    assert server.rejections == []


@pytest.mark.slow
def test_every_call_is_in_the_log_and_in_the_cost(faulty, game):
    episode, server = faulty.run.find(game), faulty.servers[game]
    assert len(events_of(faulty, game, ModelReplied | ModelCallFailed)) == len(server.bodies)
    assert episode.usage == sum(server.reported, Usage())
    assert episode.usage.cache_read > 0
    failures = events_of(faulty, game, ModelCallFailed)
    unreported = sum((failure.unreported for failure in failures), Usage())
    assert failures[-1].unreported.cache_read > 0
    assert episode.cost == pytest.approx(cost(server.profile(), episode.usage + unreported))


@pytest.mark.slow
def test_no_key_is_in_the_runs_folder(faulty):
    files = [path for path in faulty.folder.rglob("*") if path.is_file()]
    assert files and not any(KEY.encode() in path.read_bytes() for path in files)
    assert KEY not in repr(logged(object, folder=faulty.folder))
