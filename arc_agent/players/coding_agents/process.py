"""A coding agent's process, which cannot outlive the process that started it."""

import asyncio
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

# An agent that was left running would go on spending. So a watcher waits for the end of stdin,
# which also comes when we are killed, and then ends the agent's whole process group.
_WITH_WATCHER = """
exec 3<&0 </dev/null
(trap '' TERM; read -r line <&3; kill 0; sleep 3; kill -9 0) >/dev/null 2>&1 &
exec "$@" 3<&-
"""
_POLL_SECONDS, _KEPT_CHARACTERS = 0.02, 500


class AgentProcess:
    """It runs in an empty folder beside `output`, and adds what it prints to that file."""

    def __init__(self, command: Sequence[str], environment: Mapping[str, str], output: Path):
        self._errors, workspace = output.with_name("errors.txt"), output.with_name("workspace")
        workspace.mkdir(exist_ok=True)
        with output.open("ab") as stdout, self._errors.open("wb") as stderr:
            self._process = subprocess.Popen(
                ["/bin/sh", "-c", _WITH_WATCHER, "sh", *command],
                stdin=subprocess.PIPE,
                stdout=stdout,
                stderr=stderr,
                cwd=workspace,
                env=environment,
                start_new_session=True,
            )

    @property
    def status(self) -> int | None:
        """None while it runs, and negative if a signal ended it."""
        return self._process.poll()

    @property
    def last_words(self) -> str:
        return " ".join(self._errors.read_text(errors="replace").split())[-_KEPT_CHARACTERS:]

    def ask_to_stop(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()

    async def stop(self) -> None:
        self.ask_to_stop()
        while self.status is None:
            await asyncio.sleep(_POLL_SECONDS)
