"""Plans, searches and experiments as text."""

import re
from collections.abc import Sequence
from itertools import groupby

from arc_agent.text.code import code_error, printed
from events.actions import Action
from events.searches import Probe, Search
from events.worlds import ARC, World

_PLAN_CHARACTERS = 1200
_IMPROVING = (
    "This plan may be far longer than needed: the search was still improving when it stopped. "
    "Let run_bfs go on before you play it."
)
_STEERED = "The search was steered, so it proves nothing about the whole game."
PACKED_FORM = (
    "A board, or a state that holds each piece as a frozenset of cells, is compiled as it is. "
    "Any other model can add this:\n"
    "def packed(start):  # Optional. Compiled by numba; tens of times as fast.\n"
    "    walls = np.array(...)  # Put what is fixed for the level in numpy arrays.\n"
    "    def pack(state): return [...]  # An integer from 1 to 65535 for each piece, such as 1 + "
    "its place.\n"
    "    def step(v, action): ...  # Change v in place, or leave it if the move is blocked or "
    "fatal. 0 in v is a piece that is left out.\n"
    "    def distance(v): ...  # A sum over the pieces that is 0 exactly when is_goal holds.\n"
    "    return pack, step, distance"
)


def written(plan: Sequence[Action], world: World = ARC) -> str:
    runs = [(world.written(action), len(list(run))) for action, run in groupby(plan)]
    text = " ".join(f"{action}*{count}" if count > 1 else str(action) for action, count in runs)
    return text if len(text) <= _PLAN_CHARACTERS else text[:_PLAN_CHARACTERS] + " …"


def with_names(sentence: str, world: World) -> str:
    """The learner knows actions by their ids alone, and a player by their names."""
    return re.sub(r"(?<=\baction )[0-9]+", lambda id: world.written(Action(int(id[0]))), sentence)


def search(report: Search, name: str = "Plan", world: World = ARC) -> str:
    """`name` is that of the plan, or of the plan so far where a later leg has none."""
    lines = _legs(report, name, world)
    if report.outcome == "found":
        quality, plan = _quality(report), written(report.plan, world)
        lines.append(f"{name}: {len(report.plan)} actions, {quality}: {plan}")
        lines += [_effort(report), *_doubts(report), *_fit(report), *warnings(report)]
    elif report.no_goal:
        lines.append('No goal is known yet: name one, as in goal="reach D".')
    elif report.outcome == "exhausted" and report.unknown_edges:
        lines += [_no_known_plan(report), _effort(report)]
    elif report.outcome != "error":
        lines += [_no_plan(report), _effort(report), *_fit(report), *_explanation(report)]
    lines += [_STEERED] * report.steered
    return "\n".join([*lines, *map(code_error, report.errors), *printed(report.output)])


def tested_plan(report: Search, name: str, world: World) -> str:
    plan = report.tested_plan
    return f"Plan {name} rests on no guess, and has {len(plan)} actions: {written(plan, world)}"


def probe(found: Probe, name: str, world: World, of_a_guess: bool = False) -> str:
    purpose = "A quick test of the guess" if of_a_guess else "Nearest untried"
    return (
        f"{purpose}, plan {name}: {written(found.plan, world)}. {with_names(found.question, world)}"
    )


def experiment(report: Search, name: str, shared_name: str, world: World = ARC) -> str:
    lines = []
    if report.outcome == "found":
        lines.append(f"Experiment {name}: the rivals disagree after {written(report.plan, world)}")
        lines += [with_names(report.probe.question, world)] if report.probe else []
    elif report.outcome == "exhausted":
        lines.append(f"No experiment: the rivals agree on all {report.states:,} reachable states.")
    elif report.outcome == "budget":
        lines.append(f"No experiment within the budget: the rivals agree to depth {report.depth}.")
    for rival in report.rivals:
        price = f"{rival.plan_length} actions" if rival.plan_length else f"none ({rival.outcome})"
        predicts = f"{rival.predicts}. " if rival.predicts else ""
        lines.append(f"- {rival.values}: {predicts}Its plan from here: {price}.")
    lines += [shared_plan(report, shared_name, world)] if report.shared_plan else []
    return "\n".join([*lines, *map(code_error, report.errors), *printed(report.output)])


def shared_plan(report: Search, name: str, world: World = ARC) -> str:
    return (
        f"All rivals share one plan, so no experiment is needed. Plan {name}, "
        f"{len(report.shared_plan)} actions: {written(report.shared_plan, world)}"
    )


def _legs(report: Search, name: str, world: World) -> list[str]:
    if report.outcome == "found" or not report.subgoals:
        return []
    reached, plan = report.subgoals_reached, report.partial_plan
    aim = "the final goal" if reached == report.subgoals else f"subgoal {reached + 1}"
    so_far = f"{name} reaches subgoal {reached} in {len(plan)} actions: {written(plan, world)}"
    return [so_far] * bool(plan) + [
        f"Leg {reached + 1} of {report.subgoals + 1}, to {aim}, failed."
    ]


