"""Reads back the run that a test has played."""

import os
import signal
from pathlib import Path

from arc_schema.reports.scores import score
from events.log import Log
from events.types import FrameLost, ToolAnswered
from tests.kit import runs

FOLDER = Path("run")
CONFIRMED = "The service's scorecard confirms these scores."
STILL_OPEN = "The scorecard is still open: these scores are unconfirmed."
NO_FINAL_CARD = "The service gave no final scorecard: these scores are unconfirmed."


def resume(*amendments):
    return runs.resume(FOLDER, amendments)


def logged(kind):
    with Log(FOLDER) as log:
        return [record.event for record in log.read() if isinstance(record.event, kind)]


def notes():
    return score(FOLDER).notes


def answers():
    return [answer.text for answer in logged(ToolAnswered)]


def gaps(episode):
    return [(step.step, step.outcome) for step in episode.timeline if isinstance(step, FrameLost)]


def press_ctrl_c():
    os.kill(os.getpid(), signal.SIGINT)
