"""A scorecard outlives a model's outage. Time is simulated: a failed call takes two minutes."""

import threading
from datetime import timedelta

import pytest

from arc_schema.reports.scores import score
from arc_schema.runs import card_keeper
from events.types import CardIdle
from tests.kit.solutions import SOLUTIONS
from tests.models.players import MISS, dawdler
from tests.models.stand_ins.script import Say, use
from tests.models.stand_ins.server import KEY, KEY_VARIABLE, StandIn
from tests.service.players import FLIP, MAZE, PUSH
from tests.service.runs import CONFIRMED, FOLDER, STILL_OPEN, logged, notes, resume
from tests.service.server import answer

TWO_MOVES = [FLIP[:1], FLIP[1:2]]


class Clock:
    """Moves time for the service and for the card's keeper, and lets the keeper see each move."""

    def __init__(self, service, monkeypatch):
        self.minutes, self._service = 0, service
        self._checked, self._checks = threading.Condition(), 0
        check = card_keeper.CardKeeper.check

        async def counted(keeper):
            await check(keeper)
            with self._checked:
                self._checks += 1
                self._checked.notify_all()

        monkeypatch.setattr(card_keeper, "monotonic", lambda: self.minutes * 60)
        monkeypatch.setattr(card_keeper, "_POLLS_PER_LIFETIME", 45_000)
        monkeypatch.setattr(card_keeper.CardKeeper, "check", counted)

    def pass_two_minutes(self):
        with self._checked:
            enough = self._checks + 2
            assert self._checked.wait_for(lambda: self._checks >= enough, timeout=60)
        self.minutes += 2
        self._service.age_cards(timedelta(minutes=2))


@pytest.fixture
def clock(service, monkeypatch):
    return Clock(service, monkeypatch)


@pytest.fixture
def model(monkeypatch):
    """model(name=script) starts a stand-in for each script, and gives the profiles."""
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    servers = []

    def profiles(**scripts):
        servers.extend(StandIn("anthropic", script) for script in scripts.values())
        return {name: server.profile() for name, server in zip(scripts, servers, strict=True)}

    yield profiles
    for server in servers:
        server.stop()


def with_outage(clock, minutes, commits, fault="overload", everyone=None):
    """Makes the commits, with an outage after the first. `everyone` meets it together."""
    everyone = everyone or threading.Barrier(1, clock.pass_two_minutes)
    replies = [use("commit_actions", actions=list(actions)) for actions in commits]
    replies[1:1] = [Say(fault=fault)] * (minutes // 2)

    def reply(seen):
        if (say := replies.pop(0) if replies else Say()).fault:
            everyone.wait(60)
        return say

    return reply


@pytest.mark.slow
def test_the_bundled_games_survive_an_outage_of_thirty_minutes(play, config, service, clock, model):
    everyone = threading.Barrier(3, clock.pass_two_minutes)
    faults = {"flip": "no_credit", "maze": "overload", "push": "rate_limit"}
    scripts = {
        game: with_outage(clock, 30, SOLUTIONS[f"{game}-v1"], fault, everyone)
        for game, fault in faults.items()
    }
    players = {"profiles": model(**scripts), "game_models": {game: game for game in faults}}
    run = play(players, world_model=False)

    # The players time an outage by the real clock, so their patience is checked apart.
    assert clock.minutes == 30 < config.outage_seconds / 60
    assert [(idle.seconds, idle.kept_alive) for idle in logged(CardIdle)][:2] == [(600, True)] * 2
    assert [service.moves(game) for game in faults] == [FLIP, MAZE, PUSH]
    assert all(run.find(game).won for game in faults)
    (card,) = service.closed
    assert card.total_actions == len(FLIP + MAZE + PUSH)
    assert CONFIRMED in notes() and score(FOLDER).score == card.score == 100


@pytest.mark.parametrize(("mode", "keep_alive"), [("competition", True), ("online", False)])
def test_a_card_that_cannot_be_kept_is_warned_of_in_time(play, service, clock, model, keep_alive):
    profiles = model(mine=with_outage(clock, 16, TWO_MOVES))
    settings = {"profiles": profiles, "model": "mine", "service": {"keep_alive": keep_alive}}
    ending = play(settings, games=["flip"]).find("flip").ending

    warnings = logged(CardIdle)
    assert [idle.seconds / 60 for idle in warnings] == [10, 12, 14, 16]
    assert "closes it in about 5 min" in warnings[0].detail
    assert "Only the levels cleared so far count" in warnings[-1].detail
    assert "has closed scorecard" in ending.detail and service.count("/api/cmd/RESET") == 1


def test_a_refresh_that_fails_is_tried_again_in_time(play, service, clock, model):
    service.on_path("/api/cmd/RESET", answer(503), nth=2, times=4)
    profiles = model(mine=with_outage(clock, 16, TWO_MOVES))
    episode = play({"profiles": profiles, "model": "mine"}, games=["flip"]).find("flip")

    assert [idle.kept_alive for idle in logged(CardIdle)] == [False, True]
    assert episode.steps == 2 and CONFIRMED in notes()


def test_an_outage_that_is_given_up_on_leaves_the_card_for_a_resume(play, service, model):
    profiles = model(broke=lambda seen: Say(fault="no_credit"), other=dawdler(MISS))
    limits = {"max_outage_seconds": 0, "max_actions": 1}
    play({"profiles": profiles, "model": "broke"}, games=["flip"], limits=limits)
    assert STILL_OPEN in notes() and not service.closed

    assert resume({"model": "other"}).find("flip").steps == 1 and CONFIRMED in notes()
