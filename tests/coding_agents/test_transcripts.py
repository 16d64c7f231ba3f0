"""The reading of each program's lines. They are shortened from what the real programs wrote."""

import json
import time
import tomllib

import pytest

from arc_agent.players.coding_agents.claude_code import ClaudeCode
from arc_agent.players.coding_agents.codex import Codex
from events.values import Call, Usage


def append(path, *lines):
    with path.open("a") as file:
        file.writelines(json.dumps(line) + "\n" for line in lines)


@pytest.fixture
def codex(tmp_path):
    """codex(*lines) adds to the session file, and gives the program and its new replies."""
    program = Codex(tmp_path, {"HOME": str(tmp_path)})
    session = tmp_path / ".codex/sessions/2026/01/02/rollout-2026-01-02T03-04-05-abc.jsonl"
    session.parent.mkdir(parents=True)
    append(program.output, {"type": "thread.started", "thread_id": "abc"})

    def codex(*lines):
        append(session, *({"type": kind, "payload": payload} for kind, payload in lines))
        return program, program.read()

    return codex


def test_a_codex_reply_is_whole_once_its_tokens_are_counted(codex):
    call = {"name": "inspect", "namespace": "mcp__arc", "arguments": '{"step": 1}', "call_id": "c"}
    _, early = codex(
        ("turn_context", {"model": "gpt"}),
        ("response_item", {"type": "message", "role": "user", "content": [{"text": "Play."}]}),
        ("response_item", {"type": "reasoning", "summary": [{"text": "Hm."}]}),
        ("response_item", {"type": "message", "role": "assistant", "content": [{"text": "Look."}]}),
        ("response_item", {"type": "function_call", **call}),
    )
    counts = {"input_tokens": 1100, "cached_input_tokens": 1000, "cache_write_input_tokens": 30}
    _, (reply,) = codex(("token_usage_record", {"usage": counts | {"output_tokens": 40}}))

    assert early == [] and (reply.model_id, reply.reasoning, reply.text) == (
        "gpt",
        ["Hm."],
        ["Look."],
    )
    assert (reply.calls, reply.own_calls) == (
        [Call(tool="inspect", arguments={"step": 1}, id="c")],
        1,
    )
    assert reply.usage == Usage(input=70, cache_read=1000, cache_write=30, output=40)


@pytest.mark.parametrize(
    ("kind", "cause", "seconds"),
    [
        ("usage_limit_exceeded", "quota", pytest.approx(5000, abs=100)),
        ("project_spend_limit_exceeded", "quota", None),
        ("context_window_exceeded", "overflow", None),
        ({"http_connection_failed": {"http_status_code": 401}}, "fatal", None),
        ({"http_connection_failed": {"http_status_code": 503}}, "transient", None),
        (None, "transient", None),
    ],
)
def test_a_codex_failure_has_its_cause_and_only_a_full_window_is_waited_for(
    codex, kind, cause, seconds
):
    limits = {
        "primary": {"used_percent": 100.0, "resets_at": time.time() + 5000},
        "secondary": {"used_percent": 40.0, "resets_at": time.time() + 500_000},
    }
    error = {"message": "No.", "codex_error_info": kind}
    program, _ = codex(
        ("event_msg", {"type": "token_count", "rate_limits": limits}),
        ("event_msg", {"type": "task_complete", "error": error}),
    )
    assert program.failure == (cause, "No.", seconds)


def test_codex_gets_any_prompt_intact_and_resumes_its_session(codex):
    system = 'Say "é" \\ 🙂\n\tthen stop.'
    arguments = codex()[0].arguments(system, "Go on.", [])
    (setting,) = (word for word in arguments if word.startswith("developer_instructions="))
    assert tomllib.loads(setting) == {"developer_instructions": system}
    assert arguments[-3:] == ["resume", "abc", "Go on."]


def test_claude_replies_are_counted_once_whether_broken_off_or_not_streamed(tmp_path):
    program = ClaudeCode(tmp_path, {})
    usage = {"input_tokens": 9, "cache_creation": {"ephemeral_1h_input_tokens": 5}}
    message = {"id": "a", "model": "claude", "content": [], "usage": usage}
    program.output.write_text("A wrapper's own words\n")
    append(
        program.output,
        {"type": "stream_event", "event": {"type": "message_start", "message": message}},
        *(
            {"type": "assistant", "message": message | {"id": "b", "content": [block]}}
            for block in ({"type": "text", "text": "One"}, {"type": "text", "text": "two"})
        ),
    )
    with program.output.open("a") as file:
        print('{"type": "res', end="", file=file, flush=True)
        (broken,) = program.read()
        print('ult"}', file=file)
    (whole,) = program.read()

    assert not broken.complete and (broken.usage.input, broken.cache_ttl) == (9, "1h")
    assert whole.complete and whole.text == ["One", "two"] and whole.usage.input == 9
