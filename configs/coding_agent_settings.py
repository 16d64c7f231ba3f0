"""The settings for Claude Code and Codex as players."""

from typing import Literal, get_args

from configs.model_settings import Price
from configs.section import Section

CodingAgentName = Literal["claude-code", "codex"]


class CodingAgent(Section):
    """`command` replaces the program's usual name, and `arguments` are added to our own."""

    command: tuple[str, ...] = ()
    """The program, with any arguments that must come first. By default it is
    `claude` or `codex`."""
    arguments: tuple[str, ...] = ()
    """Added to each launch. They are logged, so they must hold no key."""
    variables: tuple[str, ...] = ()
    """More environment variables to pass on to the program. A name may hold `*`."""
    price: Price | None = None
    """Its prices, in place of the list prices."""
    preflight: bool = True
    """Whether the login is checked. Turn it off if `arguments` name another provider."""


def coding_agent_of(model: str) -> CodingAgentName | None:
    """Return the program that a player's name, such as `codex:ID`, asks for."""
    kinds: tuple[CodingAgentName, ...] = get_args(CodingAgentName)
    return next((kind for kind in kinds if kind == model.partition(":")[0]), None)
