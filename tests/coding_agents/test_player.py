"""How a coding agent is started, restarted and recorded. A double stands in for the program."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from arc_common.errors import BadInput
from arc_schema.control.tool_client import call, request
from arc_schema.runs.replaying import replay
from events.types import AgentTold, ConversationOpened, ModelCallFailed
from events.values import Usage
from tests.kit import runs
from tests.kit.commands import logged, until
from tests.kit.solutions import SOLUTIONS
from tests.kit.worlds import ROOT, exact_model

FAKE = str(Path(__file__).with_name("fake_claude.py"))
LOOK = ["inspect", {}]
WRITE = ["write_code", {"source": exact_model("flip")}]
LEVELS = [["commit_actions", {"actions": level}] for level in SOLUTIONS["flip-v1"]]
PRICE = {"input": 10, "output": 100, "cache_read": 1}
REPLY_COST = (100 * 10 + 40 * 100 + 1000 * 1) / 1e6


@pytest.fixture
def agent(play, tmp_path, monkeypatch):
    """agent(*launches, **config) plays flip, with the steps of each launch of the program."""
    monkeypatch.setenv("PYTHONPATH", str(ROOT))

    def agent(*launches, model="claude-code", price=PRICE, limits=None, **config):
        (script := tmp_path / "script.json").write_text(json.dumps(launches))
        command = [sys.executable, FAKE, str(script)]
        settings = {"claude-code": {"command": command, "preflight": False, "price": price}}
        settings["claude-code"]["variables"] = ["PYTHON*"]
        limits = {"retry_seconds": 0.001, **(limits or {})}
        run = play(model=model, games=["flip"], coding_agents=settings, limits=limits, **config)
        return run.find("flip")

    return agent


def launches():
    return [*map(json.loads, Path("launches.jsonl").read_text().splitlines())]


def resumed_sessions():
    lines = [launch["arguments"] for launch in launches()]
    return [line[line.index("--resume") + 1] if "--resume" in line else None for line in lines]


def test_it_wins_blind_and_each_reply_is_recorded_before_its_call(agent, tmp_path, monkeypatch):
    for name in ("ARC_API_KEY", "OPENAI_API_KEY", "GITHUB_TOKEN"):
        monkeypatch.setenv(name, "secret")
    episode = agent([LOOK, "briefing", WRITE, *LEVELS, "hang"], model="claude-code:opus")
    (launch,) = launches()

    assert episode.won and replay(tmp_path / "run").ok
    assert episode.usage == Usage(input=600, cache_read=6000, output=240)
    assert episode.cost == pytest.approx(6 * REPLY_COST)
    turns = [turn.kind for turn in episode.conversation.turns if turn.kind != "agent_told"]
    assert turns == ["model_replied", "tool_answered"] * 6
    assert "Level 1 of 4" in logged(tmp_path / "run", AgentTold)[1].text
    assert launch["arguments"][-2:] == ["--model", "opus"] and launch["files"] == []
    assert "flip" not in str(launch["arguments"]) and "secret" not in launch["env"].values()
    resolved = episode.resolved["claude-code:opus"].settings
    assert (resolved["id"], resolved["version"]) == ("opus", "1.2.3 (a test double)")
    assert not psutil.pid_exists(launch["pid"])


def test_it_is_resumed_after_it_stops_crashes_or_meets_its_usage_limit(agent, tmp_path):
    limit = [["usage limit", 1.2]]
    episode = agent(
        [WRITE, "Done."],
        [LEVELS[0], "crash"],
        [LOOK, *limit],
        LEVELS[1:],
        limits={"max_retries": 1},
    )
    crash, limited = logged(tmp_path / "run", ModelCallFailed)

    assert episode.won and resumed_sessions() == [None, "session-0", "session-1", "session-2"]
    assert (crash.cause, limited.cause) == ("transient", "quota")
    assert launches()[3]["time"] >= launches()[2]["time"] + 1.2
    assert len(logged(tmp_path / "run", ConversationOpened)) == 1


def test_a_conversation_that_is_too_long_is_not_resumed(agent):
    episode = agent([WRITE, ["error", "invalid_request", "Prompt is too long"]], LEVELS)
    assert episode.won and resumed_sessions() == [None, None]


@pytest.mark.parametrize(
    ("steps", "limits", "cause", "words", "count"),
    [
        (["I would rather not."], {"max_idle_replies": 2}, "max_idle_replies", "no tool", 2),
        ([["error", "authentication_failed", "Bad key"]], {}, "player_failed", "Bad key", 1),
        ("bad flag", {}, "player_failed", "unknown option", 1),
        ("no tools", {"max_retries": 1}, "provider_unavailable", "our MCP server", 2),
        ([["usage limit", 3600]], {"max_seconds": 2}, "max_seconds", "time limit", 1),
        ([LOOK] * 50, {"max_cost": 2.5 * REPLY_COST}, "max_cost", "cost limit", 1),
    ],
)
def test_a_launch_that_leads_nowhere_ends_with_its_cause(agent, steps, limits, cause, words, count):
    episode = agent(steps, limits=limits)
    assert episode.ending.cause == cause and words in episode.ending.detail
    assert len(launches()) == count and episode.steps == 0 and episode.cost < 3.5 * REPLY_COST
    assert not any(psutil.pid_exists(launch["pid"]) for launch in launches())


def test_a_cost_limit_is_not_passed_over_for_want_of_a_price(agent):
    ending = agent([LOOK] * 3, price=None, limits={"max_cost": 1}).ending
    assert ending.cause == "player_failed" and "claude-code.price" in ending.detail


def test_the_program_is_stopped_when_another_player_takes_over(agent):
    escalation = {"model": "external", "swap_after_actions": 1}
    click = ["commit_actions", {"actions": ["6:0,0"]}]
    with ThreadPoolExecutor() as pool:
        playing = pool.submit(agent, [click, "hang"], escalation=escalation)
        try:
            until(lambda: Path("launches.jsonl").exists() and launches(), 30)
            until(lambda: not psutil.pid_exists(launches()[0]["pid"]), 30)
            assert not playing.done()
        finally:
            call(Path("run"), request("flip", "give_up"))
    assert playing.result().models == ["claude-code", "external"]


def test_a_resumed_run_begins_a_new_conversation_from_the_notes(agent, tmp_path):
    notes = ["write_notes", {"text": "Clicks flip tiles."}]
    agent([WRITE, notes, LEVELS[0]], ["briefing", *LEVELS[1:]], limits={"max_actions": 3})
    run = runs.resume(tmp_path / "run", [{"limits": {"max_actions": 99}}])
    assert run.find("flip").won and resumed_sessions() == [None, None]
    assert "Clicks flip tiles." in logged(tmp_path / "run", AgentTold)[-1].text


@pytest.mark.parametrize(
    ("model", "command", "words"),
    [
        ("claude-code", "no-such-program", "Claude Code is not installed"),
        ("claude-code", "false", "claude auth login"),
        ("codex", "no-such-program", "npm install -g @openai/codex"),
        ("codex", "false", "Codex is not logged in"),
    ],
)
def test_a_missing_program_or_login_is_refused_before_the_run(
    play, tmp_path, monkeypatch, model, command, words
):
    monkeypatch.delenv("CODEX_API_KEY", raising=False)
    with pytest.raises(BadInput, match=words):
        play(model=model, coding_agents={model: {"command": [command]}})
    assert not (tmp_path / "run").exists()


def test_a_program_that_is_terminated_leaves_time_for_the_runs_own_stop(agent, monkeypatch):
    monkeypatch.setattr("arc_agent.players.coding_agents.launch._STOP_SECONDS", 100)
    episode = agent(["terminated"], limits={"max_seconds": 3})
    assert len(launches()) == 1 and not episode.failures


def test_the_program_ends_when_its_host_is_killed(tmp_path):
    host = (
        "import os, pathlib, runpy, sys\n"
        "start = runpy.run_path(sys.argv[1])['AgentProcess']\n"
        "agent = start(['sleep', '100'], os.environ, pathlib.Path('output').absolute())\n"
        "print(agent._process.pid, flush=True); os.kill(os.getpid(), 9)"
    )
    source = ROOT / "arc_agent/players/coding_agents/process.py"
    result = subprocess.run([sys.executable, "-c", host, source], capture_output=True, timeout=60)
    until(lambda: _has_ended(int(result.stdout)), 20)


def _has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
