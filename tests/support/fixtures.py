"""Fixtures that call the commands and the API in this process."""

import sys
from functools import partial

import pytest

from actors.in_process import in_process
from arc_schema.cli.app import main
from arc_schema.runs import launch


@pytest.fixture
def cli(monkeypatch, capsys):
    def cli(*arguments):
        monkeypatch.setattr(sys, "argv", ["arc-schema", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit:
            main()
        return exit.value.code or 0, *capsys.readouterr()

    return cli


@pytest.fixture
def without_ray(monkeypatch):
    """Starting Ray's actors takes seconds a run."""
    for name in ("start", "resume", "fork", "experiment"):
        monkeypatch.setattr(launch, name, partial(getattr(launch, name), hosting=in_process))
