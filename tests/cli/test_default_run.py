"""The README's first command, once, with every address that it uses traced."""

import ipaddress
import re
import shutil
import subprocess

import pytest

from events import types as e
from events.actions import Action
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
def test_it_wins_with_models_written_refuted_repaired_and_searched(default_run, game):
    run, folder = read_run(default_run[0]), default_run[0]
    episode = run.find(game)
    assert episode.won and episode.certified
    assert 0 < episode.mispredictions < episode.revision
    events = [record.event for record in records_of(folder, episode.stream)]
    assert episode.queue.commit.searched
    assert not any(event.is_error for event in events if isinstance(event, e.ToolAnswered))


def test_the_model_names_what_it_found(default_run):
    run = read_run(default_run[0])
    maze, push = {"Action": Action}, {"Action": Action}
    exec(run.find("maze").source, maze)
    exec(run.find("push").source, push)
    assert maze["MOVES"] == {1: (0, -1), 2: (0, 1), 3: (-1, 0), 4: (1, 0)}
    assert (maze["WALLS"], maze["REFILLS"]) == ({"charcoal"}, {"silver-yellow"})
    assert maze["SWITCHES"] == {"silver-orange": {"orange-maroon": "silver"}}
    assert push["DEADLY"] == {"red-maroon"}
    assert push["PUSHES"]["orange-yellow", "red-maroon"] == push["FLOOR"]


@pytest.mark.parametrize("game", ["maze", "push", "flip"])
def test_a_fresh_instance_plans_as_the_long_lived_one(default_run, game):
    run, folder = read_run(default_run[0]), default_run[0]
    assert_fresh_instances_decide_as_logged(records_of(folder, run.find(game).stream), every=6)


def test_it_shows_progress_and_a_closing_table(default_run):
    _, done, _ = default_run
    assert "maze-v1@1: level 2/4" in done.stderr and "12/12" in done.stdout


def test_it_binds_and_connects_on_loopback_only(default_run):
    if not (trace := default_run[2]).exists():
        pytest.skip("strace is not installed")
    found = re.findall(r'inet_(?:addr\(|pton\(AF_INET6, )"([^"]+)"', trace.read_text())
    addresses = {ipaddress.ip_address(text.removeprefix("::ffff:")) for text in found}
    assert addresses and [address for address in addresses if not address.is_loopback] == []
