"""The document of a chunk of steps: their frames, what came with them, and their verdicts."""

import zlib
from base64 import b64encode
from collections.abc import Sequence

import numpy as np
from zstandard import ZstdError

from arc_schema.viewer.entries import error_text
from arc_schema.viewer.overview import Document
from events.backtests import Check
from events.episode import Episode
from events.frames import Grid, decode_frames
from events.types import FrameObserved, RuleCheck, StepJudged

_NO_FRAMES = np.zeros((0, 0, 0), np.int8)


def frames_document(episode: Episode, steps: range, returns: Sequence[float]) -> Document:
    """`returns` has the sum of the rewards up to each step."""
    outcomes, verdicts = episode.timeline[steps.start : steps.stop], episode.verdicts
    seen = [step if isinstance(step, FrameObserved) else None for step in outcomes]
    animations = [_decoded(step.frames) if step else _NO_FRAMES for step in seen]
    return {
        "shapes": [frames.shape for frames in animations],
        "cells": packed(b"".join(frames.astype(np.uint8).tobytes() for frames in animations)),
        "signals": {
            step.step: {"message": step.message, "reward": step.reward, "total": returns[step.step]}
            for step in seen
            if step and (step.message or step.reward is not None)
        },
        "verdicts": {step: _verdict(verdicts[step]) for step in steps if step in verdicts},
    }


def packed(cells: bytes) -> str:
    """Deflate, which every browser can undo by itself."""
    return b64encode(zlib.compress(cells, 6)).decode()


def _verdict(verdict: StepJudged) -> Document:
    if verdict.probed:
        return {"stop": verdict.stop}
    check, rules, miss = verdict.check or Check(), verdict.rules or RuleCheck(), verdict.mismatch
    return {
        "stop": verdict.stop,
        "by": verdict.predicted_by,
        "gap": rules.gap or check.unknown,
        "causes": miss.causes if miss else None,
        "predicted": _prediction(miss.predicted) if miss else None,
        "error": error_text(check.error) if check.error else None,
        "pruned": [*check.pruned.items()],
    }


def _prediction(blob: bytes) -> Document | None:
    """It has two bytes for each cell, since -1 stands for no claim."""
    if not len(grids := _decoded(blob)):
        return None
    height, width = grids[-1].shape
    return {"width": width, "height": height, "cells": packed(grids[-1].astype("<i2").tobytes())}


def _decoded(blob: bytes) -> Grid:
    """A blob that is empty or damaged shows as a step with no frame."""
    try:
        return decode_frames(blob)
    except (ZstdError, ValueError):
        return _NO_FRAMES
