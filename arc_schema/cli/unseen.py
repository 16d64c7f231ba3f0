"""The result of `backtest --unseen` as text."""

import numpy as np

from arc_agent.text.grids import side_by_side
from arc_schema.analysis.unseen import Counterexample, Unseen
from events.frames import decode_frames


def unseen_text(unseen: Unseen, wanted: int) -> str:
    if not unseen.checked:
        return "Unseen: the branches found no transition that the world model could be tested on."
    lines = [
        f"Unseen: {unseen.exact} of {unseen.checked} transitions exact ({unseen.exact_share:.0%}), "
        f"{unseen.claimed:.0%} of the changed cells claimed.",
        f"Goals: precision {_share(unseen.goal_precision, unseen.goals_predicted, 'predicted')}, "
        f"recall {_share(unseen.goal_recall, unseen.goals, 'reached')}.",
    ]
    if unseen.checked < wanted:
        lines.append(f"The branches found only {unseen.checked} of the {wanted} asked for.")
    return "\n".join([*lines, *map(_counterexample, unseen.counterexamples)])


def _share(share: float | None, count: int, what: str) -> str:
    return f"unknown (none {what})" if share is None else f"{share:.0%} (of {count} {what})"


def _counterexample(example: Counterexample) -> str:
    actions = " ".join(map(str, example.actions))
    text = f"Miss on level {example.level + 1}, from #{example.start} with [{actions}]: "
    text += "; ".join(example.causes) + "."
    if not example.predicted:
        return text
    grids = {
        name: decode_frames(getattr(example, name))[0] for name in ("before", "predicted", "real")
    }
    wrong = np.logical_and(grids["predicted"] >= 0, grids["predicted"] != grids["real"])
    return f"{text}\n{side_by_side(wrong, grids)}"
