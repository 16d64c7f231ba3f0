"""A model API's key, or the user's command that prints one, for keys that expire within a run."""

import asyncio
import subprocess
import threading
import time
from dataclasses import dataclass

from pydantic import SecretStr

from arc_agent.providers.failures import Failure
from configs.loading import secret
from configs.schema import Profile

_COMMAND_SECONDS, _REUSE_SECONDS = 60, 600


@dataclass(frozen=True)
class KeyCommand:
    """It comes from a variable and never from a config, so a run's log cannot name a command."""

    variable: str
    line: SecretStr


Key = SecretStr | KeyCommand | None

_running = threading.Lock()
_printed: dict[KeyCommand, tuple[float, SecretStr]] = {}


def key_for(profile: Profile) -> Key:
    if not (name := profile.key_variable):
        return None
    line = secret(f"{name}_COMMAND")
    return secret(name) or (KeyCommand(f"{name}_COMMAND", line) if line else None)


async def current(profile: Profile, key: Key) -> SecretStr | None:
    """Return the key to send now. Without one, a cloud's SDK would search for credentials."""
    if isinstance(key, KeyCommand):
        key = await asyncio.to_thread(_output_of, key)
    text = key.get_secret_value() if key else ""
    if profile.key_variable and not text:
        raise Failure("fatal", f"no key: set {profile.key_variable} in the environment or .env")
    if not (text.isascii() and text.isprintable()):
        raise Failure("fatal", f"{profile.key_variable} holds a character that no key has")
    return key


def forget(command: KeyCommand) -> None:
    _printed.pop(command, None)


def _output_of(command: KeyCommand) -> SecretStr:
    with _running:
        printed = _printed.get(command)
        if not printed or time.monotonic() - printed[0] > _REUSE_SECONDS:
            printed = _printed[command] = time.monotonic(), _run(command)
    return printed[1]


def _run(command: KeyCommand) -> SecretStr:
    try:
        result = subprocess.run(
            command.line.get_secret_value(),
            shell=True,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_COMMAND_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise Failure("transient", f"{command.variable} took over {_COMMAND_SECONDS} s") from None
    if result.returncode or not result.stdout.strip():
        # What the command wrote may hold a secret, so it stays out of the log.
        detail = f"{command.variable} gave no key, and exited with status {result.returncode}"
        raise Failure("transient", detail)
    return SecretStr(result.stdout.strip())
