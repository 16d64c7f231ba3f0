"""MazeBench, through the Node bridge of its own package."""

import shutil

import psutil
import pytest

import arc_schema
from arc_common.errors import BadInput
from arc_games.catalogue import local_games
from arc_games.mazebench import WORLD
from events.run import read_run
from tests.kit.puzzles import TO_A_DEATH, TO_A_GEM, lines, playback

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")


def bridges():
    return [child for child in psutil.Process().children(recursive=True) if child.name() == "node"]


@needs_node
def test_a_run_shows_what_the_benchmark_shows_is_resumed_and_leaves_no_process(without_ray):
    opening = ["right", "undo", "go_to_AxA", *TO_A_DEATH, "up", "RESET"]
    model = playback("mazebench", [*opening, *TO_A_GEM, "undo", "rotate_camera_up"])
    arc_schema.run("run", environment="mazebench", model=model, max_actions=2)
    assert not bridges()
    arc_schema.resume("run", max_actions=999)
    episode = read_run("run").find("mazebench")
    assert lines(episode, 0) == lines(episode, 2) == lines(episode, 3 + len(TO_A_DEATH))
    assert lines(episode, 1)[37].index("PPPP") - lines(episode, 0)[37].index("PPPP") == 4
    assert episode.grid_at(episode.steps).shape != episode.grid_at(0).shape

    dead = episode.timeline[2 + len(TO_A_DEATH)]
    assert (dead.state, dead.message[-18:]) == ("NOT_FINISHED", "the player is dead")
    assert [*map(WORLD.name_of, dead.legal)] == ["undo", "go_to_HxI"]
    assert episode.refusals == 2

    assert [step.reward for step in episode.timeline[-4:]] == [0, 1, 0, 0]
    assert episode.now.message == "room: HxH; view: top; yaw: 0; gems: 1"
    assert [*map(WORLD.name_of, episode.now.legal[9:])] == ["go_to_HxI", "go_to_HxH"]
    assert not bridges()


@needs_node
@pytest.mark.slow
def test_a_run_is_forked_and_replayed(without_ray):
    model = playback("mazebench", [*TO_A_GEM, "go_to_HxI"])
    arc_schema.run("run", environment="mazebench", model=model, max_actions=40)
    arc_schema.fork("run", "maze", 30, "fork", max_actions=999)
    assert read_run("fork").find("maze").now.message.startswith("room: HxI")
    assert arc_schema.replay("fork").replayed == ["mazebench@1"]


def test_without_node_the_error_says_how_to_install_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(BadInput, match="apt install nodejs"):
        local_games(None, "mazebench")
