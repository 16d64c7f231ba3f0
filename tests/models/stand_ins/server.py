"""A strict model API on loopback. It takes back only what it said, after what it said it to."""

import json
import math
import re
import threading
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from secrets import token_hex
from typing import Any

from configs.schema import Profile, Provider
from events.values import Usage
from tests.models.stand_ins.anthropic_api import AnthropicApi
from tests.models.stand_ins.chat_api import ChatApi
from tests.models.stand_ins.dialect import Dialect, Json, Rejected, Request, require
from tests.models.stand_ins.responses_api import ResponsesApi
from tests.models.stand_ins.script import Say, Script, Seen

DIALECTS = {"anthropic": AnthropicApi, "openai": ResponsesApi, "compatible": ChatApi}
KEY, KEY_VARIABLE = "sk-stand-in-5f1d0c7e92ab", "STAND_IN_KEY"
MODEL = "scripted"
OUTPUT_TOKENS = 40
RETRY_AFTER = 0.01
UNFINISHED = ("overload_midstream", "ended_early", "dropped", "garbled")


class StandIn(ThreadingHTTPServer):
    """`rejections` has the client's mistakes, never an injected fault.

    `lacks` names the dialect's features that this model rejects. The cache ages with `clock`.
    With a `context` it is an open model's server, which has a list and no page for a model.
    """

    def __init__(self, provider: Provider, script: Script) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.provider, self.script = provider, script
        self.dialect: Dialect = DIALECTS[provider]()
        self.key: str | None = KEY
        self.model_info: Json = {"id": MODEL, "lifecycle": "active", "max_tokens": 128_000}
        self.lacks: tuple[str, ...] = ()
        self.workspace: str | None = None
        self.clock = 0.0
        self.context: int | None = None
        self.tokens = _tokens
        self.calls_cut_replies_complete = False
        self.paths: list[str] = []
        self.bodies: list[Json] = []
        self.seen: list[Seen] = []
        self.rejections: list[str] = []
        self.authorizations: set[str] = set()
        self.ports: set[int] = set()
        self.reported: list[Usage] = []
        self._said: set[str] = set()
        self._cached_until: dict[str, float] = {}
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    @property
    def model(self) -> str:
        return self.model_info["id"]

    def stop(self) -> None:
        self.shutdown()
        self.server_close()

    def profile(self, **fields: Any) -> Profile:
        path = "/v1" if fields.get("cloud") == "vertex" else self.dialect.base_path
        defaults = {
            "provider": self.provider,
            "id": self.model,
            "base_url": f"http://127.0.0.1:{self.server_port}{path}",
            "api_key_env": KEY_VARIABLE,
            "price": {"input": 4, "output": 20, "cache_read": 0.5, "cache_write": 5},
        }
        return Profile.model_validate(defaults | fields)

    def answer(self, body: Json) -> tuple[list[Json | str], Say]:
        request = self._read(body)
        for uses, words in map(self.dialect.features.get, self.lacks):
            require(not uses(body), words)
        prefixes = _digests(request.history)
        for (from_model, _), prefix in zip(request.history, prefixes, strict=True):
            require(not from_model or prefix in self._said, "history or reasoning was changed")
        self.seen.append(request.seen)
        say = self.script(request.seen)
        if say.fault in self.dialect.faults:
            return [], say
        if not say.bare_ids:
            named = [c.model_copy(update={"id": c.id or f"id_{token_hex(6)}"}) for c in say.calls]
            say = replace(say, calls=tuple(named))
        size = sum(map(self.tokens, request.history))
        limit = body.get("max_tokens") or body["max_output_tokens"]
        require(size + limit <= (self.context or math.inf), "the context length is only so long")
        compacts = size >= (request.compacts_at or math.inf)
        if compacts:
            del request.history[2:]
        usage = self._count(request, prefixes[: len(request.history)])
        if say.fault == "truncated":
            usage = usage.model_copy(update={"output": limit})
            say = replace(say, fault=None) if self.calls_cut_replies_complete else say
        stream = self.dialect.write(say, usage, body, compacts)
        if say.fault is None:
            self._said.add(_digests([*request.history, (True, stream.said)])[-1])
        if say.fault not in UNFINISHED:
            self.reported.append(usage + stream.extra)
            return stream.events, say
        if self.dialect.bills_at_start:
            self.reported.append(usage.model_copy(update={"output": 1}))
        last = {"overload_midstream": [self.dialect.midstream_error], "garbled": ['{"type": "me']}
        return stream.events[: stream.unfinished] + last.get(say.fault, []), say

    def _read(self, body: Json) -> Request:
        if body.get("model") != self.model:
            raise Rejected(f"The model {body.get('model')} does not exist", 404, "model_not_found")
        require(body.get("stream") is True, "a reply this long must be streamed")
        try:
            return self.dialect.read(body)
        except (KeyError, IndexError, TypeError, ValueError) as error:
            raise Rejected(f"malformed request: {error!r}") from None

    def _count(self, request: Request, prefixes: list[str]) -> Usage:
        """A token is four characters. What follows the longest prefix seen before is cached."""
        sizes = list(map(self.tokens, request.history))
        if not request.cache_seconds:
            return Usage(input=sum(sizes), output=OUTPUT_TOKENS)
        kept = (self._cached_until.get(prefix, -1) >= self.clock for prefix in prefixes)
        read = sum(size for size, is_kept in zip(sizes, kept, strict=True) if is_kept)
        self._cached_until |= dict.fromkeys(prefixes, self.clock + request.cache_seconds)
        return Usage(input=3, cache_read=read, cache_write=sum(sizes) - read, output=OUTPUT_TOKENS)


