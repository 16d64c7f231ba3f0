"""Whatever the service does to a request, nothing is played twice and unknown is called unknown."""

import threading
from dataclasses import replace
from math import inf

import pytest

from arc_games.arc.service.http import exchange
from arc_schema.reports.scores import score
from arc_schema.runs.replaying import replay
from events.types import ActionRefused, ServiceFailed, ToolCalled
from tests.service.players import FLIP, MAZE, PUSH, PUSH_DEATH, PUSH_TO_LEVEL_3, agent, playback
from tests.service.runs import CONFIRMED, FOLDER, STILL_OPEN, answers, gaps, logged, notes, resume
from tests.service.server import answer, lose_reply, lose_request

both_modes = pytest.mark.parametrize("mode", ["online", "competition"])
in_competition = pytest.mark.parametrize("mode", ["competition"])
SETTLED = {"online": "applied", "competition": "unknown"}
DEATH = len(PUSH_TO_LEVEL_3 + PUSH_DEATH)


@both_modes
def test_an_outage_in_three_games(play, service, mode):
    service.on_move(2, answer(400, "bad move"), "maze")
    service.on_move(2, answer(429, "slow down"), "push", times=2)
    service.on_move(2, lose_reply, "flip")
    run = play(playback(maze=MAZE[:4], push=PUSH[:6], flip=FLIP[:6]))

    failures = [(failure.status, failure.body) for failure in logged(ServiceFailed)]
    assert sorted(f for f in failures if f[0]) == [(400, "bad move"), *[(429, "slow down")] * 2]
    assert sum(status is None for status, _ in failures) == 1
    assert (service.moves("maze"), service.moves("flip")) == (MAZE[:4], FLIP[:6])
    assert [service.plays(game)[0].actions for game in ("maze", "push", "flip")] == [3, 6, 6]
    assert gaps(run.find("flip")) == [(2, SETTLED[mode])]
    assert CONFIRMED in notes() and replay(FOLDER).ok
    assert any("unknown" in note for note in notes()) == (mode == "competition")


FAILURES = {
    "hung up": lose_request,
    "502": answer(502, "bad gateway"),
    "not JSON": answer(200, "<html>"),
    "an error with status 200": answer(200, '{"error": "busy"}'),
}


@pytest.mark.parametrize("failure", FAILURES.values(), ids=FAILURES)
@pytest.mark.parametrize("applied", [False, True])
def test_online_the_card_decides_whether_to_send_again(play, service, failure, applied):
    service.on_move(3, lambda arrival: (applied and arrival.serve(), failure(arrival))[1])
    episode = play(playback(flip=FLIP[:4])).find("flip")

    assert service.moves().count(FLIP[2]) == (1 if applied else 2)
    assert gaps(episode) == ([(3, "applied")] if applied else [])
    assert service.plays("flip")[0].level_actions[:2] == [3, 1]
    assert len(logged(ServiceFailed)) == 1 and CONFIRMED in notes()


def test_a_reply_that_comes_too_late_is_settled_from_the_card(play, service, monkeypatch):
    def impatient(request):
        return exchange(replace(request, seconds=0.2) if "ACTION" in request.url else request)

    def dawdle(arrival):
        arrival.serve()
        played.set()
        card_read.wait(30)

    played, card_read = threading.Event(), threading.Event()
    monkeypatch.setattr("arc_games.arc.service.gateway.exchange", impatient)
    service.on_move(1, dawdle)
    service.on_path(
        "/api/scorecard/",
        lambda arrival: (played.wait(30), card_read.set(), arrival.serve())[-1],
        2,
    )
    episode = play(playback(flip=FLIP[:1])).find("flip")

    assert "Timeout" in logged(ServiceFailed)[0].body
    assert gaps(episode) == [(1, "applied")] and service.moves() == FLIP[:1]


