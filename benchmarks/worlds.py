"""Plays the worlds beyond ARC back through the whole loop, with the actors in this process.

python -m benchmarks.worlds pushworld PUZZLES   the benchmark's plans, from its benchmark/puzzles
python -m benchmarks.worlds gymnasium           return and steps, beside those of a bare loop
python -m benchmarks.worlds mazebench [LAPS]    the cost of an action, late against early
"""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from random import Random

import numpy as np
import psutil

import arc_schema
from actors.in_process import in_process
from arc_games.pushworld.environment import solution_of
from arc_schema.runs import launch
from configs.schema import Config, Limits
from events.run import read_run
from tests.kit import runs
from tests.kit.puzzles import TO_A_GEM, moves, playback

GYMNASIUM = (
    *("MiniGrid-DoorKey-5x5-v0", "BabyAI-GoToLocal-v0"),
    *("FrozenLake-v1", "Taxi-v4", "CliffWalkingSlippery-v1"),
)
SEEDS, LAP = (1, 2, 3), 1000


def pushworld(folder, puzzles):
    for file in Path(puzzles).rglob("*.pwp"):
        if solution := solution_of(file):
            playback(file.stem, moves(solution.plan), folder / f"{file.stem}.json")
    config = Config(environment="pushworld", games_dir=puzzles, model=f"playback:{folder}")
    runs.start(config, folder / "run")
    games = arc_schema.score(folder / "run").games
    won = sum(game.ending == "won" for game in games)
    full = sum(game.score == 100 for game in games)
    actions = sum(game.actions for game in games)
    print(f"{len(games)} plans of {actions:,} actions: {won} win, and {full} score 100")


def gymnasium(folder):
    import gymnasium
    import minigrid  # noqa: F401

    bare = {}
    for name in GYMNASIUM:
        env = gymnasium.make(name)
        actions = Random(name).choices(range(env.action_space.n), k=300)
        playback(name, [action + 1 for action in actions], folder / f"{name}.json")
        for seed in SEEDS:
            env.reset(seed=seed)
            rewards = bare[f"{name}.seed{seed}"] = []
            for action in actions:
                _, reward, terminated, truncated, _ = env.step(action)
                rewards.append(reward)
                if terminated or truncated:
                    break
    config = Config(environment="gymnasium", seeds=SEEDS, model=f"playback:{folder}")
    run = runs.start(config, folder / "run")
    for game_id, rewards in bare.items():
        episode = run.find(game_id)
        ours = sum(step.reward for step in episode.timeline[1:]), episode.steps
        verdict = "equal" if ours == (sum(rewards), len(rewards)) else "DIFFERENT"
        print(f"{game_id:32} return {ours[0]:9.3f} in {ours[1]:3} steps: {verdict}")


def mazebench(folder, laps="20"):
    """Each lap is the same: a jump to the first room, a walk to the next, then moves and undos."""
    steps = Random(0).choices(moves("UDLR"), k=LAP)
    wandering = [action for move in steps for action in (move, "undo")]
    actions = ["go_to_HxI", *TO_A_GEM, *wandering][:LAP] * int(laps)
    model = playback("mazebench", actions, folder / "plan.json")
    samples, me = [], psutil.Process()

    def sample(progress):
        if progress.ended or progress.steps < (samples[-1][0] + 20 if samples else 1):
            return
        seconds = {True: 0.0, False: 0.0}
        with suppress(psutil.Error):
            for process in (me, *me.children(recursive=True)):
                seconds[process.name() == "node"] += sum(process.cpu_times()[:2])
            if seconds[True]:
                samples.append((progress.steps, seconds[False], seconds[True]))

    config = Config(environment="mazebench", model=model, limits=Limits(game_step_seconds=120))
    launch.start(config, folder / "run", sample, in_process)
    episode = read_run(folder / "run").find("mazebench")
    print(f"{episode.steps:,} actions, {episode.ending.cause}; {episode.now.message}")
    # Each window is two whole laps. They begin in mid-lap, away from the start and from a jump.
    windows = np.array([LAP // 2, len(actions) - 5 * LAP // 2])
    at, harness, bridge = np.array(samples).T
    for name, used in (("harness", harness), ("bridge", bridge), ("both", harness + bridge)):
        spent = np.interp(windows + 2 * LAP, at, used) - np.interp(windows, at, used)
        early, late = spent * 1000 / (2 * LAP)
        print(f"{name:8} {early:.2f} ms of CPU an action, then {late:.2f}: {late / early:.2f}×")


if __name__ == "__main__":
    benchmark = {each.__name__: each for each in (pushworld, gymnasium, mazebench)}[sys.argv[1]]
    with tempfile.TemporaryDirectory() as temporary:
        benchmark(Path(temporary), *sys.argv[2:])
