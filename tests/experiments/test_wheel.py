"""The README's experiment, with nothing at hand but what a wheel installs."""

import json
import os
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.kit.worlds import ROOT


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    uv = os.environ.get("UV", "uv")
    subprocess.run([uv, "build", "--quiet", "--out-dir", folder, ROOT], check=True)
    with ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


@pytest.mark.slow
def test_the_ablation_plays_from_a_wheel(installed):
    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(installed)}
        return subprocess.check_output([sys.executable, *arguments], env=environment, text=True)

    found = python("-c", "import configs; print(configs.__file__, end='')")
    assert installed in Path(found).parents
    flags = "-o", "out", "-g", "flip", "--max-actions", "2", "--trials", "1", "--json"
    comparison = json.loads(python("-m", "arc_schema", "experiment", "ablation", *flags))
    assert [play["actions"] for play in comparison["plays"]] == [2] * 6
