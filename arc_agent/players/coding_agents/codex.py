"""Codex, through `codex exec`.

What it prints gives the tokens only when it exits, so its replies are read from its session file.
"""

import json
import time
from collections.abc import Mapping
from pathlib import Path

from arc_agent.players.coding_agents.program import (
    MCP_START_SECONDS,
    AgentProgram,
    GrowingFile,
    Json,
    LaunchFailure,
    Reply,
    usage_limit,
)
from arc_agent.providers.reply import parse_arguments
from events.types import FailureCause
from events.values import Call, Usage

_FEATURES_OFF = (
    *("shell_tool", "view_image", "image_generation", "browser_use", "computer_use", "apps"),
    *("plugins", "hooks", "memories", "goals", "sleep_tool", "shell_snapshot"),
)
_SETTINGS = {
    # apply_patch cannot be turned off, and its errors would tell what is in any file it may read.
    "default_permissions": "arc",
    "permissions.arc.filesystem.:minimal": "read",
    "approval_policy": "never",
    "web_search": "disabled",
    "agents.enabled": False,
    "skills.include_instructions": False,
    "project_doc_max_bytes": 0,
    "mcp_servers.arc.required": True,
    "mcp_servers.arc.startup_timeout_sec": MCP_START_SECONDS,
    "mcp_servers.arc.default_tools_approval_mode": "approve",
    "mcp_servers.arc.omit_tools_from": ["deferred", "code_mode"],
    **{f"features.{name}": False for name in _FEATURES_OFF},
}
_VARIABLES = (
    *("CODEX_HOME", "CODEX_API_KEY", "CODEX_ACCESS_TOKEN", "CODEX_CA_CERTIFICATE"),
    *("OPENAI_BASE_URL", "OPENAI_ORGANIZATION", "OPENAI_PROJECT"),
)
_LASTING_STATUSES = (400, 401, 403, 404)
# Each key is the end of the name that Codex gives to an error.
_CAUSES: dict[str, FailureCause] = {
    "unauthorized": "fatal",
    "model_not_found": "fatal",
    "bad_request": "fatal",
    "spend_limit_exceeded": "quota",
    "context_window_exceeded": "overflow",
    "invalid_prompt": "refusal",
    "_policy": "refusal",
}


class Codex(AgentProgram):
    title, command, provider = "Codex", "codex", "openai"
    how_to_install = "npm install -g @openai/codex"
    how_to_log_in = "run `codex login`, or set CODEX_API_KEY"
    login_check, key_variable = ("login", "status"), "CODEX_API_KEY"

    def __init__(self, folder: Path, environment: Mapping[str, str]) -> None:
        super().__init__(folder, environment)
        self._session_file: GrowingFile | None = None
        self._reply = Reply("")
        self._limits: Json = {}

    @classmethod
    def needed_variables(cls, environment: Mapping[str, str]) -> list[str]:
        return [*_VARIABLES]

    def arguments(self, system: str, prompt: str, extra: list[str]) -> list[str]:
        server = self.mcp_server()
        server |= {f"env.{name}": value for name, value in server.pop("env").items()}
        settings = _SETTINGS | {"developer_instructions": system}
        settings |= {f"mcp_servers.arc.{name}": value for name, value in server.items()}
        # These values are written alike in JSON and in TOML.
        pairs = [f"{name}={json.dumps(v, ensure_ascii=False)}" for name, v in settings.items()]
        return [
            *("exec", "--json", "--skip-git-repo-check", "--ignore-user-config", "--ignore-rules"),
            *(word for pair in pairs for word in ("-c", pair)),
            *extra,
            *(("resume", self.session) if self.session else ()),
            prompt,
        ]

    def read(self) -> list[Reply]:
        for line in self._output.new_lines():
            if line.get("type") == "thread.started":
                self.session = line["thread_id"]
        if self.session and not self._session_file:
            home = self.environment.get("CODEX_HOME") or f"{self.environment.get('HOME')}/.codex"
            for path in Path(home).glob(f"sessions/*/*/*/*{self.session}.jsonl"):
                self._session_file = GrowingFile(path)
        lines = self._session_file.new_lines() if self._session_file else ()
        return [reply for line in lines if (reply := self._take(line["type"], line["payload"]))]

    def _take(self, kind: str, payload: Json) -> Reply | None:
        match kind, payload:
            case "turn_context", {"model": model_id}:
                self._reply.model_id = model_id
            case "response_item", _:
                _add_item(self._reply, payload)
            case "token_usage_record", {"usage": counts}:
                reply, self._reply = self._reply, Reply(self._reply.model_id)
                reply.usage = _usage(counts)
                return reply
            case "event_msg", {"type": "token_count", "rate_limits": dict(limits)}:
                self._limits = limits
            case "event_msg", {"type": "task_complete", "error": dict(error)}:
                self.failure = self._failure(error["message"], error.get("codex_error_info"))
        return None

    def _failure(self, detail: str, kind: str | Json | None) -> LaunchFailure:
        if isinstance(kind, dict):
            status = (kind.get("http_connection_failed") or {}).get("http_status_code")
            return LaunchFailure("fatal" if status in _LASTING_STATUSES else "transient", detail)
        if kind == "usage_limit_exceeded":
            windows = filter(None, map(self._limits.get, ("primary", "secondary")))
            ends = [w["resets_at"] for w in windows if w["used_percent"] >= 100 and w["resets_at"]]
            return usage_limit(detail, max(ends) - time.time() if ends else None)
        causes = (cause for name, cause in _CAUSES.items() if kind and kind.endswith(name))
        return LaunchFailure(next(causes, "transient"), detail)


def _add_item(reply: Reply, item: Json) -> None:
    match item:
        case {"type": "message", "role": "assistant", "content": parts}:
            reply.text += [part.get("text", "") for part in parts]
        case {"type": "reasoning", "summary": parts}:
            reply.reasoning += [part["text"] for part in parts]
        case {"type": "function_call" | "custom_tool_call", "name": name, "call_id": call_id}:
            arguments = parse_arguments(item.get("arguments") or item.get("input") or "")
            reply.calls.append(Call(tool=name, arguments=arguments, id=call_id))
            reply.own_calls += item.get("namespace") == "mcp__arc"
        case _:
            return
    reply.output.append(item)


def _usage(counts: Json) -> Usage:
    read, written = counts["cached_input_tokens"], counts.get("cache_write_input_tokens", 0)
    fresh = max(counts["input_tokens"] - read - written, 0)
    return Usage(input=fresh, cache_read=read, cache_write=written, output=counts["output_tokens"])
