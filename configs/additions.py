"""The types of the settings with which users add a prompt or modules of their own."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from arc_common.errors import BadInput
from arc_common.files import read_text

PROMPT_FIELDS = ("system_prompt", "append_system_prompt")


def _text_of(given: Any) -> Any:
    """A file is read at once, so that the log has its text and a resume does not need it."""
    if not isinstance(given, dict):
        return given
    if given.keys() != {"file"} or not isinstance(given["file"], str):
        raise ValueError('must be text, or { file = "PATH" }')
    try:
        text = read_text(Path(given["file"]).expanduser()).strip()
    except BadInput as error:
        raise ValueError(str(error)) from None
    if not text:
        raise ValueError(f"{given['file']} is empty")
    return text


def _top_level(name: str) -> str:
    if not name.isidentifier() or name.startswith("__"):
        raise ValueError("must be the name of a top-level module or package, such as scipy")
    return name


PromptText = Annotated[str, Field(max_length=200_000), BeforeValidator(_text_of)]
ModuleNames = Annotated[
    tuple[Annotated[str, AfterValidator(_top_level)], ...], Field(max_length=64)
]
