"""Where the kernel has no Landlock, a sandbox gets a root of its own."""

import errno
import importlib
import os
import socket
from pathlib import Path

import pytest

from arc_common.processes.forks import in_fork
from arc_games.catalogue import BUNDLED
from worldmodel.sandbox import confinement, libc, namespaces

pytestmark = [
    pytest.mark.skipif(not namespaces.available(), reason="this system has no user namespaces"),
    pytest.mark.filterwarnings("ignore:This process .* is multi-threaded"),
]


@pytest.fixture(autouse=True)
def no_landlock(monkeypatch):
    monkeypatch.setattr(confinement, "_landlock_version", lambda: 0)


def error_of(attempt):
    try:
        attempt()
    except OSError as error:
        return error.errno
    return None


def test_it_is_refused_only_where_there_are_no_namespaces_either(monkeypatch):
    assert confinement.obstacle() is None
    monkeypatch.setattr(namespaces, "available", lambda: False)
    assert "neither Landlock" in confinement.obstacle()


@pytest.mark.parametrize("as_root", [True, False], ids=["with the right to mount", "without it"])
def test_only_the_libraries_and_the_scratch_folder_are_in_reach(tmp_path, as_root):
    secret, module, scratch = tmp_path / "events.db", tmp_path / "mine.py", tmp_path / "scratch"
    for file in (secret, module):
        file.write_text("kept")
    scratch.mkdir()
    game, other_package = next(BUNDLED.rglob("maze.py")), Path(pytest.__file__)
    attempts = {
        "read a module": (module.read_text, None),
        "import": (lambda: importlib.import_module("wave"), None),
        "write in scratch": (lambda: Path("notes").write_text("mine"), None),
        "read the log": (secret.read_text, errno.ENOENT),
        "read a game": (game.read_text, errno.ENOENT),
        "read another package": (other_package.read_text, errno.ENOENT),
        "list processes": (lambda: next(Path("/proc").iterdir()), errno.ENOENT),
        "change a module": (lambda: module.write_text(""), errno.EROFS),
        "write beside scratch": (lambda: secret.write_text(""), errno.EROFS),
        "leave the root": (lambda: os.chroot(scratch), errno.EACCES),
        "open a socket": (socket.socket, errno.EACCES),
    }

    def work():
        if not as_root:
            libc.call("capset", (0x20080522).to_bytes(8, "little"), without_mounting())
        confinement.confine(scratch, [module])
        return {name: error_of(attempt) for name, (attempt, _) in attempts.items()}

    assert in_fork(work) == {name: error for name, (_, error) in attempts.items()}
    assert secret.read_text() == module.read_text() == "kept" and not any(scratch.iterdir())


def without_mounting():
    """This process's capabilities as `capset` takes them, less the one that containers lack."""
    status = dict(line.split(":\t") for line in Path("/proc/self/status").read_text().splitlines())
    kept = int(status["CapEff"], 16) & ~(1 << 21)
    halves = (kept & 0xFFFFFFFF, kept >> 32)
    return b"".join(half.to_bytes(4, "little") * 2 + bytes(4) for half in halves)
