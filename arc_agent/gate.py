"""When a queue may start, and when it must end."""

from collections.abc import Sequence
from dataclasses import dataclass

from events.actions import Action
from events.values import Expectation, Gate, QueueStop

MOST_PROBED, MOST_REPEATED = 6, 3


@dataclass(frozen=True)
class Terms:
    """What a live step is held to. It is `by_model` if a world model has loaded.

    `rest` is what remains of a searched plan, which must still reach `goal`. `following` is the
    next action, which the learned rules must not find fatal.
    """

    gate: Gate = "certified"
    stop_on_miss: bool = True
    probed: bool = False
    expectations: tuple[Expectation, ...] = ()
    by_model: bool = True
    on_board: bool = False
    rest: tuple[Action, ...] = ()
    goal: str | None = None
    following: Action | None = None


@dataclass(frozen=True)
class Findings:
    """What is known about a live step.

    `unclaimed`: cells changed, and none was predicted. `unchecked`: the check gave no result.
    `danger`: the learned rules now find the next action fatal.
    """

    lost: bool
    missed: bool
    level_up: bool
    dead: bool
    reset: bool
    unchecked: bool
    unclaimed: bool
    certified: bool
    plan_holds: bool
    life_lost: bool
    out_of_time: bool
    vanished: bool
    danger: bool


def may_search(gate: Gate, loaded: bool, unrefuted: bool) -> bool:
    return unrefuted if gate == "certified" else loaded or gate == "learned"


def may_queue(gate: Gate, loaded: bool, unrefuted: bool, expectations: bool) -> bool:
    """Whether more than one action may be committed. One is always allowed.

    An untested model may start a queue, which ends unless its first step certifies the model.
    """
    if gate == "certified":
        return unrefuted
    return gate in ("learned", "open", "none") or loaded or expectations


def may_probe(gate: Gate, actions: Sequence[Action]) -> bool:
    """A probe is not checked, so under a gate that asks for a program it may not be a plan.

    There it tries each action once, or one action a few times.
    """
    if may_queue(gate, loaded=False, unrefuted=False, expectations=False):
        return True
    kinds = len(set(actions))
    return kinds == len(actions) <= MOST_PROBED or (kinds == 1 and len(actions) <= MOST_REPEATED)


def stop_after(step: Findings, terms: Terms) -> QueueStop | None:
    gate, stop_on_miss = terms.gate, terms.stop_on_miss and not terms.probed
    reasons: dict[QueueStop, bool] = {
        "gap": step.lost,
        "miss": step.missed and stop_on_miss,
        "level": step.level_up,
        "death": step.dead,
        "time": step.out_of_time,
        "life": step.life_lost,
        "reset": step.reset,
        "vanished": step.vanished and terms.stop_on_miss,
        "danger": step.danger and terms.stop_on_miss,
        "unchecked": step.unchecked and stop_on_miss,
        "unclaimed": step.unclaimed and stop_on_miss,
        "uncertified": gate == "certified" and not step.certified and stop_on_miss,
        "plan_fails": not step.plan_holds and stop_on_miss,
    }
    return next((reason for reason, holds in reasons.items() if holds), None)
