import runpy

import pytest

from arc_schema import read_run, run
from tests.kit.worlds import ROOT


def run_example(name, monkeypatch, capsys):
    monkeypatch.syspath_prepend(ROOT / "examples")
    runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
    return capsys.readouterr().out


@pytest.mark.slow
def test_a_deliberator_of_your_own(shared_ray, monkeypatch, capsys):
    assert "flip-v1 12 seen enough" in run_example("own_deliberator.py", monkeypatch, capsys)


@pytest.mark.slow
def test_an_environment_of_your_own(shared_ray, monkeypatch, capsys):
    assert run_example("own_environment.py", monkeypatch, capsys).startswith("won ")


def test_watch_is_given_whole_episodes_up_to_their_ending(without_ray):
    seen = []
    run(
        "run",
        games="flip",
        max_actions=3,
        watch=lambda ep, phase: seen.append((ep.steps, phase, ep.ending)),
    )
    assert seen[-1] == (3, "limit", read_run("run").find("flip").ending)
    assert {"executing", "deliberating"} <= {phase for _, phase, _ in seen}
