"""What a tool is: a name, a description, an argument model and a handler."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import from_json

from arc_agent.context import EpisodeContext
from arc_common.errors import explain
from events.types import ActionsCommitted, Event

MAX_TEXT = 200_000
_CONTAINER_WANTED = ("list_type", "tuple_type", "dict_type", "model_type")
Text = Annotated[str, Field(max_length=MAX_TEXT)]
Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Count = Annotated[int, Field(ge=0)]
Positive = Annotated[int, Field(ge=1, le=10**12)]


class ToolError(Exception):
    """The call did nothing. The player reads the message, and `effects` record the refusal."""

    def __init__(self, message: str, *effects: Event) -> None:
        super().__init__(message)
        self.effects = effects


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


@dataclass(frozen=True)
class ToolResult:
    """`effects` are stored together with the answer, so a call takes effect once or not at all."""

    text: str
    effects: tuple[Event, ...] = ()
    is_error: bool = False
    image: bytes = b""
    refused: bool = False


# A tool acts by returning a commit. Its result is written once that commit has been played.
Handler = Callable[[EpisodeContext, Any], Awaitable[ToolResult | ActionsCommitted]]


@dataclass(frozen=True)
class Tool:
    """`order` is its place in the list that players see, and `phase` is shown as progress."""

    name: str
    description: str
    arguments: type[Arguments]
    handler: Handler
    order: int
    phase: str
    needs_planner: bool

    @property
    def acts(self) -> bool:
        return self.phase == "executing"

    async def run(
        self, context: EpisodeContext, given: dict[str, Any] | str
    ) -> ToolResult | ActionsCommitted:
        if isinstance(given, str):
            raise ToolError("the arguments are not a JSON object")
        try:
            # Many language models write null for an argument that they mean to leave out.
            present = {name: value for name, value in given.items() if value is not None}
            arguments = self.arguments.model_validate(self._unquoted(present))
        except ValidationError as error:
            fields = ", ".join(self.arguments.model_fields) or "no arguments"
            raise ToolError(f"{explain(error)[:600]}. {self.name} takes: {fields}") from None
        return await self.handler(context, arguments)

    def _unquoted(self, given: dict[str, Any]) -> dict[str, Any]:
        """Small language models often send a list or an object as the text of its JSON."""
        try:
            self.arguments.model_validate(given)
        except ValidationError as error:
            for problem in error.errors():
                if problem["type"] in _CONTAINER_WANTED and len(problem["loc"]) == 1:
                    with suppress(ValueError, TypeError):
                        given = given | {str(problem["loc"][0]): from_json(problem["input"])}
        return given


def tool(
    order: int = 100, phase: str = "verifying", needs_planner: bool = False
) -> Callable[[Handler], Tool]:
    """Make a tool from `async def name(context, arguments: SomeArguments)`.

    The function's docstring is the description that players read.
    """

    def define(handler: Handler) -> Tool:
        if not handler.__doc__:
            raise TypeError(f"the tool {handler.__name__} needs a docstring, as its description")
        description, arguments = (
            " ".join(handler.__doc__.split()),
            get_type_hints(handler)["arguments"],
        )
        return Tool(handler.__name__, description, arguments, handler, order, phase, needs_planner)

    return define
