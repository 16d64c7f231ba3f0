import json

import pytest

from arc_common.errors import BadInput
from arc_schema.formats.exporting import export
from arc_schema.formats.importing import import_files
from arc_schema.reports.scores import score
from events.cookies import read_cookies
from events.log import Log
from events.run import read_run
from events.values import GameInfo
from tests.formats import logs
from tests.formats.samples import recording, write_lines


def steps(run):
    return [step.model_dump(exclude={"guid"}) for step in read_run(run).find("walk").timeline]


def test_events_exported_and_imported_give_equal_projections(story, tmp_path):
    (file,) = export(story, "events", tmp_path)
    copy = import_files([file], tmp_path / "copy")
    original = read_run(story)
    assert (read_cookies(story), read_cookies(copy)) == ({"AWSALB": logs.COOKIE}, {})
    assert read_run(copy) == original
    assert logs.events_of(copy)[2:] == logs.events_of(story)[2:]
    assert score(file) == score(story)
    with Log(copy) as log:
        assert log.verify() == original.position


@pytest.mark.parametrize("format", ["recording", "events", "scorecard"])
def test_an_export_holds_no_cookie_and_overwrites_nothing(story, tmp_path, format):
    (file,) = export(story, format, tmp_path)
    assert logs.COOKIE not in file.read_text()
    file.write_text("mine")
    with pytest.raises(BadInput, match="never overwritten"):
        export(story, format, tmp_path)
    assert [kept.read_text() for kept in tmp_path.iterdir()] == ["mine"]


def test_a_recording_keeps_keys_clicks_resets_and_animations(story, tmp_path):
    copy = import_files(export(story, "recording", tmp_path), tmp_path / "copy")
    assert {"0", "4", "6:25,9"} <= {step["action"] for step in steps(story)[1:]}
    assert steps(copy) == steps(story)


def test_the_scorecard_names_the_plays_of_the_recordings(story, tmp_path):
    (recorded,), (card,) = (export(story, name, tmp_path) for name in ("recording", "scorecard"))
    (play,) = json.loads(card.read_text())["environments"][0]["runs"]
    assert play["guid"] == json.loads(recorded.read_text().splitlines()[0])["data"]["guid"]
    assert (play["level_actions"], play["resets"], play["state"]) == ([4, 5], 1, "WIN")


def test_a_game_id_cannot_lead_out_of_the_folder(tmp_path):
    run = logs.write_play(tmp_path / "run", [1], game=GameInfo(game_id="../../up"))
    (file,) = export(run, "recording", tmp_path / "out")
    assert file.resolve().parent == tmp_path / "out"
    assert score(file).games[0].game_id == "../../up"


def test_an_import_overwrites_no_run(story, tmp_path):
    before = logs.events_of(story)
    with pytest.raises(BadInput, match="never overwritten"):
        import_files([write_lines(tmp_path / "a.jsonl", recording())], story)
    assert logs.events_of(story) == before


def test_one_bad_file_leaves_nothing_behind(tmp_path):
    files = [write_lines(tmp_path / "a.jsonl", recording()), write_lines(tmp_path / "b.jsonl", [1])]
    with pytest.raises(BadInput, match=r"b\.jsonl, line 1"):
        import_files(files, tmp_path / "new" / "run")
    assert sorted(tmp_path.iterdir()) == files


def test_an_import_keeps_baselines_reasoning_and_attempts(tmp_path):
    (tmp_path / "baselines.json").write_text('{"walk": [2, 3]}')
    short, whole = tmp_path / "a.jsonl", tmp_path / "b.jsonl"
    files = [write_lines(short, recording()[:3]), write_lines(whole, recording())]
    run = import_files(files, tmp_path / "run", tmp_path / "baselines.json")
    report = score(run)
    assert (report.first_attempt_score, report.score) == pytest.approx((100 / 3, 100))
    assert [attempt.ending for attempt in report.attempts] == ["limit", "won"]
    assert "to see" in logs.events_of(run)[3][-1].reasoning


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda lines: lines.pop(5), "line 6: .* lines are missing"),
        (lambda lines: lines[4].update(format=99), "line 5: format 99"),
        (lambda lines: lines[4]["event"].pop("kind"), "line 5: .*'kind'"),
        (lambda lines: lines[3]["event"].update(step=5), "line 4: step 5"),
        (lambda lines: lines[3]["event"].update(frames="AAAA"), "line 4: its frames"),
    ],
)
def test_edited_events_are_refused(story, tmp_path, change, cause):
    (file,) = export(story, "events", tmp_path)
    lines = [json.loads(line) for line in file.read_text().splitlines()]
    change(lines)
    with pytest.raises(BadInput, match=cause):
        import_files([write_lines(file, lines)], tmp_path / "run")


def test_events_are_imported_alone(story, tmp_path):
    files = [*export(story, "events", tmp_path), *export(story, "recording", tmp_path)]
    with pytest.raises(BadInput, match="import it alone"):
        import_files(files, tmp_path / "run")
