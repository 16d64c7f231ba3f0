"""What a run can be told. docs/reference.md is made from these fields' docstrings."""

from typing import Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from configs.additions import ModuleNames, PromptText
from configs.coding_agent_settings import CodingAgent, CodingAgentName
from configs.model_settings import Price as Price
from configs.model_settings import Profile as Profile
from configs.model_settings import Provider as Provider
from configs.section import Positive as Positive
from configs.section import Section as Section
from configs.service_settings import Service as Service

Mode = Literal["offline", "normal", "online", "competition"]
_DOLLARS_PER_GAME = 100.0


class Limits(Section):
    max_actions: PositiveInt | None = None
    """Actions in one episode."""
    level_action_multiple: Positive | None = None
    """Actions on one level, as a multiple of its baseline, rounded up. The player is not told.
    ARC's own benchmarking uses 5."""
    max_cost: Positive | None = None
    """Dollars for the whole run. A call starts only if its greatest price fits."""
    max_cost_per_game: Positive | None = None
    """Dollars for one game, over all its attempts. It is 100 where neither limit is given."""
    max_deliberations: PositiveInt | None = None
    """Commits in one episode."""
    max_tool_calls: PositiveInt | None = None
    """Tool calls in one episode, with those that fail."""
    max_characters: PositiveInt | None = None
    """Characters in the arguments of one episode's tool calls, as compact JSON. The call that
    passes the limit is not run."""
    max_computing_seconds: Positive | None = None
    """Wall time for one episode's scripts, searches and backtests. After it the player can still
    act."""
    max_seconds: Positive | None = None
    """Time from an episode's first frame, without the pause before a resume. It interrupts a
    plug-in, but lets a model call finish."""
    deadline: Positive | None = None
    """Seconds for the whole command. No call starts that cannot end in time, and games that clear
    levels get more of the calls."""
    builtin_when_idle: bool = True
    """Under a deadline, whether `builtin` takes over a game that will get no more calls."""
    max_concurrent_calls: PositiveInt = 16
    """Model calls in flight in the whole run. Others wait."""
    max_calls_per_deliberation: PositiveInt = 200
    """Tool calls without a commit."""
    max_failed_calls: PositiveInt = 20
    """Tool calls in a row that get an error."""
    max_idle_replies: PositiveInt = 4
    """Replies in a row that refuse or call no tool."""
    max_retries: int = Field(default=8, ge=0)
    """Retries in a row of a failed model call, or of a request to the ARC service."""
    retry_seconds: Positive = 2.0
    """The first wait before a retry. It doubles each time."""
    max_outage_seconds: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    """How long a model's outage or empty balance is waited out. By default it is six hours on the
    ARC service, and otherwise zero."""
    game_step_seconds: Positive = 10.0
    """Time for one action of a local game. Loading it may take twice as long."""
    plugin_turn_seconds: Positive = 1800.0
    """Time for one call to a plug-in's `deliberate`."""
    max_memory_mb: int | None = Field(default=None, ge=256)
    """Memory for one process of local games or plug-ins. By default it is a quarter of the
    machine's."""

    @property
    def cost_per_game(self) -> float | None:
        """The limit in force. A user who sets one for the run has said what may be spent."""
        return self.max_cost_per_game or (None if self.max_cost else _DOLLARS_PER_GAME)


class Fallback(Section):
    model: str
    """Who plays a second attempt."""
    below: float = Field(default=80.0, gt=0, le=100)
    """The first attempt's result, as a percentage of its range, under which there is a second."""


class Escalation(Section):
    doubt_after_actions: PositiveInt | None = 150
    """Actions with no new level, after which the player is told to doubt its representation."""
    doubt_after_deliberations: PositiveInt | None = 25
    """The same, counted in commits."""
    model: str | None = None
    """Who takes over an episode that is stuck."""
    swap_after_actions: PositiveInt | None = 300
    """Actions with no new level, after which `model` takes over."""
    swap_after_deliberations: PositiveInt | None = 50
    """The same, counted in commits."""


class SandboxSettings(Section):
    unconfined: bool = False
    """Whether a player's code runs with your own rights. `resume` and `fork` do not inherit it."""
    seconds: Positive = 10.0
    """Time for a world model to load or to take one step. A whole backtest has this much, and 0.05
    s more for each step."""
    python_seconds: Positive = 60.0
    """Time for one `run_python`."""
    memory_mb: int = Field(default=2048, ge=256)
    """Memory for one sandbox, at least 256."""
    max_search_seconds: Positive = 300.0
    """The most time that a player may give one search."""
    warm: PositiveInt = 256
    """Sandboxes that one actor keeps running. Others are rebuilt from the log when needed."""
    modules: ModuleNames = ()
    """More top-level modules or packages that a player's code may import."""


