"""MazeBench, through the Node bridge of its own package."""

import shutil

import psutil
import pytest

import arc_schema
from arc_common.errors import BadInput
from arc_games.catalogue import local_games
from arc_games.mazebench import WORLD
from events.run import read_run
from tests.kit.puzzles import lines, playback

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")


def bridges():
    return [child for child in psutil.Process().children(recursive=True) if child.name() == "node"]


@needs_node
def test_a_run_shows_the_benchmarks_view_and_leaves_no_process(without_ray):
    model = playback("mazebench", ["right", "undo", "rotate_camera_up", "go_to_AxA", "RESET"])
    arc_schema.run("run", environment="mazebench", model=model, max_actions=2)
    assert not bridges()
    arc_schema.resume("run", max_actions=9)
    episode = read_run("run").find("mazebench")
    assert lines(episode, 0) == lines(episode, 2) != lines(episode, 1)
    assert lines(episode, 1)[37].index("PPPP") - lines(episode, 0)[37].index("PPPP") == 4
    assert episode.grid_at(3).shape != episode.grid_at(2).shape
    assert (episode.steps, episode.refusals, episode.now.reward) == (4, 1, 0)
    assert episode.now.message == "room: HxI; view: top; yaw: 0; gems: 0"
    assert [WORLD.name_of(number) for number in episode.now.legal[8:]] == ["undo", "go_to_HxI"]
    assert not bridges()


def test_without_node_the_error_says_how_to_install_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(BadInput, match="apt install nodejs"):
        local_games(None, "mazebench")
