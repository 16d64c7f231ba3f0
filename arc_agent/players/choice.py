"""The one place where a name, as `--model` spells it, becomes a player."""

from collections.abc import Callable, Mapping
from pathlib import Path

from arc_agent.players.builtin.player import BuiltinPlayer
from arc_agent.players.coding_agents.player import CodingAgentPlayer
from arc_agent.players.external import ExternalPlayer
from arc_agent.players.language_model import LanguageModelPlayer
from arc_agent.players.playback import PlaybackPlayer
from arc_agent.players.plugin import PluginPlayer, ToolkitAgentPlayer
from arc_agent.players.protocol import Player
from arc_agent.providers.keys import key_for
from arc_common.errors import BadInput
from configs.profiles import profile_for, profile_names
from configs.schema import Config
from events.values import ActionList

# Foreign files are parsed in a layer above this one, so the parser is passed in.
ActionListReader = Callable[[Path], Mapping[str, ActionList]]


def choose_player(name: str, config: Config, read_action_lists: ActionListReader) -> Player:
    match name.partition(":"):
        case "builtin", "", "":
            return BuiltinPlayer()
        case "external", "", "":
            return ExternalPlayer()
        case ("claude-code" | "codex") as kind, _, model_id if name not in config.profiles:
            return CodingAgentPlayer(kind, model_id, config)
        case "playback", ":", path if path:
            return PlaybackPlayer(read_action_lists(Path(path)))
        case "plugin", ":", path if path:
            return PluginPlayer(path)
        case "agent", ":", path if path:
            return ToolkitAgentPlayer(path)
    if profile := profile_for(config, name):
        return LanguageModelPlayer(name, profile, key_for(profile))
    raise BadInput(
        f"unknown model {name!r}: use builtin, external, claude-code, codex, anthropic:ID, "
        "openai:ID, compatible:ID, playback:PATH, plugin:MODULE:CLASS, agent:MODULE:CLASS or a "
        f"profile ({', '.join(profile_names(config))})"
    )


def with_absolute_path(name: str) -> str:
    """A name must mean the same player when the run is resumed from another folder."""
    kind, _, path = name.partition(":")
    return f"{kind}:{Path(path).expanduser().absolute()}" if kind == "playback" and path else name
