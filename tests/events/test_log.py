import sqlite3
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from datetime import UTC, datetime
from functools import reduce

import numpy as np
import pytest

from arc_common.errors import BadInput
from arc_schema.runs.replaying import replay
from events.episode import Episode
from events.frames import decode_frames, encode_frames
from events.journal import Journal, Unrecordable
from events.log import FORMAT_VERSION, DamagedLog, Log, LogWriter, StaleWriter
from events.run import read_run
from events.types import NotesRevised, Record, ToolCalled
from events.values import Call
from events.writer_lock import wait_for_writer, writing
from tests.kit import runs


def note(version, text="text"):
    return Record("a@1", version, datetime(2026, 1, 1, tzinfo=UTC), None, NotesRevised(text=text))


@pytest.fixture
def log(tmp_path):
    with LogWriter(tmp_path) as writer:
        writer.append([note(version, f"note {version} " * 50) for version in range(1, 101)])
    return tmp_path


def meddle(folder, script):
    with closing(sqlite3.connect(folder / "events.db")) as database:
        database.executescript(script)


def test_frames_survive_the_codec():
    frames = np.random.default_rng(0).integers(-1, 16, (3, 64, 64))
    assert (decode_frames(encode_frames(frames)) == frames).all()


def test_a_retried_append_is_harmless_and_a_stale_one_is_refused_whole(tmp_path):
    with LogWriter(tmp_path) as writer, Log(tmp_path) as follower:
        assert writer.append([note(1), note(2)]) == [1, 2]
        assert writer.append([note(2), note(3)]) == [2, 3]
        for stale in ([note(3, "other")], [note(4), note(6)]):
            with pytest.raises(StaleWriter):
                writer.append(stale)
        assert [record.version for record in follower.read(after=1)] == [2, 3]


@pytest.mark.parametrize("change", ["UPDATE events SET cause = 7", "DELETE FROM events"])
def test_rows_cannot_be_changed_and_the_chain_shows_if_one_was(log, change):
    with pytest.raises(sqlite3.IntegrityError):
        meddle(log, change)
    meddle(log, f"DROP TRIGGER no_update; DROP TRIGGER no_delete; {change} WHERE position = 40")
    assert "event 40 was changed or removed" in replay(log).problems[0]
    with pytest.raises(DamagedLog):
        runs.resume(log)


def test_what_is_intact_in_a_cut_file_stays_readable(log):
    file = log / "events.db"
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 2 // 3])
    run = read_run(log)
    assert "damaged" in run.damage and 20 < run.episodes["a@1"].version < 100


def test_a_newer_format_and_a_foreign_file_are_named(log):
    meddle(log, f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    with pytest.raises(BadInput, match=f"has format {FORMAT_VERSION + 1}"):
        read_run(log)
    (log / "events.db").write_text("not a database at all, though it is long enough to seem one")
    with pytest.raises(DamagedLog, match="cannot be opened"):
        read_run(log)


def test_a_resume_waits_until_an_earlier_recorder_has_let_go(tmp_path):
    with ThreadPoolExecutor() as threads:
        with writing(tmp_path):
            waiting = threads.submit(wait_for_writer, tmp_path)
            assert not wait([waiting], timeout=0.1).done
        assert wait([waiting], timeout=30).done
    assert list(tmp_path.iterdir()) == []


def test_a_journal_mends_half_an_emoji_and_refuses_what_the_log_could_not_read_back():
    journal = Journal("a@1", Episode("a@1"), append=None)
    journal.add(NotesRevised(text="half \ud83c"))
    nested = reduce(lambda inner, _: [inner], range(220), [])
    for value in (object(), nested):
        called = ToolCalled(call=Call(tool="any", arguments={"value": value}), seen_step=0)
        with pytest.raises(Unrecordable):
            journal.add(NotesRevised(text="lost with it"), called)
    assert (journal.state.notes, journal.version) == ("half ?", 1)


def test_a_log_is_its_owners_alone_and_reading_a_finished_one_makes_no_file(log):
    assert read_run(log).episodes["a@1"].version == 100
    assert [(file.name, file.stat().st_mode & 0o777) for file in log.iterdir()] == [
        ("events.db", 0o600)
    ]
