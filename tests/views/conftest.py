import pytest

from events.types import ToolAnswered
from tests.kit.commands import logged
from tests.support.scripted import SCRIPTED, write_calls
from tests.views.rooms import ROOMS


@pytest.fixture
def script(play, tmp_path):
    """script(*calls, **config) plays the calls in the rooms: the episode and the answers."""

    def script(*calls, game="caverns", environment=ROOMS, **config):
        write_calls(*calls)
        run = play(model=SCRIPTED, games=[game], environment=environment, **config)
        return run.find(game), logged(tmp_path / "run", ToolAnswered)

    return script
