"""The notebook installs from a folder of wheels, and plays a competition through a gateway."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import arc_schema
from tests.kit.worlds import ROOT

# The suite's fixtures take the certificates away from each test.
WITH_AN_INDEX = dict(os.environ)


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["competition"])
def test_the_notebook_plays_with_no_network_on_the_toolkit_that_kaggle_ships(service):
    python = "notebook/bin/python"
    subprocess.run([sys.executable, "-m", "venv", "notebook"], check=True)
    wheels = [python, "-m", "pip", "wheel", "-q", ROOT, "arc-agi==0.9.8", "-w", "wheels"]
    subprocess.run(wheels, env=WITH_AN_INDEX, check=True)
    cells = json.loads((ROOT / "examples" / "kaggle.ipynb").read_text())["cells"]
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    # It is given no index and no proxy, and the gateway is this test's own.
    environment = {name: os.environ[name] for name in ("PATH", "HOME", "ARC_API_KEY")} | {
        "PIP_CONFIG_FILE": os.devnull,
        "ARC_BASE_URL": service.url,
        "ARC_WHEELS": "wheels",
        "ARC_SECONDS": "1500",
        "KAGGLE_IS_COMPETITION_RERUN": "1",
    }
    subprocess.run([python, "-c", code], env=environment, check=True)

    run = arc_schema.read_run(Path("run"))
    assert (run.packages["arc-agi"], run.config["mode"]) == ("0.9.8", "competition")
    assert [episode.ending.cause for episode in run.episodes.values()] == ["won"] * 3
    assert run.closing and len(service.closed) == 1