def land_late(service, move, before_reading):
    """A move is held up on its way, and arrives just before the card is read for the n-th time."""
    held = []
    service.on_move(move, lambda arrival: held.append(arrival) or answer(504)(arrival))

    def land(arrival):
        held.pop().serve()
        return arrival.serve()

    service.on_path("/api/scorecard/", land, nth=1 + before_reading)


def test_a_request_that_lands_after_the_card_was_read_is_not_sent_again(play, service):
    land_late(service, move=2, before_reading=4)
    episode = play(playback(flip=FLIP[:3])).find("flip")
    assert (gaps(episode), service.moves()) == ([(2, "applied")], FLIP[:3])
    assert CONFIRMED in notes()


def test_a_request_that_lands_even_after_its_repeat_stops_the_game(play, service):
    land_late(service, move=1, before_reading=9)
    episode = play(playback(flip=FLIP)).find("flip")

    assert (episode.ending.cause, episode.steps) == ("service_failed", 2)
    assert "counts 3 actions and our log 2: the request for step 1" in episode.ending.detail
    assert service.moves() == [FLIP[0], *FLIP[:2]]


def test_online_with_no_card_to_read_the_outcome_is_unknown(play, service):
    service.on_move(1, lose_reply)
    service.on_path("/api/scorecard/", answer(503), nth=2, times=4)
    episode = play(playback(flip=FLIP[:3])).find("flip")

    assert gaps(episode) == [(1, "unknown")] and service.moves() == FLIP[:3]


@in_competition
def test_an_unknown_action_that_never_arrived_shows_as_a_difference(play, service):
    service.on_move(1, lose_request)
    episode = play(playback(flip=["6:0,0", *FLIP[:3]])).find("flip")

    assert gaps(episode) == [(1, "unknown")] and service.moves() == ["6:0,0", *FLIP[:3]]
    assert "it has score 10.00, levels 1, actions 3; our log has 10.00, 1, 4." in notes()[2]


@both_modes
def test_a_gap_voids_the_queue_and_bars_reset_until_a_frame_arrives(play, service):
    service.on_move(1, lose_reply)
    queue = {"actions": PUSH[:3], "expect": [{"after": 3, "level_up": False}]}
    play(agent("push", queue, "0", "2", "0"))

    assert "Ran 1 of 3; stopped: a frame was lost" in answers()[0]
    assert "the last frame was lost" in answers()[1]
    assert service.moves() == [PUSH[0], "2", "0"]
    assert CONFIRMED in notes() and replay(FOLDER).ok


@both_modes
def test_a_level_cleared_in_a_gap_is_not_wiped(play, service):
    service.on_move(3, lose_reply)
    episode = play(playback(flip=[*FLIP[:3], "0", *FLIP[3:6]])).find("flip")

    assert service.moves() == FLIP[:6]
    assert episode.level == service.plays("flip")[0].levels_completed == 2


def test_online_a_win_in_a_gap_is_a_win(play, service):
    service.on_move(len(FLIP), lose_reply)
    assert play(playback(flip=FLIP)).find("flip").ending.reason == "won"
    assert CONFIRMED in notes()


@in_competition
def test_in_a_competition_a_win_in_a_gap_stays_on_the_card(play, service):
    service.on_move(len(FLIP), lose_reply)
    episode = play(playback(flip=[*FLIP, "6:0,0", "0", "6:0,0"])).find("flip")

    assert "began the game anew" in episode.ending.detail
    assert "it has score 100.00, levels 4, actions 15; our log has 60.00, 3, 15." in notes()[2]


def test_online_the_card_tells_of_a_first_death_and_the_service_of_a_second(play, service):
    service.on_move(DEATH, lose_reply)
    service.on_move(DEATH + 5, lose_reply)
    play(playback(push=[*PUSH_TO_LEVEL_3, *PUSH_DEATH, "0", *PUSH_DEATH, "0", "1", "0"]))

    assert service.moves()[DEATH:] == ["0", *PUSH_DEATH, "1", "0"]
    assert [refusal.game_over for refusal in logged(ActionRefused)] == [False, True]
    assert service.plays("push")[0].resets == 2 and CONFIRMED in notes()


