"""Small contexts, and what the servers of open models do that the hosted ones do not."""

import json
from dataclasses import replace
from itertools import pairwise

import pytest

from arc_agent.providers.estimates import next_prompt_tokens
from arc_agent.providers.pricing import cache_read_share
from arc_common.errors import BadInput
from events.types import ModelCallFailed
from events.values import Call
from tests.models.chat import Chat, checked
from tests.models.players import MISS, NOTES, dawdler
from tests.models.runs import FOLDER, logged, play_flip
from tests.models.stand_ins.chat_hosts import Mistral, Unparsed
from tests.models.stand_ins.dialect import Rejected
from tests.models.stand_ins.script import Say, in_order, use

ACT, TEXT_ONLY = use("commit_actions", actions=[MISS]), {"vision": False}


def open_server(serve, provider, script, context=16_384):
    server = serve(provider, script)
    server.context = context
    return server


def test_the_context_is_read_from_a_server_that_has_only_a_list(serve, provider):
    server = open_server(serve, provider, dawdler(MISS))
    assert checked(server.profile()).context_tokens == 16_384
    assert checked(server.profile(context_tokens=12_000)).context_tokens == 12_000


def test_a_context_that_cannot_work_is_refused_before_the_run(serve):
    server = open_server(serve, "compatible", dawdler(MISS), context=8192)
    with pytest.raises(BadInput, match="context of 8,192 tokens, and a game needs about"):
        play_flip(server)
    assert server.bodies == [] and not FOLDER.exists()


@pytest.mark.slow
def test_a_small_context_never_overflows_and_hands_over_seldom(serve, provider):
    def chatty(seen):
        return replace(dawdler(MISS)(seen), text="I will try this one. " * 25)

    server = open_server(serve, provider, chatty)
    server.tokens = lambda entry: len(json.dumps(entry[1])) // 3
    episode = play_flip(server, TEXT_ONLY, limits={"max_actions": 45}).find("flip")

    starts = [number for number, seen in enumerate(server.seen) if not seen.replies]
    assert (episode.steps, episode.notes, server.rejections) == (45, NOTES, [])
    assert min(later - earlier for earlier, later in pairwise(starts)) >= 15


def test_an_answer_that_leaves_no_room_starts_afresh_without_a_failed_call(serve):
    flood = use("run_python", code="print('1 ' * 5000)")
    server = open_server(serve, "compatible", in_order(replace(flood, calls=flood.calls * 20), ACT))
    episode = play_flip(server, TEXT_ONLY, limits={"max_actions": 1}).find("flip")
    assert ([seen.replies for seen in server.seen], episode.steps) == ([0, 0], 1)
    assert server.rejections == []


@pytest.mark.parametrize("characters_per_token", [1.2, 4])
def test_the_rate_is_learned_from_the_servers_counts(serve, characters_per_token):
    server = serve("compatible", in_order(use("look")))
    server.tokens = lambda entry: int(len(json.dumps(entry[1])) / characters_per_token)
    chat = Chat(server)
    for _ in range(3):
        chat.answer(chat.ask(), "0123456789" * 2000)
    assert next_prompt_tokens(chat.conversation) == pytest.approx(chat.ask().usage.prompt, rel=0.02)


@pytest.mark.parametrize("vision", [False, True])
def test_no_users_message_follows_a_tools_where_the_template_forbids_it(serve, vision):
    look = use("inspect", view="image")
    script = in_order(look, ACT, use("write_notes", text=NOTES), ACT)
    server = serve("compatible", script)
    server.dialect = Mistral()
    fields = {"vision": vision, "handover_tokens": 100_000 if vision else 1000}
    episode = play_flip(server, fields, limits={"max_actions": 2}).find("flip")
    assert (episode.steps, episode.notes, len(server.rejections)) == (2, NOTES, vision)


def test_a_cut_call_that_is_labelled_complete_is_neither_played_nor_sent_back(serve, provider):
    cut = replace(use("commit_actions", actions=["6:1,1"]), fault="truncated")
    server = open_server(serve, provider, in_order(cut, ACT))
    server.calls_cut_replies_complete = True
    episode = play_flip(server, TEXT_ONLY, limits={"max_actions": 1}).find("flip")

    assert [failure.cause for failure in logged(ModelCallFailed)] == ["truncated"]
    assert (str(episode.now.action), server.seen[1].replies) == (MISS, 0)


def test_responses_gets_no_broken_arguments_back(serve):
    server = serve("openai", in_order(Say(calls=(Call(tool="look", arguments='{"at": "h'),))))
    chat = Chat(server)
    chat.answer(chat.ask())
    chat.ask()
    (sent,) = (item for item in server.bodies[1]["input"] if item.get("type") == "function_call")
    assert json.loads(sent["arguments"]) == {"INVALID_JSON": '{"at": "h'}
    assert server.rejections == []


@pytest.mark.parametrize(
    ("dialect", "first"),
    [
        (Unparsed(Rejected("tool_use_failed: Failed to call a function.")), use("garbled")),
        (Unparsed(Rejected("error parsing tool call: raw='{'", 500)), use("garbled")),
        (Unparsed(), use("garbled")),
        (Unparsed(), Say(text='<tool_call>{"name": "commit_actions", "arguments": {</tool_call>')),
    ],
    ids=["groq", "ollama", "gemini", "as text"],
)
def test_the_model_is_told_of_a_malformed_call_and_tries_again(serve, dialect, first):
    server = serve("compatible", in_order(first, ACT))
    server.dialect = dialect
    assert play_flip(server, limits={"max_actions": 1}).find("flip").steps == 1
    assert "Your tool call could not be read" in server.seen[1].heard[-1]


def test_malformed_calls_without_end_are_the_players_failure(serve):
    server = serve("compatible", in_order(use("garbled")))
    server.dialect = Unparsed()
    ending = play_flip(server, limits={"max_retries": 2}).find("flip").ending
    assert (ending.cause, len(server.bodies)) == ("player_failed", 3)


def test_actions_may_come_as_a_string_of_json(serve):
    server = serve("compatible", in_order(use("commit_actions", actions=json.dumps([MISS]))))
    assert play_flip(server, limits={"max_actions": 1}).find("flip").steps == 1


def test_the_price_of_a_cache_read_is_the_models_own(serve):
    server = serve("openai", in_order(ACT))
    assert cache_read_share(server.profile()) == pytest.approx(0.5 / 4)
    assert cache_read_share(server.profile(id="gpt-4o", price=None)) == pytest.approx(0.5)
