import pytest

from arc_schema import generate
from tests.support.fixtures import cli

__all__ = ["cli"]


@pytest.fixture(scope="session")
def easy_games(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated") / "games"
    generate(folder, count=3, seed=3, tier="easy")
    return folder
