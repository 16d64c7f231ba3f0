"""Turns a run's config into the policy that the log stores with each episode."""

import inspect
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from importlib import metadata
from pathlib import Path

from arc_agent.tools.registry import GIVE_UP, all_tools, tools_under
from arc_agent.tools.user_tools import load_tool
from arc_common.errors import BadInput
from arc_common.packages import PACKAGES
from configs.schema import Config
from events.values import Policy, UserCode
from worldmodel.sandbox.extra_modules import locate


def policy_of(config: Config) -> Policy:
    """Raise BadInput if a tool or a module that the config names cannot be used."""
    policy = Policy(
        gate=config.gate,
        stop_on_miss=config.stop_on_miss,
        planner=config.planner,
        system_prompt=config.system_prompt,
        append_system_prompt=config.append_system_prompt,
        removed_tools=_removed(config),
        modules=tuple(_module(name, config) for name in config.sandbox.modules),
    )
    if not config.world_model:
        control = {"world_model": False, "gate": "open", "stop_on_miss": False, "planner": False}
        policy = policy.model_copy(update=control)
    return policy.model_copy(update={"extra_tools": _added(config, tools_under(policy))})


def _removed(config: Config) -> tuple[str, ...]:
    known = [*all_tools(), GIVE_UP]
    for name in config.removed_tools:
        if name not in known:
            raise BadInput(f"removed_tools: no tool is called {name!r}: {', '.join(known)}")
        if name == "commit_actions":
            raise BadInput("removed_tools: commit_actions must stay, as it is the only way to act")
    return tuple(name for name in known if name in config.removed_tools)


def _added(config: Config, offered: Iterable[str]) -> tuple[UserCode, ...]:
    taken, added = {*offered, GIVE_UP}, []
    for path in config.extra_tools:
        found = load_tool(path)
        if (name := found.definition.name) in taken:
            raise BadInput(
                f"extra_tools: there is already a tool called {name}. Rename {path}, or put one "
                "of ours under removed_tools"
            )
        taken.add(name)
        source = Path(inspect.getfile(inspect.unwrap(found.function)))
        if not source.is_file():
            raise BadInput(f"extra_tools: {path} must be in a file that the actors can import")
        added.append(UserCode(name=path, version=_digest([source])))
    return tuple(added)


def _module(name: str, config: Config) -> UserCode:
    if name in (*PACKAGES, "arc_agi"):
        raise BadInput(f"sandbox.modules: {name} is part of the harness, and cannot be added")
    if (path := locate(name)) is None:
        raise BadInput(f"sandbox.modules: there is no module or package {name!r} to import")
    if config.games_dir and Path(config.games_dir).resolve().is_relative_to(path):
        raise BadInput(f"sandbox.modules: {name} holds the games, which players must not read")
    if "site-packages" in path.parts and (distributions := _distributions().get(name)):
        return UserCode(name=name, version=metadata.version(distributions[0]))
    files = sorted(path.rglob("*.py")) if path.is_dir() else [path]
    return UserCode(name=name, version=_digest(files))


def _digest(files: Iterable[Path]) -> str:
    return "sha256:" + sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()


_distributions = cache(metadata.packages_distributions)
