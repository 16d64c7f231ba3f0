import re

import numpy as np
import pytest

from arc_agent.prompts.system import system_prompt
from arc_agent.text import pixel_steps, steps
from arc_agent.text.paging import MAX_CHARACTERS
from arc_agent.tools.registry import all_tools, specifications
from arc_schema.formats.recordings import read_recording
from events.episode import Episode
from events.values import Policy
from tests.episodes.told import briefing, readings
from tests.kit.worlds import MAZE, SHARED, dot, exact_model, history
from tests.support.scripted import code, commit, commit_plan

EXACT = exact_model("maze")


def inspect(**arguments):
    return "inspect", arguments


def close_up(episode):
    return pixel_steps.close_up(episode, readings(episode)[episode.steps])


def test_every_view_of_inspect(script):
    views = {
        "hex": "12    5544444444441111190909",
        "tiles": "Tiles of 5×5: column c, row r begins at x=2+5c",
        "objects": "colour 9, 5×5 (19 cells): (17,10)",
        "diff": "5×5 object (colour 0+9) moved right 5 to (17,10)",
        "animation": "frame 0: 5×5 object",
        "image": "as an image",
        "state": "player=(3, 2)",
        "prediction": "0 cells wrong",
        "code": "def is_goal",
        "notes": "no notes yet",
    }
    _, answers = script(code(EXACT), commit("4"), *(inspect(view=view) for view in views))
    for answer, expected in zip(answers[2:], views.values(), strict=True):
        assert expected in answer.text and not answer.is_error


def test_crops_keep_the_positions_of_the_whole_grid(script):
    crop = [12, 10, 10, 5]
    views = (
        inspect(crop=crop),
        inspect(view="objects", crop=crop),
        inspect(view="animation", crop=crop),
    )
    _, answers = script(*views, inspect(view="tiles", crop=crop, tile=[5, 2, 0]))
    assert answers[0].text.splitlines()[2:4] == ["y     2345678901", "10    1999111111"]
    assert "(12,10)" in answers[1].text and "x 12-21: frames 0" in answers[2].text
    assert "x=12+5c, y=10+5r" in answers[3].text


def test_looking_at_what_is_not_there_is_an_error(certified):
    calls = inspect(step=5), inspect(frame=3), inspect(crop=[70, 0, 1, 1]), inspect(view="state")
    _, answers = certified(*calls, inspect(view="tiles", tile=[99, 0, 0]), ("run_backtest", {}))
    assert all(answer.is_error for answer in answers) and len(answers) == 6


def test_files_are_patched_whole_or_not_at_all_and_written_out(script, tmp_path):
    edits = [{"old": "BURN = 1", "new": "BURN = 2"}, {"old": "state", "new": "s"}]
    episode, answers = script(
        code(EXACT),
        ("write_code", {"edits": edits}),
        ("write_code", {"edits": edits[:1]}),
        ("write_notes", {"text": "one"}),
        ("write_notes", {"append": "two 🎲", "edits": [{"old": "one", "new": "1"}]}),
    )
    assert "edit 2 occurs" in answers[1].text and episode.revision == 2
    folder = tmp_path / "run" / "maze-v1@1"
    assert (folder / "world_model.py").read_text() == EXACT.replace("BURN = 1", "BURN = 2")
    assert (folder / "notes.md").read_text() == episode.notes == "1\ntwo 🎲"


def test_a_long_reply_is_cut_and_says_how_to_go_on(script):
    notes = "".join(f"line {n}\n" for n in range(2000))
    _, answers = script(
        ("write_notes", {"text": notes}), inspect(view="notes"), inspect(view="notes", offset=11800)
    )
    offset = int(re.search(r"go on with offset=(\d+)", answers[1].text)[1])
    assert len(answers[1].text) <= MAX_CHARACTERS and answers[1].text.startswith(notes[:offset])
    assert answers[2].text == notes[11800:]


def test_history_by_range_and_by_level(script):
    reads = [("read_history", choice) for choice in ({"level": 2}, {"first": 2, "last": 3})]
    _, answers = script(code(EXACT), commit(*MAZE[0]), commit("2"), *reads)
    assert [line[:8] for line in answers[3].text.splitlines()] == ["#28 [2] "]
    assert [line[:6] for line in answers[4].text.splitlines()] == ["#2 [4]", "#3 [2]"]


def test_a_scripts_own_plan_is_checked_and_can_be_committed(script):
    solver = ("run_python", {"code": f"store_plan({MAZE[0]})\nstore_plan([1] * 50)"})
    episode, answers = script(code(EXACT), solver, commit_plan("p2"))
    assert "clears the level at move 27" in answers[1].text and "dies at move 40" in answers[1].text
    assert episode.level == 1


def test_changes_that_words_do_not_describe_come_as_crops():
    before, after = dot(0), dot(0)
    before[9, 9:12], after[9, 9:12] = (1, 2, 3), (4, 5, 6)
    episode = Episode("any", timeline=history(("4", before), ("4", after)))
    assert steps.step_line(episode, readings(episode)[2]) == "#2 [4] 3×1 at (9,9): was 123, now 456"
    assert close_up(episode) == ""
    before[10:60, 9:12], after[10:60, 9:12] = (1, 2, 3), (4, 5, 6)
    after[9, 9:12] = after[30, 9:12] = 7
    episode = Episode("any", timeline=history(("4", before), ("4", after)))
    assert "01230 | 04560" in close_up(episode)
    assert close_up(Episode("any", timeline=history(("4", 1)))) == ""


def test_large_crops_come_unasked_only_early_in_a_level():
    noise = np.random.default_rng(0).integers(16, size=(11, 64, 64), dtype=np.int8)
    timeline = history(*(("4", grid) for grid in noise))
    assert "before | after" in close_up(Episode("any", timeline=timeline[:-1]))
    assert close_up(Episode("any", timeline=timeline)) == "For crops: inspect diff."


def test_the_agent_is_told_no_game_and_no_baseline(script):
    episode, answers = script(commit("4"))
    told = [system_prompt(Policy()), briefing(episode).text, answers[0].text]
    assert not re.search("maze|baseline", "".join(told) + str(specifications(Policy())), re.I)
    assert [tool["name"] for tool in specifications(Policy())] == list(all_tools())


@pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is absent")
def test_a_real_step_is_told_in_under_a_tenth_of_a_grid():
    """benchmarks/step_text.py measures all the recordings."""
    (play,) = read_recording(SHARED / "data" / "recordings" / "tu93.recording.jsonl.gz")
    episode = Episode("real", timeline=play.timeline)
    lines = [steps.step_line(episode, reading) for reading in readings(episode).values()][1:]
    assert sum(map(len, lines)) / len(lines) < 64 * 65 / 10
