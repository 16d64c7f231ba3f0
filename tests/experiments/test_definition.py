from pathlib import Path

import pytest

import arc_schema
import configs
from arc_schema.runs.experiments.changes import forbidden_changes
from arc_schema.runs.experiments.definition import read_experiment
from configs.schema import Config
from tests.kit.worlds import ROOT

LAYERED = """
trials = 2
config = "claude"
games_dir = "games"
seed = 7
[limits]
max_actions = 50
max_cost = 9
[arms."as it is"]
[arms.preset]
config = "no-planner"
limits.max_actions = 20
[arms.file]
config = "idea.toml"
gate = "certified"
model = "builtin"
"""
PRICED = """
trials = 2
games = ["flip", "maze"]
model = "priced"
limits = { max_cost = 10 }
[profiles.priced]
provider = "anthropic"
id = "any"
price = { input = 5, output = 20, cache_read = 0.5 }
[arms.long]
[arms.short]
limits.max_actions = 10
[arms.free]
model = "builtin"
"""


def write(text, name="plan.toml"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)
    return Path(name)


def test_an_arms_keys_beat_its_config_which_beats_the_flags_and_the_top_level():
    write('gate = "checked"\nstop_on_miss = false\nseed = 1', "study/idea.toml")
    flags = {"model": "external", "seed": 3}
    experiment = read_experiment(write(LAYERED, "study/plan.toml"), flags)

    assert (experiment.trials, experiment.limits.max_cost) == (2, 9)
    assert [
        (name, arm.model, arm.seed, arm.planner, arm.gate, arm.stop_on_miss, arm.limits.max_actions)
        for name, arm in experiment.arms.items()
    ] == [
        ("as it is", "external", 3, True, "learned", True, 50),
        ("preset", "external", 3, False, "learned", True, 20),
        ("file", "builtin", 1, True, "certified", False, 50),
    ]
    shared = {(arm.games_dir, arm.escalation.model) for arm in experiment.arms.values()}
    assert shared == {("study/games", "fable-5.2")}


def test_the_ablation_is_in_the_package_and_a_file_of_that_name_comes_first(cli):
    assert read_experiment("ablation", {}) == read_experiment(ROOT / "examples/ablation.toml", {})
    assert Path(configs.__file__).parent in (ROOT / "examples/ablation.toml").resolve().parents
    assert "no such file or experiment (ablation)" in cli("experiment", "ablasion")[2]
    write("[arms.mine]", "ablation")
    assert list(read_experiment("ablation", {}).arms) == ["mine"]


def test_a_file_as_an_editor_on_windows_saves_it():
    Path("saved.toml").write_text(PRICED, encoding="utf-8-sig", newline="\r\n")
    assert read_experiment(Path("saved.toml"), {}) == read_experiment(write(PRICED), {})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("trials = 2", "there is no arm"),
        ("[[arms]]\nname = 'a'", "there is no arm"),
        ("trials = 0\n[arms.a]", "whole number"),
        ("trials = true\n[arms.a]", "whole number"),
        ("trials = 1_000_000_000\n[arms.a]", "200 is the most"),
        ("trails = 2\n[arms.a]", "trails"),
        ("[arms.a]\ntrials = 2", "belongs at the top"),
        ("[arms.a]\nplaner = false", "arms.a: planer"),
        ("[arms.a]\nconfig = 'no-planer'", "no-planner"),
        ("[arms.a]\nconfig = 3", "one preset or one file"),
        ("[arms.a]\nray_address = 'auto'", "share one Ray"),
        ("[arms.a]\nmodel = 'opsu'", "the arm a: unknown model"),
        ("[arms.a]\n[arms.b]\ngames = ['chess']", "the arm b: unknown game"),
        ("[arms.a]\n[arms.b]\nremoved_tools = ['nap']", "no tool is called 'nap'"),
        ("[arms]\na = 3", "must be a table"),
        ("[arms.'../up']", "a name that a folder can have"),
        ("[arms.a]\n[arms.A]", "is taken"),
        ("[arms.comparison]", "is taken"),
        ("[arms.a", "not TOML"),
    ],
)
@pytest.mark.parametrize("flags", [(), ("--dry-run",)])
def test_a_bad_file_is_refused_before_anything_is_written(cli, without_ray, text, cause, flags):
    status, _, error = cli("experiment", write(text), "-o", "out", *flags)
    assert status == 2 and cause in error and error.count("\n") == 1
    assert not Path("out").exists()


def test_a_dry_run_needs_no_key_and_prices_each_run(cli):
    preview = arc_schema.preview_experiment(write(PRICED), "out")
    call = (2_000 * 5 + 40_000 * 0.5 + 3_000 * 20) / 1e6
    assert [(run.name, run.seed, run.left, run.estimate) for run in preview.runs[3:]] == [
        ("long/2", 1, 2, pytest.approx(2 * 100 * call)),
        ("short/2", 1, 2, pytest.approx(2 * 30 * call)),
        ("free/2", 1, 2, 0),
    ]
    status, printed, _ = cli("experiment", "plan.toml", "--dry-run")
    assert status == 0 and "$46.80" in printed and "flip-v1, maze-v1" in printed
    assert "assumption" in printed and "limit of $10.00 may be reached" in printed
    assert [path.name for path in Path().iterdir()] == ["plan.toml"]


def test_a_coding_agent_may_be_given_a_price_later_but_no_other_arguments():
    def changes(**agent):
        now = Config(model="codex:some-model", coding_agents={"codex": agent})
        return forbidden_changes(Config(model="codex:some-model"), now)

    assert changes(price={"input": 1, "output": 2}, preflight=False) == []
    assert changes(arguments=["--effort", "max"]) == ["coding_agents.codex"]
