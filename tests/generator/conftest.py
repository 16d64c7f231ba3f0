import sys

import pytest

from arc_schema import generate
from arc_schema.cli.app import main


@pytest.fixture(scope="session")
def easy_games(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated") / "games"
    generate(folder, count=3, seed=3, tier="easy")
    return folder


@pytest.fixture
def cli(monkeypatch, capsys):
    def cli(*arguments):
        monkeypatch.setattr(sys, "argv", ["arc-schema", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit:
            main()
        return exit.value.code or 0, *capsys.readouterr()

    return cli
