"""What is refused before a run begins, and what never gets into its files."""

from pathlib import Path

import pytest

from arc_common.errors import BadInput, Fault
from arc_schema.formats.exporting import export
from arc_schema.viewer.static import write_static
from events.types import ServiceFailed
from tests.service.players import FLIP, playback
from tests.service.runs import CONFIRMED, FOLDER, logged, notes
from tests.service.server import KEY, answer


def contents(folder):
    return b"".join(file.read_bytes() for file in Path(folder).rglob("*") if file.is_file())


def test_a_finished_run_has_the_key_and_the_cookies_in_no_file(play, service):
    service.cookie_life = 1
    service.on_move(2, lambda arrival: answer(429, f"{KEY} with {service.cookies[-1]}")(arrival))
    play(playback(flip=FLIP[:3]))
    for format in ("recording", "events", "scorecard"):
        export(FOLDER, format, f"out/{format}")
    write_static(FOLDER, Path("out/pages"))

    assert CONFIRMED in notes() and not service.stale_cookies
    assert [failure.body for failure in logged(ServiceFailed)] == ["[key] with [cookie]"]
    assert KEY not in repr(logged(object)) and KEY.encode() not in contents(".")
    for cookie in (cookie.partition(".")[0] for cookie in service.cookies):
        assert cookie.encode() not in contents(".")


def test_the_cookies_of_an_open_scorecard_are_for_the_owner_alone(play, service):
    service.cookie_life = 1
    service.on_path("/api/scorecard/close", answer(403, "not now"))
    play(playback(flip=FLIP[:3]))
    cookie = service.cookies[-1].partition(".")[0].encode()
    (file,) = (path for path in FOLDER.rglob("*") if path.is_file() and cookie in path.read_bytes())
    assert (file.name, file.stat().st_mode & 0o777) == ("cookies.json", 0o600)
    assert KEY.encode() not in file.read_bytes()


def test_the_key_may_come_from_dotenv(play, service, monkeypatch):
    monkeypatch.delenv("ARC_API_KEY")
    Path(".env").write_text(f"ARC_API_KEY={KEY}\n")
    play(playback(flip=FLIP[:1]))
    assert {arrival.key for arrival in service.arrivals} == {KEY}


@pytest.mark.parametrize("mode", ["online", "competition"])
@pytest.mark.parametrize(
    ("key", "complaint"),
    [
        ("", "need ARC_API_KEY"),
        ("  ", "need ARC_API_KEY"),
        ("two\nlines", "a character that no key has"),
        ("mistyped", "refuses the key in ARC_API_KEY"),
    ],
)
def test_a_missing_or_wrong_key_opens_no_card(play, service, monkeypatch, key, complaint):
    monkeypatch.setenv("ARC_API_KEY", key)
    with pytest.raises(BadInput, match=complaint):
        play(playback(flip=FLIP))
    assert not service.count("/api/scorecard") and not FOLDER.exists()


@pytest.mark.parametrize(
    ("listing", "complaint"),
    [
        (answer(500, "broken"), "cannot list the games .* 500: broken"),
        (answer(200, "<html>"), "cannot list the games .* 200: <html>"),
        (answer(200, "[]"), "offers no games"),
        (answer(200, '[{"game_id": "../up"}]'), "makes no sense"),
    ],
)
def test_a_bad_list_of_games_opens_no_card(play, service, listing, complaint):
    service.on_path("/api/games", listing)
    with pytest.raises(Fault, match=complaint):
        play({})
    assert not service.count("/api/scorecard") and not FOLDER.exists()


def test_an_unknown_game_opens_no_card(play, service):
    with pytest.raises(BadInput, match=r"unknown game 'chess'.*flip-v1"):
        play({"games": ["chess"]})
    assert not service.count("/api/scorecard")


def test_details_that_make_no_sense_do_not_stop_a_run(play, service):
    service.on_path("/api/games/flip", answer(200, "[1]"))
    play(playback(flip=FLIP[:1]))
    assert CONFIRMED in notes()
