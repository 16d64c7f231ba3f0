"""Says what a search that found no plan has learned about the world model."""

import pprint
import random
import time
from collections.abc import Hashable
from typing import Any

from worldmodel.contract import State
from worldmodel.faults import ContractError, Json
from worldmodel.keys import StateKey
from worldmodel.parts import label, part_readers, read_parts
from worldmodel.search.audit import Audit
from worldmodel.search.changes import Unchanged
from worldmodel.search.portfolio import Portfolio

_SAMPLED_STATES, _AUDITED_STATES, _SECONDS = 200, 16, 0.5
_NEAREST_CHARACTERS = 300


def explain(portfolio: Portfolio, audit: Audit) -> Json:
    """Report how each part of the state varied, and how the nearest state fails the goal."""
    deadline, start = time.monotonic() + _SECONDS, portfolio.guidance.problem.start
    states = _sample(portfolio, audit, deadline)
    unchanged = Unchanged(start)
    unchanged.keep_only(portfolio.breadth_first.unchanged_parts())
    if portfolio.local:
        graph = portfolio.local.graph
        unchanged.look_at(graph.states[:: 1 + len(graph.states) // 20_000])
        states += [graph.states[node] for node in graph.most_promising()]
    states += portfolio.tuned.sampled_states() if portfolio.tuned else []
    unchanged.look_at(states)
    report: Json = {}
    # A short form's states cannot be turned back into the world model's.
    if not (portfolio.tuned and portfolio.tuned.kind == "packed"):
        report = {"varied": _varied(states, start, unchanged.names), "sampled": len(states)}
    return report | _nearest(portfolio, states, unchanged.names, deadline + _SECONDS)


def _sample(portfolio: Portfolio, audit: Audit, deadline: float) -> list[State]:
    """Rebuild states spread over the search, and audit the first few of them."""
    search, start = portfolio.breadth_first, portfolio.guidance.problem.start
    count = len(search.tree.links)
    states, built = [start], {0: start}
    for index in random.Random(0).sample(range(1, count), min(count, _SAMPLED_STATES) - 1):
        if time.monotonic() + audit.step_seconds * search.depth > deadline:
            break
        states.append(search.tree.rebuild(index, built))
        if len(states) <= _AUDITED_STATES:
            audit.expand(states[-1], deadline)
    return states


def _varied(states: list[State], start: State, unchanged: list[Any]) -> dict[str, int]:
    """Count each part's values in the sample. One that changed outside it has at least two."""
    freeze, readers = StateKey(start), part_readers(start)
    values = {name: set[Hashable]() for name in readers}
    for state in states:
        for name, part in read_parts(readers, state).items():
            try:
                values[name].add(freeze(part))
            except ContractError:
                values[name].add(id(part))
    return {
        label(name): 1 if name in unchanged else max(len(found), 2)
        for name, found in values.items()
    }


def _nearest(
    portfolio: Portfolio, states: list[State], unchanged: list[Any], deadline: float
) -> Json:
    distance = portfolio.guidance.goal_distance
    in_time = (state for state in states[::-1] if time.monotonic() < deadline)
    nearest = min(in_time, key=distance, default=states[0])
    readers = part_readers(states[0])
    changing = read_parts({k: read for k, read in readers.items() if k not in unchanged}, nearest)
    told = [f"{label(k)}={' '.join(pprint.saferepr(part).split())}" for k, part in changing.items()]
    # Short parts come first, since a long one such as a board's floor would crowd them out.
    text = ", ".join(sorted(told, key=len))
    cut = " …" if len(text) > _NEAREST_CHARACTERS else ""
    return {"nearest": text[:_NEAREST_CHARACTERS] + cut, "unmet": distance.unmet(nearest)}
