"""Each guard, tried on files, processes and a loopback server that the test itself set up."""

import socket
import subprocess
import sys

import pytest

from arc_games.catalogue import BUNDLED
from tests.kit.worlds import CORRIDOR, history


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
    for module in ("arcengine", "arc_agi", "actors", "configs"):
        assert "ModuleNotFoundError" in model.python(f"import {module}").error.message
    # It has loaded a module or two of these packages, and can read no other.
    for module in ("events.log", "arc_common.files"):
        assert refused(model.python(f"import {module}"))


def test_the_standard_library_numpy_and_a_scratch_folder_work(model):
    code = "import csv, queue, numpy.polynomial\nopen('a', 'w').write('kept')\nopen('a').read()"
    assert model.python(code).output == "kept\n"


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
    loading = sandboxed(f"\n{line}\n{CORRIDOR}", history(), **limits).backtest()
    stepping = sandboxed(
        f"def step(state, action):\n {line}", history(("4", 1)), **limits
    ).backtest()
    for error in (script.python(f"\n{line}").error, loading.errors[0], stepping.errors[0]):
        assert message in error.message and error.line == 2
    assert not loading.certified and not stepping.certified
    assert script.python("1 + 1").output == "2\n"


def test_code_that_no_alarm_can_stop_is_killed_and_its_line_named(sandboxed, monkeypatch):
    monkeypatch.setattr("worldmodel.host.pool._GRACE_SECONDS", 0.5)
    model = sandboxed(CORRIDOR, history(), seconds=0.5, python_seconds=0.5)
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
