import pytest

from arc_common.errors import BadInput
from arc_schema.formats.importing import import_files
from arc_schema.reports.scores import score
from events.frames import decode_frames
from events.run import read_run
from tests.formats.logs import events_of, grid
from tests.formats.samples import trace, write_lines


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trace")
    return import_files([write_lines(folder / "events.jsonl", trace())], folder / "run")


def test_steps_and_their_animation(run):
    episode = read_run(run).find("walk")
    assert [str(step.action) for step in episode.timeline] == ["0", "4", "6:1,2", "4"]
    assert (episode.model, episode.ending.reason, episode.policy.imported) == ("p:m", "won", True)
    whole, patched, last = decode_frames(episode.timeline[1].frames)
    assert (whole == grid(0)).all()
    assert (patched[2, 63], (patched != whole).sum()) == (11, 1)
    assert (last == grid(1)).all()


def test_a_miss_keeps_its_prediction(run):
    verdicts = read_run(run).find("walk").verdicts
    assert {step: verdict.missed for step, verdict in verdicts.items()} == {
        1: False,
        2: True,
        3: False,
    }
    assert (decode_frames(verdicts[2].check.mismatch.predicted) == grid(3)).all()


def test_thinking_tools_and_commits(run):
    reply, call, answer, reason, commit = (event for *_, event in events_of(run)[3:8])
    assert (reply.reasoning, reply.text, reason.text) == ("It may walk.", "Trying.", "Shortest.")
    assert (call.call.tool, call.call.arguments, answer.text) == ("run_bfs", {"depth": 3}, "found")
    assert [str(action) for action in commit.actions] == ["4", "6:1,2"]


def test_a_resumed_run_is_one_attempt(tmp_path):
    lines = trace()
    lines.insert(12, lines[0] | {"resumed": True, "resumed_transitions": 2})
    (attempt,) = score(write_lines(tmp_path / "events.jsonl", lines)).attempts
    assert attempt.level_actions == [2, 1]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda lines: lines.pop(0), "line 1: .* begins with run_started"),
        (lambda lines: lines.pop(1), "line 8: an action comes before"),
        (lambda lines: lines.insert(9, lines[8]), "line 10: seq 9 is repeated"),
        (lambda lines: lines[0].update(resumed_transitions=7), "line 1: the run is resumed"),
        (lambda lines: lines[1].update(level=1), "line 2: .* in the middle"),
        (lambda lines: lines[9].update(grid=[[1]]), "line 10: a grid is not"),
        (lambda lines: lines[8].update(ticks=[{"d": [[64, 0, 1]]}]), "line 9: ticks.0.d.0.0"),
    ],
)
def test_what_cannot_be_trusted_is_refused(tmp_path, change, cause):
    lines = trace()
    change(lines)
    with pytest.raises(BadInput, match=cause):
        score(write_lines(tmp_path / "events.jsonl", lines))


def test_a_folder_of_released_traces_gives_what_its_events_give(tmp_path):
    (folder := tmp_path / "release" / "walk" / "sessions").mkdir(parents=True)
    file = write_lines(folder.with_name("events.jsonl"), trace())
    write_lines(folder.with_name("run.json"), [{"game_id": "walk-v1", "model": "m"}])
    write_lines(folder / "transcript.jsonl", [{"type": "user"}])
    assert score(tmp_path / "release") == score(file)
    assert score(file).games[0].actions == 3
