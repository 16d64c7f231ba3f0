import asyncio
import json
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

import arc_schema
from arc_schema import BadInput, read_run
from configs.schema import Config
from events.types import ModelSwapped
from tests.kit.commands import logged, until
from tests.models.players import dawdler
from tests.models.stand_ins.server import KEY, KEY_VARIABLE, StandIn

pytestmark = pytest.mark.usefixtures("without_ray")
QUITTER, SPENDER = (f"plugin:tests.support.plugins:{name}" for name in ("Quitter", "Spender"))


@contextmanager
def live(**arguments):
    playing = threading.Thread(target=arc_schema.run, args=["run"], kwargs=arguments)
    playing.start()
    try:
        until(Path("run/steering.sock").exists)
        yield
    finally:
        with suppress(BadInput):
            arc_schema.stop("run")
        playing.join()


def phases():
    return {f"{e.game_id}@{e.attempt}": e.phase for e in arc_schema.status("run").episodes}


def test_each_command_on_a_live_run_and_a_resume_afterwards(cli):
    with live(model="external", games="flip,maze", max_actions=2):
        assert "Live: 2 of 2" in cli("status", "run")[1]
        assert cli("swap", "run", "maze", "-m", SPENDER)[0] == 0
        until(lambda: phases()["maze-v1@1"] == "limit")
        assert "push-v1@1 has begun" in cli("add", "run", "push")[1]
        assert "push-v1@1 is stopped" in cli("stop", "run", "push")[1]
        for arguments, cause in [
            (("swap", "run", "maze", "-m", "builtin"), "has ended (max_actions)"),
            (("swap", "run", "flip", "-m", "opsu"), "unknown model"),
            (("swap", "run", "flip", "-m", "opus-5.5"), "ANTHROPIC_API_KEY"),
            (("add", "run", "flip"), "in the run already"),
            (("add", "run", "chess"), "unknown game"),
            (("retry", "run", "flip"), "--force"),
        ]:
            status, _, error = cli(*arguments)
            assert status == 2 and cause in error
        assert "flip-v1@2 has begun" in cli("retry", "run", "flip", "--force")[1]
        assert "maze-v1@2 has begun" in cli("retry", "run", "maze", "-m", QUITTER)[1]
        until(lambda: phases()["maze-v1@2"] == "limit")
        assert json.loads(cli("status", "run", "--json")[1])["cost"] == 2
        assert "arc-schema resume run" in cli("stop", "run")[1]

    status, printed, _ = cli("resume", "run", "-m", QUITTER)
    assert status == 0 and "Next: arc-schema view" in printed
    assert {
        name: (e.models[-1], e.ending.cause) for name, e in read_run("run").episodes.items()
    } == {
        "flip-v1@1": ("external", "stopped"),
        "flip-v1@2": (QUITTER, "gave_up"),
        "maze-v1@1": (SPENDER, "max_actions"),
        "maze-v1@2": (QUITTER, "gave_up"),
        "push-v1@1": (QUITTER, "gave_up"),
    }
    assert logged(Path("run"), ModelSwapped)[0].reason == "request"
    assert arc_schema.replay("run").ok


@pytest.fixture
def slow_call(monkeypatch):
    """Gives a live run's server, whose reply to its first call waits for the event beside it."""
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    asked, swapped = threading.Event(), threading.Event()

    def slow(seen):
        asked.set()
        swapped.wait(60)
        return dawdler("4")(seen)

    server = StandIn("compatible", slow)
    with live(config=Config(model="slow", profiles={"slow": server.profile()}), games="maze"):
        asked.wait(60)
        yield server, swapped
        swapped.set()
    server.stop()


def test_a_swap_waits_for_the_reply_that_is_being_paid_for(slow_call):
    server, swapped = slow_call
    arc_schema.swap("run", "maze", "external")
    (waiting,) = arc_schema.status("run").episodes
    swapped.set()
    until(lambda: arc_schema.status("run").episodes[0].models == ["slow", "external"])

    assert (waiting.models, waiting.next_model) == (["slow"], "external")
    episode = read_run("run").find("maze")
    assert episode.cost > 0 and episode.call_count == len(server.seen) == 1


def test_a_swap_is_logged_before_it_is_acknowledged_and_outlasts_a_stop(slow_call):
    server, _ = slow_call
    assert "takes over" in arc_schema.swap("run", "maze", QUITTER)
    assert read_run("run").find("maze").next_model == QUITTER
    assert "already" in arc_schema.swap("run", "maze", QUITTER)
    arc_schema.stop("run")
    assert read_run("run").find("maze").models == ["slow"]

    arc_schema.resume("run")
    episode = read_run("run").find("maze")
    assert (episode.models, episode.ending.cause) == (["slow", QUITTER], "gave_up")
    assert list(episode.resolved) == ["slow", QUITTER] and len(server.seen) == 1


def test_progress_can_steer_an_async_run_and_is_told_that_it_cannot_steer_a_blocking_one():
    def hand_over(update):
        if update.player == "external" and update.phase == "deliberating":
            arc_schema.swap("run", "maze", QUITTER)

    playing = arc_schema.run_async("run", model="external", games="maze", progress=hand_over)
    assert asyncio.run(playing).games[0].models == ["external", QUITTER]
    with pytest.raises(BadInput, match="run_async"):
        arc_schema.run("other", model=QUITTER, games="maze", progress=lambda _: phases())


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (("status",), "arc-schema score run"),
        (("swap", "maze", "-m", "builtin"), "arc-schema resume run -m builtin"),
        (("stop",), "nothing to stop"),
        (("add", "push"), "arc-schema run -g push"),
        (("retry", "maze"), "arc-schema run -g maze"),
    ],
)
def test_with_no_live_run_each_command_says_what_to_do(cli, arguments, advice):
    command, *rest = arguments
    assert "start one with `arc-schema run -o run`" in cli(command, "run", *rest)[2]
    # A driver that is killed leaves its link behind.
    Path("run").mkdir()
    Path("run/events.db").touch()
    Path("run/steering.sock").symlink_to("gone")
    status, _, error = cli(command, "run", *rest)
    assert status == 2 and advice in error
