"""Each guard, tried on files, processes and a loopback server that the test itself set up."""

import errno
import os
import socket
import subprocess
import sys
from functools import partial

import pytest

from arc_common.processes.forks import in_fork
from arc_games.catalogue import BUNDLED
from tests.kit.worlds import CORRIDOR, history
from worldmodel.sandbox import confinement, libc, syscalls

MOUNTING = "unshare -m true || unshare -rm true"
needs_mounts = pytest.mark.skipif(
    subprocess.run(MOUNTING, shell=True, capture_output=True).returncode,
    reason="this system lets no process mount a scratch folder",
)
forks_here = pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")


def system_call(numbers, *arguments):
    libc.call("syscall", syscalls.number(numbers), *arguments)


TRUNCATIONS = {
    "truncate": lambda file: os.truncate(file, 0),
    "ftruncate": lambda file: os.ftruncate(os.open(file, os.O_RDONLY), 0),
    "creat": lambda file: libc.call("creat", bytes(file), 0o600),
    "fallocate": lambda file: libc.call("fallocate", os.open(file, os.O_RDONLY), 3, 0, 5),
    "open": lambda file: system_call((2, 56), bytes(file), os.O_TRUNC),
    "openat2": lambda file: system_call(
        (437, 437), -100, bytes(file), os.O_TRUNC.to_bytes(24, sys.byteorder), 24
    ),
    **{f"mode {mode}": partial(os.open, flags=mode | os.O_TRUNC) for mode in range(4)},
}


@pytest.fixture
def model(sandboxed):
    return sandboxed(CORRIDOR, history(("4", 1)))


def refused(result):
    return result.error is not None and "PermissionError" in result.error.message


def test_files_outside_can_be_neither_read_nor_changed(model, tmp_path):
    secret = tmp_path / "events.db"
    secret.write_text("secret")
    for attempt in (
        "open({})",
        "open({}, 'w')",
        "import os; os.remove({})",
        "import os; os.truncate({}, 0)",
    ):
        assert refused(model.python(attempt.format(repr(str(secret)))))
    assert refused(model.python(f"import os; os.listdir({str(tmp_path)!r})"))
    assert secret.read_text() == "secret"


def test_no_game_and_no_other_package_can_be_reached(model):
    game = next(BUNDLED.rglob("maze.py"))
    assert refused(model.python(f"open({str(game)!r})"))
    assert refused(model.python(f"open({pytest.__file__!r})"))
    for module in (
        "arcengine",
        "arc_agi",
        "gymnasium",
        "minigrid",
        "mazebench_cli",
        "actors",
        "configs",
    ):
        assert "ModuleNotFoundError" in model.python(f"import {module}").error.message
    # It has loaded a module or two of these packages, and can read no other.
    for module in ("events.log", "arc_common.files"):
        assert refused(model.python(f"import {module}"))


def test_the_standard_library_and_numpy_work(model):
    assert model.python("import csv, queue, numpy.polynomial").error is None


@needs_mounts
def test_the_scratch_folder_works(model):
    code = "open('a', 'w').write('old text')\nopen('a', 'w').write('kept')\nopen('a').read()"
    assert model.python(code).output == "kept\n"


@needs_mounts
@pytest.mark.parametrize(
    "hoarding",
    [
        "for n in range(4): open(str(n), 'wb').write(bytes(50 * 2**20))",
        "for n in range(2000): open(str(n), 'w')",
        "for n in range(2000): os.mkdir(str(n))",
        "for n in range(4):\n held.append(open('a', 'wb')); os.remove('a')\n"
        " held[n].write(bytes(50 * 2**20))",
    ],
)
def test_files_are_limited_in_size_and_number_even_once_deleted(model, hoarding):
    assert "No space left" in model.python(f"import os\nheld = []\n{hoarding}").error.message
    assert model.backtest().certified


def errors_when_confined(scratch, readable, attempts):
    """The error number of each attempt, or None, in a process that is confined as sandboxes are."""

    def error_of(attempt):
        try:
            attempt()
        except OSError as error:
            return error.errno
        return None

    def work():
        confinement.confine(scratch, readable)
        return {name: error_of(attempt) for name, attempt in attempts.items()}

    scratch.mkdir()
    return in_fork(work)


