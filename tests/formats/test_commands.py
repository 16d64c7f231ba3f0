"""score, import, export and view, as typed."""

import json
import signal
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

from tests.formats.samples import recording, write_lines

COMMAND = [sys.executable, "-m", "arc_schema"]


def call(*arguments):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True)


def test_score_prints_json_and_imports_no_ray(story):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "score", story, "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["games"][0]["level_actions"] == [4, 5]
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "scoring.report" in imported
    assert imported.isdisjoint({"ray", "arc_agi"})


def test_import_then_export_and_a_refusal_in_one_line(tmp_path):
    file, run = write_lines(tmp_path / "a.jsonl", recording()), tmp_path / "run"
    assert "walk-v1" in call("import", file, "-o", run).stdout
    exported = call("export", run, "--format", "scorecard", "-o", tmp_path)
    assert exported.stdout == f"{tmp_path / 'scorecard.json'}\n"
    again = call("import", file, "-o", run)
    assert (again.returncode, again.stderr.count("\n")) == (2, 1)


def test_view_serves_until_interrupted(story):
    command = [*COMMAND, "view", story, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = urlsplit(server.stdout.readline().split()[0])
            connection = HTTPConnection(address.netloc)
            connection.request("GET", f"{address.path}data/index.json")
            assert json.load(connection.getresponse())["runs"][0]["streams"] == ["walk-v1@1"]
            connection.close()
        finally:
            server.send_signal(signal.SIGINT)
    assert server.returncode == 0