def _tokens(entry: tuple[bool, Any]) -> int:
    return len(json.dumps(entry[1])) // 4


def _digests(history: list[tuple[bool, Any]]) -> list[str]:
    running, digests = sha256(), []
    for item in history:
        running.update(json.dumps(item, sort_keys=True).encode())
        digests.append(running.hexdigest())
    return digests


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: StandIn

    def handle(self) -> None:
        with suppress(ConnectionError):  # Some tests kill the client.
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_GET(self) -> None:
        try:
            # llama.cpp and OpenRouter list their models to anyone.
            is_open = self.server.provider == "compatible" or self.server.context
            if self.path == "/v1/models" and is_open:
                listed = getattr(self.server.dialect, "listed", dict)(self.server.model_info)
                size = {"meta": {"n_ctx": self.server.context}} if self.server.context else {}
                return self._send(200, {"object": "list", "data": [listed | size]})
            self._authenticate()
            if self.path != f"/v1/models/{self.server.model}" or self.server.context:
                raise Rejected("No such model", 404, "model_not_found")
            self._send(200, self.server.model_info)
        except Rejected as rejected:
            self._reject(rejected)

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        try:
            self._authenticate()
            path, body = self._without_cloud(body)
            if path == "/v1/messages/count_tokens" and body["model"] == self.server.model:
                return self._send(200, {"input_tokens": 8})
            if path != self.server.dialect.path:
                raise Rejected("No such path", 404)
            beta = self.headers.get("anthropic-beta", "")
            if "edits" in body.get("context_management", ()):
                require("compact-2026-01-12" in beta, "context_management: not permitted")
            if body.keys() == {"model"}:
                return self._reject(Rejected("'messages' is required"))
            self.server.bodies.append(body)
            self.server.ports.add(self.client_address[1])
            events, say = self.server.answer(body)
        except Rejected as rejected:
            self.server.rejections.append(rejected.message)
            return self._reject(rejected)
        if say.fault in self.server.dialect.faults:
            return self._reject(self.server.dialect.faults[say.fault])
        return self._stream(events, drop=say.fault == "dropped")

    def _without_cloud(self, body: Json) -> tuple[str, Json]:
        """Return the request as the provider's own API would get it."""
        path = self.path.partition("?")[0]
        self.server.paths.append(path)
        if vertex := re.fullmatch(r"/v1/projects/.+/anthropic/models/(.+):\w+", path):
            require(body.pop("anthropic_version", None), "no anthropic_version")
            if vertex[1] == "count-tokens":
                return "/v1/messages/count_tokens", body
            return "/v1/messages", body | {"model": vertex[1]}
        return path, body

    def _authenticate(self) -> None:
        bearer = self.headers.get("Authorization", "").removeprefix("Bearer ")
        given = bearer or self.headers.get("api-key", "")
        self.server.authorizations.add(given)
        if self.server.key and given != self.server.key:
            echo = f"{given}, also known as {given[:8]}********{given[-4:]}"
            raise Rejected(f"Incorrect API key provided: {echo}", 401, "invalid_api_key")
        if self.headers.get("anthropic-workspace-id") != self.server.workspace:
            raise Rejected("anthropic-workspace-id is required with an identity-linked API key")

    def _reject(self, rejected: Rejected) -> None:
        self._send(rejected.status, self.server.dialect.error(rejected))

    def _send(self, status: int, body: Json) -> None:
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        if status == 429:
            self.send_header("Retry-After", str(RETRY_AFTER))
        self.end_headers()
        self.wfile.write(data)

    def _stream(self, events: list[Json | str], drop: bool) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for event in events:
            name, data = ("message_delta", event) if isinstance(event, str) else _named(event)
            head = f"event: {name}\n" if self.server.dialect.names_events else ""
            chunk = f"{head}data: {data}\n\n".encode()
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        self.close_connection = drop
        if not drop:
            self.wfile.write(b"0\r\n\r\n")


def _named(event: Json) -> tuple[str, str]:
    return event.get("type", ""), json.dumps(event)
