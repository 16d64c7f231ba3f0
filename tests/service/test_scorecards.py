"""A run's one scorecard, and how the report compares itself with it."""

import json
import subprocess
import sys

import pytest
from flask import Response
from structlog.testing import capture_logs

from arc_common.errors import BadInput, Fault
from arc_schema.formats.exporting import export
from arc_schema.reports.score_tables import print_report
from arc_schema.reports.scores import score
from events.types import CardClosed, EpisodeStarted, ServiceFailed
from scoring.report import report
from tests.service.players import FLIP, PUSH, PUSH_DEATH, PUSH_TO_LEVEL_3, agent, playback
from tests.service.runs import CONFIRMED, FOLDER, NO_FINAL_CARD, answers, logged, notes, resume
from tests.service.server import answer, lose_reply

both_modes = pytest.mark.parametrize("mode", ["online", "competition"])
WASTE = ["6:0,0"] * 5


@both_modes
def test_a_run_matches_its_one_scorecard(play, service, mode, capsys):
    scripts = playback(
        flip=WASTE + FLIP, push=[*PUSH_TO_LEVEL_3, *PUSH_DEATH, "0", "1"], maze=["4"]
    )
    with capture_logs() as told:
        run = play(scripts, service={"tags": ["trial"]})
    result, (card,) = score(FOLDER), service.closed

    assert result == report([run])
    assert [game.levels_completed for game in result.games] == [4, 0, 2]
    assert result.score == pytest.approx(card.score) and 0 < card.score < 100
    for ours in result.games:
        (theirs,) = service.plays(ours.game_id)
        assert ours.score == pytest.approx(theirs.score)
        assert (ours.level_actions, ours.resets) == (theirs.level_actions, theirs.resets)
    assert card.tags[:2] == ["arc-schema", "trial"]
    assert bool(card.competition_mode) == (mode == "competition")
    assert service.arrivals[4].body.get("competition_mode", False) == (mode == "competition")

    link = f"{service.url}/scorecards/{card.card_id}"
    assert result.notes == [f"Scorecard: {link}", CONFIRMED]
    assert [line["url"] for line in told if line["event"] == "scorecard"] == [link]
    print_report(result)
    assert link in capsys.readouterr().out

    resume()
    assert service.count("/api/scorecard/open") == service.count("/api/scorecard/close") == 1


def test_baselines_come_from_the_closed_card_where_the_service_hides_them(play, service, tmp_path):
    play(playback(flip=WASTE + FLIP))
    (exported,) = export(FOLDER, "scorecard", tmp_path / "out")

    assert logged(EpisodeStarted)[0].game.baselines == ()
    assert score(FOLDER).games[0].baselines == [6, 6, 6, 12]
    assert json.loads(exported.read_text())["score"] == pytest.approx(service.closed[0].score)


def test_a_game_named_in_another_case_gets_its_baselines(play, service):
    service.give_baselines()
    play(playback(flip=FLIP[:1]), games=["FLIP"])
    assert logged(EpisodeStarted)[0].game.baselines == (6, 6, 6, 12)


def test_a_card_without_baselines_gives_counts_and_no_score(play, service):
    for game in service.arcade.available_environments:
        game.baseline_actions = None
    play(playback(flip=FLIP[:4]))
    (game,) = score(FOLDER).games

    assert (game.score, game.baselines, game.level_actions) == (None, [], [3, 1])
    assert CONFIRMED in notes()


def test_a_fallback_is_a_second_play_on_the_same_card(play, service):
    service.give_baselines()
    first = agent("flip", *FLIP[:3])
    play(first, fallback={"model": playback(flip=FLIP)["model"]})

    assert [attempt.actions for attempt in score(FOLDER).attempts] == [3, 15]
    assert [theirs.actions for theirs in service.plays("flip")] == [3, 15]
    assert CONFIRMED in notes()


def test_a_fallback_that_cannot_work_without_baselines_is_announced(play):
    with capture_logs() as told:
        play(playback(flip=FLIP[:1]), fallback={"model": "builtin"})
    assert any("no baselines, so no fallback" in line["event"] for line in told)


@pytest.mark.parametrize("mode", ["competition"])
def test_a_competition_counts_unplayed_games_as_zero(play):
    play(playback(flip=FLIP))

    assert score(FOLDER).score == 100
    assert notes()[1:] == [
        "The service counts unplayed games as zero (2 of 3), so its total is 33.33.",
        CONFIRMED,
    ]


