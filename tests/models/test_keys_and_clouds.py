"""Workspaces, keys that expire, and the clouds' clients. Each gets a dummy key and a stand-in."""

import asyncio
import socket
from pathlib import Path

import pytest

from arc_agent.providers import check
from arc_agent.providers.keys import key_for
from arc_common.errors import BadInput
from configs.loading import amend
from configs.profiles import profile_for
from configs.schema import Config
from tests.models.chat import DONE, Chat, checked, refusal_of
from tests.models.players import MISS, dawdler
from tests.models.runs import logged, play_flip
from tests.models.stand_ins.script import in_order, use
from tests.models.stand_ins.server import KEY, KEY_VARIABLE

BEDROCK, AZURE = {"cloud": "bedrock", "region": "us-east-1"}, {"cloud": "azure"}
VERTEX = {"cloud": "vertex", "region": "global", "project": "mine"}
VERTEX_PATH = "/v1/projects/mine/locations/global/publishers/anthropic/models/scripted"
CLOUDS = [
    ("anthropic", BEDROCK, "/v1/messages"),
    ("anthropic", VERTEX, f"{VERTEX_PATH}:streamRawPredict"),
    ("anthropic", AZURE, "/v1/messages"),
    ("openai", BEDROCK, "/v1/responses"),
    ("openai", AZURE, "/v1/responses"),
]


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """A look-up or a connection for any other host fails the test, and is never made."""
    resolve, connect = socket.getaddrinfo, socket.socket.connect

    def allowed(host):
        return host in ("127.0.0.1", b"127.0.0.1") or pytest.fail(f"a client asked for {host}")

    def guarded_connect(self, address):
        assert self.family == socket.AF_UNIX or allowed(address[0])
        return connect(self, address)

    monkeypatch.setattr(
        socket, "getaddrinfo", lambda h, *a, **k: allowed(h) and resolve(h, *a, **k)
    )
    monkeypatch.setattr(socket.socket, "connect", guarded_connect)


def test_a_key_for_several_workspaces_names_one(serve, monkeypatch):
    server = serve("anthropic", dawdler(MISS))
    server.workspace = "wrkspc_1"
    assert "set ANTHROPIC_WORKSPACE_ID" in refusal_of(server.profile())

    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "wrkspc_1")
    assert play_flip(server, limits={"max_actions": 1}).find("flip").steps == 1


@pytest.mark.parametrize(("provider", "fields", "path"), CLOUDS)
def test_a_cloud_is_checked_called_and_cached_with_the_given_key(serve, provider, fields, path):
    server = serve(provider, in_order(use("look"), DONE))
    chat = Chat(server, **fields)
    assert "no key: set" in refusal_of(chat.profile, None) and server.paths == []
    assert checked(chat.profile) == chat.profile and server.bodies == []
    chat.answer(first := chat.ask())
    second = chat.ask()

    assert (second.text, server.paths[-1], server.authorizations) == ("Done.", path, {KEY})
    assert second.usage.cache_read == first.usage.cache_write > 0
    assert "refuses the key" in refusal_of(chat.profile, "sk-wrong")


def test_a_clouds_address_and_key_are_never_the_providers_own(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:1")
    profiles = {
        name: {"provider": "anthropic", "id": "x", **f}
        for name, f in (("b", BEDROCK), ("v", VERTEX))
    }
    config = amend(Config(), {"profiles": profiles})

    assert [(p.url, p.key_variable) for p in (profile_for(config, name) for name in "bv")] == [
        ("https://bedrock-mantle.us-east-1.api.aws/anthropic", "AWS_BEARER_TOKEN_BEDROCK"),
        ("https://aiplatform.googleapis.com/v1", "VERTEX_ACCESS_TOKEN"),
    ]


@pytest.mark.parametrize(
    ("fields", "finding"),
    [
        ({"cloud": "vertex"}, "needs region and project"),
        ({"cloud": "azure"}, "needs base_url"),
        (VERTEX | {"provider": "openai"}, "does not serve"),
        (BEDROCK | {"region": "a.example/"}, "region"),
        ({"cache_ttl": "12h"}, "only OpenAI"),
        ({"compaction": "provider", "handover_tokens": 100}, "at least 50,000"),
    ],
)
def test_a_profile_that_cannot_work_is_refused(fields, finding):
    with pytest.raises(BadInput, match=finding):
        amend(Config(), {"profiles": {"mine": {"provider": "anthropic", "id": "x"} | fields}})


def test_a_key_that_expires_is_fetched_again_by_its_command(serve, monkeypatch, tmp_path):
    def rotate(seen):
        server.key = f"sk-token-{len(server.seen)}"
        Path("token").write_text(f"{server.key}\n")
        return dawdler(MISS)(seen)

    server = serve("anthropic", rotate)
    Path("token").write_text(KEY)
    monkeypatch.delenv(KEY_VARIABLE)
    monkeypatch.setenv(f"{KEY_VARIABLE}_COMMAND", f"cat {tmp_path}/token")
    episode = play_flip(server, VERTEX, limits={"max_actions": 2}).find("flip")

    assert (episode.steps, server.authorizations) == (2, {KEY, "sk-token-1"})
    assert KEY not in repr(logged(object))


def test_a_command_that_gives_no_key_is_named(serve, monkeypatch):
    monkeypatch.delenv(KEY_VARIABLE)
    monkeypatch.setenv(f"{KEY_VARIABLE}_COMMAND", "exit 3")
    profile = serve("anthropic", in_order(DONE)).profile()
    with pytest.raises(BadInput, match=r"STAND_IN_KEY_COMMAND gave no key.*status 3"):
        asyncio.run(check(profile, key_for(profile)))
