"""Which episodes go on. A run and an experiment with one arm must agree on each of them."""

import tomllib
from pathlib import Path

import pytest

import arc_schema
from events import types as e
from events.log import Log, LogWriter
from events.run import read_run
from tests.kit import runs
from tests.kit.commands import logged
from tests.kit.worlds import ROOT
from tests.support.fixtures import without_ray
from tests.support.scripted import SCRIPTED, commit, write_calls

__all__ = ["without_ray"]
RUN = Path("run")
QUITTER, SPENDER = (f"plugin:tests.support.plugins:{name}" for name in ("Quitter", "Spender"))


def as_run(**options):
    if RUN.exists():
        arc_schema.resume(RUN, **options)
    else:
        arc_schema.run(RUN, games="maze", **options)
    return read_run(RUN).find("maze")


def as_experiment(**options):
    Path("plan.toml").write_text("[arms.only]")
    arc_schema.experiment("plan.toml", "out", games="maze", **options)
    return read_run("out/only/1").find("maze")


@pytest.fixture(params=[as_run, as_experiment])
def command(request, without_ray):
    return request.param


def test_higher_limits_do_not_revive_a_game_that_was_given_up(command):
    before = command(model=QUITTER, max_cost=1, max_actions=5)
    assert command(model=QUITTER, max_cost=9, max_actions=9).version == before.version


@pytest.mark.parametrize("limit", ["max_actions", "max_cost", "max_cost_per_game"])
def test_a_game_goes_on_only_when_the_limit_that_ended_it_is_raised(command, limit):
    limits = dict.fromkeys(["max_actions", "max_cost", "max_cost_per_game"], 5)
    before = command(model=SPENDER, **limits | {limit: 1})
    limits = dict.fromkeys(limits, 9)
    assert command(model=SPENDER, **limits | {limit: 1}).version == before.version
    after = command(model=SPENDER, **limits | {limit: 2})
    assert [(ep.steps, ep.ending.cause) for ep in (before, after)] == [(1, limit), (2, limit)]


def test_a_limit_for_the_run_lifts_the_default_one_for_a_game(without_ray):
    before = as_run(model="plugin:tests.support.plugins:Lavish", max_actions=3)
    after = as_run(max_cost=500)
    assert (before.steps, before.ending.cause, after.steps) == (1, "max_cost_per_game", 3)


def cut_after(kind):
    """Return a copy of the run as a crash just after its last event of this kind leaves it."""
    with Log(RUN) as log:
        records = list(log.read())
    Path("cut").mkdir()
    with LogWriter(Path("cut")) as log:
        log.append(records[: max(r.position for r in records if isinstance(r.event, kind))])
    return Path("cut")


def test_a_limit_stays_raised_when_the_resume_dies_at_once(play):
    play(model=SPENDER, games=["maze"], limits={"max_actions": 1})
    runs.resume(RUN, [{"limits": {"max_actions": 2}}])
    assert runs.resume(cut_after(e.RunResumed)).find("maze").steps == 2


@pytest.mark.parametrize(
    ("model", "players"), [(None, [SCRIPTED, QUITTER]), (SCRIPTED, [SCRIPTED])]
)
def test_a_swap_outlasts_a_crash_unless_the_resume_names_a_player(play, model, players):
    write_calls(commit("4"))
    play(model=SCRIPTED, games=["maze"])
    folder = cut_after(e.StepJudged)
    with LogWriter(folder) as log:
        last = list(log.read())[-1]
        swap = e.SwapRequested(model=QUITTER)
        log.append([e.Record(last.stream, last.version + 1, last.time, None, swap)])
    episode = runs.resume(folder, model=model).find("maze")
    assert (episode.models, episode.next_model) == (players, None)


def test_the_log_has_our_version_and_each_player_that_starts_resumes_or_takes_over(play):
    escalation = {"model": QUITTER, "swap_after_actions": 2}
    play(model=SPENDER, games=["maze"], limits={"max_actions": 1}, escalation=escalation)
    run = runs.resume(RUN, [{"limits": {"max_actions": 9}}])

    assert [event.model for event in logged(RUN, e.PlayerResolved)] == [SPENDER, SPENDER, QUITTER]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert (run.packages["arc-schema"], run.arm, run.trial) == (project["version"], None, None)
