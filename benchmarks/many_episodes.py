"""Memory, actors and warm checks with many episodes at once, each holding a world model.

python -m benchmarks.many_episodes [COUNT ...]
"""

import asyncio
import json
import shutil
import sys
import tempfile
from pathlib import Path

from arc_games.catalogue import BUNDLED
from benchmarks.memory import peak_memory
from events.run import read_run
from events.values import Call
from tests.kit.commands import in_background, until
from tests.kit.kills import VICTIMS, frames_logged, processes
from tests.kit.worlds import exact_model


class StandIn:
    """Waits 2 s a deliberation, as a model would, and plays its plans four actions at a time."""

    async def deliberate(self, episode):
        queue, searches = episode.queue, episode.searches
        if episode.source is None:
            return Call(tool="write_code", arguments={"source": exact_model("push")})
        fresh = searches and searches[-1].step == episode.steps
        if not fresh and not (queue and queue.rest):
            return Call(tool="run_bfs", arguments={"seconds": 300})
        await asyncio.sleep(2)
        plan = searches[-1].plan_id if fresh else "rest"
        return Call(tool="commit_actions", arguments={"plan": plan, "first": 4})


def measure(count, folder):
    for number in range(count):
        copy = shutil.copytree(BUNDLED / "push" / "v1", folder / "games" / str(number))
        metadata = {"game_id": f"push{number}-v1", "class_name": "Push"}
        (copy / "metadata.json").write_text(json.dumps(metadata))
    player = ("-m", "plugin:benchmarks.many_episodes:StandIn", "--max-actions", 20)
    (config := folder / "run.toml").write_text(f"limits.max_concurrent_calls = {count}")
    command = in_background(
        "run", "--games-dir", folder / "games", "-o", folder / "run", *player, "-c", config
    )
    with command as driver, peak_memory(driver, every=3) as peak:
        until(lambda: frames_logged(folder / "run") or driver.poll() is not None)
        actors = [kind for kind in VICTIMS if kind.istitle()]
        until(lambda: all(processes(driver, kind) for kind in actors))
        alive = sum(len(processes(driver, kind)) for kind in actors)
        printed = driver.stdout.read()
        assert driver.wait() == 0, printed
    episodes = read_run(folder / "run").episodes.values()
    assert {episode.level for episode in episodes} == {2}
    checks = [verdict.check for episode in episodes for verdict in episode.verdicts.values()]
    warm = sum(check.warm for check in checks) / len(checks)
    print(
        f"{count} episodes: {peak.total / 1e9:.2f} GB, {alive} actors, "
        f"{warm:.1%} of {len(checks)} checks warm"
    )


if __name__ == "__main__":
    for wanted in sys.argv[1:] or ("25", "250"):
        with tempfile.TemporaryDirectory() as scratch:
            measure(int(wanted), Path(scratch))