class Config(Section):
    model: str = "builtin"
    """Who plays: a player's name, or a profile's."""
    game_models: dict[str, str] = Field(default_factory=dict)
    """A table from the start of a game's id to its player. The longest match wins, and `-m`
    replaces the table."""
    profiles: dict[str, Profile] = Field(default_factory=dict)
    """Language models of your own, by name. One with a shipped profile's name replaces it whole."""
    coding_agents: dict[CodingAgentName, CodingAgent] = Field(default_factory=dict)
    """How Claude Code and Codex are started."""
    games: tuple[str, ...] = ()
    """Ids, or prefixes that each match one game, in either case. Without any, all are played."""
    games_dir: str | None = None
    """A folder in the toolkit's `environment_files` layout, relative to the config file. Without
    it, the bundled games are played. With an `environment`, it is that one's folder."""
    environment: str | None = None
    """`gymnasium`, `pushworld`, `mazebench`, or an environment of your own as
    `package.module:Class`. It needs offline mode."""
    mode: Mode = "offline"
    """`offline` plays local games, and `normal` downloads them first. `online` and `competition`
    play on ARC's service."""
    gate: Literal["learned", "certified", "checked"] = "learned"
    """What a search or a queue needs. With `learned` it needs no program, and is held to the rules
    that the harness learns. `certified` asks for a certified program, and `checked` for one that
    loads."""
    stop_on_miss: bool = True
    """Whether the first wrong prediction voids the rest of a queue."""
    planner: bool = True
    """Whether the player has `run_bfs` and `find_experiment`."""
    world_model: bool = True
    """False is the control, which has no world model, gate or planner."""
    system_prompt: PromptText = ""
    """A prompt in place of ours: text, or `{ file = "PATH" }` relative to the config file."""
    append_system_prompt: PromptText = ""
    """Text, or a file, that follows whichever prompt is in force."""
    extra_tools: tuple[str, ...] = ()
    """Tools of your own, each as `package.module:function`."""
    removed_tools: tuple[str, ...] = ()
    """The names of tools that the player does not get."""
    seed: int = 0
    """The seed of the built-in player's choices, and of the random numbers that a game draws."""
    seeds: tuple[NonNegativeInt, ...] = Field(default=(), max_length=1000)
    """Each game is played once for each of these seeds."""
    ray_address: str | None = None
    """A Ray cluster to join, as `HOST:PORT` or `auto`. Without it, Ray starts on this machine."""
    limits: Limits = Limits()
    fallback: Fallback | None = None
    escalation: Escalation = Escalation()
    sandbox: SandboxSettings = SandboxSettings()
    service: Service = Service()

    @model_validator(mode="after")
    def _modes_agree(self) -> Self:
        if self.mode == "competition" and self.fallback:
            raise ValueError("competition mode allows one attempt a game, so no fallback")
        if self.environment and self.mode != "offline":
            raise ValueError("an environment of your own is played in offline mode only")
        return self

    @property
    def remote(self) -> bool:
        return self.mode in ("online", "competition")

    @property
    def outage_seconds(self) -> float:
        """A local run that stops can be resumed at any time, but a scorecard would expire."""
        given = self.limits.max_outage_seconds
        return given if given is not None else 6 * 3600 if self.remote else 0

    @property
    def reserves(self) -> list[str]:
        """The models that play only if another does badly."""
        models = (self.fallback.model if self.fallback else None, self.escalation.model)
        return [model for model in models if model]

    def model_for(self, game_id: str) -> str:
        """The longest matching prefix in `game_models` wins."""
        prefixes = [prefix for prefix in self.game_models if _fits(game_id, prefix)]
        return self.game_models[max(prefixes, key=len)] if prefixes else self.model


def _fits(game_id: str, prefix: str) -> bool:
    """A prefix that ends in a seed, as `maze.seed2` does, is for that seed alone."""
    game_id, prefix = game_id.casefold(), prefix.casefold()
    start, mark, seed = prefix.rpartition(".seed")
    if mark and seed.isdecimal():
        return game_id.startswith(start) and game_id.endswith(mark + seed)
    return game_id.startswith(prefix)
