"""A cluster of three nodes on loopback, with token authentication."""

import shutil
import signal
import threading
import time

import pytest

from arc_games.catalogue import BUNDLED
from arc_schema.runs.replaying import replay
from events.run import read_run
from tests.kit.cluster import two_worker_nodes
from tests.kit.commands import command, in_background, kill_family, until
from tests.kit.kills import frames_logged, outcome, processes

pytestmark = pytest.mark.slow


@pytest.fixture
def cluster():
    with two_worker_nodes() as started:
        yield started


def test_a_run_loses_a_worker_node_and_ends_with_the_same_scores(cluster, play, tmp_path):
    address, nodes = cluster
    games, folder = shutil.copytree(BUNDLED, tmp_path / "games"), tmp_path / "on-cluster"
    chosen = "--games-dir", games, "-g", "maze,push", "--max-actions", 60
    with in_background("run", *chosen, "--ray-address", address, "-o", folder) as driver:
        until(lambda: frames_logged(folder) > 30 or driver.poll() is not None)
        assert driver.poll() is None, driver.stdout.read()
        # From here on no node can read a game from disk.
        shutil.rmtree(games)
        for kind in ("Deliberator", "Environment", "Verifier", "Planner"):
            until(lambda kind=kind: all(len(processes(node, kind)) == 1 for node in nodes), 30)
        kill_family(nodes[0])
        assert not all(episode.ending for episode in read_run(folder).episodes.values())
        printed = driver.stdout.read()
        assert driver.wait() == 0, printed
    assert outcome(read_run(folder)) == outcome(
        play(games=["maze", "push"], limits={"max_actions": 60})
    )


def test_episodes_wait_while_memory_is_short_and_a_stop_of_the_cluster_is_no_fault(tmp_path):
    folder = tmp_path / "run"
    with two_worker_nodes(memory_share=0.001) as (address, nodes):
        chosen = "-m", "external", "-g", "maze,push", "--ray-address", address
        with in_background("run", *chosen, "-o", folder) as driver:
            printed = []
            threading.Thread(target=printed.extend, args=[driver.stdout], daemon=True).start()
            until(lambda: "memory is short" in "".join(printed))
            # The shortage ends with its node.
            kill_family(nodes[0])
            for game in ("maze", "push"):
                assert "Level 1 of 4" in command("tool", folder, game).stdout
            for process in (nodes[1].parent(), driver):
                kill_family(process, signal.SIGTERM)
            assert driver.wait(50) == 130
            until(lambda: "arc-schema resume" in "".join(printed), 5)
    endings = [episode.ending for episode in read_run(folder).episodes.values()]
    assert [ending.cause for ending in endings if ending] in ([], ["stopped"], ["stopped"] * 2)


def head_of(nodes):
    (head,) = (child for child in nodes[0].parent().children() if child.name() == "gcs_server")
    return head


def test_a_stop_ends_in_order_when_the_cluster_has_died_first(cluster, tmp_path):
    (address, nodes), folder = cluster, tmp_path / "run"
    chosen = "-m", "external", "-g", "maze", "--ray-address", address
    with in_background("run", *chosen, "-o", folder) as driver:
        until(lambda: frames_logged(folder))
        head_of(nodes).kill()
        kill_family(nodes[0].parent())
        # The driver finds its actors gone, and asks the dead head whether memory was short.
        time.sleep(1)
        driver.terminate()
        assert driver.wait(50) == 130
        assert "Stopped. To go on, use `arc-schema resume" in driver.stdout.read()
    assert replay(folder).ok and frames_logged(folder) == 1


def test_a_stop_ends_by_force_while_the_driver_joins_a_head_that_is_silent(cluster, tmp_path):
    (address, nodes), folder = cluster, tmp_path / "run"
    head = head_of(nodes)
    head.suspend()
    with in_background("run", "-g", "maze", "--ray-address", address, "-o", folder) as driver:
        until(lambda: any(folder.glob("*.sock")))
        until(lambda: any(connection.raddr for connection in driver.net_connections()))
        driver.terminate()
        assert driver.wait(50) == 130
        assert "Stopped by force. To go on, give the same command again" in driver.stdout.read()
