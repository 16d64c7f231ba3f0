"""A cluster of three nodes on loopback, with token authentication."""

import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from actors.ray_runtime import private_home
from arc_games.catalogue import BUNDLED
from events.run import read_run
from testkit.commands import in_background, kill_family, until
from testkit.kills import frames_logged, outcome, processes

# In a process of its own, since Ray reads its variables and its token only once.
CLUSTER = """
from ray.cluster_utils import Cluster
head = {"num_cpus": 0, "include_dashboard": False}
cluster = Cluster(initialize_head=True, head_node_args=head, enable_token_auth=True)
workers = [cluster.add_node(num_cpus=1, wait=False) for _ in range(2)]
cluster.wait_for_nodes(120)
raylets = [node.all_processes["raylet"][0].process.pid for node in workers]
print(cluster.address, *raylets, flush=True)
input()
"""


@pytest.fixture
def cluster(monkeypatch):
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory("", "arc-", "/tmp", True)))
        # Such a cluster reports that statistics are off, so that goes to a socket of our own.
        sink = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        variables = private_home(home) | {
            "RAY_USAGE_STATS_REPORT_URL": f"http://127.0.0.1:{sink.getsockname()[1]}",
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "RAY_health_check_period_ms": "1000",
        }
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        owner = stack.enter_context(psutil.Popen([sys.executable, "-c", CLUSTER], **pipes))
        stack.callback(kill_family, owner)
        address, *raylets = owner.stdout.readline().split()
        yield address, [psutil.Process(int(pid)) for pid in raylets]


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