@in_competition
def test_after_a_death_in_a_gap_reset_waits_for_the_service_to_say_game_over(play, service):
    service.on_move(DEATH, lose_reply)
    play(playback(push=[*PUSH_TO_LEVEL_3, *PUSH_DEATH, "0", "1", "0", "2"]))

    assert service.moves()[DEATH:] == ["1", "0", "2"]
    assert service.plays("push")[0].resets == 1 and CONFIRMED in notes()


@in_competition
def test_a_reset_that_never_arrived_leaves_a_way_out_of_game_over(play, service):
    service.on_move(DEATH + 1, lose_request)
    episode = play(playback(push=[*PUSH_TO_LEVEL_3, *PUSH_DEATH, "0", "1", "0", "2"])).find("push")

    assert service.moves()[DEATH:] == ["0", "1", "0", "2"]
    assert (episode.level, episode.now.state) == (2, "NOT_FINISHED")


@both_modes
def test_a_run_outlives_an_outage_longer_than_its_retries(play, service):
    service.on_move(3, answer(429, "come back tomorrow"), times=4)
    episode = play(playback(flip=FLIP[:6])).find("flip")

    assert (episode.ending.reason, episode.steps) == ("fault", 2)
    assert "429: come back tomorrow" in episode.ending.detail and STILL_OPEN in notes()

    episode = resume().find("flip")
    assert [str(step.action) for step in episode.timeline[1:]] == FLIP[:6] and not gaps(episode)
    assert CONFIRMED in notes() and replay(FOLDER).ok


def test_a_closing_that_keeps_failing_is_left_to_a_resume(play, service):
    service.on_path("/api/scorecard/close", answer(503), times=4)
    play(playback(flip=FLIP[:3]))
    assert STILL_OPEN in notes()

    resume()
    assert CONFIRMED in notes()


@both_modes
def test_a_service_that_cannot_be_reached_leaves_nothing_unknown(play, service):
    service.on_move(2, lambda arrival: service.stop() or arrival.serve())
    episode = play(playback(flip=FLIP[:6])).find("flip")
    assert (episode.ending.reason, episode.steps) == ("fault", 2)

    service.listen()
    assert not gaps(resume().find("flip"))
    assert service.moves() == FLIP[:6] and CONFIRMED in notes()


@in_competition
@pytest.mark.parametrize(("broken", "spent"), [("/api/", 1), ("/api/cmd/", 3)])
def test_actions_are_not_poured_into_a_failing_service(play, service, broken, spent):
    def break_down(arrival):
        service.on_path(broken, answer(503), times=inf)
        return arrival.serve()

    service.on_move(1, break_down)
    episode = play(playback(flip=FLIP)).find("flip")

    assert episode.ending.reason == "fault"
    assert len(gaps(episode)) == spent and service.moves() == FLIP[: 1 + spent]


@both_modes
def test_a_lost_opening_is_asked_for_again(play, service, mode):
    service.on_path("/api/cmd/RESET", lose_reply)
    episode = play(playback(flip=FLIP[:3])).find("flip")

    assert [p.actions for p in service.plays("flip")] == ([0, 3] if mode == "online" else [0])
    assert ("did not start the game" in episode.ending.detail) == (mode == "competition")
    assert CONFIRMED in notes()


def test_a_long_text_with_a_move_stays_in_our_log_and_the_move_lands_once(play, service):
    text = '"\n🙂' * 5000
    play(agent("flip", {"actions": FLIP[:1], "note": text}))

    assert logged(ToolCalled)[0].call.arguments["note"] == text
    assert service.moves() == FLIP[:1]
    assert service.plays("flip")[0].actions == score(FOLDER).games[0].actions == 1
