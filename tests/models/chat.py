"""Talks to a stand-in through the providers alone, without an episode."""

import asyncio

import pytest
from pydantic import SecretStr

from arc_agent.providers import ask, check
from arc_common.errors import BadInput
from events.folds.dialogue import Conversation
from events.types import AgentTold, ConversationOpened, ModelReplied, ToolAnswered, parse_event
from tests.models.stand_ins.script import Say
from tests.models.stand_ins.server import KEY

LOOK = {
    "name": "look",
    "description": "Looks.",
    "input_schema": {"type": "object", "properties": {"at": {"type": "string"}}},
}
DONE = Say(text="Done.")


class Chat:
    """A conversation in which every reply has been through the log's JSON."""

    def __init__(self, server, key=KEY, **fields):
        self.server, self.profile = server, server.profile(**fields)
        self.key = key and SecretStr(key)
        opening = ConversationOpened(model="mine", system="Play well.", tools=(LOOK,))
        self.conversation = Conversation(opening)
        self.turns = self.conversation.turns
        self.tell("Begin.")

    def tell(self, text, image=b""):
        self.turns.append(AgentTold(purpose="nudge", text=text, image=image))

    def answer(self, reply, text="Seen.", image=b""):
        for call in reply.calls:
            self.turns.append(ToolAnswered(call_id=call.id, tool=call.tool, text=text, image=image))

    def asking(self):
        return ask("mine", self.profile, self.key, self.conversation, "a long cache key " * 9)

    def ask(self):
        reply = parse_event(asyncio.run(self.asking()).model_dump_json())
        if isinstance(reply, ModelReplied):
            self.turns.append(reply)
        return reply


def refusal_of(profile, key=KEY):
    with pytest.raises(BadInput) as raised:
        asyncio.run(check(profile, key and SecretStr(key)))
    return str(raised.value)


def checked(profile):
    return asyncio.run(check(profile, SecretStr(KEY)))
