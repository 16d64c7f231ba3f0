"""A reply as it is read from a stream, and what every API's reply needs before it is logged."""

import time
from itertools import count
from typing import Any

import orjson

from configs.schema import Profile
from events.folds.dialogue import Conversation, Turn
from events.types import AgentTold, ModelReplied, ToolAnswered
from events.values import Call, Usage

Json = dict[str, Any]

# The log's JSON reader stops at 200 levels.
MAX_NESTING = 64


class Draft:
    """Outlives a failed stream, so that what was billed up to then is known.

    `billed` is the cost in dollars, if the server states one, and `terms` has the tier it granted.
    """

    def __init__(self, profile: Profile, conversation: Conversation) -> None:
        self.profile, self.conversation = profile, conversation
        self.output: list[Json] = []
        self.text: list[str] = []
        self.reasoning: list[str] = []
        self.calls: list[Call] = []
        self.usage, self.usage_is_final = Usage(), False
        self.context_tokens: int | None = None
        self.terms: dict[str, str] = {}
        self.billed: float | None = None
        self.began: float | None = None
        self.characters = 0
        replies = (turn for turn in conversation.turns if isinstance(turn, ModelReplied))
        self._ids = {call.id for reply in replies for call in reply.calls}

    def count_output(self, *pieces: object) -> None:
        """Note that the model is writing, in case its usage never arrives."""
        self.began = self.began or time.monotonic()
        self.characters += sum(len(piece) for piece in pieces if isinstance(piece, str))

    def seconds_writing(self) -> float:
        return time.monotonic() - self.began if self.began else 0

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

    def finished(self, model: str, unreported: Usage, cost: float | None) -> ModelReplied:
        return ModelReplied(
            model=model,
            output=tuple(well_formed(self.output)),
            text=well_formed("\n\n".join(filter(None, self.text))),
            reasoning=well_formed("\n\n".join(filter(None, self.reasoning))),
            calls=tuple(self.calls),
            usage=self.usage,
            cost=cost,
            unreported=unreported,
            context_tokens=self.context_tokens,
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


def turns_for(profile: Profile, conversation: Conversation) -> list[Turn]:
    """A server that states its context is an open model's, and has a chat template."""
    turns = _since_compaction(conversation.turns)
    return told_in_answers(turns) if profile.context_tokens else turns


def told_in_answers(turns: list[Turn]) -> list[Turn]:
    """Mistral's chat templates take no user's message after a tool's, so the two are joined."""
    joined: list[Turn] = []
    for turn in turns:
        if isinstance(turn, ModelReplied) and is_empty(turn):
            continue
        if isinstance(turn, AgentTold) and joined and isinstance(joined[-1], ToolAnswered):
            joined[-1] = joined[-1].model_copy(update={"text": f"{joined[-1].text}\n\n{turn.text}"})
        else:
            joined.append(turn)
    return joined


def _since_compaction(turns: list[Turn]) -> list[Turn]:
    """A provider's own summary stands in for everything before it."""
    for index, turn in reversed(list(enumerate(turns))):
        if isinstance(turn, ModelReplied) and not is_empty(turn):
            for at, item in reversed(list(enumerate(turn.output))):
                # Anthropic's has no content if the summary failed.
                if item.get("type") == "compaction" and item.get("content", "sealed"):
                    return [
                        turn.model_copy(update={"output": turn.output[at:]}),
                        *turns[index + 1 :],
                    ]
    return turns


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
