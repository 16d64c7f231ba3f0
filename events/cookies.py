"""The ARC service's cookies. They are credentials, so they stay out of the log.

A resume needs them, so they lie beside it until the scorecard is closed.
"""

from pathlib import Path

import orjson

from arc_common.files import read_json
from arc_common.private_files import write_private
from events.log import Log, LogUnwritable

COOKIES_NAME = "cookies.json"


def read_cookies(run: Path) -> dict[str, str]:
    if (run / COOKIES_NAME).exists():
        return dict(read_json(run / COOKIES_NAME))
    with Log(run) as log:
        return log.cookies_of_old_format()


def keep_cookies(run: Path, cookies: dict[str, str]) -> None:
    """With no cookies, the file is removed."""
    file = run / COOKIES_NAME
    if not cookies:
        file.unlink(missing_ok=True)
        return
    try:
        write_private(file, orjson.dumps(cookies))
    except OSError as error:
        raise LogUnwritable(f"{file} cannot be written: {error.strerror}") from None
