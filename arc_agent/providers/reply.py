"""A reply as it is read from a stream, and what every API's reply needs before it is logged."""

from itertools import count
from typing import Any

import orjson

from events.folds.dialogue import Conversation
from events.types import ModelReplied
from events.values import Call, Usage

Json = dict[str, Any]

# The log's JSON reader stops at 200 levels.
MAX_NESTING = 64


class Draft:
    """Outlives a failed stream, so that what was billed up to then is known."""

    def __init__(self, conversation: Conversation) -> None:
        self.output: list[Json] = []
        self.text: list[str] = []
        self.reasoning: list[str] = []
        self.calls: list[Call] = []
        self.usage = Usage()
        replies = (turn for turn in conversation.turns if isinstance(turn, ModelReplied))
        self._ids = {call.id for reply in replies for call in reply.calls}

    def add_call(self, call_id: str | None, tool: str | None, arguments: str) -> Call:
        """The id that the call ends up with must also go into `output`, to pair with its answer."""
        if not call_id or call_id in self._ids:
            # Nine letters and digits, which is all that Mistral's chat templates take.
            fresh = (f"call{number:05}" for number in count(len(self._ids)))
            call_id = next(candidate for candidate in fresh if candidate not in self._ids)
        self._ids.add(call_id)
        call = Call(
            id=well_formed(call_id),
            tool=well_formed(tool or ""),
            arguments=parse_arguments(well_formed(arguments)),
        )
        self.calls.append(call)
        return call

    def finished(self, model: str, cost: float | None) -> ModelReplied:
        return ModelReplied(
            model=model,
            output=tuple(well_formed(self.output)),
            text=well_formed("\n\n".join(filter(None, self.text))),
            reasoning=well_formed("\n\n".join(filter(None, self.reasoning))),
            calls=tuple(self.calls),
            usage=self.usage,
            cost=cost,
        )


def parse_arguments(text: str) -> Json | str:
    try:
        arguments = orjson.loads(text.strip() or "{}")
    except orjson.JSONDecodeError:
        return text
    return arguments if isinstance(arguments, dict) and _fits(arguments, MAX_NESTING) else text


def _fits(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return True
    children = value.values() if isinstance(value, dict) else value
    return levels > 0 and all(_fits(child, levels - 1) for child in children)


def as_object(arguments: Json | str) -> Json:
    """Servers reject a history in which a call's arguments are not an object."""
    return arguments if isinstance(arguments, dict) else {"INVALID_JSON": arguments}


def is_empty(reply: ModelReplied) -> bool:
    """Such a reply is never sent back: the APIs reject a turn that is blank or only reasons."""
    return not reply.calls and not reply.text.strip()


def well_formed[T](value: T) -> T:
    """Joins surrogate pairs that a stream split, and replaces lone ones, which UTF-8 lacks."""
    result: Any = value
    if isinstance(value, str):
        result = value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    elif isinstance(value, list):
        result = [well_formed(item) for item in value]
    elif isinstance(value, dict):
        result = {well_formed(name): well_formed(item) for name, item in value.items()}
    return result  # type: ignore[no-any-return]
