from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest

from arc_common.errors import BadInput
from arc_schema.control.tool_client import call, request
from configs.loading import amend
from configs.schema import Config
from tests.kit import runs
from tests.kit.commands import until


@pytest.fixture
def live(tmp_path):
    """live(**config) starts a run for an external player, without Ray, and gives its folder."""

    def live(folder="run", games=("push",), **config):
        folder = tmp_path / folder
        config = amend(Config(), {"model": "external", "games": list(games), **config})
        running = stack.enter_context(ThreadPoolExecutor()).submit(runs.start, config, folder)
        stack.callback(running.result, 60)
        until(lambda: running.done() or (folder / "tools.sock").exists())
        for game in games:
            stack.callback(_give_up, folder, game)
        return folder

    with ExitStack() as stack:
        yield live


def _give_up(folder, game):
    with suppress(BadInput):
        call(folder, request(game, "give_up"))
