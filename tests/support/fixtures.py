"""Fixtures that call the commands and the API in this process."""

import sys
from functools import partial

import pytest

from actors.in_process import in_process
from arc_schema.cli.app import main
from arc_schema.runs import launch
from arc_schema.runs.experiments import launch as experiment_launch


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
    launchers = (launch, "start"), (launch, "resume"), (launch, "fork"), (experiment_launch, "play")
    for module, name in launchers:
        monkeypatch.setattr(module, name, partial(getattr(module, name), hosting=in_process))
