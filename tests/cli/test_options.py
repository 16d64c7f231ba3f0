"""The commands and the API take the same options, and each sets its key of the config."""

import inspect
from pathlib import Path

import pytest
from typer.main import get_command

import arc_schema
from arc_schema.cli.app import app
from arc_schema.runs import launch
from configs.schema import Config

AMENDING = {"--model", "-m", "--games-dir", "--max-actions", "--max-cost", "--max-cost-per-game"}
AMENDING |= {"--ray-address", "--unconfined", "--seed", "--deadline"}
STARTING = AMENDING | {"--games", "--game", "-g", "--mode", "--environment", "--seeds"}
FLAGS = {
    "run": STARTING | {"-o", "--output", "-c", "--config"},
    "resume": AMENDING | {"-c", "--config"},
    "fork": AMENDING | {"-g", "--game", "--at", "-o", "--output", "-c", "--config"},
    "experiment": STARTING | {"--trials", "-o", "--output", "--dry-run", "--json"},
    "games": {"--games-dir", "--mode", "--environment", "-c", "--config"},
}


@pytest.mark.parametrize("name", FLAGS)
def test_a_command_has_its_flags_and_its_function_has_them_as_keywords(name):
    parameters = get_command(app).commands[name].params
    assert {flag for one in parameters for flag in one.opts if flag[0] == "-"} == FLAGS[name]
    keywords = inspect.signature(getattr(arc_schema, name)).parameters
    assert {one.name for one in parameters} - {"dry_run", "as_json"} <= keywords.keys()


def test_each_flag_sets_its_key(cli, monkeypatch):
    def start(config, *_):
        started.append(config)
        raise arc_schema.BadInput("that is enough")

    started = []
    monkeypatch.setattr(launch, "start", start)
    Path("base.toml").write_text('mode = "normal"\nseed = 5\ngame_models.maze = "builtin"')
    flags = "-g a,b --games-dir here -m external --environment my:Games --max-actions 1 --seed 0"
    flags += " --max-cost 2 --max-cost-per-game 3 --ray-address local --unconfined -c base.toml"
    cli("run", *flags.split())
    assert started == [
        Config(
            games=("a", "b"),
            games_dir="here",
            model="external",
            environment="my:Games",
            limits={"max_actions": 1, "max_cost": 2, "max_cost_per_game": 3},
            ray_address="local",
            sandbox={"unconfined": True},
        )
    ]


@pytest.mark.parametrize("keyword", ["max_costs", "games"])
def test_a_keyword_that_is_no_option_of_the_function_is_refused(keyword):
    with pytest.raises(TypeError, match=keyword):
        arc_schema.resume("run", **{keyword: 1})
