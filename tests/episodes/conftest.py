import pytest

from events.types import ToolAnswered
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
