"""How long a step's reply takes when every frame is random noise.

python -m benchmarks.noisy_frames
"""

import statistics
import time

import numpy as np

from benchmarks.step_text import replies
from events.actions import RESET, Action
from events.frames import encode_frames
from events.types import FrameObserved

STEPS = 100


def noisy_timeline(colours):
    frames = np.random.default_rng(0).integers(colours, size=(STEPS + 1, 64, 64), dtype=np.int8)
    outcome = {"level": 0, "state": "NOT_FINISHED", "legal": (1,), "win_levels": 1}
    return [
        FrameObserved(
            step=step, action=Action(1) if step else RESET, frames=encode_frames(frame), **outcome
        )
        for step, frame in enumerate(frames)
    ]


def milliseconds(timeline):
    began = time.perf_counter()
    for _ in replies("noise", timeline):
        yield (time.perf_counter() - began) * 1000
        began = time.perf_counter()


if __name__ == "__main__":
    for colours in (2, 4, 16):
        times = list(milliseconds(noisy_timeline(colours)))
        median = statistics.median(times)
        print(f"{colours} colours: median {median:.0f} ms, slowest {max(times):.0f} ms")
