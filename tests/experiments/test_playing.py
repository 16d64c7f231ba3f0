import asyncio
import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import arc_schema
from arc_common.tool_socket import SOCKET_NAME
from arc_games.catalogue import BUNDLED
from arc_schema import BadInput, read_run
from arc_schema.control import tool_client
from arc_schema.runs.run_lock import is_live
from configs.profiles import shipped_profiles
from events.log import Log
from tests.kit.commands import environment, until
from tests.kit.worlds import ROOT
from tests.models.players import dawdler
from tests.models.stand_ins.server import KEY, KEY_VARIABLE, StandIn

pytestmark = pytest.mark.usefixtures("without_ray")
PLUGINS = "plugin:tests.support.plugins:"
ABLATION = ROOT / "examples" / "ablation.toml"
SMALL = {"games": "flip", "max_actions": 8, "trials": 1}
KILLED_HALF_WAY = f"""
import os, sys, arc_schema
from functools import partial
from actors.in_process import in_process
from arc_schema.runs import launch
launch.experiment = partial(launch.experiment, hosting=in_process)
kill = lambda update: update.ended and os.kill(os.getpid(), 9)
arc_schema.experiment(sys.argv[1], "killed", progress=kill, **{SMALL!r})
"""


def experiment(text, **flags):
    Path("plan.toml").write_text(text)
    return arc_schema.experiment("plan.toml", "out", **flags)


def sizes(folder="out"):
    found = {}
    for path in Path(folder).glob("*/*/events.db"):
        with Log(path) as log:
            found[path.parent.relative_to(folder).as_posix()] = log.verify()
    return found


def tables(folder):
    written = Path(folder, "comparison").iterdir()
    return {path.name: path.read_text() for path in written if path.suffix in (".csv", ".md")}


@pytest.mark.slow
def test_the_ablation_gives_the_same_tables_after_a_kill_and_repeats_nothing(cli):
    flags = "-g", "flip", "--max-actions", 8, "--trials", 1
    status, printed, _ = cli("experiment", "ablation", "-o", "calm", "--json", *flags)
    assert status == 0 and [(arm["name"], arm["n"]) for arm in json.loads(printed)["arms"]] == [
        (name, 1)
        for name in (
            "full",
            "certified",
            "no-certification",
            "no-planner",
            "no-stop-on-miss",
            "no-world-model",
        )
    ]
    full = read_run("calm/full/1")
    assert full.find("flip").policy.world_model and (full.arm, full.trial) == ("full", 1)
    assert not read_run("calm/no-world-model/1").find("flip").policy.world_model

    killed = subprocess.run([sys.executable, "-c", KILLED_HALF_WAY, ABLATION], env=environment())
    assert killed.returncode == -signal.SIGKILL
    assert 0 < arc_schema.preview_experiment(ABLATION, "killed", **SMALL).left < 6
    status, printed, _ = cli("experiment", ABLATION, "-o", "killed", *flags)
    assert status == 0 and "cannot be told from zero" in printed
    assert tables("killed") == tables("calm") != {}

    before = sizes("killed")
    arc_schema.experiment(ABLATION, "killed", **SMALL)
    assert sizes("killed") == before


def test_an_experiment_gains_the_seeds_that_it_lacks_and_keeps_its_command():
    plan = 'games = ["flip"]\nseeds = [1]\n[arms.a]\n[arms.b]\n'
    experiment(plan, max_actions=1)
    (pair,) = experiment(plan, max_actions=1, seeds=[1, 2]).pairs
    assert (pair.unit, [*pair.differences]) == ("seed", ["flip-v1.seed1", "flip-v1.seed2"])
    manifest = json.loads(Path("out/experiment.json").read_text())
    assert manifest["file"] == str(Path("plan.toml").resolve())
    assert manifest["flags"] == ["--max-actions", "1", "--seeds", "1,2"]


def test_cost_limits_hold_across_runs_and_across_restarts():
    plan = f"""
        model = "{PLUGINS}Spender"
        games = ["maze"]
        trials = 2
        limits = {{ max_concurrent_calls = 1, max_actions = 3 }}
        arms.thrifty.limits.max_cost = 2
        arms.other = {{}}
    """
    assert not any(play.finished for play in experiment(plan, max_cost=5).plays)
    assert sum(read_run(f"out/{run}").cost for run in sizes()) == 5
    before = sizes()
    experiment(plan, max_cost=5)
    assert sizes() == before

    plays = experiment(plan, max_cost=100).plays
    assert {(play.arm, play.status) for play in plays} == {
        ("thrifty", "out of money"),
        ("other", "limit"),
    }
    assert sum(play.cost for play in plays if play.arm == "thrifty") == 2
    preview = arc_schema.preview_experiment("plan.toml", "out", trials=3)
    assert (preview.spent, preview.runs[-1].name, preview.runs[-1].estimate) == (8, "other/3", 3)


def test_a_run_that_is_resumed_by_itself_still_shares_the_experiments_money():
    def spent():
        return sum(read_run(f"out/{run}").cost for run in sizes())

    plan = f"""
        model = "{PLUGINS}Spender"
        limits.max_concurrent_calls = 1
        arms = {{ a = {{}}, b = {{}} }}
    """
    experiment(plan, games="maze", max_cost=4)
    arc_schema.resume("out/a/1", model=f"{PLUGINS}Quitter")
    assert spent() == 4 and read_run("out/a/1").find("maze").ending.cause == "max_cost"
    arc_schema.resume("out/b/1", max_cost=5)
    assert spent() == 5
    with pytest.raises(BadInput, match="is an experiment"):
        arc_schema.resume("out")


