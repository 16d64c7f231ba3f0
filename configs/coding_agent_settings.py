"""The settings for Claude Code and Codex as players."""

from typing import Literal

from configs.model_settings import Price
from configs.section import Section

CodingAgentName = Literal["claude-code", "codex"]


class CodingAgent(Section):
    """`command` replaces the program's usual name, and `arguments` are added to our own."""

    command: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ()
    price: Price | None = None
    preflight: bool = True
