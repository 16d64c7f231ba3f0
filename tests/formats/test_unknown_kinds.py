import json

import pytest
from structlog.testing import capture_logs

from arc_common.errors import BadInput
from arc_schema.formats.exporting import export
from arc_schema.formats.importing import import_files
from arc_schema.formats.schema_traces import read_trace
from arc_schema.reports.scores import score
from tests.formats.logs import events_of
from tests.formats.samples import trace, write_lines

TELEMETRY = {"kind": "turn_telemetry", "seq": 7, "ts": 0}


def test_a_trace_is_the_same_with_an_unknown_record_before_each_line(tmp_path):
    clean = read_trace(write_lines(tmp_path / "clean.jsonl", trace()))
    lines = [line for known in trace() for line in (TELEMETRY, known)]
    with capture_logs() as logged:
        assert read_trace(write_lines(tmp_path / "events.jsonl", lines)) == clean
    (warning,) = (entry["event"] for entry in logged)
    assert "passed over 16 records" in warning and "'turn_telemetry' (15)" in warning


def test_unknown_records_alone_are_no_trace(tmp_path):
    with pytest.raises(BadInput, match="has no run_started"):
        score(write_lines(tmp_path / "events.jsonl", [TELEMETRY]))


def test_our_events_from_a_newer_writer_import_as_the_same_run(story, tmp_path):
    (file,) = export(story, "events", tmp_path)
    known = [json.loads(line) for line in file.read_text().splitlines()]
    known[5]["cause"] = 3
    expected = events_of(import_files([write_lines(file, known)], tmp_path / "clean"))
    lines = []
    for line in known:
        version, cause = 2 * line["version"], line["cause"] and 2 * line["cause"]
        lines.append(line | {"version": version - 1, "event": TELEMETRY})
        lines.append(line | {"version": version, "cause": cause})
    with capture_logs() as logged:
        assert events_of(import_files([write_lines(file, lines)], tmp_path / "run")) == expected
    assert f"passed over {len(known)} records" in logged[0]["event"]
