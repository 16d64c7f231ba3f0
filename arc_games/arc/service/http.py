"""One HTTP request to the ARC service. It is never repeated here: an action cannot be undone."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from ssl import SSLContext
from typing import Any

import httpx2
import orjson
from pydantic import SecretStr

from events.frames import encode_frames

_KEY, _SHORTEST_SECRET = "[key]", 8
_NEVER_SENT = (
    *(httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError),
    *(httpx2.UnsupportedProtocol, httpx2.InvalidURL),
)


@dataclass(frozen=True)
class HttpRequest:
    url: str
    key: SecretStr
    seconds: float
    body: dict[str, Any] | None = None
    cookies: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class HttpResponse:
    """`status` is None if the service did not answer, and `text` explains a failure.

    `data` is the parsed JSON, in which `frame` has been compressed.
    """

    status: int | None = None
    data: Any = None
    text: str = ""
    sent: bool = True
    cookies: dict[str, str] = field(default_factory=dict)
    retry_after: float | None = None
    # Another game's response replaced the cookies while this request was on its way.
    stale_cookies: bool = False

    @property
    def ok(self) -> bool:
        return self.data is not None

    @property
    def had_no_effect(self) -> bool:
        return not self.sent or (self.status is not None and 300 <= self.status < 500)

    @property
    def transient(self) -> bool:
        return self.status is None or self.status in (200, 408, 429) or self.status >= 500

    @property
    def refuses_key(self) -> bool:
        return self.status in (401, 403)

    @property
    def foreign_key(self) -> bool:
        """The key is good, but another one began the play."""
        return self.status == 400 and "does not match API key" in self.text

    @property
    def not_found(self) -> bool:
        return self.status in (400, 404) and "not found" in self.text

    @property
    def failure(self) -> str:
        cause = self.text or "not the reply that was expected"
        return " ".join(f"{self.status or 'no reply'}: {cause}".split())[:300]


@cache
def _tls() -> SSLContext:
    return httpx2.create_ssl_context()


async def exchange(request: HttpRequest) -> HttpResponse:
    """Send a request on a new connection, so that a failure to connect proves it was not sent."""
    key = request.key.get_secret_value()
    # Cookies go into a file, so a key inside one is held back there and put in again here.
    cookies = {name: value.replace(_KEY, key) for name, value in request.cookies.items()}
    try:
        async with httpx2.AsyncClient(
            verify=_tls(), timeout=request.seconds, cookies=cookies
        ) as client:
            method = "GET" if request.body is None else "POST"
            headers = {"X-API-Key": key, "Accept": "application/json"}
            response = await client.request(method, request.url, json=request.body, headers=headers)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        text = _without_secrets(f"{type(error).__name__}: {error}", key, cookies.values())
        return HttpResponse(text=text, sent=not isinstance(error, _NEVER_SENT))
    given = {cookie.name: cookie.value or "" for cookie in response.cookies.jar}
    content = response.content.replace(orjson.dumps(key), orjson.dumps(_KEY))
    data = _data(content) if response.is_success else None
    secrets = [*cookies.values(), *given.values()]
    wait = response.headers.get("retry-after", "")
    return HttpResponse(
        status=response.status_code,
        data=data,
        text=_without_secrets(response.text, key, secrets)[:2000] if data is None else "",
        cookies={name: value.replace(key, _KEY) for name, value in given.items()},
        retry_after=float(wait) if wait.isdecimal() else None,
    )


def _without_secrets(text: str, key: str, cookies: Iterable[str]) -> str:
    for value in cookies:
        if len(value) >= _SHORTEST_SECRET:
            text = text.replace(value, "[cookie]")
    return text.replace(key, _KEY)


def _data(content: bytes) -> Any:
    try:
        data = orjson.loads(content)
        if isinstance(data, dict) and "frame" in data:
            data["frame"] = encode_frames(data["frame"])
    except (ValueError, TypeError, OverflowError):
        return None
    return None if isinstance(data, dict) and data.get("error") else data
