"""`arc-schema tool`, as a player meets it."""

import shlex
import socket
from pathlib import Path

from arc_common.sockets.client import MAX_REQUEST_BYTES
from arc_schema.control import game_labels
from arc_schema.runs.replaying import replay
from arc_schema.runs.roster import Roster
from events.folds.lifecycle import Lifecycle
from events.run import read_run
from events.values import GameInfo
from tests.kit.commands import command, until


def test_games_are_listed_and_played_by_label_and_still_by_id(live):
    folder = live(games=["maze", "push"])
    assert command("tool", folder).stdout == "game-1  live\ngame-2  live\n"
    page = command("tool", folder, "push").stdout
    assert f"arc-schema tool {folder} game-2 TOOL" in page and "push-v1" not in page
    command("tool", folder, "game-2", "commit_actions", '{"actions": ["4"]}')
    assert (read_run(folder).find("push").steps, read_run(folder).find("maze").steps) == (1, 0)
    for name, message in [("mace", "there are: game-1, game-2"), ("maze@3", "game-1 has no such")]:
        error = command("tool", folder, name).stderr
        assert message in error and "maze" not in error


def test_a_folder_named_after_the_game_is_kept_off_the_page(live):
    folder = live("my-MAZE-run", games=["maze"])
    page = command("tool", folder, "game-1").stdout
    assert "maze" not in page.lower()
    shown = next(line for line in page.splitlines() if line.endswith("with the present frame"))
    assert "Level 1 of 4" in command(*shlex.split(shown)[1:4]).stdout


def test_a_label_is_never_the_start_of_an_id():
    games = [GameInfo(game_id="game-2"), GameInfo(game_id="other")]
    roster = Roster(games)
    roster.episodes = {f"{g.game_id}@1": Lifecycle(f"{g.game_id}@1", game=g) for g in games}
    assert game_labels.find(roster, game_labels.labels(roster)["other"]).game == games[1]
    assert game_labels.find(roster, "game-2").game == games[0]


def test_giving_up_ends_that_game_alone_with_its_reason(live):
    folder = live(games=["maze", "push"])
    assert command("tool", folder, "maze", "give_up", '{"reason": "stuck"}').returncode == 0
    until(lambda: command("tool", folder).stdout == "game-1  ended: limit\ngame-2  live\n")
    ending = read_run(folder).find("maze").ending
    assert (ending.cause, ending.detail) == ("gave_up", "stuck")
    assert "has ended" in command("tool", folder, "maze", "inspect").stdout
    assert replay(folder).ok


def test_the_limit_on_failed_calls_gives_the_last_error(live):
    folder = live(limits={"max_failed_calls": 2})
    for tool in ("first_typo", "second_typo"):
        command("tool", folder, "push", tool)
    detail = until(lambda: read_run(folder).find("push").ending).detail
    assert detail.startswith("2 tool calls in a row failed") and "no tool 'second_typo'" in detail


def test_input_that_is_too_large_or_not_json_names_its_fault_and_the_run_goes_on(live):
    folder = live()

    def write(argument, text):
        result = command("tool", folder, "push", "write_code", "--stdin", argument, stdin=text)
        assert result.returncode == 2
        return result.stdout + result.stderr

    assert "4 MB at most" in write("source", "#" * 5_000_000)
    assert "200000 characters" in write("source", "#" * 1_000_000)
    assert "not usable JSON" in write("edits", "[{old")
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str((folder / "tools.sock").resolve()))
        connection.sendall(b"#" * (MAX_REQUEST_BYTES + 1))
        assert b"4 MB at most" in connection.makefile("rb").readline()
    assert "Level 1 of 4" in command("tool", folder, "push").stdout


def test_the_exit_status_tells_a_refused_call_from_failed_code_whatever_the_text(live):
    folder = live()
    code = "print('run_python: \\x1b[2J'); 1 / 0"
    failed = command("tool", folder, "push", "run_python", "--stdin", "code", stdin=code)
    assert failed.returncode == 1 and "run_python: \\u001b[2J" in failed.stdout
    assert command("tool", folder, "push", "commit_actions", '{"actions": ["0"]}').returncode == 2
    assert command("tool", folder, "push", "no_such_tool").returncode == 2


def test_images_are_private_and_go_with_the_run(live):
    folder = live()
    image = Path(command("tool", folder, "push", "inspect", '{"view": "image"}').stdout.split()[-1])
    assert image.read_bytes().startswith(b"\x89PNG") and not image.parent.stat().st_mode & 0o077
    command("tool", folder, "push", "give_up")
    until(lambda: not image.parent.exists())


def test_the_opening_page_gives_the_budget_and_is_no_call(live):
    folder = live(limits={"max_tool_calls": 1, "max_computing_seconds": 60})
    assert "You have 1 tool call, 60 s of computing left" in command("tool", folder, "push").stdout
    assert "The game has ended." in command("tool", folder, "push", "read_history").stdout
