"""Has the toolkit download the public games.

That happens in a process of its own, since the toolkit loads `.env.example` into the environment,
writes to stdout and runs the games that it fetches.
"""

import logging
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from pydantic import SecretStr

from arc_common.credentials import without_credentials
from arc_common.errors import BadInput, Fault
from events.run import begins_with, match_game

_BAD_INPUT = 2
_METADATA = "metadata.json"


def download(folder: Path, base_url: str, key: SecretStr | None, prefixes: Sequence[str]) -> None:
    """All games, or those that begin with one of the prefixes. Those at hand are kept."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"{folder}: cannot make the folder of games: {error.strerror}") from None
    secret = key.get_secret_value() if key else ""
    settings = {
        "OPERATION_MODE": "normal",
        "ARC_BASE_URL": base_url.rstrip("/"),
        "ARC_API_KEY": secret,
    }
    # The toolkit writes a game's metadata before it has the code, so it works elsewhere.
    with tempfile.TemporaryDirectory() as scratch:
        result = subprocess.run(
            [sys.executable, "-P", "-m", __name__, str(folder.absolute()), *prefixes],
            env=without_credentials(os.environ) | settings,
            cwd=scratch,
            capture_output=True,
            text=True,
        )
    cause = result.stderr.strip().rpartition("\n")[2]
    cause = (cause.replace(secret, "[key]") if secret else cause)[:500]
    if result.returncode == _BAD_INPUT:
        raise BadInput(cause)
    if result.returncode and secret and re.search(r"\b40[13] Client Error", cause):
        raise BadInput(f"{base_url} refuses the key in ARC_API_KEY")
    if result.returncode:
        raise Fault(
            f"cannot download the games from {base_url} (--games-dir plays those at hand): {cause}"
        )


class _Strict(logging.Handler):
    """The toolkit logs its failures, some as mere warnings, and goes on."""

    def emit(self, record: logging.LogRecord) -> None:
        sys.exit(" ".join(record.getMessage().split()))


def _fetch(folder: Path, prefixes: tuple[str, ...]) -> None:
    from arc_agi import Arcade

    logger = logging.Logger("download")
    logger.addHandler(_Strict(logging.WARNING))
    arcade = Arcade(environments_dir=".", logger=logger)
    offered = [game.game_id for game in arcade.get_environments()]
    if not offered:
        sys.exit("the service offers no games")
    at_hand = ["-".join(file.parts[-3:-1]) for file in folder.glob(f"*/*/{_METADATA}")]
    for prefix in prefixes:
        if not any(begins_with(game_id, prefix) for game_id in (*offered, *at_hand)):
            match_game(prefix, offered)
    for game_id in offered:
        place = Path(*game_id.split("-", 1))
        wanted = any(begins_with(game_id, prefix) for prefix in prefixes or [""])
        if wanted and not _whole(folder / place):
            if arcade.make(game_id) is None:
                sys.exit(f"the service did not give {game_id}")
            _install(place, folder / place)


def _whole(game: Path) -> bool:
    return (game / _METADATA).is_file() and any(game.glob("*.py"))


def _install(fetched: Path, target: Path) -> None:
    """The metadata is what makes a folder a game, so it comes last, and whole."""
    target.mkdir(parents=True, exist_ok=True)
    for code in fetched.glob("*.py"):
        shutil.copy(code, target)
    shutil.copy(fetched / _METADATA, draft := target / f"{_METADATA}.{os.getpid()}")
    draft.replace(target / _METADATA)


if __name__ == "__main__":
    try:
        _fetch(Path(sys.argv[1]), tuple(sys.argv[2:]))
    except BadInput as error:
        print(error, file=sys.stderr)
        sys.exit(_BAD_INPUT)
