"""An episode's conversations, in the two forms that trainers read."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import orjson

from arc_agent.providers.reply import as_object
from configs.coding_agent_settings import coding_agent_of
from events import types as e

Json = dict[str, Any]


@dataclass
class Chat:
    """One context of a model. `levels` has the levels cleared at each of its `messages`."""

    opening: e.ConversationOpened
    vision: bool
    messages: list[Json] = field(default_factory=list)
    levels: list[int] = field(default_factory=list)
    _asked: set[str] = field(default_factory=set)
    _waiting: list[str] = field(default_factory=list)
    _images: list[bytes] = field(default_factory=list)

    def add(self, event: e.Event, level: int) -> None:
        last = self.messages[-1] if self.messages else {"role": "system"}
        match event:
            case e.AgentTold() if last["role"] == "tool":
                # Some templates take no user's message after a tool's, so it is sent joined.
                last["content"] += f"\n\n{event.text}"
                self._images.append(event.image)
            case e.AgentTold():
                self._tell(event.text, [event.image], level)
            case e.ModelReplied() if event.text or event.reasoning or event.calls:
                self._asked = {call.id for call in event.calls}
                self._reply(event.text, event.reasoning, level)
            case e.ToolCalled() if event.call.id in self._asked or self._calls_from_outside:
                if last["role"] != "assistant":
                    self._reply("", "", level)
                function = {"name": event.call.tool, "arguments": as_object(event.call.arguments)}
                call = {"id": event.call.id, "type": "function", "function": function}
                self.messages[-1].setdefault("tool_calls", []).append(call)
                self._waiting.append(event.call.id)
            case e.ToolAnswered() if event.call_id in self._waiting:
                self._waiting.remove(event.call_id)
                self._append(level, role="tool", tool_call_id=event.call_id, content=event.text)
                self._images.append(event.image)

    def up_to_last_reply(self, below_level: float) -> list[Json]:
        """What came after the last reply taught the model nothing, and trainers refuse it."""
        replies = [
            index
            for index, message in enumerate(self.messages)
            if message["role"] == "assistant" and self.levels[index] < below_level
        ]
        system = {"role": "system", "content": self.opening.system}
        return [system, *self.messages[: replies[-1] + 1]] if replies else []

    @property
    def tools(self) -> list[Json]:
        return [
            {
                "type": "function",
                "function": {
                    "name": tool["name"],
                    "description": tool["description"],
                    "parameters": tool["input_schema"],
                },
            }
            for tool in self.opening.tools
        ]

    @property
    def _calls_from_outside(self) -> bool:
        return self.opening.model == "external" or bool(coding_agent_of(self.opening.model))

    def _reply(self, text: str, reasoning: str, level: int) -> None:
        # A tool's message holds no image, so its images follow in a user's.
        self._tell("", self._images, level)
        self._images = []
        thought = {"reasoning_content": reasoning} if reasoning else {}
        self._append(level, role="assistant", content=text, **thought)

    def _tell(self, text: str, images: list[bytes], level: int) -> None:
        urls = [f"data:image/png;base64,{b64encode(png).decode()}" for png in images if png]
        if urls and self.vision:
            parts: list[Json] = [{"type": "text", "text": text}] if text else []
            parts += [{"type": "image_url", "image_url": {"url": url}} for url in urls]
            self._append(level, role="user", content=parts)
        elif text:
            self._append(level, role="user", content=text)

    def _append(self, level: int, **message: Any) -> None:
        self.messages.append(message)
        self.levels.append(level)


def chats_of(events: Iterable[e.Event]) -> Iterator[Chat]:
    chat, level, blind = None, 0, set[str]()
    for event in events:
        match event:
            case e.ConversationOpened() | e.ModelSwapped() | e.EpisodeForked():
                yield from [chat] if chat else []
                opens = isinstance(event, e.ConversationOpened) and event
                chat = Chat(opens, vision=opens.model not in blind) if opens else None
            case e.PlayerResolved() if event.settings.get("vision") is False:
                blind.add(event.model)
            case e.ModelCallFailed(feature="vision"):
                blind.add(event.model)
            case e.FrameObserved() | e.FrameLost():
                level = event.level
            case _ if chat:
                chat.add(event, level)
    yield from [chat] if chat else []


def for_trl(messages: list[Json]) -> Json:
    """Its messages only mark where each of the `images` stands."""
    marked, images = [], []
    for message in messages:
        if isinstance(parts := message["content"], list):
            images += [part["image_url"]["url"] for part in parts if "image_url" in part]
            content = [{"type": "image"} if "image_url" in part else part for part in parts]
            message = message | {"content": content}
        marked.append(message)
    return {"messages": marked, **({"images": images} if images else {})}


def for_openai(messages: list[Json]) -> Json:
    """Its arguments are text, and it has no place for reasoning."""
    plain = orjson.loads(orjson.dumps(messages))
    for message in plain:
        message.pop("reasoning_content", None)
        for call in message.get("tool_calls", ()):
            call["function"]["arguments"] = orjson.dumps(call["function"]["arguments"]).decode()
    return {"messages": plain}
