"""Where settings come from: a flag beats a variable, which beats the config file."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dotenv import dotenv_values
from pydantic import SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from arc_common.errors import BadInput, explain
from arc_common.files import read_text
from configs.additions import PROMPT_FIELDS
from configs.schema import Config

PRESETS = Path(__file__).parent / "presets"
EXPERIMENTS = PRESETS / "experiments"
DOTENV = Path(".env")


class ArcVariables(BaseSettings):
    """The toolkit's own variables, from the environment or `.env`."""

    model_config = SettingsConfigDict(
        env_file=DOTENV, env_file_encoding="utf-8-sig", env_ignore_empty=True, extra="ignore"
    )

    operation_mode: str | None = None
    environments_dir: str | None = None
    arc_base_url: str | None = None

    def as_settings(self) -> dict[str, Any]:
        return {
            "mode": self.operation_mode and self.operation_mode.strip().lower(),
            "games_dir": self.environments_dir,
            "service": {"base_url": self.arc_base_url},
        }


def variable(name: str) -> str | None:
    return os.environ.get(name) or dotenv_values(DOTENV, encoding="utf-8-sig").get(name) or None


def secret(name: str) -> SecretStr | None:
    value = variable(name)
    return SecretStr(value.strip()) if value else None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{path}: not TOML: {error}") from None


def preset_names(shipped: Path = PRESETS) -> list[str]:
    return sorted(path.stem for path in shipped.glob("*.toml"))


def find_toml(source: str | Path, shipped: Path, what: str) -> Path:
    """Return the user's file, or else the one of that name which comes with arc-schema."""
    path, names = Path(source), preset_names(shipped)
    if not path.is_file() and str(source) in names:
        return shipped / f"{source}.toml"
    if not path.exists():
        raise BadInput(f"{source}: no such file or {what} ({', '.join(names)})")
    return path


def read_settings(source: str | Path) -> tuple[Path, dict[str, Any]]:
    path = find_toml(source, PRESETS, "preset")
    return path, with_paths_from(path.parent, read_toml(path))


def with_paths_from(folder: Path, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Make the paths in a TOML file's settings relative to the folder that holds the file."""
    changed = dict(settings)
    if isinstance(games := settings.get("games_dir"), str):
        changed["games_dir"] = str(folder / Path(games).expanduser())
    for name in PROMPT_FIELDS:
        if isinstance(given := settings.get(name), dict) and isinstance(given.get("file"), str):
            changed[name] = given | {"file": str(folder / Path(given["file"]).expanduser())}
    return changed


def load_config(source: str | Path | None = None, **flags: Any) -> Config:
    """`source` is a TOML file or a preset's name. Flags that are None are ignored."""
    config = Config()
    if source is not None:
        path, settings = read_settings(source)
        config = amend(config, settings, str(path))
    return with_flags(config, flags)


def with_flags(config: Config, flags: Mapping[str, Any]) -> Config:
    """Apply the toolkit's variables, and then the flags."""
    try:
        variables = ArcVariables().as_settings()
    except UnicodeDecodeError:
        raise BadInput(f"{DOTENV}: not UTF-8 text") from None
    return amend(config, _merged(variables, flags), "flags and variables")


def amend(config: Config, settings: Mapping[str, Any], origin: str = "flags") -> Config:
    try:
        return Config.model_validate(_merged(config.model_dump(), settings))
    except ValidationError as error:
        raise BadInput(f"{origin}: {explain(error)}") from None


def played_by(config: Config, model: str | None) -> Config:
    """A player that the user names plays every game, whatever `game_models` has."""
    return config.model_copy(update={"model": model, "game_models": {}}) if model else config


def _merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for name, value in changes.items():
        if isinstance(value, Mapping) and isinstance(merged.get(name), Mapping):
            merged[name] = _merged(merged[name], value)
        elif value is not None:
            merged[name] = value
    return merged