@pytest.mark.parametrize(
    ("field", "value", "theirs"),
    [
        ("score", 9.5, "score 9.50, levels 1, actions 3"),
        ("levels_completed", 2, "score 10.00, levels 2, actions 3"),
        ("actions", 4, "score 10.00, levels 1, actions 4"),
    ],
)
def test_a_difference_from_the_service_is_reported(play, service, field, value, theirs):
    def miscount(arrival):
        card = arrival.serve().json
        card["environments"][0][field] = value
        return Response(json.dumps(card))

    service.on_path("/api/scorecard/close", miscount)
    play(playback(flip=FLIP[:3]))

    assert notes()[1:] == [
        f"The service differs on flip-v1: it has {theirs}; our log has 10.00, 1, 3."
    ]


def test_scores_under_other_rules_are_not_called_confirmed(play):
    play(playback(flip=FLIP[:3]))
    assert "under its own rules" in score(FOLDER, rules="launch").notes[-1]


def test_closing_twice_leaves_the_report_to_our_log(play, service):
    service.give_baselines()
    service.on_path("/api/scorecard/close", lose_reply)
    play(playback(flip=FLIP))

    assert [failure.status for failure in logged(ServiceFailed)] == [None, 404]
    assert logged(CardClosed) == [CardClosed()]
    assert (score(FOLDER).score, notes()[-1]) == (100, NO_FINAL_CARD)


def test_a_final_card_that_makes_no_sense_confirms_nothing(play, service):
    service.on_path("/api/scorecard/close", answer(200, '{"environments": [null], "score": "?"}'))
    play(playback(flip=FLIP[:3]))
    assert notes()[1] == NO_FINAL_CARD


@both_modes
def test_a_lease_that_runs_out_ends_the_episode_with_its_levels(play, service):
    service.give_baselines()
    service.on_move(5, lambda arrival: service.expire_cards() or arrival.serve())
    run = play(agent("flip", *FLIP[:4], "0", *FLIP[3:]))
    episode = run.find("flip")

    assert episode.ending.reason == "fault" and run.card.card_id in episode.ending.detail
    assert (episode.level, episode.steps, score(FOLDER).score) == (1, 4, 10)
    resets = [arrival.body for arrival in service.arrivals if arrival.path.endswith("RESET")]
    assert [body["card_id"] for body in resets] == [run.card.card_id] * 2
    assert service.count("/api/scorecard/open") == 1 and NO_FINAL_CARD in notes()
    with pytest.raises(BadInput, match="scorecard is closed"):
        resume()


@pytest.mark.parametrize("mode", ["competition"])
def test_a_competition_card_is_never_asked_for_twice(play, service):
    service.on_path("/api/scorecard/open", lose_reply)
    with pytest.raises(Fault, match="opened no scorecard: no reply"):
        play(playback(flip=FLIP))
    assert service.count("/api/scorecard/open") == 1


@both_modes
def test_a_reset_that_would_wipe_the_game_is_refused_at_no_cost(play, service):
    play(agent("push", "0", *PUSH[:6], "0", "3", "0", "0", "3"))
    (ours,), (theirs,) = score(FOLDER).games, service.plays("push")

    refused = [number for number, text in enumerate(answers()) if "would wipe" in text]
    assert refused == [0, 7, 10]
    assert service.moves() == [*PUSH[:6], "3", "0", "3"]
    assert (ours.levels_completed, ours.actions, ours.resets) == (1, 9, 1)
    assert (theirs.levels_completed, theirs.actions, theirs.resets) == (1, 9, 1)


@both_modes
def test_a_recorded_reset_that_would_wipe_the_game_is_left_out(play, service):
    play(playback(push=["0", *PUSH[:6], "0", "3", "0", "0", "3"]))

    assert service.moves() == [*PUSH[:6], "3", "0", "3"]
    assert CONFIRMED in notes()


def test_the_command_refuses_to_play_without_a_key(service, monkeypatch):
    monkeypatch.delenv("ARC_API_KEY")
    command = [sys.executable, "-m", "arc_schema", "run", "--mode", "online", "-o", "run"]
    result = subprocess.run(command, capture_output=True, text=True)

    assert result.returncode == 2 and "need ARC_API_KEY" in result.stderr
    assert not service.arrivals and not FOLDER.exists()


def test_a_reset_that_the_service_takes_for_a_new_play_ends_the_episode(play, service):
    def lose_the_play(arrival):
        response = arrival.serve()
        response.set_data(response.get_data(as_text=True).replace(arrival.body["guid"], "another"))
        return response

    service.on_move(2, lose_the_play)
    episode = play(agent("flip", FLIP[0], "0", *FLIP)).find("flip")
    assert (episode.steps, episode.ending.cause) == (1, "service_failed")
    assert "began the game anew" in episode.ending.detail


@both_modes
def test_a_run_that_meets_its_deadline_closes_its_scorecard(play, service):
    run = play({"model": "external", "games": ["flip"]}, limits={"deadline": 2})
    assert run.find("flip").ending.cause == "deadline"
    assert run.closing and len(service.closed) == 1
