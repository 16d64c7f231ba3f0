"""The result of a search in a world model."""

from typing import Literal

from events.values import ActionField, CodeError, Value


class Untested(Value):
    step: int
    line: int
    source: str
    also: dict[int, str] = {}


class FirstTouch(Value):
    """A move of a plan, from 1, that runs into a letter which history never touched."""

    move: int
    letter: str
    cell: tuple[int, int]


class NeverRan(Value):
    """A condition of the world model that a search tested, and never found true, or never false."""

    line: int
    source: str
    never: Literal["true", "false"]


class RivalOutcome(Value):
    """What one combination of the unknowns predicts, and the plan that it has."""

    values: str
    predicts: str = ""
    plan_length: int | None = None
    outcome: str = ""


class PlanForecast(Value):
    """A plan as the world model plays it. Its moves count from 1, up to the `ending`.

    It is `fatal` if it ends in a dead state, even one that is also a goal. Where the outcome of a
    move is `unknown`, `gap` says why.
    """

    moves: int
    ending: Literal["cleared", "dead", "unknown", "none"]
    fatal: bool = False
    gap: str = ""
    no_ops: tuple[int, ...] = ()


class Probe(Value):
    """The shortest actions that try something which history has not. The last one tries it."""

    plan: tuple[ActionField, ...]
    question: str


class Search(Value):
    """The counts of a search that was `continued` include its earlier runs.

    A plan is `improving` if it is not proved shortest, and a limit ended its search before that had
    settled. A `steered` search proves nothing about the whole game.
    """

    outcome: Literal["found", "exhausted", "budget", "error"]
    plan: tuple[ActionField, ...] = ()
    method: str = ""
    shortest: bool = False
    # What would have to hold for the plan to be the shortest, where that is not proved.
    shortest_if: str = ""
    improving: bool = False
    # No plan has fewer actions than this. It is 0 where nothing is known.
    lower_bound: int = 0
    shortened_from: int | None = None
    actions_left: int | None = None
    stopped: str = ""
    continued: bool = False
    can_go_on: bool = False
    # The compiled path that ran, "table" or "packed", or else a clause that says why none could.
    tuned: str = ""
    untuned: str = ""
    steered: bool = False
    subgoals: int = 0
    subgoals_reached: int = 0
    # Where a later leg has no plan: the actions up to the last subgoal that was reached.
    partial_plan: tuple[ActionField, ...] = ()
    skipped_clicks: int = 0
    edges: int = 0
    states: int = 0
    depth: int = 0
    frontier: int = 0
    workers: int = 1
    seconds: float = 0.0
    step_microseconds: float = 0.0
    memory_bytes: int = 0
    certified: bool = False
    untested_model: bool = False
    ends_dead: bool = False
    untested: Untested | None = None
    first_touches: tuple[FirstTouch, ...] = ()
    tracing_error: CodeError | None = None
    varied: dict[str, int] = {}
    sampled: int = 0
    never_ran: tuple[NeverRan, ...] = ()
    # The state that came nearest to a goal, and the conditions of the goal that fail in it.
    nearest: str = ""
    unmet: tuple[str, ...] = ()
    # Where the space was exhausted: the length of a plan from the level's start, or 0 for none.
    after_reset: int | None = None
    errors: tuple[CodeError, ...] = ()
    rivals: tuple[RivalOutcome, ...] = ()
    # The steps tried whose outcome is not known. With any, only the known steps are exhausted.
    unknown_edges: int = 0
    no_goal: bool = False
    probe: Probe | None = None
    # A longer plan that rests on no guess.
    tested_plan: tuple[ActionField, ...] = ()
    shared_plan: tuple[ActionField, ...] = ()
    preview: PlanForecast | None = None
    output: str = ""
