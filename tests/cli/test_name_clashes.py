"""A user's files may have the names of our top-level packages."""

import subprocess
import sys
from pathlib import Path

import pytest

from arc_common.packages import PACKAGES
from events.run import read_run
from tests.kit.commands import command, environment

PLUGINS = """
from arc_schema import GiveUp

class Plain:
    def deliberate(self, episode):
        return GiveUp("it ran")

class Scorer:
    def deliberate(self, episode):
        from scoring import my_score
"""
CONFIG = """
games = ["maze", "push"]
game_models = {maze = "plugin:mine:Plain", push = "plugin:mine:Scorer"}
"""


@pytest.mark.slow
def test_a_run_works_beside_such_files_and_names_the_one_that_a_plugin_imports(tmp_path):
    for package in set(PACKAGES) - {"arc_schema", "arc_common"}:
        Path(f"{package}.py").write_text("my_score = 1")
    Path("mine.py").write_text(PLUGINS)
    Path("run.toml").write_text(CONFIG)
    done = command("run", "-c", "run.toml", "-o", "run")

    assert read_run("run").find("maze").ending.detail == "it ran", done.stderr
    assert (
        f"{tmp_path}/scoring.py has the name of a package"
        in read_run("run").find("push").ending.detail
    )
    assert "Warning" not in done.stderr


def test_a_script_beside_such_a_file_is_told_to_rename_it(tmp_path):
    Path("scoring.py").touch()
    Path("script.py").write_text("import arc_schema\narc_schema.score")
    done = subprocess.run(
        [sys.executable, "script.py"], env=environment(), capture_output=True, text=True
    )

    assert done.stderr.endswith(
        f"ImportError: {tmp_path}/scoring.py has the name of a package of arc-schema, "
        "so rename it\n"
    )
