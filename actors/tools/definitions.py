"""Each tool's arguments. The docstrings and descriptions are what the agent reads."""

import inspect
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.json_schema import GenerateJsonSchema

from arc_common.errors import explain
from events.values import Call, Coordinate, Policy

MAX_TEXT, MAX_QUEUE = 200_000, 1000
Text = Annotated[str, Field(max_length=MAX_TEXT)]
Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Count = Annotated[int, Field(ge=0)]
Positive = Annotated[int, Field(ge=1, le=10**12)]


class ToolError(Exception):
    """A call that did nothing. The agent reads the message."""


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Edit(Arguments):
    old: Text = Field(min_length=1, description="Text that occurs exactly once.")
    new: Text


class WriteCode(Arguments):
    """Write world_model.py whole (`source`) or patch it (`edits`). Answers with the backtest."""

    source: Text | None = None
    edits: list[Edit] = []


class WriteNotes(Arguments):
    """Write notes.md whole (`text`), patch it (`edits`) or add to it (`append`). Notes and
    world_model.py are all that you keep when the conversation starts afresh."""

    text: Text | None = None
    edits: list[Edit] = []
    append: Text = ""


class RunBacktest(Arguments):
    """Test the model against all history: exact steps, share claimed, misses, unknowns left."""


class RunBfs(Arguments):
    """Search the model from the present state, and store the plan under an id. Costs no action."""

    goal: Text | None = Field(
        None, description="A subgoal: a Python expression over `state`. By default is_goal."
    )
    heuristic: Text | None = Field(
        None, description="An expression over `state`, in place of the model's heuristic."
    )
    method: Literal["auto", "bfs", "astar", "greedy", "novelty"] = Field(
        "auto", description="auto: A* given a heuristic, else bfs; novelty if the budget runs out."
    )
    seconds: Seconds = 30
    max_edges: Positive | None = None


class FindExperiment(Arguments):
    """The shortest actions on which the surviving values of your unknowns disagree, with each
    one's prediction and plan length, and any plan that suits them all. Costs no action."""

    seconds: Seconds = 30
    max_edges: Positive | None = None


class Expect(Arguments):
    after: int = Field(ge=1, description="Which action of this commit, from 1.")
    cells: list[Annotated[list[Coordinate], Field(min_length=3, max_length=3)]] = Field(
        [], max_length=4096, description="[x, y, colour] each."
    )
    level_up: bool | None = None


class CommitActions(Arguments):
    """The only way to act. Give `actions` or `plan`. Each step is checked against its prediction,
    and the queue ends at the first miss, level-up, death or RESET."""

    actions: list[Annotated[str, Field(max_length=40, coerce_numbers_to_str=True)]] = Field(
        [],
        max_length=MAX_QUEUE,
        description='"1" is a key, "6:25,9" a click at x=25 y=9, "4*10" a repeat, "0" RESET.',
    )
    plan: str | None = Field(
        None,
        description='A plan\'s id; "latest" for the last search\'s; "rest" for what the last '
        "commit left unplayed.",
    )
    first: Positive | None = Field(None, description="Play only this many, and keep the rest.")
    expect: list[Expect] = Field(
        [], max_length=MAX_QUEUE, description="Predictions to check, beside the model's."
    )
    note: Text = Field("", description="Why, in a line, for whoever watches the run.")


class Inspect(Arguments):
    """Look at a frame, or at your model. Costs no action."""

    view: Literal[
        "hex",
        "tiles",
        "objects",
        "diff",
        "animation",
        "image",
        "state",
        "prediction",
        "code",
        "notes",
    ] = Field(
        "hex",
        description="tiles: a map with one letter a tile. diff: changes since `against`. "
        "animation: changes from frame to frame, or with `crop` the frames side by side. state, "
        "prediction: the model's, at the step.",
    )
    step: int | None = Field(None, description="By default the latest; negative counts back.")
    frame: int = Field(-1, description="An animation frame of that step, from 0.")
    crop: Annotated[list[Count], Field(min_length=4, max_length=4)] | None = Field(
        None, description="[x, y, width, height]"
    )
    against: int | None = Field(None, description="For diff. By default the step before.")
    tile: Annotated[list[Count], Field(min_length=3, max_length=3)] | None = Field(
        None, description="For tiles: [size, x, y] of the first whole tile. By default detected."
    )
    offset: Count = Field(0, description="Where to go on in a reply that was cut.")


