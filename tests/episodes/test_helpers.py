"""The player's helpers.py, which its scripts and its world model can import."""

import pytest

from arc_schema.runs.replaying import replay
from tests.episodes.told import briefing
from tests.kit.worlds import exact_model
from tests.support.scripted import code, commit

USES_HELPERS = "from helpers import DOWN\n" + exact_model("maze").replace(
    "2: (0, 1)", "2: (0, DOWN)"
)


def python(**arguments):
    return "run_python", arguments


@pytest.mark.parametrize("world_model", [True, False])
def test_helpers_outlast_the_interpreter_and_reach_a_fresh_conversation(script, world_model):
    source = "def total(grid): return int(np.size(grid))"
    episode, answers = script(
        python(helpers=source, code="helpers.total(grid)"),
        python(code="import os; os._exit(1)"),
        python(code="from helpers import total; total([1, 2])"),
        world_model=world_model,
    )
    assert answers[0].text == "helpers.py saved.\n4096" and answers[2].text.endswith("\n2")
    assert episode.helpers == source and source in briefing(episode).text


def test_helpers_that_do_not_import_leave_the_saved_ones_in_place(script):
    episode, (_, broken, after) = script(
        python(helpers="A = 1"),
        python(helpers="A = 2\n1 / 0", code="print('ran')"),
        python(code="import helpers; helpers.A"),
    )
    assert broken.is_error and "line 2" in broken.text and "(in helpers.py)" in broken.text
    assert "ran" not in broken.text and (after.text, episode.helpers) == ("1", "A = 1")


def test_a_model_is_tested_again_when_its_helpers_change(certified, tmp_path):
    episode, answers = certified(
        *(python(helpers="DOWN = 1"), code(USES_HELPERS), commit("4", "4", "2")),
        *(python(helpers="DOWN = 0"), commit("2", "3")),
        *(python(helpers="DOWN = 1"), ("run_bfs", {})),
    )
    assert answers[2].text.startswith("Ran 3 of 3, as predicted")
    assert "revision 2. Not certified" in answers[3].text and answers[4].is_error
    assert "24 actions" in answers[6].text and (episode.revision, episode.certified) == (3, True)
    assert replay(tmp_path / "run").ok
