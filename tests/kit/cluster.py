"""A Ray cluster on this machine's loopback, with token authentication."""

import os
import secrets
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import psutil

from actors.ray_runtime import private_home
from tests.kit.commands import kill_family

# In a process of its own, since Ray reads its variables and its token only once.
CLUSTER = """
import os, sys
from ray.cluster_utils import Cluster
head = {"num_cpus": 0, "include_dashboard": False}
cluster = Cluster(initialize_head=True, head_node_args=head, enable_token_auth=True)
workers = [cluster.add_node(num_cpus=1, wait=False)]
os.environ["RAY_memory_usage_threshold"] = sys.argv[1]
workers.insert(0, cluster.add_node(num_cpus=1, wait=False))
cluster.wait_for_nodes(120)
raylets = [node.all_processes["raylet"][0].process.pid for node in workers]
print(cluster.address, *raylets, flush=True)
input()
"""


@contextmanager
def two_worker_nodes(memory_share=1.0):
    """Give the head's address and the workers' processes. Commands started meanwhile can join.

    The first node kills its actors while more than `memory_share` of the machine's memory is used.
    """
    with ExitStack() as stack:
        # Such a cluster reports that statistics are off, so that goes to a socket of our own.
        sink = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        variables = private_home(stack) | {
            "RAY_USAGE_STATS_REPORT_URL": f"http://127.0.0.1:{sink.getsockname()[1]}",
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "RAY_health_check_period_ms": "1000",
        }
        stack.enter_context(patch.dict(os.environ, variables))
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        program = [sys.executable, "-c", CLUSTER, str(memory_share)]
        owner = stack.enter_context(psutil.Popen(program, **pipes))
        stack.callback(kill_family, owner)
        address, *raylets = owner.stdout.readline().split()
        yield address, [psutil.Process(int(pid)) for pid in raylets]
