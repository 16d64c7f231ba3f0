"""Files as people save them give the clean file's result, or a message with the cause."""

import gzip
import json
import os

import pytest
from structlog.testing import capture_logs

from arc_common.errors import BadInput
from arc_common.json_lines import read_lines
from arc_schema.formats.action_lists import read_action_list, read_action_lists
from arc_schema.formats.exporting import export
from arc_schema.reports.scores import score
from configs.loading import read_toml
from scoring.baselines import read_baselines
from tests.formats import samples

SAVINGS = {
    "gzipped": (".gz", gzip.compress),
    "byte-order mark": ("", lambda text: b"\xef\xbb\xbf" + text),
    "CRLF": ("", lambda text: text.replace(b"\n", b"\r\n")),
    "blank lines": ("", lambda text: b"\n" + text.replace(b"\n", b"\n \n")),
    "no last newline": ("", bytes.rstrip),
}


@pytest.fixture(params=["recording", "trace", "events"])
def lines_file(request, story, tmp_path):
    if request.param == "events":
        return export(story, "events", tmp_path)[0]
    return samples.write_lines(tmp_path / "clean.jsonl", getattr(samples, request.param)())


def saved(clean, saving):
    ending, change = SAVINGS[saving]
    copy = clean.with_name(f"saved{clean.suffix}{ending}")
    copy.write_bytes(change(clean.read_bytes()))
    return copy


@pytest.mark.parametrize("saving", SAVINGS)
def test_plays(lines_file, saving):
    clean = score(lines_file)
    assert clean.games[0].levels_completed == 2
    assert score(saved(lines_file, saving)) == clean


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize(
    ("read", "name", "text"),
    [
        (read_baselines, "baselines.json", '{\n"walk": [4, 6]\n}\n'),
        (read_action_list, "run.json", '{"game_id": "walk",\n"actions": [[4], [6, 1, 2]]}\n'),
        (read_toml, "config.toml", 'model = "builtin"\n[limits]\nmax_actions = 5\n'),
    ],
)
def test_whole_files(read, name, text, saving, tmp_path):
    (tmp_path / name).write_text(text)
    assert read(saved(tmp_path / name, saving)) == read(tmp_path / name)


def test_a_last_line_cut_off_is_left_out_with_a_warning(tmp_path):
    file = samples.write_lines(tmp_path / "a.jsonl", samples.recording())
    file.write_bytes(file.read_bytes()[:-50])
    with capture_logs() as logged:
        assert score(file).games[0].actions == 4
    assert [entry["event"] for entry in logged] == [f"{file}, line 6: cut off, so left out"]


def test_a_broken_line_is_named(lines_file):
    lines = lines_file.read_text().splitlines(keepends=True)
    lines[2] = lines[2][:20] + "\n"
    lines_file.write_text("".join(lines))
    with pytest.raises(BadInput, match=f"{lines_file.name}, line 3: not JSON"):
        score(lines_file)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", b"", "not a recording"),
        ("a.jsonl", b"[1]\n", "line 1: not a JSON object"),
        ("a.jsonl", gzip.compress(b"{}\n"), "must end in .gz"),
        ("a.jsonl.gz", b"{}\n", "Not a gzipped file"),
        ("a.jsonl.gz", gzip.compress(b'{"a": 1}\n' * 9)[:-12], "cut off"),
        ("a.json", b'{"game_id": "walk",\n"actions": [[4]', "line 2: not JSON"),
        ("a.json", b'{"game_id": "walk", "actions": [[9]]}', "actions.0: '9' is not an action"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_files_are_named_with_the_cause(name, content, cause, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(BadInput, match=f"{name}.*{cause}"):
        score(tmp_path / name)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(BadInput, match="nowhere: No such file"):
        score(tmp_path / "nowhere")


def test_json_lines_may_be_named_json(lines_file):
    assert score(lines_file) == score(lines_file.rename(lines_file.with_suffix(".json")))


def test_an_array_of_lines_is_told_from_json_lines(tmp_path):
    (file := tmp_path / "play.jsonl").write_text(json.dumps([{"data": {}}], indent=2))
    with pytest.raises(BadInput, match="line 1: not a JSON object but a list; put one object"):
        score(file)


def test_a_folder_stands_for_its_files(tmp_path):
    with pytest.raises(BadInput, match="not a run"):
        score(tmp_path)
    (tmp_path / "card").mkdir()
    file = samples.write_lines(tmp_path / "card" / "a.jsonl", samples.recording())
    assert score(tmp_path) == score(file)


def test_a_pipe_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(BadInput, match="save it as a file"):
        score(tmp_path / "pipe")


def test_whole_numbers_may_have_a_point(tmp_path):
    (tmp_path / "baselines.json").write_text('{"walk": [4.0, 6.0]}')
    assert read_baselines(tmp_path / "baselines.json") == {"walk": (4, 6)}


def test_a_line_over_64_mb_is_refused(tmp_path):
    file = tmp_path / "endless.jsonl.gz"
    file.write_bytes(gzip.compress(b"{}\n") + gzip.compress(b"1" * 2**20) * 4096)
    with pytest.raises(BadInput, match="line 2: longer than 64 MB"):
        list(read_lines(file))


def test_a_folder_of_scripts_holds_each_game_once(tmp_path):
    samples.write_lines(tmp_path / "a.jsonl", samples.recording())
    actions = read_action_lists(tmp_path)["walk-v1"].actions
    assert [str(action) for action in actions] == ["4", "6:25,9", "3", "0", "4"]
    (tmp_path / "b.json").write_text(json.dumps({"game_id": "walk-v1", "actions": []}))
    with pytest.raises(BadInput, match="both play walk-v1"):
        read_action_lists(tmp_path)
