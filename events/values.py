"""The values that events carry."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PlainSerializer, PlainValidator

from events.actions import Action, parse_action
from events.worlds import ARC, LONGEST_SIDE, World

# OUT_OF_TIME is an ending by the world's own time limit, which is no loss.
GameState = Literal["NOT_FINISHED", "GAME_OVER", "WIN", "OUT_OF_TIME"]
BaselineKind = Literal["human", "reference", "given"]
Ending = Literal["won", "lost", "limit", "cancelled", "fault"]
QueueStop = Literal[
    "miss",
    "level",
    "death",
    "life",
    "reset",
    "unclaimed",
    "uncertified",
    "unchecked",
    "plan_fails",
    "vanished",
    "danger",
    "time",
    "gap",
    "limit",
]
Gate = Literal["learned", "certified", "checked", "open", "none"]
Coordinate = Annotated[int, Field(ge=0, lt=LONGEST_SIDE)]


def _action_of(value: object) -> Action:
    if isinstance(value, str):
        return parse_action(value)
    if isinstance(value, tuple | list) and 1 <= len(value) <= 3:
        return parse_action(str(Action(*value)))
    raise ValueError("an action is text, [id] or [6, x, y]")


ActionField = Annotated[
    Action, PlainValidator(_action_of), PlainSerializer(str, return_type=str, when_used="always")
]


class Value(BaseModel):
    model_config = ConfigDict(
        frozen=True, ser_json_bytes="base64", val_json_bytes="base64", defer_build=True
    )


class GameInfo(Value):
    """`digest` is a hash of the game's source, where that is at hand.

    A baseline is `given` if it comes from a file that does not say how it was made.

    A game that is played once for each of several seeds is a game of the run for each. It has its
    `seed`, and an id that ends in it.
    """

    game_id: str
    title: str = ""
    baselines: tuple[int, ...] = ()
    baseline_kind: BaselineKind = "human"
    digest: str = ""
    world: World = ARC
    seed: int | None = None

    @property
    def base_id(self) -> str:
        """The id by which the game's environment knows it."""
        return self.game_id.removesuffix(f".seed{self.seed}")

    def seeded(self, seed: int) -> Self:
        return self.model_copy(update={"game_id": f"{self.base_id}.seed{seed}", "seed": seed})


class ActionList(Value):
    """The recorded actions of one play of a game, without its opening RESET."""

    game_id: str
    actions: tuple[ActionField, ...]


class UserCode(Value):
    """A tool or a module that a config added. `version` is its package's, or its source's hash."""

    name: str
    version: str


class Policy(Value):
    """The rules that an episode's actions are held to, and what its player is given.

    The `learned` gate lets any queue start, and holds it to the learned rules. The `open` gate
    predicts nothing. With `none`, a queue also never ends early. `small` shortens the prompt, the
    tools' descriptions and the views, for a short context.
    """

    gate: Gate = "learned"
    stop_on_miss: bool = True
    legality: bool = True
    planner: bool = True
    imported: bool = False
    world_model: bool = True
    small: bool = False
    system_prompt: str = ""
    append_system_prompt: str = ""
    extra_tools: tuple[UserCode, ...] = ()
    removed_tools: tuple[str, ...] = ()
    modules: tuple[UserCode, ...] = ()


AS_RECORDED = Policy(gate="none", stop_on_miss=False, legality=False)


class Call(Value):
    """A tool call. `arguments` is text where a model's own JSON did not parse."""

    tool: str
    arguments: dict[str, Any] | str = {}
    id: str = ""


class Expectation(Value):
    """What the agent expects after the `after`-th action of a commit, counted from 1."""

    after: int = Field(ge=1)
    cells: tuple[tuple[Coordinate, Coordinate, int], ...] = ()
    level_up: bool | None = None


class Usage(Value):
    """Tokens of one call. `input` leaves out what was read from or written to the cache."""

    input: NonNegativeInt = 0
    cache_read: NonNegativeInt = 0
    cache_write: NonNegativeInt = 0
    output: NonNegativeInt = 0

    @property
    def prompt(self) -> int:
        return self.input + self.cache_read + self.cache_write

    @property
    def total(self) -> int:
        return self.prompt + self.output

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: count + getattr(other, name) for name, count in self})


class CodeError(Value):
    """An exception in the agent's code."""

    message: str
    function: str = ""
    line: int | None = None
    source: str = ""
    step: int | None = None
    count: int = 1
