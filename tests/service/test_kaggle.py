"""The notebook installs from a folder of wheels, and plays a competition through a gateway."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import arc_schema
from tests.kit.worlds import ROOT


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["competition"])
def test_the_notebook_plays_with_no_network_on_the_toolkit_that_kaggle_ships(service):
    uv, python = os.environ.get("UV", "uv"), "notebook/bin/python"
    subprocess.run([uv, "venv", "-q", "--seed", "--python", sys.executable, "notebook"], check=True)
    wheels = [python, "-m", "pip", "wheel", "-q", ROOT, "arc-agi==0.9.8", "-w", "wheels"]
    subprocess.run(wheels, check=True)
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
