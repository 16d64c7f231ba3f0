"""After a search that exhausted its space, tells a dead end from a wrong rule.

Every level can be won from its start, so a world model in which it cannot is wrong.
"""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from events.actions import RESET_ID
from worldmodel.contract import DecodedStep, State
from worldmodel.faults import ContractError, Json
from worldmodel.rivals import Rival
from worldmodel.search.planning import solve
from worldmodel.search.problem import Budget, problem_of

_SECONDS, _EDGES, _MOST_RIVALS = 2, 30_000, 12


def ways_out(rivals: Sequence[Rival], history: Sequence[DecodedStep], whole: Budget) -> Json:
    """Look for a plan under other values of the unknowns, and for one after a RESET."""
    budget = replace(whole, deadline=min(whole.deadline, time.monotonic() + _SECONDS), edges=_EDGES)
    now = history[-1]
    # The default clicks are those on the objects of a frame, so the start needs its own.
    first = next(step for step in history if step.level == now.level)
    found: Json = {}
    model = rivals[0].model
    can_restart = model.world.reset != "none" and now is not first and now.action.id != RESET_ID
    # A world model that observes as it goes knows too little at the start to be judged there.
    if can_restart and not model.observe:
        found["after_reset"] = _length(rivals[0], rivals[0].first_state, first, budget)
    for rival in rivals[1:_MOST_RIVALS]:
        if length := _length(rival, rival.state, now, budget):
            values = ", ".join(f"{name}={value!r}" for name, value in rival.values.items())
            return found | {"rivals": [{"values": values, "plan_length": length}]}
    return found


def _length(rival: Rival, start: State, now: DecodedStep, budget: Budget) -> int | None:
    """The length of a plan, 0 if there is surely none, and None if that is not known."""
    if time.monotonic() < budget.deadline:
        with suppress(ContractError):
            report = solve(problem_of(rival.model, start, now), budget)
            if report["outcome"] == "found":
                return len(report["plan"])
            if report["outcome"] == "exhausted" and not (
                report["errors"] or report["unknown_edges"]
            ):
                return 0
    return None
