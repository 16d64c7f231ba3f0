"""The settings for Claude Code and Codex as players."""

from typing import Literal, get_args

from configs.model_settings import Price
from configs.section import Section

CodingAgentName = Literal["claude-code", "codex"]


class CodingAgent(Section):
    """`command` replaces the program's usual name, and `arguments` are added to our own."""

    command: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ()
    price: Price | None = None
    preflight: bool = True


def coding_agent_of(model: str) -> CodingAgentName | None:
    """Return the program that a player's name, such as `codex:ID`, asks for."""
    kinds: tuple[CodingAgentName, ...] = get_args(CodingAgentName)
    return next((kind for kind in kinds if kind == model.partition(":")[0]), None)
