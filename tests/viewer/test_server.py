"""The server and the static folder, without a browser."""

import json
import os
import shutil
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

import arc_schema
from arc_common.errors import BadInput
from arc_schema.viewer.documents import Documents, NoSuchDocument
from arc_schema.viewer.revisions import compare
from arc_schema.viewer.server import listen
from arc_schema.viewer.static import write_static
from tests.formats import logs


def ask(address, path, method="GET", **headers):
    connection = HTTPConnection(urlsplit(address).netloc)
    connection.request(method, urlsplit(address).path.rstrip("/") + path, headers=headers)
    reply = connection.getresponse()
    reply.read()
    connection.close()
    return reply


def test_pages_may_load_nothing_from_elsewhere(address):
    reply = ask(address, "/")
    assert reply.status == 200
    assert "default-src 'none'; script-src 'self';" in reply.headers["Content-Security-Policy"]


def test_another_host_name_is_refused(address):
    assert ask(address, "/data/index.json", Host="localhost:1").status == 200
    assert ask(address, "/data/index.json", Host="elsewhere.invalid").status == 400


@pytest.mark.parametrize("method", ["POST", "PUT", "DELETE"])
def test_it_only_reads(address, method):
    assert ask(address, "/data/index.json", method).status == 405


@pytest.mark.parametrize(
    "path",
    [
        *("/../server.py", "/events.db", "/data/1/overview.json", "/data/0/1/outline.json"),
        *("/data/0/0/frames/9.json", "/data/0/0/code/2.json", "/data/0/0/other/0.json"),
    ],
)
def test_what_is_no_page_is_not_found(address, path):
    assert ask(address, path).status == 404


def test_it_listens_on_loopback_and_names_a_taken_port():
    with listen(0) as taken:
        host, port = taken.getsockname()
        assert host == "127.0.0.1"
        with pytest.raises(BadInput, match=f"port {port} cannot be used"):
            listen(port)


def test_a_folder_without_a_log_is_refused(tmp_path):
    with pytest.raises(BadInput, match="not a run"):
        write_static(tmp_path, tmp_path / "pages")
    assert not list(tmp_path.iterdir())


def test_static_pages_hold_no_cookie_or_path_and_overwrite_nothing(story, tmp_path):
    page = write_static(story, tmp_path)
    everything = "".join(file.read_text() for file in tmp_path.rglob("*") if file.is_file())
    assert "The block probably walks right." in everything
    assert logs.COOKIE not in everything
    assert str(story) not in everything
    page.write_text("mine")
    with pytest.raises(BadInput, match="never overwritten"):
        write_static(story, tmp_path)
    assert page.read_text() == "mine"


def test_nothing_is_served_without_the_token(address, serve, story):
    server, token, _ = address.rsplit("/", 2)
    assert len(token) >= 20 and token not in serve(story)
    paths = ("/", "/viewer.js", "/data/index.json", "/runs/a-1/data/0/overview.json")
    for wrong in ("", f"/{token[:-1]}", f"/{token}x", "/%C3%A9"):
        assert {ask(server + wrong, path).status for path in paths} <= {307, 403}
    assert ask(server, "/data/index.json").status == 403


@pytest.mark.parametrize("output", ["new", "."])
def test_pages_reports_and_exports_are_their_owners_alone(story, tmp_path, output):
    before = os.umask(0)
    try:
        write_static(story, tmp_path / output)
        arc_schema.export(story, "events", tmp_path / output)
        arc_schema.compare(story, output=tmp_path / output)
    finally:
        os.umask(before)
    assert {made.stat().st_mode & 0o777 for made in tmp_path.rglob("*")} == {0o600, 0o700}


def test_a_folder_that_is_played_anew_shows_the_new_run(tmp_path):
    run = logs.write_play(tmp_path / "run", [4, 6])
    with Documents(run) as documents:
        assert json.loads(documents.json("0/overview"))["score"] == 100
        assert json.loads(documents.json("0/0/outline"))["actions"] == 10
        shutil.rmtree(run)
        with pytest.raises(NoSuchDocument):
            documents.json("0/overview")
        logs.write_play(run, [8, 12])
        assert json.loads(documents.json("0/overview"))["score"] == 25
        assert json.loads(documents.json("0/0/outline"))["actions"] == 20


def test_following_a_run_gives_what_a_fresh_reading_gives(tmp_path):
    first, *rest = logs.story()
    run = logs.append(tmp_path, logs.STREAM, [first])

    def everything(documents):
        return {name: documents.json(name) for name in documents.names()}

    with Documents(run) as following:
        for event in rest:
            everything(following)
            logs.append(run, logs.STREAM, [event])
        with Documents(run) as fresh:
            assert everything(following) == everything(fresh)


def test_a_damaged_log_shows_its_intact_part(tmp_path):
    run = logs.damage(logs.write_play(tmp_path, [4, 6]), 8)
    with Documents(run) as documents:
        overview, outline = (json.loads(documents.json(n)) for n in ("0/overview", "0/0/outline"))
    assert overview["notes"][0].startswith("events.db: event 8 is damaged")
    assert (outline["actions"], outline["damage"][:18]) == (5, "events.db: event 8")


def test_revisions_are_compared_by_line():
    expected = [(" ", 1, "a"), ("-", None, "b"), ("+", 2, "B"), (" ", 3, "c"), ("+", 4, "d")]
    assert compare("a\nb\nc", "a\nB\nc\nd\n") == expected
