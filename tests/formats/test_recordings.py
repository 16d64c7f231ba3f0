import pytest

from arc_common.errors import BadInput
from arc_schema.formats.importing import import_files
from arc_schema.formats.recordings import read_recording
from arc_schema.reports.scores import score
from tests.formats.logs import grid
from tests.formats.samples import recording, row, write_lines


@pytest.fixture
def read(tmp_path):
    return lambda rows: read_recording(write_lines(tmp_path / "a.jsonl", rows))


def actions(play):
    return [str(step.action) for step in play.timeline]


def test_the_toolkits_shape(read):
    (play,) = read(recording())
    assert actions(play) == ["0", "4", "6:25,9", "3", "0", "4"]
    assert [step.level for step in play.timeline] == [0, 0, 1, 1, 1, 2]
    assert (play.timeline[2].grid == grid(8)).all()
    assert play.reasoning == {1: {"why": "to see"}}


def test_the_previews_shape_with_token_lines_and_a_card(read):
    rows = [row(0, score=0, win_score=9), row(4, 4, score=1, win_score=9)]
    for line in rows:
        del line["data"]["levels_completed"], line["data"]["win_levels"]
    (play,) = read([rows[0], {"data": {"tokens": 5}}, rows[1], {"data": {"cards": {}}}])
    assert [(step.level, step.win_levels) for step in play.timeline] == [(0, 9), (1, 9)]


def test_an_action_that_the_engine_refused_is_not_counted(read):
    died = row("ACTION4", 4, level=1, state="GAME_OVER")
    refused = row("ACTION4", state="GAME_OVER", frame=[])
    (play,) = read([row("RESET"), died, refused, row("RESET", level=1)])
    assert actions(play) == ["0", "4", "0"]


def test_a_wiping_reset_begins_a_second_attempt(tmp_path):
    file = write_lines(tmp_path / "a.jsonl", [*recording()[:3], *recording()])
    attempts = score(file).attempts
    assert [(attempt.attempt, attempt.actions) for attempt in attempts] == [(1, 2), (2, 5)]


def test_a_missing_opening_frame_costs_no_action(read):
    (play,) = read(recording()[1:])
    assert actions(play) == ["0", "4", "6:25,9", "3", "0", "4"]
    assert play.timeline[0].kind == "frame_lost"


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([row(0), row(0, 4)], "line 2: the actions were lost"),
        ([row(0), row("ACTION9")], "line 2: action_input.id"),
        ([row(0), row(4, frame=[[[1, 2]]])], "line 2: frame is not"),
        ([row(0), row(4, frame=[[[16] * 64] * 64])], "line 2: frame is not"),
        ([row(0), row(4, frame=[[[1.5] * 64] * 64])], "line 2: frame is not"),
        ([row(0), row(4, level=1), row(4)], "line 3: levels_completed is 0"),
        ([row(4, level=3)], "line 1: the recording starts in the middle"),
    ],
)
def test_what_cannot_be_trusted_is_refused(read, rows, cause):
    with pytest.raises(BadInput, match=cause):
        read(rows)


@pytest.mark.parametrize(
    ("name", "played", "levels", "points"),
    [
        ("toolkit-ls20.jsonl", 2, 0, 0.0),
        ("site-preview-as66.jsonl", 3, 1, None),
        ("agents-preview.recording.jsonl", 0, 0, None),
    ],
)
def test_real_files(foreign, tmp_path, name, played, levels, points):
    baselines = foreign.parent / "baselines.json"
    (game,) = score(foreign / name, baselines=baselines).games
    assert (game.actions, game.levels_completed, game.score) == (played, levels, points)
    assert score(import_files([foreign / name], tmp_path, baselines)).games == [game]


def test_the_real_file_whose_actions_were_lost(foreign):
    with pytest.raises(BadInput, match="the actions were lost"):
        score(foreign / "agents-actions-lost.recording.jsonl")
