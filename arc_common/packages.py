"""Our top-level packages, and the users' files that have the same names."""

import sys
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = (
    *("arc_common", "configs", "events", "worldmodel", "scoring"),
    *("arc_games", "arc_agent", "actors", "arc_schema"),
)


def namesake(package: str) -> Path | None:
    """Return a module on the import path that has this package's name and is not ours."""
    for folder in sys.path:
        spec = PathFinder.find_spec(package, [folder or str(Path.cwd())])
        if spec and spec.origin and not _is_ours(package, spec.origin):
            file = Path(spec.origin)
            return file.parent if spec.submodule_search_locations else file
    return None


def advice(package: str) -> str:
    file = namesake(package)
    return f"{file} has the name of a package of arc-schema, so rename it" if file else ""


def hidden_packages() -> str:
    """Say which files an import would find in place of our packages, if there are any."""
    origins = {package: spec.origin for package in PACKAGES if (spec := find_spec(package))}
    hidden = [name for name, origin in origins.items() if origin and not _is_ours(name, origin)]
    return "; ".join(filter(None, map(advice, hidden)))


def _is_ours(package: str, origin: str) -> bool:
    return Path(origin).resolve() == ROOT / package / "__init__.py"