def _quality(report: Search) -> str:
    if report.shortest:
        return "shortest"
    return f"shortest if {report.shortest_if}" if report.shortest_if else "not known to be shortest"


def _effort(report: Search) -> str:
    notes = [f"shortened from {report.shortened_from}"] if report.shortened_from else []
    notes += [f"{report.skipped_clicks:,} like clicks skipped"] if report.skipped_clicks else []
    counts = f"{report.states:,} states, {report.edges:,} edges, {report.seconds:.1f} s"
    counts += " with the earlier calls" if report.continued else ""
    return f"({report.method}: {'; '.join([counts, *notes])})"


def _doubts(report: Search) -> list[str]:
    lines = [_IMPROVING] * report.improving
    if report.shortest or report.shortest_if or not report.stopped:
        return lines
    return [f"Stopped by: {report.stopped}.{_bound(report)}{_going_on(report)}", *lines]


def _bound(report: Search) -> str:
    return f" No plan has under {report.lower_bound} actions." if report.lower_bound > 1 else ""


def _going_on(report: Search) -> str:
    return " The same call goes on from here." if report.can_go_on else ""


def _fit(report: Search) -> list[str]:
    left = report.actions_left
    if left is not None and report.outcome != "exhausted" and report.lower_bound > left:
        return [f"About {left} actions are left on the bar, and no plan is that short."]
    if left is not None and len(report.plan) > left:
        return [
            f"This plan takes {len(report.plan)} actions, and about {left} are left on the bar."
        ]
    return []


def _no_plan(report: Search) -> str:
    if report.outcome == "exhausted" and report.steered:
        return f"No plan keeps to this steering (depth {report.depth})."
    if report.outcome == "exhausted":
        head = f"No plan: no reachable state is a goal (depth {report.depth})."
        return " ".join([head, *_ways_out(report)])
    return (
        f"No plan yet, stopped by: {report.stopped}, with states left to try.{_bound(report)} "
        f"Frontier {report.frontier:,}, step() takes {report.step_microseconds:g} µs."
        f"{_going_on(report)} Subgoals, fewer movable pieces, a heuristic, a coarser key or fewer "
        "actions may help."
    )


def _no_known_plan(report: Search) -> str:
    text = f"No plan through known steps. {report.unknown_edges:,} others have unknown outcomes."
    if length := report.after_reset:
        return f"{text} After RESET there is a plan of {length} actions."
    return text


def _ways_out(report: Search) -> list[str]:
    told = [
        f"With {rival.values} there is a plan of {rival.plan_length} actions: put those values "
        "first to play it."
        for rival in report.rivals
    ]
    if length := report.after_reset:
        return [*told, f"This may be a dead end: after RESET there is a plan of {length} actions."]
    if report.after_reset == 0:
        told.append("There is none from the level's start either, so the model is wrong.")
    return [*told, "Doubt is_goal, the candidate actions, the key and the parse."]


def _explanation(report: Search) -> list[str]:
    varied = [f"{name} ({count} values)" for name, count in report.varied.items() if count > 1]
    fixed = [name for name, count in report.varied.items() if count == 1]
    never = f" Never varied: {', '.join(fixed)}." if fixed else ""
    lines = [f"Varied in {report.sampled} sampled states: {', '.join(varied) or 'nothing'}.{never}"]
    for branch in report.never_ran:
        lines.append(f"Never {branch.never}, line {branch.line}: {branch.source}")
    if report.unmet:
        lines.append(f"Nearest state seen: {report.nearest or 'the present one'}")
        lines += [f"  {condition}" for condition in report.unmet]
    return lines


def warnings(report: Search) -> list[str]:
    unrefuted = report.certified or report.untested_model
    lines = [] if unrefuted else ["Uncertified: this model contradicts history."]
    if untested := report.untested:
        lines.append(
            f"Untested: move {untested.step} of the plan takes a branch that history never took, "
            f"at line {untested.line}: {untested.source}"
        )
        lines += [f"  and at line {line}: {source}" for line, source in untested.also.items()]
    if touches := report.first_touches:
        told = (f"{t.letter} at move {t.move} [{t.cell[0]},{t.cell[1]}]" for t in touches)
        lines.append(f"The plan touches letters that history never touched: {', '.join(told)}.")
    if report.tracing_error:
        reason = report.tracing_error.message
        lines.append(f"The plan could not be checked for untested branches: {reason}")
    if report.ends_dead:
        lines.append("The plan ends in a state that is both goal and dead; goal is assumed to win.")
    return lines