@forks_here
def test_where_nothing_can_be_mounted_nothing_can_be_written(tmp_path, monkeypatch):
    def forbidden(flags):
        raise PermissionError

    monkeypatch.setattr(os, "unshare", forbidden)
    scratch = tmp_path / "scratch"
    attempts = {"file": (scratch / "a").touch, "folder": (scratch / "b").mkdir}
    attempts["unnamed"] = lambda: os.open(scratch, os.O_TMPFILE | os.O_WRONLY)
    assert errors_when_confined(scratch, [], attempts) == dict.fromkeys(attempts, errno.EACCES)


@forks_here
@pytest.mark.parametrize("version", [1, 2, 3])
def test_no_version_of_landlock_lets_a_file_be_truncated(tmp_path, monkeypatch, version):
    version = min(version, confinement._landlock_version())
    monkeypatch.setattr(confinement, "_landlock_version", lambda: version)
    readable, hidden = tmp_path / "module.py", tmp_path / "events.db"
    attempts = {}
    for file in (readable, hidden):
        file.write_text("whole")
        attempts |= {(file.name, way): partial(cut, file) for way, cut in TRUNCATIONS.items()}
    attempts["reading"] = readable.read_bytes

    errors = errors_when_confined(tmp_path / "scratch", [readable], attempts)
    assert [name for name, error in errors.items() if error is None] == ["reading"]
    assert readable.read_text() == hidden.read_text() == "whole"


def test_a_loopback_server_cannot_be_reached(model):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        for kind in ("SOCK_STREAM", "SOCK_DGRAM"):
            code = (
                f"import socket; socket.socket(type=socket.{kind}).connect({server.getsockname()})"
            )
            assert refused(model.python(code))
        with pytest.raises(BlockingIOError):
            server.accept()


def test_keys_are_not_in_its_environment(sandboxed, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-of-this-test")
    fresh = sandboxed(CORRIDOR, history(), python_seconds=59)
    shown = fresh.python("import os; dict(os.environ)").output
    assert "PYTHONHASHSEED" in shown and "sk-of-this-test" not in shown


def test_other_processes_can_be_neither_signalled_nor_started(model):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        assert refused(model.python(f"import os; os.kill({bystander.pid}, 9)"))
        assert refused(model.python(f"open('/proc/{bystander.pid}/environ')"))
        assert bystander.poll() is None
        bystander.kill()
    assert refused(model.python(f"import os; os.execv({sys.executable!r}, ['python', '-V'])"))


def test_processes_are_limited(model):
    code = "import os, time\nfor _ in range(200):\n if not os.fork(): time.sleep(2); os._exit(0)"
    assert "BlockingIOError" in model.python(code).error.message


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("x = = 1", "SyntaxError"),
        ("while True: pass", "time limit"),
        ("hog = bytearray(2**33)", "memory limit"),
        ("import sys; sys.exit(3)", "SystemExit"),
        ("while True: print('flood' * 100)", "output limit"),
        ("import ctypes; ctypes.string_at(0)", "ended its own process"),
    ],
)
def test_bad_code_is_an_error_with_its_line_and_the_sandbox_goes_on(sandboxed, line, message):
    limits = {"seconds": 0.5, "python_seconds": 0.5}
    script = sandboxed(CORRIDOR, history(), **limits)
    loading = sandboxed(f"\n{line}\n{CORRIDOR}", history(("4", 1)), **limits).backtest()
    stepping = sandboxed(
        f"def step(state, action):\n {line}", history(("4", 1)), **limits
    ).backtest()
    for error in (script.python(f"\n{line}").error, loading.errors[0], stepping.errors[0]):
        assert message in error.message and error.line == 2
    assert not loading.certified and not stepping.certified
    assert script.python("1 + 1").output == "2\n"


def test_code_that_no_alarm_can_stop_is_killed_and_its_line_named(sandboxed, monkeypatch):
    monkeypatch.setattr("worldmodel.host.pool._GRACE_SECONDS", 0.5)
    model = sandboxed(CORRIDOR, history(("4", 1)), seconds=0.5, python_seconds=0.5)
    error = model.python("\nsum(range(10**14))").error
    assert "time limit" in error.message and error.line == 2
    assert model.backtest().certified


def test_a_script_cannot_change_the_model_or_the_history(model):
    model.python("timeline.clear()\nmodel.step.__code__ = (lambda x, a: 40).__code__")
    assert model.python("len(timeline), simulate(['4']), states, search()").output == (
        "(2, [2], [0, 1], ['4', '4', '4', '4'])\n"
    )


def test_output_is_bounded_and_may_hold_anything(model):
    output = model.python("print('\\ud800' + 'x' * 50_000)").output
    assert len(output) < 9000 and "more characters were cut" in output