class ReadHistory(Arguments):
    """Steps, told as changes by object. By default the last 20."""

    first: Count | None = None
    last: Count | None = None
    level: Positive | None = Field(None, description="Counted from 1.")


class RunPython(Arguments):
    """Run Python on the history, for up to 60 s by default. Variables do not last, and nothing
    acts. In scope: np, Action, `grid` (now), `timeline` (per step: .action .grid .frames .level
    .dead), `model` (your module's names), `state` (now), `states` (after each step),
    simulate(actions, start=None) → states, search(goal=None, start=None) → actions,
    store_plan(actions) (checks your own solver's plan in the model, and gives it an id to commit),
    objects(grid, ignore=None) (each has .colour .x .y .width .height .size .cells .centre),
    changes(a, b), find_lattice(grid), tile_map(grid, lattice=None), show(grid). Prints come back,
    and so does the value of a last expression."""

    code: Text


TOOLS: dict[str, type[Arguments]] = {
    "write_code": WriteCode,
    "write_notes": WriteNotes,
    "run_backtest": RunBacktest,
    "run_bfs": RunBfs,
    "find_experiment": FindExperiment,
    "commit_actions": CommitActions,
    "inspect": Inspect,
    "read_history": ReadHistory,
    "run_python": RunPython,
}


class _Terse(GenerateJsonSchema):
    """Schemas are paid for on every call, so they leave out titles, nulls and size limits."""

    def nullable_schema(self, schema: Any) -> Any:
        return self.generate_inner(schema["schema"])

    def generate(self, schema: Any, mode: Any = "validation") -> Any:
        whole = super().generate(schema, mode)
        definitions = whole.pop("$defs", {})

        def terse(node: Any) -> Any:
            if not isinstance(node, dict):
                return node
            if "$ref" in node:
                return terse(definitions[node["$ref"].rpartition("/")[2]])
            noise = {"title", "maxLength", "maximum"}
            noise |= {"default"} if node.get("default") in (None, [], "") else set()
            return {name: terse(value) for name, value in node.items() if name not in noise}

        return terse(whole)


def tools_under(policy: Policy) -> dict[str, type[Arguments]]:
    withheld = () if policy.planner else (RunBfs, FindExperiment)
    return {name: kind for name, kind in TOOLS.items() if kind not in withheld}


def specifications(policy: Policy) -> tuple[dict[str, Any], ...]:
    def specify(name: str, kind: type[Arguments]) -> dict[str, Any]:
        schema = kind.model_json_schema(schema_generator=_Terse)
        description = " ".join(inspect.cleandoc(schema.pop("description")).split())
        return {"name": name, "description": description, "input_schema": schema}

    return tuple(specify(name, kind) for name, kind in tools_under(policy).items())


def parse(call: Call, policy: Policy) -> Arguments:
    tools = tools_under(policy)
    if call.tool not in tools:
        raise ToolError(f"there is no tool {call.tool[:60]!r}; there are: {', '.join(tools)}")
    if isinstance(call.arguments, str):
        raise ToolError("the arguments are not a JSON object")
    kind = tools[call.tool]
    try:
        # Many models write null for an argument that they mean to leave out.
        return kind.model_validate({k: v for k, v in call.arguments.items() if v is not None})
    except ValidationError as error:
        fields = ", ".join(kind.model_fields) or "no arguments"
        raise ToolError(f"{explain(error)[:600]}. {call.tool} takes: {fields}") from None
