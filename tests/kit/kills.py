"""Kills real processes during real runs, and compares each outcome with an undisturbed run's."""

import random
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from itertools import cycle
from pathlib import Path

import psutil

from arc_common.errors import BadInput, Fault
from arc_schema.runs.replaying import replay
from configs.schema import Config
from events.log import Log
from scoring.report import report
from tests.kit import runs
from tests.kit.commands import in_background, until
from tests.kit.programmer import PROGRAMMER

VICTIMS = (
    "Environment",
    "Deliberator",
    "Verifier",
    "Planner",
    "Recorder",
    "sandbox",
    "game",
    "driver",
)
KILLS_PER_RUN = 24
_MARKS = {"sandbox": "worldmodel.sandbox", "game": "arc_games.game_worker"}


def outcome(run):
    timelines = {name: episode.timeline for name, episode in run.episodes.items()}
    return timelines, report([run]).games


def frames_logged(folder):
    try:
        with Log(Path(folder)) as log:
            return sum(1 for _ in log.read(kinds=["frame_observed"]))
    except (BadInput, Fault):
        return 0


def processes(driver, victim):
    """Only the driver's own descendants."""
    if victim == "driver":
        return [driver]
    mark = _MARKS.get(victim, f"ray::{victim}")
    found = []
    with suppress(psutil.Error):
        for member in driver.children(recursive=True):
            with suppress(psutil.Error):
                found += [member] * (mark in " ".join(member.cmdline()))
    return found


def disturbed_run(folder, games, model, victims, frames, chance):
    """Each victim dies once the log holds a random number of frames. Gives those that did."""
    killed = []
    with ExitStack() as stack:
        arguments = "--mode", "offline", "-g", ",".join(games), "-m", model, "-o", folder
        driver = stack.enter_context(in_background("run", *arguments))
        marks = sorted(chance.randrange(1, int(frames * 0.8)) for _ in victims)
        for mark, victim in zip(marks, victims, strict=True):

            def due(driver=driver, mark=mark, victim=victim):
                ready = frames_logged(folder) >= mark and processes(driver, victim)
                return ready or driver.poll() is not None

            until(due, 600)
            time.sleep(chance.uniform(0, 0.03))
            if driver.poll() is not None or not (alive := processes(driver, victim)):
                continue
            with suppress(psutil.NoSuchProcess):
                chance.choice(alive).kill()
                killed.append(victim)
            if victim == "driver":
                driver.wait()
                before = frames_logged(folder)
                driver = stack.enter_context(in_background("resume", folder))
                until(
                    lambda d=driver, n=before: frames_logged(folder) > n or d.poll() is not None,
                    600,
                )
        printed = driver.stdout.read()
        assert driver.wait() == 0, printed
    return killed


def fault_run(folder, kills, seed, games=("flip", "maze", "push")):
    """How often each kind of process was killed. Raises where a run ends differently."""
    chance, killed, fruitless = random.Random(seed), Counter(), 0
    # builtin plays by the learned rules, and only a program starts a sandbox.
    kinds = {PROGRAMMER: VICTIMS, "builtin": [kind for kind in VICTIMS if kind != "sandbox"]}
    calm = {model: folder / f"calm{number}" for number, model in enumerate(kinds)}
    expected = {
        model: outcome(runs.start(Config(games=games, model=model), calm[model])) for model in kinds
    }
    models = cycle(kinds)
    while (spared := [kind for kind in VICTIMS if not killed[kind]]) or killed.total() < kills:
        model, wanted = next(models), min(max(kills - killed.total(), len(spared)), KILLS_PER_RUN)
        rarest_first = sorted(kinds[model], key=killed.__getitem__)
        victims = chance.sample((rarest_first * wanted)[:wanted], wanted)
        run = Path(tempfile.mkdtemp(dir=folder))
        killed.update(disturbed_run(run, games, model, victims, frames_logged(calm[model]), chance))
        checked = replay(run)
        assert checked.ok, checked.problems
        assert outcome(checked.run) == expected[model], f"{run} differs, after {victims}"
        fruitless += bool(spared) and not any(killed[kind] for kind in spared)
        assert fruitless < 8, f"no process could be found for {spared}"
    return killed
