import json
from pathlib import Path

import pytest

from arc_schema import BadInput, export
from arc_schema.cli.export import export as export_command
from events import types as e
from events.values import Call
from tests.formats import logs
from tests.models.players import MISS, after_level_one, dawdler, solver
from tests.models.runs import play_flip
from tests.models.stand_ins.server import KEY, KEY_VARIABLE, StandIn

# The tokenizer's own template leaves tools out.
TEMPLATE = (
    "{{ tools | tojson }}{% for m in messages %}<|im_start|>{{ m.role }}\n"
    "{{ m.reasoning_content or '' }}{{ m.content }}{% for call in m.tool_calls or [] %}"
    "<call>{{ call.function.name }} {{ call.function.arguments | tojson }}</call>"
    "{% endfor %}<|im_end|>\n{% endfor %}"
)


def lines(path):
    return [*map(json.loads, Path(path).read_text().splitlines())]


@pytest.fixture
def converse(monkeypatch):
    """A scripted model wins one level, and then gets nowhere. Gives its last request."""

    def converse(vision):
        monkeypatch.setenv(KEY_VARIABLE, KEY)
        server = StandIn("compatible", after_level_one(solver("flip"), dawdler(MISS)))
        try:
            play_flip(server, {"vision": vision}, limits={"max_actions": 6})
        finally:
            server.stop()
        return server.seen[-1]

    return converse


@pytest.mark.parametrize("vision", [True, False])
def test_a_chat_is_what_the_model_was_sent(converse, vision):
    seen = converse(vision)
    export("run", "chat", "all")
    (chat,), (plain,) = lines("all/chat.jsonl"), lines("all/chat.openai.jsonl")
    system, *turns = chat["messages"]
    told = [turn["content"] for turn in turns if turn["role"] != "assistant"]
    texts = [each if isinstance(each, str) else each[0].get("text") for each in told]
    assert [system["content"], *filter(None, texts)] == [seen.system, *filter(None, seen.heard)]
    assert [tool["function"]["name"] for tool in chat["tools"]] == seen.tools
    assert len(chat.get("images", [])) == len(seen.images) and bool(seen.images) == vision
    assert turns[-1]["reasoning_content"] == "Let me think."
    assert (chat["outcome"]["levels_completed"], chat["outcome"]["metric"]) == (1, "RHAE")
    assert plain.keys() == {"messages", "tools"}
    calls = [each["messages"][-1]["tool_calls"][0]["function"] for each in (chat, plain)]
    assert calls[0]["arguments"] == json.loads(calls[1]["arguments"]) == {"actions": [MISS]}

    export_command([Path("run")], "chat", Path("won"), won_only=True)
    won = lines("won/chat.jsonl")[0]["messages"]
    assert won == chat["messages"][: len(won)]
    assert "plan" in won[-1]["tool_calls"][0]["function"]["arguments"]
    assert [row["level"] for row in lines(*export("run", "transitions", "t", won_only=True))] == [
        1
    ] * 3


def test_an_external_agents_calls_are_its_replies():
    events = [logs.started(model="external"), logs.frame(0)]
    events.append(e.ConversationOpened(model="external", system="Play.", tools=()))
    events.append(e.AgentTold(purpose="briefing", text="Step 0."))
    for name in "ab":
        events.append(e.ToolCalled(call=Call(tool="inspect", id=name), seen_step=0))
        events.append(e.ToolAnswered(call_id=name, tool="inspect", text="Done."))
    path, _ = export(logs.append(Path("run"), logs.STREAM, events), "chat", "out")
    roles = [message["role"] for message in lines(path)[0]["messages"]]
    assert roles == ["system", "user", "assistant", "tool", "assistant"]


def test_transitions_of_any_world(play):
    Path("plan.json").write_text(json.dumps({"game_id": "ledge", "actions": [1, 1, 1]}))
    play(environment="examples.own_world:Ledges", model="playback:plan.json")
    first, _, last = lines(*export("run", "transitions", "out"))
    assert (first["observation"][0], first["next_observation"][0]) == ("~.$@..$.", "~.@...$.")
    assert (first["action"], first["reward"], first["next_message"]) == ("left", 1, "1 left")
    assert (first["terminated"], last["terminated"]) == (False, True)
    for format, words in [("chat", "no conversation"), ("transitions", "won"), ("csv", "only")]:
        with pytest.raises(BadInput, match=words):
            export("run", format, "none", won_only=True)


@pytest.fixture(scope="module")
def tokenizer():
    """Its scope has it made before a test's own fixtures hide the root certificates."""
    transformers = pytest.importorskip("transformers")
    try:
        return transformers.AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    except OSError:
        pytest.skip("the tokenizer cannot be downloaded")


@pytest.mark.slow
@pytest.mark.parametrize("vision", [True, False])
def test_datasets_loads_both_formats(converse, vision):
    datasets = pytest.importorskip("datasets")
    converse(vision)
    files = [*export("run", "chat", "chat"), *export("run", "transitions", "steps")]
    chats, plain, steps = (datasets.Dataset.from_json(str(f), cache_dir="cache") for f in files)
    assert (len(chats), len(plain), len(steps)) == (1, 1, 6)
    assert steps[0]["next_observation"] == steps[1]["observation"]
    assert chats[0]["messages"] == lines(files[0])[0]["messages"]


@pytest.mark.slow
def test_a_tokenizers_template_renders_a_chat(tokenizer, converse):
    seen = converse(vision=False)
    (chat,) = lines(export("run", "chat", "out")[0])
    messages, tools = chat["messages"], chat["tools"]
    assert seen.heard[-1] in tokenizer.apply_chat_template(messages, tokenize=False)
    tokens = tokenizer.apply_chat_template(messages, tools=tools, chat_template=TEMPLATE)
    text = tokenizer.decode(tokens["input_ids"])
    assert f'<call>commit_actions {{"actions": ["{MISS}"]}}</call>' in text
    assert "Let me think." in text and '"name": "run_bfs"' in text
