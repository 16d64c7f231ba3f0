"""Starts the viewer's server and a headless Chromium, for tests and benchmarks."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

from playwright.sync_api import Browser, sync_playwright

from arc_schema.viewer.experiment import open_documents
from arc_schema.viewer.server import address_of, listen, new_token, server_for

_NAMES = ("chromium", "chromium-browser", "google-chrome")
CHROMIUM = next(filter(None, map(shutil.which, _NAMES)), None)
_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
]


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_FLAGS)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def serving(
    run: Path, compare: Path | None = None, port: int = 0, token: str = ""
) -> Iterator[str]:
    token = token or new_token()
    with open_documents(run, compare) as documents, listen(port) as listener:
        address = address_of(listener, token)
        server = server_for(documents, token)
        thread = Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()
