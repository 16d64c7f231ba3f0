"""Writes reference.md from the code. Run it as `python -m docs.reference`."""

import ast
import inspect
import json
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import fields, is_dataclass
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from typer import Context
from typer.core import TyperOption
from typer.main import get_group

import arc_schema
from arc_agent.tools.registry import all_tools
from arc_schema.cli import tool
from arc_schema.cli.app import app
from arc_schema.reports.dataframes import _COLUMNS, _KEY
from configs import model_settings
from configs.loading import PRESETS
from configs.profiles import URL_VARIABLES, shipped_profiles
from configs.section import Section
from events.endings import PASSING_FAULTS, Cause, ending_of
from events.types import Event

PAGE = Path(__file__).with_suffix(".md")
Row = Iterable[str]
# Whatever the manual shows must keep working, so the inner parts of these are left out.
_WITH_INNER_PARTS = (arc_schema.Episode, arc_schema.Run, arc_schema.Backtest, arc_schema.Search)


def page() -> str:
    sections = {
        "Commands": _commands(),
        "Config": _config(arc_schema.Config),
        "Variables": [_table("Variable | Gives", _variables())],
        "Presets": [_table("Preset | Settings", map(_preset, sorted(PRESETS.glob("*.toml"))))],
        "Profiles": [_table("Profile | Settings", _profiles())],
        "Tools": [_table("Tool | Arguments | What it does", _tools())],
        "Endings": [_table("`ending` | `cause`", _endings())],
        "Events": [_table("`kind` | Fields | Notes", map(_event, get_args(Event)))],
        "Functions": [_table("In `arc_schema` | What it does", _functions())],
        "Types": [_table("Type | Fields, as in JSON | Notes", _types())],
        "Dataframe columns": [_table("Table | Columns", _columns())],
    }
    parts = ["# Reference", "`python -m docs.reference` writes this page from the code."]
    for title, body in sections.items():
        parts += [f"## {title}", *body]
    return "\n\n".join(parts) + "\n"


def _commands() -> Iterator[str]:
    commands, users = [], defaultdict(list)
    for name, command in get_group(app).commands.items():
        usage = [name]
        for each in command.params:
            if not isinstance(each, TyperOption):
                usage.append(each.metavar or "")
            elif record := each.get_help_record(Context(command)):
                users[record].append(name)
        # `tool` has a parser of its own, so that it starts quickly.
        usage += tool.parser().format_usage().split()[4:] if name == "tool" else []
        commands.append((f"`{' '.join(usage)}`", _summary(command.help)))
    yield _table("`arc-schema` | What it does", commands)
    flags = ((f"`{flag}`", ", ".join(names), text) for (flag, text), names in users.items())
    yield _table("Flag | Of | Meaning", sorted(flags, key=lambda row: row[0].split("--")[1]))


def _config(section: type[Section], path: str = "") -> Iterator[str]:
    rows, tables, texts = [], [], meanings(section)
    for name, field in section.model_fields.items():
        meaning = texts.get(name, "")
        inner = [kind for kind in _classes(field.annotation) if issubclass(kind, Section)]
        # Prices are the same table wherever they stand, and are written on one line.
        if inner and not path:
            each = ".NAME" if get_origin(field.annotation) is dict else ""
            tables += [f"### `[{name}{each}]`", meaning, *_config(inner[0], name)]
        else:
            choices = _names(map(json.dumps, _literals(field.annotation)))
            keys = _names(key for kind in inner for key in kind.model_fields)
            more = f"Values: {choices}." if choices else f"Keys: {keys}." if keys else ""
            rows.append((f"`{name}`", _default(field), f"{meaning} {more}"))
    yield _table("Key | Default | Meaning", rows)
    yield from filter(None, tables)


def _default(field: FieldInfo) -> str:
    value = field.get_default(call_default_factory=True)
    if field.is_required() or value in (None, "", (), {}):
        return "required" if field.is_required() else ""
    return f"`{json.dumps(value).removesuffix('.0')}`"


def _variables() -> Iterator[Row]:
    yield "`OPERATION_MODE`, `ENVIRONMENTS_DIR`", "`mode` and `games_dir`"
    yield "`ARC_BASE_URL`, `ARC_API_KEY`", "`service.base_url`, and the key for the ARC service"
    gives = defaultdict(list)
    for provider, name in URL_VARIABLES.items():
        gives[name, "The server, if the profile has none, for"].append(f"`{provider}`")
    for provider, name in model_settings.KEY_VARIABLES.items():
        gives[name, "The key for"].append(f"`{provider}`")
    for (cloud, provider), name in model_settings._CLOUD_KEY_VARIABLES.items():
        gives[name, "The key for"].append(f"`{provider}` on `{cloud}`")
    yield from ((f"`{name}`", f"{what} {' and '.join(of)}") for (name, what), of in gives.items())


