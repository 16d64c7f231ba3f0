"""A step that went otherwise than someone predicted, as text."""

import numpy as np

from arc_agent.text.grids import side_by_side
from arc_agent.text.present import has_levels
from arc_agent.text.sizes import sizes_of
from arc_agent.text.steps import step_head
from events.backtests import EXPECTATION_FAILED, Mismatch
from events.episode import Episode
from events.frames import decode_frames
from events.types import FrameObserved, StepJudged


def by_learned_rules(verdict: StepJudged) -> bool:
    """Whether they predicted the step, with no program or for one that handed it to them."""
    handed = verdict.check is not None and verdict.check.by_learned
    return verdict.predicted_by == "rules" or (verdict.predicted_by == "program" and handed)


def miss(episode: Episode, mismatch: Mismatch, crops: bool = True) -> str:
    step = episode.timeline[mismatch.step]
    # An expectation is the player's own, and needs no world model.
    text = "At" if mismatch.causes == (EXPECTATION_FAILED,) else "Miss at"
    text += f" {step_head(episode, step.step)}"
    if has_levels(episode):
        text += f", level {episode.timeline[max(step.step - 1, 0)].level + 1}"
    text += f": {'; '.join(mismatch.causes)}"
    if not crops or not mismatch.predicted or not isinstance(step, FrameObserved):
        return text + "."
    predicted, real = decode_frames(mismatch.predicted)[0], step.grid
    if predicted.shape != real.shape or not (wrong := (predicted >= 0) & (predicted != real)).any():
        return text + "."
    grids = {"before": episode.grid_at(step.step - 1), "predicted": predicted, "real": real}
    grids = {name: grid for name, grid in grids.items() if grid.shape == real.shape}
    shown = side_by_side(wrong, grids, episode.world.glyphs)
    text += f" ({np.count_nonzero(wrong)} cells)."
    return f"{text}\n{shown}" if len(shown) <= sizes_of(episode).picture else text