def test_a_name_that_has_come_to_stand_for_another_model_is_refused(monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    server = StandIn("compatible", dawdler("4"))
    monkeypatch.setitem(shipped_profiles(), "newest", profile := server.profile())
    flags = {"model": "newest", "games": "maze", "max_actions": 1}
    experiment("[arms.a]", **flags)
    assert len(experiment("[arms.a]", trials=2, **flags).plays) == 2
    server.stop()
    resolved = read_run("out/a/2").find("maze").resolved["newest"]
    assert resolved.settings["id"] == profile.id and KEY not in resolved.model_dump_json()

    monkeypatch.setitem(shipped_profiles(), "newest", profile.model_copy(update={"id": "next"}))
    with pytest.raises(BadInput, match=f"the id of newest was '{profile.id}', and is now 'next'"):
        experiment("[arms.a]", trials=3, **flags)


def test_a_new_trial_is_not_played_on_a_game_that_has_changed():
    games = shutil.copytree(BUNDLED / "maze", Path("games"))
    flags = {"model": f"{PLUGINS}Quitter", "games_dir": games}
    experiment("[arms.a]", **flags)
    with (games / "v1" / "maze.py").open("a") as source:
        source.write("EASIER = True\n")
    with pytest.raises(BadInput, match="has changed"):
        experiment("[arms.a]", trials=2, **flags)
    assert list(sizes()) == ["a/1"]


def test_an_experiment_can_grow_and_cannot_change():
    plan = f"""
        model = "{PLUGINS}Overlapping"
        limits.max_concurrent_calls = 1
        arms.quits = {{}}
        arms.walks.model = "{PLUGINS}Spender"
    """
    experiment(plan, games="maze", max_actions=1, seed=4)
    gave_up = read_run("out/quits/1").find("maze").version
    grown = {"games": "maze,push", "max_actions": 2, "seed": 4, "trials": 2}
    plays = experiment(plan, **grown).plays

    assert len(plays) == 8 and all(play.finished for play in plays)
    assert {(play.arm, play.actions) for play in plays} == {("quits", 0), ("walks", 2)}
    assert read_run("out/quits/1").find("maze").version == gave_up
    assert [read_run(f"out/walks/{trial}").config["seed"] for trial in (1, 2)] == [4, 5]
    before = sizes()
    for text, flags, cause in [
        (plan + "arms.walks.planner = false", {}, "walks/1 was played with other .*: planner"),
        (plan, {"max_actions": 1}, "limits.max_actions"),
        (plan, {"seed": 5}, "seed"),
        (plan, {"games": "maze"}, "has begun with push-v1"),
    ]:
        with pytest.raises(BadInput, match=cause):
            experiment(text, **grown | flags)
    assert sizes() == before


def test_a_change_is_held_against_the_latest_config_and_not_the_first():
    flags = {"model": f"{PLUGINS}Spender", "games": "maze"}
    experiment("[arms.a]", max_actions=1, **flags)
    experiment("[arms.a]", max_actions=3, **flags)
    with pytest.raises(BadInput, match=r"limits\.max_actions"):
        experiment("[arms.a]", max_actions=2, **flags)


def test_a_fault_is_tried_again_and_a_damaged_run_holds_up_no_other(cli):
    Path("plan.toml").write_text(
        f'model = "{PLUGINS}Flaky"\ngames = ["maze"]\ntrials = 3\n[arms.a]'
    )
    status, printed, _ = cli("experiment", "plan.toml")
    assert status == 1 and "give the same command again" in printed

    Path("mended").write_text("mended")
    Path("runs/plan/a/2/events.db").write_text("not a log at all")
    Path("runs/plan/a/3/events.db").write_text("")
    status, printed, error = cli("experiment", "plan.toml", "--json")
    assert [play["status"] for play in json.loads(printed)["plays"]] == [
        "limit",
        "damaged",
        "limit",
    ]
    assert status == 1 and "a/2 to play it anew" in error

    shutil.rmtree("runs/plan/a/2")
    assert cli("experiment", "plan.toml")[0] == 0


def test_external_players_play_each_run_and_the_experiment_can_be_stopped():
    Path("plan.toml").write_text("[arms.full]\n[arms.control]\nconfig = 'no-world-model'")
    flags = {"model": "external", "games": "maze"}

    def tool(run, name=None, **arguments):
        return tool_client.call(Path("out", run), tool_client.request("maze", name, arguments))

    def from_another_terminal():
        until(Path("out/control/1", SOCKET_NAME).exists)
        assert "world_model" in tool("full/1")["system"]
        assert "world_model" not in tool("control/1")["system"]
        tool("control/1", "commit_actions", actions=["4", "4"])
        tool("control/1", "give_up", reason="enough")
        until(lambda: not is_live(Path("out/control/1")))
        # The driver polls for progress, so a live phase can trail the answer to a tool call.
        until(lambda: arc_schema.status("out").episodes[0].phase == "deliberating")
        assert [(e.run, e.actions, e.phase) for e in arc_schema.status("out").episodes] == [
            ("full/1", 0, "deliberating"),
            ("control/1", 2, "limit"),
        ]
        with pytest.raises(BadInput, match="is live"):
            arc_schema.experiment("plan.toml", "out", **flags)
        with pytest.raises(BadInput, match="name one of its runs"):
            arc_schema.add("out", "flip")
        assert "same `arc-schema experiment` command" in arc_schema.stop("out")

    async def main():
        playing = asyncio.create_task(arc_schema.experiment_async("plan.toml", "out", **flags))
        await asyncio.to_thread(from_another_terminal)
        return await playing

    assert [play.status for play in asyncio.run(main()).plays] == ["cancelled", "limit"]
