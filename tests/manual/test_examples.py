"""Each page's examples are run in their order, in one folder."""

import os
import re
import shlex
import subprocess
import tomllib
from pathlib import Path

import pytest
from typer.main import get_group

from arc_schema import Config, backtest, load_config, preview_experiment, read_run
from arc_schema.cli import tool
from arc_schema.cli.app import app
from tests.kit.commands import COMMAND, command, environment, in_background, until
from tests.kit.worlds import ROOT
from tests.support.fixtures import cli, without_ray
from tests.support.manual import PAGES, blocks

__all__ = ["cli", "without_ray"]


def arguments(line):
    """Return the arguments that a shell line gives to arc-schema, or None if it gives it none."""
    call = re.search(r"(?:^|uv run |\| )arc-schema (.*)", line)
    return call and shlex.split(call[1].removesuffix("&"), comments=True)


def follow(page, cli):
    """Return the variables that the page's Python leaves."""
    variables = {}
    for block in blocks(page):
        if "." in block.mark:
            Path(block.mark).write_text(block.text)
        elif block.language == "python":
            exec(block.text, variables)
        for line in [] if block.mark else block.commands:
            status, out, err = cli(*arguments(line))
            assert status == 0, f"{line}\n{out}{err}"
    return variables


@pytest.mark.parametrize("page", PAGES)
def test_every_command_is_spelled_as_the_program_takes_it(page):
    for line in (line for block in blocks(page) for line in block.commands):
        subprocess.run(["bash", "-nc", line], check=True)
        match arguments(line):
            case ["tool", *rest]:
                tool.parser().parse_intermixed_args(rest)
            case [name, *rest]:
                get_group(app).commands[name].make_context(name, rest)


@pytest.mark.parametrize("page", PAGES)
def test_every_config_loads_and_all_python_compiles(page):
    for block in blocks(page):
        if block.language == "python":
            compile(block.text, page, "exec")
        elif block.language == "toml":
            Path("example.toml").write_text(block.text)
            if "arms" in tomllib.loads(block.text):
                assert preview_experiment("example.toml", "out").runs
            else:
                assert load_config("example.toml") != Config()


def test_no_page_has_examples_that_no_test_runs():
    tested = {name.removeprefix("test_").replace("_", "-") + ".md" for name in globals()}
    for page in PAGES:
        if any(not block.mark and block.language in ("sh", "python") for block in blocks(page)):
            assert page.lower() in tested


@pytest.mark.slow
def test_readme(cli, shared_ray):
    follow("README.md", cli)
    assert read_run("runs/ablation/full/1").find("push").steps == 10
    assert len(read_run("runs/new").episodes) == 2
    assert read_run("runs/door").find("MiniGrid-DoorKey-5x5-v0").steps == 10


def test_runs(cli, without_ray):
    follow("runs.md", cli)
    assert [read_run(run).find("flip").steps for run in ("runs/first", "runs/second")] == [10, 8]


def test_world_models(cli, without_ray):
    follow("world-models.md", cli)
    assert read_run("runs/push").find("push").steps == 8
    partial = backtest("walls.py", "runs/push:push")
    assert partial.unknown_steps
    assert not partial.errors


def test_games(cli, without_ray):
    follow("games.md", cli)
    assert len(list(Path("games/solutions").glob("*.json"))) == 1
    assert [each.game.seed for each in read_run("runs/lake").episodes.values()] == [1, 2]


def test_experiments(cli, without_ray):
    follow("experiments.md", cli)
    assert "control" in Path("tables/pairs.csv").read_text()
    (table,) = (block.text for block in blocks("experiments.md") if block.language == "csv")
    Path("baselines.csv").write_text(table)
    assert cli("score", "runs/hint/full/1", "--baselines", "baselines.csv")[0] == 0


def test_data(cli, without_ray):
    assert "commit_actions" in follow("data.md", cli)["tools"]
    assert read_run("runs/imported").find("flip").steps == 5
    assert Path("pages/index.html").exists()
    assert len(Path("training/transitions.jsonl").read_text().splitlines()) == 6 * 5


def test_extending(cli, without_ray):
    variables = follow("extending.md", cli)
    assert variables["report"].games[0].actions == 10
    assert read_run("runs/second").find("flip").steps == 8
    assert [report.games[0].actions for report in variables["reports"]] == [3, 5]
    assert read_run("runs/ledge").find("ledge").steps > 0
    assert Path("own_world.py").read_text() in (ROOT / "examples/own_world.py").read_text()


@pytest.mark.slow
def test_players():
    (script := Path("arc-schema").absolute()).write_text(
        f'#!/bin/sh\nexec {shlex.join(COMMAND)} "$@"'
    )
    script.chmod(0o700)
    variables = environment() | {"PATH": f"{script.parent}{os.pathsep}{os.environ['PATH']}"}
    (first, *rest), *_ = (block.commands for block in blocks("players.md") if block.mark == "live")
    with in_background(*arguments(first)) as run:
        until(lambda: command("tool", "runs/mine", "game-1").returncode == 0)
        for line in rest:
            subprocess.run(line, shell=True, check=True, env=variables)
        assert run.wait(60) == 0
    episode = read_run("runs/mine").find("push")
    assert (episode.steps, episode.notes.strip()) == (1, "Key 4 moves right.")
    assert episode.ending.cause == "gave_up"
