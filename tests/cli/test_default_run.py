"""The README's first command, once, with every address that it uses traced."""

import ipaddress
import re
import shutil
import subprocess

import pytest

from events import types as e
from events.run import read_run
from tests.builtin.decisions import assert_fresh_instances_decide_as_logged, records_of
from tests.kit.commands import COMMAND, environment

pytestmark = pytest.mark.slow
TRACE = ["strace", "-f", "--seccomp-bpf", "-qq", "-e", "trace=bind,connect,sendto", "-o", "trace"]


@pytest.fixture(scope="module")
def default_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("default")
    # What an earlier test's Ray left in the environment must not help this one.
    clean = {name: environment()[name] for name in ("PATH", "HOME", "PYTHONPATH")}
    tracer = TRACE if shutil.which("strace") else []
    done = subprocess.run(
        [*tracer, *COMMAND, "run"], cwd=folder, env=clean, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return next((folder / "runs").iterdir()), done, folder / "trace"


@pytest.mark.parametrize("game", ["maze", "push", "flip"])
def test_it_wins_with_queues_that_the_learned_rules_check(default_run, game):
    run, folder = read_run(default_run[0]), default_run[0]
    episode = run.find(game)
    assert episode.won and episode.source is None
    assert episode.queue.used > 1 and episode.verdicts[episode.steps - 1].predicted_by == "rules"
    events = [record.event for record in records_of(folder, episode.stream)]
    assert not any(event.is_error for event in events if isinstance(event, e.ToolAnswered))


@pytest.mark.parametrize("game", ["maze", "push", "flip"])
def test_a_fresh_instance_plans_as_the_long_lived_one(default_run, game):
    run, folder = read_run(default_run[0]), default_run[0]
    assert_fresh_instances_decide_as_logged(records_of(folder, run.find(game).stream), every=3)


def test_it_shows_progress_and_a_closing_table(default_run):
    _, done, _ = default_run
    assert "maze-v1@1: level 2/4" in done.stderr and "12/12" in done.stdout


def test_it_binds_and_connects_on_loopback_only(default_run):
    if not (trace := default_run[2]).exists():
        pytest.skip("strace is not installed")
    found = re.findall(r'inet_(?:addr\(|pton\(AF_INET6, )"([^"]+)"', trace.read_text())
    addresses = {ipaddress.ip_address(text.removeprefix("::ffff:")) for text in found}
    assert addresses and [address for address in addresses if not address.is_loopback] == []
