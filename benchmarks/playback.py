"""Plays recorded runs back, checks each scorecard, and times that beside the toolkit's own loop.

python -m benchmarks.playback GAMES_DIR RUN_FILES [--check-only | --cluster]
"""

import argparse
import json
import logging
import os
import tempfile
import time
from pathlib import Path

import psutil

import arc_schema
from tests.kit.cluster import two_worker_nodes
from tests.kit.commands import in_background, until
from tests.kit.kills import frames_logged


def processor_seconds(driver):
    """The driver's own, and those of the whole machine, which must be otherwise idle."""
    machine = psutil.cpu_times()
    return sum(driver.cpu_times()[:2]), machine.user + machine.nice + machine.system


def ours(games, runs, folder, *options):
    began = time.perf_counter()
    with in_background(
        "run", "--games-dir", games, "-m", f"playback:{runs}", "-o", folder, *options
    ) as driver:
        until(lambda: frames_logged(folder) or driver.poll() is not None)
        first_frame, before = time.perf_counter(), processor_seconds(driver)
        printed = driver.stdout.read()
        own, total = (
            end - start for start, end in zip(before, processor_seconds(driver), strict=True)
        )
        started = first_frame - began
        print(f"The first frame came after {started:.1f} s.")
        print(f"From then on the driver used {own:.2f} s of {total:.1f} s: {own / total:.1%}")
        assert driver.wait() == 0, printed
    seconds = time.perf_counter() - began
    scores = {game.game_id: game for game in arc_schema.score(folder).games}
    for file in runs.glob("*.json"):
        run = json.loads(file.read_text())
        for name, expected in run["expected"].items():
            found = getattr(scores[run["game_id"]], name)
            assert found == expected or abs(found - expected) < 1e-9, (file, name, found, expected)
    size = sum(file.stat().st_size for file in folder.glob("events.db*"))
    print(
        f"{len(scores)} scorecards reproduced in {seconds:.1f} s; the log takes {size / 1e6:.2f} MB"
    )
    return seconds, size


def toolkits(games, runs, folder):
    os.environ["OPERATION_MODE"] = "offline"
    began = time.perf_counter()
    from arc_agi import Arcade, OperationMode
    from arcengine import GameAction

    arcade = Arcade(
        operation_mode=OperationMode.OFFLINE,
        environments_dir=str(games),
        recordings_dir=str(folder),
        logger=logging.Logger("quiet", logging.ERROR),
    )
    for file in runs.glob("*.json"):
        run = json.loads(file.read_text())
        game = arcade.make(run["game_id"], save_recording=True)
        for number, *position in run["actions"]:
            game.step(GameAction.from_id(number), data=dict(zip("xy", position, strict=False)))
    size = sum(file.stat().st_size for file in folder.rglob("*.jsonl"))
    return time.perf_counter() - began, size


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", type=Path)
    parser.add_argument("runs", type=Path)
    parser.add_argument("--check-only", action="store_true")
    parser.add_argument("--cluster", action="store_true", help="check on two worker nodes")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        inputs, folder = (options.games, options.runs), Path(scratch, "run")
        if options.cluster:
            with two_worker_nodes() as (address, _):
                ours(*inputs, folder, "--ray-address", address)
        elif options.check_only:
            ours(*inputs, folder)
        else:
            seconds, size = ours(*inputs, folder)
            their_seconds, their_size = toolkits(*inputs, Path(scratch, "theirs"))
            print(f"toolkit: {their_seconds:.1f} s, {their_size / 1e6:.0f} MB")
            print(
                f"ours: {seconds / their_seconds:.2f}× the time, 1/{their_size / size:.0f} the size"
            )
