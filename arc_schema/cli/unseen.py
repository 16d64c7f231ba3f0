"""The result of `backtest --unseen` as text."""

import numpy as np

from arc_agent.text.grids import side_by_side
from arc_schema.analysis.unseen import Counterexample, Unseen
from events.frames import decode_frames
from events.worlds import World


def unseen_text(unseen: Unseen, wanted: int, world: World) -> str:
    unknown = f" It left {unseen.unknown} unknown." * bool(unseen.unknown)
    if not unseen.checked:
        none = "the branches found no transition that the world model could be tested on"
        return f"Unseen: {none}.{unknown}"
    lines = [
        f"Unseen: {unseen.exact} of {unseen.checked} transitions exact ({unseen.exact_share:.0%}), "
        f"{unseen.claimed:.0%} of the changed cells claimed.{unknown}",
        f"Goals: precision {_share(unseen.goal_precision, unseen.goals_predicted, 'predicted')}, "
        f"recall {_share(unseen.goal_recall, unseen.goals, 'reached')}.",
    ]
    if (found := unseen.checked + unseen.unknown) < wanted:
        lines.append(f"The branches found only {found} of the {wanted} asked for.")
    return "\n".join([*lines, *(_counterexample(each, world) for each in unseen.counterexamples)])


def _share(share: float | None, count: int, what: str) -> str:
    return f"unknown (none {what})" if share is None else f"{share:.0%} (of {count} {what})"


def _counterexample(example: Counterexample, world: World) -> str:
    actions = " ".join(map(world.written, example.actions))
    text = f"Miss on level {example.level + 1}, from #{example.start} with [{actions}]: "
    text += "; ".join(example.causes) + "."
    if not example.predicted:
        return text
    grids = {
        name: decode_frames(getattr(example, name))[0] for name in ("before", "predicted", "real")
    }
    if grids["before"].shape != grids["real"].shape:
        del grids["before"]
    wrong = np.logical_and(grids["predicted"] >= 0, grids["predicted"] != grids["real"])
    return f"{text}\n{side_by_side(wrong, grids, world.glyphs)}"
