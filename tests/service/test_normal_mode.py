"""The toolkit downloads the games, and they are played here."""

from pathlib import Path

import pytest

from arc_common.errors import BadInput, Fault
from arc_games.catalogue import local_games
from arc_schema.reports.scores import score
from configs.schema import Config
from tests.service.players import FLIP, playback
from tests.service.runs import FOLDER
from tests.service.server import ANONYMOUS_KEY, answer


@pytest.fixture
def mode():
    return "normal"


def test_a_game_is_downloaded_without_a_key_and_played_locally(play, service, monkeypatch):
    monkeypatch.delenv("ARC_API_KEY")
    # Our setting must decide where the toolkit goes, whatever address it has of its own.
    monkeypatch.setenv("ARC_BASE_URL", f"{service.url}/elsewhere")
    service.give_baselines()
    run = play(playback(flip=FLIP))

    assert run.find("flip").won and run.card is None and score(FOLDER).score == 100
    assert list(local_games("environment_files")) == ["flip-v1"]
    assert {arrival.key for arrival in service.arrivals} == {None, ANONYMOUS_KEY}
    assert service.count("/api/games") == len(service.arrivals)
    assert ANONYMOUS_KEY.encode() not in (FOLDER / "events.db").read_bytes()


def test_a_failed_download_leaves_whole_games_only_and_the_next_fetches_the_rest(play, service):
    service.arcade.available_environments.sort(key=lambda game: game.game_id)
    service.on_path("/api/games/maze-v1/source", answer(500))
    with pytest.raises(Fault, match=r"cannot download the games.*--games-dir.*maze.*500"):
        play({})
    assert list(local_games("environment_files")) == ["flip-v1"] and not FOLDER.exists()

    play(playback(flip=FLIP[:1]), games=[])
    assert list(local_games("environment_files")) == ["flip-v1", "maze-v1", "push-v1"]
    assert service.count("/api/games/flip-v1/source") == 1


def test_the_default_host_is_the_official_clients():
    assert Config().service.base_url == "https://arcprize.org"


def test_a_game_is_named_in_any_case(play):
    assert play(playback(flip=FLIP[:1]), games=["FLIP"]).find("flip").steps == 1
    assert list(local_games("environment_files")) == ["flip-v1"]


def test_a_wrong_key_is_named(play, monkeypatch):
    monkeypatch.setenv("ARC_API_KEY", "mistyped")
    with pytest.raises(BadInput, match="refuses the key in ARC_API_KEY"):
        play({})


def test_an_unknown_game_is_named_beside_those_on_offer(play):
    with pytest.raises(BadInput, match="unknown game 'chess'; there are: flip-v1, maze-v1, push"):
        play({"games": ["chess"]})


def test_a_file_in_place_of_the_folder_is_named(play):
    Path("environment_files").touch()
    with pytest.raises(BadInput, match="cannot make the folder of games"):
        play({})