def _preset(path: Path) -> Row:
    return f"`{path.stem}`", _names(_settings(tomllib.loads(path.read_text(encoding="utf-8"))))


def _profiles() -> Iterator[Row]:
    for name, profile in shipped_profiles().items():
        yield f"`{name}`", _names(_settings(profile.model_dump(exclude_unset=True)))


def _settings(table: dict[str, Any], path: str = "") -> Iterator[str]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _settings(value, f"{path}{key}.")
        else:
            yield f"{path}{key} = {json.dumps(value)}"


def _tools() -> Iterator[Row]:
    for name, each in all_tools().items():
        yield f"`{name}`", _names(each.arguments.model_fields), each.description


def _endings() -> Iterator[Row]:
    causes = defaultdict(list)
    for cause in get_args(Cause):
        passing = ", expected to pass" if cause in PASSING_FAULTS else ""
        causes[f"`{ending_of(cause)}`{passing}"].append(cause)
    return ((ending, _names(names)) for ending, names in causes.items())


def _event(kind: type[BaseModel]) -> Row:
    names = (name for name in kind.model_fields if name != "kind")
    return f"`{kind.model_fields['kind'].default}`", _names(names), _summary(kind.__doc__)


def _functions() -> Iterator[Row]:
    for name in arc_schema.__all__:
        if not inspect.isfunction(function := getattr(arc_schema, name)):
            continue
        if name.endswith("_async"):
            yield f"`{name}`", f"The same as `{name.removesuffix('_async')}`, to be awaited."
            continue
        signature = inspect.signature(function)
        bare = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
        call = str(inspect.Signature(bare))
        result = inspect.formatannotation(signature.return_annotation).rpartition(".")[2]
        gives = f" -> {result}" if result in arc_schema.__all__ else ""
        yield f"`{name}{call}{gives}`", _summary(function.__doc__)


def _types() -> Iterator[Row]:
    exported = (getattr(arc_schema, name) for name in arc_schema.__all__)
    kinds = [kind for kind in exported if inspect.isclass(kind) and not issubclass(kind, Section)]
    for kind in kinds:
        names = list(getattr(kind, "_fields", ()))
        if issubclass(kind, BaseModel):
            names = [*kind.model_fields, *kind.model_computed_fields]
            if kind not in _WITH_INNER_PARTS:
                held = (_classes(field.annotation) for field in kind.model_fields.values())
                kinds += (k for k in chain(*held) if issubclass(k, BaseModel) and k not in kinds)
        elif is_dataclass(kind) and kind not in _WITH_INNER_PARTS:
            names = [field.name for field in fields(kind)]
        notes = [f"`{name}`: {text}" for name, text in meanings(kind).items()]
        summary = _summary(ast.get_docstring(_definition(kind)))
        yield f"`{kind.__name__}`", _fields(kind, names), "<br>".join([summary, *notes])


def _fields(kind: type, names: list[str]) -> str:
    base = kind.__mro__[1]
    if inherited := getattr(base, "model_fields", None):
        own = _names(name for name in names if name not in inherited)
        return f"Those of `{base.__name__}`, and {own}"
    return _names(names)


def _columns() -> Iterator[Row]:
    yield "Each begins with", _names(_KEY)
    yield from ((f"`{name}`", _names(columns)) for name, columns in _COLUMNS.items())


def meanings(kind: type) -> dict[str, str]:
    """Python drops the docstring under a field, so it is read from the source."""
    return {
        ast.unparse(field.target): _summary(ast.literal_eval(below.value))
        for field, below in pairwise(_definition(kind).body)
        if isinstance(field, ast.AnnAssign) and isinstance(below, ast.Expr)
    }


def _definition(kind: type) -> ast.ClassDef:
    (definition,) = ast.parse(inspect.getsource(kind)).body
    assert isinstance(definition, ast.ClassDef)
    return definition


def _classes(annotation: Any) -> list[type]:
    if inspect.isclass(annotation):
        return [annotation]
    return [kind for part in get_args(annotation) for kind in _classes(part)]


def _literals(annotation: Any) -> list[Any]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    parts = () if bool in get_args(annotation) else get_args(annotation)
    return [value for part in parts for value in _literals(part)]


def _summary(docstring: str | None) -> str:
    return " ".join((docstring or "").partition("\n\n")[0].split())


def _names(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _table(heading: str, rows: Iterable[Row]) -> str:
    lines = [" | ".join(cell.strip().replace("|", r"\|") for cell in row) for row in rows]
    rule = " | ".join("---" for _ in heading.split("|"))
    return "\n".join(f"| {line} |" for line in (heading, rule, *lines))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
