"""Serves the pages on loopback. It answers GET only, and only at the address that it printed."""

import secrets
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arc_common.errors import BadInput
from arc_schema.viewer.documents import NoSuchDocument
from arc_schema.viewer.experiment import Viewed, open_documents
from arc_schema.viewer.page_files import page_files

HOST, DEFAULT_PORT = "127.0.0.1", 7676
_Answer = Callable[[Request], Response]
_MEDIA_TYPES = {
    ".html": "text/html",
    ".svg": "image/svg+xml",
    ".css": "text/css",
    ".js": "text/javascript",
}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
_MISSING = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>arc-schema</title>
<link rel="icon" href="/{token}/icon.svg">
<link rel="stylesheet" href="/{token}/viewer.css">
<p class="empty" role="alert">The viewer has no page at this address.
<a href="/{token}/">Overview</a>
"""


def application(documents: Viewed, token: str) -> Starlette:
    """Every path begins with the token, so the pages' own relative links carry it too."""
    files = {
        name: Response(body, headers=_HEADERS, media_type=_MEDIA_TYPES[Path(name).suffix])
        for name, body in page_files(static=False).items()
    }
    missing = Response(_MISSING.format(token=token), 404, _HEADERS, "text/html")
    refused = Response(
        "Open the whole address that `arc-schema view` printed.", 403, _HEADERS, "text/plain"
    )

    def guarded(answer: _Answer) -> _Answer:
        def check(request: Request) -> Response:
            given = request.path_params.get("token", "")
            allowed = secrets.compare_digest(given.encode(), token.encode())
            return answer(request) if allowed else refused

        return check

    def asset(request: Request) -> Response:
        run, name = request.path_params.get("run"), request.path_params["name"] or "index.html"
        if run and name == "index.html" and found(f"{run}/index") is missing:
            return missing
        return files.get(name, missing)

    def document(request: Request) -> Response:
        run, name = request.path_params.get("run"), request.path_params["name"]
        return found(f"{run}/{name}" if run else name)

    def found(name: str) -> Response:
        try:
            return Response(documents.json(name), headers=_HEADERS, media_type="application/json")
        except NoSuchDocument:
            return missing

    # Each run of an experiment has the same pages, one folder down.
    routes = [
        Route(f"/{{token}}{folder}{path}", guarded(answer))
        for folder in ("/runs/{run}", "")
        for path, answer in [("/data/{name:path}.json", document), ("/{name:path}", asset)]
    ]
    return Starlette(
        routes=[*routes, Route("/", guarded(asset))],
        # Another site can point its own name at 127.0.0.1, but cannot forge the Host header.
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=[HOST, "localhost"])],
    )


def listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(BadInput):
            return listen(DEFAULT_PORT)
    try:
        listener = socket.create_server((HOST, port or 0))
    except OSError as error:
        raise BadInput(f"port {port} cannot be used: {error.strerror}") from None
    # asyncio sets this only on sockets of its own, and without it each reply waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def new_token() -> str:
    """Any user of the machine can reach the port, so only the address keeps a run private."""
    return secrets.token_urlsafe(16)


def address_of(listener: socket.socket, token: str) -> str:
    return f"http://{HOST}:{listener.getsockname()[1]}/{token}/"


def server_for(documents: Viewed, token: str) -> uvicorn.Server:
    pages = application(documents, token)
    return uvicorn.Server(uvicorn.Config(pages, log_level="warning", lifespan="off", ws="none"))


def serve(run: str | Path, compare: str | Path | None = None, port: int | None = None) -> None:
    """Serve until Ctrl-C."""
    with open_documents(run, compare) as documents, listen(port) as listener:
        token = new_token()
        print(f"{address_of(listener, token)}  (Ctrl-C stops it)", flush=True)
        with suppress(KeyboardInterrupt):
            server_for(documents, token).run([listener])
