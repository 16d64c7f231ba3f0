"""Real models and histories. benchmarks/search.py runs the long searches too."""

import json
from functools import cache

import pytest

from arc_schema.formats.recordings import read_recording
from tests.kit.worlds import ROOT, SHARED

pytestmark = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is absent")


@cache
def case(name):
    folder = SHARED / "cases" / name
    (play,) = read_recording(folder / "history.recording.jsonl.gz")
    expected = json.loads((folder / "expected.json").read_text())
    return (folder / "world_model.py").read_text(), play.timeline, expected


@pytest.mark.parametrize("name", ["ls20", "m0r0", "vc33"])
def test_backtests_and_short_searches_give_the_expected_values(sandboxed, name):
    source, timeline, expected = case(name)
    report = sandboxed(source, timeline).backtest()
    assert {field: getattr(report, field) for field in expected["backtest"]} == expected["backtest"]
    for search in (search for search in expected["searches"] if search["edges"] < 40_000):
        found = sandboxed(source, timeline[: search["at"] + 1]).search(
            use_heuristic=False, workers=1
        )
        counts = {"length": len(found.plan), "edges": found.edges, "states": found.states}
        assert counts | {"at": search["at"]} == search


@pytest.mark.parametrize("name", ["m0r0", "vc33"])
def test_an_example_on_the_board_is_exact_and_finds_a_shortest_plan(sandboxed, name):
    """benchmarks/examples.py measures all five."""
    _, timeline, expected = case(name)
    source = (ROOT / "examples" / "world_models" / f"{name}.py").read_text()
    report = sandboxed(source, timeline).backtest()
    assert (report.certified, report.claimed) == (True, 1)
    search = min(expected["searches"], key=lambda search: search["edges"])
    assert len(sandboxed(source, timeline[: search["at"] + 1]).search().plan) == search["length"]


@pytest.mark.parametrize("name", ["ls20", "s5i5", "sk48"])
def test_the_other_examples_keep_their_letters_and_stay_exact(sandboxed, name):
    source = (ROOT / "examples" / "world_models" / f"{name}.py").read_text()
    assert sandboxed(source, case(name)[1]).backtest().certified


def fitted(report, name):
    return [values[name] for values in [*report.earlier_levels.values(), report.unknowns]]


def test_swapped_controls_are_fitted_per_level(sandboxed):
    source, timeline, _ = case("m0r0")
    source = source.replace("SWAPPED_LEVELS = {4}", 'LEVEL_UNKNOWNS = {"SWAPPED": [False, True]}')
    report = sandboxed(source.replace("level in SWAPPED_LEVELS", "SWAPPED"), timeline).backtest()
    assert report.certified
    assert fitted(report, "SWAPPED") == [(str(level == 4),) for level in range(6)]


def test_fuel_per_move_is_fitted_per_level(sandboxed):
    source, timeline, _ = case("ls20")
    lines = [line for line in source.splitlines() if not line.startswith("BURN = ")]
    source = "\n".join([*lines, 'LEVEL_UNKNOWNS = {"BURN": [1, 2, 3]}'])
    report = sandboxed(source.replace("BURN.get(L.n, 2)", "BURN"), timeline).backtest()
    assert report.certified
    assert fitted(report, "BURN") == [(burn,) for burn in "1221212"]
