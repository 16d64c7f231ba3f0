"""Claude Code, through `claude -p` and the JSON lines that it prints."""

import json
import time
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from arc_agent.players.coding_agents.program import (
    MCP_START_SECONDS,
    AgentProgram,
    Json,
    LaunchFailure,
    Reply,
    usage_limit,
)
from events.types import FailureCause
from events.values import Call, Usage

_OUR_TOOLS = "mcp__arc__"
_CAUSES: dict[str, FailureCause] = {
    "authentication_failed": "fatal",
    "model_not_found": "fatal",
    "invalid_request": "fatal",
    "billing_error": "quota",
    "max_output_tokens": "truncated",
}
_VARIABLES = (
    *("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_*", "CLAUDE_CONFIG_DIR"),
    *("ANTHROPIC_BASE_URL", "ANTHROPIC_CUSTOM_HEADERS", "ANTHROPIC_*MODEL*"),
    *("CLAUDE_CODE_CLIENT_*", "CLAUDE_CODE_CERT_STORE", "MCP_TIMEOUT"),
    # A user who has turned reports or updates off expects them to stay off.
    *("DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING", "DISABLE_AUTOUPDATER"),
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
)
# A cloud's credentials are passed on only if the model is served from that cloud.
_CLOUDS = {
    "BEDROCK": ("AWS_*",),
    "VERTEX": (
        *("GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_PROJECT", "GCLOUD_PROJECT"),
        *("CLOUDSDK_CONFIG", "CLOUD_ML_REGION", "VERTEX_REGION_*"),
    ),
    "FOUNDRY": ("AZURE_TENANT_ID", "AZURE_CLIENT_*", "AZURE_FEDERATED_TOKEN_FILE"),
}


class ClaudeCode(AgentProgram):
    title, command, provider = "Claude Code", "claude", "anthropic"
    how_to_install = "npm install -g @anthropic-ai/claude-code"
    how_to_log_in = "run `claude auth login`, or set ANTHROPIC_API_KEY"
    login_check = ("auth", "status")
    variables: ClassVar = {"MCP_TIMEOUT": str(MCP_START_SECONDS * 1000)}

    def __init__(self, folder: Path, environment: Mapping[str, str]) -> None:
        super().__init__(folder, environment)
        self._message: Json = {}
        self._streaming = False
        self._limit: Json = {}
        self._finished: list[Reply] = []

    @classmethod
    def needed_variables(cls, environment: Mapping[str, str]) -> list[str]:
        names = [*_VARIABLES]
        for cloud, credentials in _CLOUDS.items():
            switch = f"CLAUDE_CODE_USE_{cloud}"
            if environment.get(switch, "").lower() not in ("", "0", "false"):
                names += [switch, f"CLAUDE_CODE_SKIP_{cloud}_AUTH", f"ANTHROPIC_{cloud}_*"]
                names += credentials
        return names

    def arguments(self, system: str, prompt: str, extra: list[str]) -> list[str]:
        (system_file := self.folder / "system_prompt.txt").write_text(system, encoding="utf-8")
        servers = {"mcpServers": {"arc": self.mcp_server() | {"alwaysLoad": True}}}
        return [
            *("-p", prompt, "--append-system-prompt-file", str(system_file)),
            *("--tools", "", "--allowedTools", "mcp__arc", "--disable-slash-commands"),
            *("--strict-mcp-config", "--mcp-config", json.dumps(servers), "--setting-sources", ""),
            # Only the partial messages hold the final count of a reply's tokens.
            *("--output-format", "stream-json", "--verbose", "--include-partial-messages"),
            *(("--resume", self.session) if self.session else ()),
            *extra,
        ]

    def read(self) -> list[Reply]:
        for line in self._output.new_lines():
            self._take(line)
        replies, self._finished = self._finished, []
        return replies

    def _take(self, line: Json) -> None:
        match line:
            case {"type": "system", "subtype": "init"}:
                self._finish()
                self.session, self._limit = line["session_id"], {}
                if not any(tool.startswith(_OUR_TOOLS) for tool in line["tools"]):
                    self.failure = LaunchFailure("transient", "it could not start our MCP server")
                    self.stuck = True
            case {"type": "stream_event", "event": {"type": "message_start", "message": message}}:
                self._finish()
                self._message, self._streaming = message, True
            case {"type": "stream_event", "event": {"type": "message_delta", "usage": usage}}:
                counted = {name: count for name, count in usage.items() if count}
                self._message["usage"] = self._message.get("usage", {}) | counted
            case {"type": "stream_event", "event": {"type": "message_stop"}}:
                self._streaming = False
                self._finish()
            case {"type": "rate_limit_event", "rate_limit_info": limit}:
                self._limit = limit
            case {"type": "assistant", "error": str(error), "message": message}:
                self._finish()
                self.failure = self._failure(error, message)
            case {"type": "assistant", "message": message}:
                # Each block of a reply comes as a message of its own.
                if message["id"] == self._message.get("id"):
                    self._message["content"] += message["content"]
                else:
                    self._finish()
                    self._message = message
            case {"type": "user"} if not self._streaming:
                self._finish()
            case {"type": "result"}:
                self._finish()
                if not line.get("is_error") and not self.stuck:
                    # It has recovered from any error that it reported on the way.
                    self.failure = None

    def _finish(self) -> None:
        if "id" in self._message:
            self._finished.append(_reply(self._message, complete=not self._streaming))
        self._message, self._streaming = {}, False

    def _failure(self, error: str, message: Json) -> LaunchFailure:
        detail = " ".join(block.get("text", "") for block in message["content"])
        if error == "rate_limit" and self._limit.get("status") == "rejected":
            resets_at = self._limit.get("resetsAt")
            return usage_limit(detail, resets_at and resets_at - time.time())
        if message.get("stop_reason") == "refusal":
            return LaunchFailure("refusal", detail)
        too_long = "too long" in detail
        return LaunchFailure("overflow" if too_long else _CAUSES.get(error, "transient"), detail)


def _reply(message: Json, complete: bool) -> Reply:
    counts = message["usage"]
    reply = Reply(message["model"], message["content"], complete=complete)
    reply.usage = Usage(
        input=counts.get("input_tokens") or 0,
        cache_read=counts.get("cache_read_input_tokens") or 0,
        cache_write=counts.get("cache_creation_input_tokens") or 0,
        output=counts.get("output_tokens") or 0,
    )
    if (counts.get("cache_creation") or {}).get("ephemeral_1h_input_tokens"):
        reply.cache_ttl = "1h"
    for block in message["content"]:
        match block:
            case {"type": "text", "text": text}:
                reply.text.append(text)
            case {"type": "thinking", "thinking": thinking}:
                reply.reasoning.append(thinking)
            case {"type": "tool_use", "name": name, "input": arguments}:
                tool = name.removeprefix(_OUR_TOOLS)
                reply.calls.append(Call(tool=tool, arguments=arguments, id=block["id"]))
                reply.own_calls += tool != name
    return reply
