"""A coding agent as the user has installed it: its command, its variables and its login."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from pydantic import SecretStr

from arc_agent.players.coding_agents import variables
from arc_agent.players.coding_agents.program import AgentProgram
from arc_common.errors import BadInput
from configs.coding_agent_settings import CodingAgent, CodingAgentName

_CHECK_SECONDS, _KEPT_CHARACTERS = 60, 200


class Installation:
    """It is made in the driver, since actors have a HOME of their own. `check` finds `version`."""

    def __init__(self, kind: CodingAgentName, program: type[AgentProgram], settings: CodingAgent):
        self._kind, self._program, self._settings = kind, program, settings
        name, *rest = settings.command or (program.command,)
        self.command = [str(Path(name).expanduser().absolute()) if os.sep in name else name, *rest]
        self.version: str | None = None
        names = (*program.needed_variables(os.environ), *settings.variables)
        given = {**program.variables, **variables.select(os.environ, names)}
        self._variables = {name: SecretStr(value) for name, value in given.items()}

    @property
    def environment(self) -> dict[str, str]:
        return {name: value.get_secret_value() for name, value in self._variables.items()}

    def check(self) -> None:
        program = self._program
        if not shutil.which(self.command[0]):
            raise BadInput(
                f"{program.title} is not installed: there is no program {self.command[0]!r}. Run "
                f"`{program.how_to_install}`, or set coding_agents.{self._kind}.command"
            )
        if self._settings.preflight and not self.environment.get(program.key_variable):
            self._check_login()
        if not (result := self._run("--version")).returncode:
            self.version = result.stdout.strip().partition("\n")[0][:_KEPT_CHARACTERS] or None

    def _check_login(self) -> None:
        program = self._program
        if (result := self._run(*program.login_check)).returncode:
            said = result.stderr.strip().rpartition("\n")[2][:_KEPT_CHARACTERS]
            raise BadInput(
                f"{program.title} is not logged in: {program.how_to_log_in}. If it needs other "
                f"variables, name them in coding_agents.{self._kind}.variables"
                + (f". It said: {said}" if said else "")
            )

    def _run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(
                [*self.command, *arguments],
                input="",
                capture_output=True,
                errors="replace",
                cwd=tempfile.gettempdir(),
                env=self.environment,
                timeout=_CHECK_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise BadInput(f"{self._program.title} does not run: {error}") from None
