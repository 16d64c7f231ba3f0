"""What a world model's functions may know of the step that its backtest has come to."""

from dataclasses import dataclass, field
from typing import Any

from events.worlds import ARC, World
from worldmodel.board.rules import LearnedRules, Unknown
from worldmodel.contract import DecodedStep


@dataclass
class Present:
    """`glyphs` is the list that a world model knows as GLYPHS, so it grows in place.

    `handed` says that the last call of `step` used the learned rules, and `gap` why they abstained.
    """

    world: World = ARC
    glyphs: list[str] = field(default_factory=list)
    message: str = ""
    rules: LearnedRules | None = None
    counters: dict[str, Any] = field(default_factory=dict)
    handed: bool = False
    gap: Unknown | None = None

    def __post_init__(self) -> None:
        self.glyphs += self.world.glyphs[len(self.glyphs) :]

    def see(self, step: DecodedStep) -> None:
        self.message = step.message or ""
        if step.new_symbols:
            self.world = step.extend(self.world)
            self.glyphs += self.world.glyphs[len(self.glyphs) :]
