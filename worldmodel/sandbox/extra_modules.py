"""The modules that a run's config lets a sandbox import, beside the standard library and numpy."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, spec_from_file_location
from pathlib import Path


def locate(name: str) -> Path | None:
    """Return the file of a top-level module, or the folder of a package, without importing it."""
    spec = find_spec(name)
    if not spec or not spec.origin or not spec.has_location:
        return None
    file = Path(spec.origin).resolve()
    return file.parent if spec.submodule_search_locations else file


def locations(names: Iterable[str]) -> dict[str, str]:
    return {name: str(path) for name in names if (path := locate(name))}


def allow(located: Mapping[str, str]) -> list[Path]:
    """Make these modules importable in this process, and return the paths that it must read.

    Their folders stay off the import path, as whatever else is in them must stay unreadable.
    """
    paths = {name: Path(path) for name, path in located.items()}
    sys.meta_path.append(_Finder(paths))
    # A wheel keeps the libraries that it links to in a folder beside its package.
    return [*paths.values(), *(path.with_name(f"{name}.libs") for name, path in paths.items())]


@dataclass(frozen=True)
class _Finder:
    paths: Mapping[str, Path]

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if (found := self.paths.get(name)) is None:
            return None
        return spec_from_file_location(name, found / "__init__.py" if found.is_dir() else found)
