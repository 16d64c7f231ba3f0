"""What a resume or a fork keeps of a run's config and attempts, and what it changes."""

from pathlib import Path

import pytest

from configs.schema import Config, Escalation, Limits
from tests.kit import runs
from tests.support.scripted import SCRIPTED, commit, write_calls

RUN = Path("run")
QUITTER, FLAKY, SPENDER = (
    f"plugin:tests.support.plugins:{name}" for name in ("Quitter", "Flaky", "Spender")
)


@pytest.fixture
def stopped(play):
    write_calls(commit("4"), commit("4"))
    play(model=SCRIPTED, games=["maze", "push"])


@pytest.mark.parametrize(
    ("settings", "players"),
    [
        ({"model": QUITTER}, [[SCRIPTED, QUITTER]] * 2),
        ({"game_models": {"push": QUITTER}}, [[SCRIPTED], [SCRIPTED, QUITTER]]),
    ],
)
def test_a_config_changes_who_plays_at_a_resume_and_a_fork(stopped, settings, players):
    forked = runs.fork(RUN, "push", 1, Path("fork"), [settings])
    resumed = runs.resume(RUN, [settings])

    assert [resumed.find(game).models for game in ("maze", "push")] == players
    assert forked.find("push").models == [SCRIPTED, QUITTER]


def test_the_same_config_again_does_not_undo_an_escalation(play):
    write_calls(commit("4"))
    play(model=SCRIPTED, games=["maze"], escalation={"model": QUITTER, "swap_after_actions": 1})
    run = runs.resume(RUN, [{"model": SCRIPTED, "limits": {"max_actions": 9}}])
    assert run.find("maze").models == [SCRIPTED, QUITTER]


def test_thresholds_that_were_switched_off_stay_off():
    off = Escalation(doubt_after_actions=None, swap_after_deliberations=None)
    limits = Limits(max_actions=1)
    runs.start(Config(model=SPENDER, games=("maze",), escalation=off, limits=limits), RUN)
    resumed = runs.resume(RUN, [{"limits": {"max_actions": 9}}])
    forked = runs.fork(RUN, "maze", 0, Path("fork"))

    assert resumed.config["limits"]["max_actions"] == 9
    assert resumed.config["escalation"] == forked.config["escalation"] == off.model_dump()


def test_a_first_attempt_that_faulted_goes_on_even_after_its_fallback(play):
    run = play(model=FLAKY, games=["maze"], fallback={"model": QUITTER})
    assert [episode.ending.cause for episode in run.attempts("maze-v1")] == [
        "player_failed",
        "gave_up",
    ]

    Path("mended").write_text("mended")
    run = runs.resume(RUN)
    assert [episode.ending.detail for episode in run.attempts("maze-v1")] == ["mended", "no idea"]
