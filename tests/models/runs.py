"""Plays runs against stand-in servers, and reads their logs back."""

from pathlib import Path

from actors.in_process import in_process
from configs.loading import amend
from configs.schema import Config
from events.log import Log
from events.run import Run
from tests.kit import runs
from tests.kit.solutions import SOLUTIONS

FOLDER = Path("run")


def play(hosting=in_process, folder=FOLDER, **settings) -> Run:
    config = amend(amend(Config(), {"limits": {"retry_seconds": 0.001}}), settings)
    return runs.start(config, folder, hosting)


def logged(kind, stream=None, folder=FOLDER):
    with Log(folder) as log:
        records = [record for record in log.read() if stream in (None, record.stream)]
    return [record.event for record in records if isinstance(record.event, kind)]


def fewest_actions(episode) -> int:
    return sum(map(len, SOLUTIONS[episode.game.game_id]))


def play_flip(server, fields=None, **settings):
    profiles = {"first": server.profile(**fields or {})} | settings.pop("profiles", {})
    return play(games=["flip"], model="first", profiles=profiles, **settings)
