from functools import partial

import pytest

from events.types import ToolAnswered
from tests.episodes.rooms import ROOMS
from tests.kit.commands import logged
from tests.support.scripted import SCRIPTED, write_calls


@pytest.fixture
def script(play, tmp_path):
    """script(*calls, **config) plays the calls on a bundled game: its episode and the answers."""

    def script(*calls, game="maze", **config):
        write_calls(*calls)
        run = play(model=SCRIPTED, games=[game], **config)
        return run.find(game), logged(tmp_path / "run", ToolAnswered)

    return script


@pytest.fixture
def certified(script):
    """The same, under the gate that asks for a certified program."""
    return partial(script, gate="certified")


@pytest.fixture
def room(script):
    """room(name, *calls, **config) does the same in one of the small worlds of text."""
    return lambda name, *calls, **config: script(*calls, game=name, environment=ROOMS, **config)
