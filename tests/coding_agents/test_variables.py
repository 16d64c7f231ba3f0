import pytest

from arc_agent.players.coding_agents.installation import Installation
from arc_agent.players.coding_agents.player import PROGRAMS
from configs.coding_agent_settings import CodingAgent

USUAL = {"HOME", "LC_ALL", "https_proxy", "NODE_EXTRA_CA_CERTS"}
KEYS = {"ANTHROPIC_API_KEY", "ANTHROPIC_ADMIN_KEY", "CODEX_API_KEY", "OPENAI_API_KEY"}
OTHERS = {"AWS_SECRET_ACCESS_KEY", "GOOGLE_APPLICATION_CREDENTIALS", "HF_TOKEN", "SSH_AUTH_SOCK"}
OURS = {"ARC_API_KEY", "RAY_AUTH_TOKEN", "CLAUDECODE"}


@pytest.mark.parametrize(
    ("kind", "bedrock", "named", "passed"),
    [
        ("claude-code", "0", [], {"ANTHROPIC_API_KEY"}),
        ("claude-code", "1", [], {"ANTHROPIC_API_KEY", "AWS_SECRET_ACCESS_KEY"}),
        ("codex", "1", [], {"CODEX_API_KEY"}),
        ("codex", "0", ["OPENAI_API_KEY", "HF_*"], {"CODEX_API_KEY", "OPENAI_API_KEY", "HF_TOKEN"}),
        ("codex", "0", ["*"], KEYS | OTHERS),
    ],
)
def test_a_program_gets_what_it_needs_and_what_is_named(monkeypatch, kind, bedrock, named, passed):
    for name in USUAL | KEYS | OTHERS | OURS:
        monkeypatch.setenv(name, "set by this test")
    monkeypatch.setenv("CLAUDE_CODE_USE_BEDROCK", bedrock)

    given = Installation(kind, PROGRAMS[kind], CodingAgent(variables=named)).environment
    assert {name for name, value in given.items() if value == "set by this test"} == USUAL | passed
