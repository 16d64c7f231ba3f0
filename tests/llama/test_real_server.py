"""A real model on llama.cpp's server. `.ci/run` installs both, and names them in two variables.

So small a model calls no tool by itself, so template.jinja shows it examples. It also leaves out
the tools' schemas, which would take minutes to read.
"""

import os
import socket
import subprocess
from pathlib import Path

import httpx2
import pytest

from events.types import ModelCallFailed, ModelReplied
from tests.kit.commands import until
from tests.models.runs import logged, play

SERVER, MODEL = os.environ.get("LLAMA_SERVER"), os.environ.get("LLAMA_MODEL")
CONTEXT = 16_384
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (SERVER and MODEL), reason="LLAMA_SERVER or LLAMA_MODEL is not set"),
]
APIS = pytest.mark.parametrize("provider", ["compatible", "openai", "anthropic"])


@pytest.fixture(scope="module")
def address():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    template = Path(__file__).with_name("template.jinja")
    options = f"--alias local --jinja -t 1 -fa on -c {CONTEXT} -np 1 --temp 0 --port {port}"
    command = [SERVER, "-m", MODEL, "--chat-template-file", template, *options.split()]
    url = f"http://127.0.0.1:{port}"

    def is_up():
        assert server.poll() is None
        try:
            return httpx2.get(f"{url}/health", trust_env=False).is_success
        except httpx2.TransportError:
            return False

    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            until(is_up, 120)
            yield url
        finally:
            server.kill()


def play_on(address, provider, monkeypatch, max_output_tokens, **limits):
    monkeypatch.setenv("LOCAL_KEY", "x")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    profile = {
        "provider": provider,
        "id": "local",
        "base_url": address if provider == "anthropic" else f"{address}/v1",
        "api_key_env": "LOCAL_KEY",
        "max_output_tokens": max_output_tokens,
        "output_ceiling": max_output_tokens,
        "vision": False,
    }
    settings = {"model": "local", "profiles": {"local": profile}, "system_prompt": "Play."}
    return play(games=["maze"], limits=limits, **settings).find("maze")


@APIS
def test_a_game_is_played_through_each_api(address, provider, monkeypatch):
    episode = play_on(address, provider, monkeypatch, 64, max_actions=2)

    assert (episode.steps, episode.ending.cause) == (2, "max_actions")
    assert episode.resolved["local"].settings["context_tokens"] == CONTEXT
    assert all(reply.usage.prompt and reply.usage.output for reply in logged(ModelReplied))


@APIS
def test_a_call_that_is_cut_off_is_known_as_such(address, provider, monkeypatch):
    episode = play_on(address, provider, monkeypatch, 20, max_actions=2, max_retries=1)

    assert (episode.steps, episode.ending.cause) == (0, "player_failed")
    assert [failure.cause for failure in logged(ModelCallFailed)] == ["truncated"] * 2
