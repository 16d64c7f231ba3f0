"""A resume goes on with the same card and the same plays."""

import signal
import subprocess
import sys
import threading
import time
from math import inf
from pathlib import Path

import pytest

from arc_common.errors import BadInput, Fault
from arc_schema.runs.replaying import replay
from configs.loading import amend
from events.run import read_run
from events.types import ServiceFailed
from tests.service.players import FLIP, PUSH, playback
from tests.service.runs import (
    CONFIRMED,
    FOLDER,
    STILL_OPEN,
    gaps,
    logged,
    notes,
    press_ctrl_c,
    resume,
)
from tests.service.server import KEY, OTHER_KEY, answer

both_modes = pytest.mark.parametrize("mode", ["online", "competition"])
DRIVER = """
import pathlib, sys
from arc_schema.runs import launch
from actors.in_process import in_process
from configs.schema import Config
launch.start(Config.model_validate_json(sys.argv[1]), pathlib.Path("run"), hosting=in_process)
"""


def interrupt(arrival):
    press_ctrl_c()
    return arrival.serve()


@both_modes
def test_ctrl_c_keeps_the_frame_on_its_way_and_the_card(play, service):
    service.cookie_life = 1
    service.on_move(4, interrupt)
    episode = play(playback(flip=FLIP)).find("flip")

    assert (episode.ending.reason, episode.steps) == ("cancelled", 4)
    assert not service.closed and STILL_OPEN in notes()

    episode = resume().find("flip")
    assert episode.won and not gaps(episode) and service.moves() == FLIP
    assert service.count("/api/scorecard/open") == service.count("/api/cmd/RESET") == 1
    assert CONFIRMED in notes() and replay(FOLDER).ok


@pytest.mark.parametrize("mode", ["competition"])
def test_ctrl_c_between_retries_leaves_nothing_unknown(play, service):
    def interrupt_the_wait():
        while not logged(ServiceFailed):
            time.sleep(0.02)
        press_ctrl_c()

    watcher = threading.Thread(target=interrupt_the_wait, daemon=True)
    service.on_move(2, lambda arrival: watcher.start() or answer(429)(arrival))
    episode = play(playback(flip=FLIP[:3]), limits={"retry_seconds": 100}).find("flip")
    assert (episode.ending.reason, episode.request) == ("cancelled", None)

    episode = resume().find("flip")
    assert (episode.level, gaps(episode)) == (1, []) and CONFIRMED in notes()


def test_ctrl_c_stops_a_closing_that_keeps_failing(play, service):
    service.on_path("/api/scorecard/close", lambda arrival: press_ctrl_c() or answer(503)(arrival))
    play(playback(flip=FLIP[:3]), limits={"retry_seconds": 100})
    assert STILL_OPEN in notes()

    resume()
    assert CONFIRMED in notes()


@both_modes
def test_a_kill_between_request_and_reply(config, service, mode):
    """The service has played flip's second action, and not push's."""
    both_sent = threading.Barrier(2, lambda: (driver.kill(), driver.wait()), timeout=60)
    service.on_move(2, lambda arrival: (arrival.serve(), both_sent.wait(), None)[-1], "flip")
    service.on_move(2, lambda arrival: (both_sent.wait(), None)[-1], "push")
    settings = amend(config, playback(flip=FLIP[:6], push=PUSH[:3])).model_dump_json()
    driver = subprocess.Popen([sys.executable, "-c", DRIVER, settings])
    assert driver.wait() == -signal.SIGKILL
    assert [episode.request.step for episode in read_run(FOLDER).episodes.values()] == [2, 2]

    run = resume()
    flip, push = run.find("flip"), run.find("push")
    (their_flip,), (their_push,) = service.plays("flip"), service.plays("push")
    assert service.moves("flip") == FLIP[:6] and (their_flip.actions, flip.level) == (6, 2)
    if mode == "online":
        assert (gaps(flip), gaps(push), their_push.actions) == ([(2, "applied")], [], 3)
        assert CONFIRMED in notes()
    else:
        assert gaps(flip) == gaps(push) == [(2, "unknown")]
        assert service.moves("push") == PUSH[:3] and their_push.actions == 2
        assert [note for note in notes() if "differs on push-v1" in note]
    assert replay(FOLDER).ok


@pytest.fixture
def stopped_run(play, service):
    service.on_move(2, interrupt)
    play(playback(flip=FLIP[:6]))


def test_a_resume_with_a_bad_key_or_no_service_changes_nothing(stopped_run, service, monkeypatch):
    before = read_run(FOLDER).position
    monkeypatch.setenv("ARC_API_KEY", "mistyped")
    with pytest.raises(BadInput, match="refuses the key"):
        resume()
    monkeypatch.setenv("ARC_API_KEY", KEY)
    service.on_path("/api/", answer(503, "down for repairs"), times=inf)
    with pytest.raises(Fault, match="503: down for repairs"):
        resume()
    assert read_run(FOLDER).position == before


def test_a_resume_under_another_key_loses_nothing(stopped_run, service, monkeypatch):
    monkeypatch.setenv("ARC_API_KEY", OTHER_KEY)
    assert "belongs to another ARC_API_KEY" in resume().find("flip").ending.detail
    assert OTHER_KEY.encode() not in Path(FOLDER, "events.db").read_bytes()

    monkeypatch.setenv("ARC_API_KEY", KEY)
    assert resume().find("flip").level == 2 and CONFIRMED in notes()


def test_a_resume_after_the_card_expired_starts_no_new_play(stopped_run, service):
    service.expire_cards()
    run = resume()

    assert run.card.card_id in run.find("flip").ending.detail and run.closing
    assert service.count("/api/scorecard/open") == service.count("/api/cmd/RESET") == 1
