"""Plays a bundled game with a real program and a scripted model, and saves the model's requests.

`test_real_programs.py` runs this where there is no network but loopback.
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from actors.on_ray import on_ray
from arc_common.tool_socket import SOCKET_NAME
from arc_schema.control.tool_client import call, request
from configs.loading import amend
from configs.schema import Config
from tests.coding_agents.model_server import BAD_KEY, USAGE_LIMIT, ModelServer
from tests.kit import runs
from tests.kit.commands import until
from tests.kit.worlds import ROOT, exact_model
from tests.support.manual import shell_example

RUN = Path("push-run")
LEVEL = [("run_bfs", {}), ("commit_actions", {"plan": "latest"})]
WRITE = ("write_code", {"source": exact_model("push").replace("push-v1", "the game")})
PATCH = f"*** Begin Patch\n*** Update File: {Path('own.txt').absolute()}\n@@\n-a\n+b\n*** End Patch"
REPLIES = {
    "patch": [("exec", f"await tools.apply_patch({json.dumps(PATCH)})")],
    "win": [("inspect", {}), WRITE, *LEVEL, "That will do.", *LEVEL, USAGE_LIMIT, *LEVEL * 2],
    "bad key": [BAD_KEY] * 100,
    "manual": [WRITE, *LEVEL],
}


def main(model, case):
    server = ModelServer(REPLIES[case])
    os.environ.update(
        ANTHROPIC_BASE_URL=server.url, CLAUDE_CODE_OAUTH_TOKEN="dummy", CODEX_API_KEY="dummy"
    )
    base_url = f'openai_base_url="{server.url}/v1"'
    settings = {
        "model": model,
        "games": ["push"],
        "coding_agents": {"codex": {"arguments": ["-c", base_url]}},
        "limits": {"retry_seconds": 0.01, "max_retries": 1, "max_seconds": 200},
    }
    settings["limits"]["max_idle_replies"] = 1 if case == "patch" else 4
    config = amend(Config(), settings)
    if case == "manual":
        _follow_the_manual(config, base_url)
    elif case == "win":
        runs.start(config, RUN, on_ray)
    else:
        runs.start(config, RUN)
    seen = {"requests": server.requests, "resets_at": server.resets_at}
    Path("model.json").write_text(json.dumps(seen))


def _follow_the_manual(config, base_url):
    """Run the launch line that docs/players.md gives for a run with an external player."""
    start = {"claude-code": "claude -p", "codex": "codex exec"}[config.model]
    line = shell_example("players.md", start)
    (command := Path("arc-schema").absolute()).write_text(
        f'#!/bin/sh\nPYTHONPATH={ROOT} exec {sys.executable} -m arc_schema "$@"'
    )
    command.chmod(0o700)
    with ThreadPoolExecutor() as pool:
        pool.submit(runs.start, amend(config, {"model": "external"}), RUN)
        until((RUN / SOCKET_NAME).exists)
        typed = line.replace("ARC", str(command)).replace("RUN", str(RUN.absolute()))
        typed = typed.replace("codex exec", f"codex exec -c '{base_url}'")
        subprocess.run(typed, shell=True, stdin=subprocess.DEVNULL, timeout=150)
        call(RUN, request("push", "give_up"))


if __name__ == "__main__":
    main(*sys.argv[1:])
