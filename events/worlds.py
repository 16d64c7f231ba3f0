"""What a world says of itself. Sandboxes import this module, so it needs only the standard library.

Nothing else assumes the size of a grid, the number of symbols or the meaning of an action's id.
"""

import math
import re
from dataclasses import dataclass
from typing import Literal

from events.actions import MOST_ACTIONS, RESET, RESET_ID, Action, parse_action

Metric = Literal["rhae", "return", "success"]
LONGEST_SIDE, MOST_SYMBOLS = 256, 256
_MOST_FORMS = 20
_SEEDED = re.compile(r"(.+)\.seed(0|[1-9]\d{0,29})", re.ASCII)
_USUAL_RANGES = {"rhae": (0.0, 100.0), "success": (0.0, 1.0), "return": (None, None)}


@dataclass(frozen=True)
class Symbol:
    """How a value of the grid is shown: as one character, and in a colour such as "#1E93FF".

    `name` is told to the player, so it holds only what the world's own protocol tells.
    """

    glyph: str
    colour: str = ""
    name: str = ""

    def __post_init__(self) -> None:
        if len(self.glyph) != 1 or not self.glyph.isprintable():
            raise ValueError(f"a glyph is one printable character, not {self.glyph[:20]!r}")
        digits = self.colour.lower().removeprefix("#")
        if self.colour and (self.colour[0], len(digits), digits.strip(_HEX)) != ("#", 6, ""):
            raise ValueError(f'a colour is written "#1E93FF", not {self.colour[:20]!r}')


@dataclass(frozen=True)
class World:
    """`actions` names the actions whose ids are 1, 2 and so on. The id 0 is always RESET.

    `positional` names those that take a position. `symbols[n]` shows the value n of a grid, and an
    observation may add more. `cell` is the width and height of one cell of the board, in symbols.
    `prompt` is a paragraph for the player. `pixels` switches on what suits ARC's drawn frames:
    finding the lattice, the bars and lost lives.

    `reset` says what RESET does. With "none" there is no RESET, so a loss ends the episode. With
    "level" it restarts the level. With "level_or_game" it restarts the whole game instead if the
    level has had no action, and is refused then.

    `metric_range` is the least and the greatest score. None stands for a bound that is not known.
    """

    actions: tuple[str, ...]
    positional: tuple[str, ...] = ()
    symbols: tuple[Symbol, ...] = ()
    cell: tuple[int, int] = (1, 1)
    reset: Literal["none", "level", "level_or_game"] = "none"
    metric: Metric = "success"
    metric_range: tuple[float | None, float | None] | None = None
    prompt: str = ""
    pixels: bool = False

    def __post_init__(self) -> None:
        for name in ("actions", "positional", "symbols", "cell"):
            object.__setattr__(self, name, tuple(getattr(self, name)))
        if self.metric not in _USUAL_RANGES:
            raise ValueError(f"the metric is one of {', '.join(_USUAL_RANGES)}")
        if not 1 <= len(self.actions) <= MOST_ACTIONS:
            raise ValueError(f"a world has 1 to {MOST_ACTIONS} actions")
        taken = ["reset"]
        for name in self.actions:
            if not name.isidentifier() or name.casefold() in taken:
                raise ValueError(f"an action needs a name of its own, as one word: not {name!r}")
            taken.append(name.casefold())
        if unknown := set(self.positional) - set(self.actions):
            raise ValueError(f"positional names {min(unknown)!r}, which is not an action")
        if not len({symbol.glyph for symbol in self.symbols}) == len(self.symbols) <= MOST_SYMBOLS:
            raise ValueError(f"a world has up to {MOST_SYMBOLS} symbols, each with its own glyph")
        if not self.bounds[0] < self.bounds[1] or min(self.cell) < 1:
            raise ValueError("metric_range must rise, and a cell must hold at least one symbol")

    @property
    def bounds(self) -> tuple[float, float]:
        """The range of the metric, which is infinite where it is not known."""
        least, most = self.metric_range or _USUAL_RANGES[self.metric]
        return -math.inf if least is None else least, math.inf if most is None else most

    @property
    def ids(self) -> tuple[int, ...]:
        return tuple(range(1, len(self.actions) + 1))

    @property
    def positional_ids(self) -> tuple[int, ...]:
        return tuple(self.actions.index(name) + 1 for name in self.positional)

    @property
    def glyphs(self) -> str:
        return "".join(symbol.glyph for symbol in self.symbols)

    def name_of(self, action_id: int) -> str:
        names = ("RESET", *self.actions)
        return names[action_id] if RESET_ID <= action_id < len(names) else str(action_id)

    def written(self, action: Action) -> str:
        """An action as people and players read it. A name that only repeats its id is left out."""
        if self.actions[0] == "ACTION1":
            return str(action)
        name = self.name_of(action.id)
        return name if action.x is None else f"{name}:{action.x},{action.y}"

    def read(self, text: str) -> Action:
        """Read an action that is written by its name or its id, with ":x,y" for a position."""
        name, colon, position = text.replace(" ", "").partition(":")
        names = [known.casefold() for known in ("RESET", *self.actions)]
        number = str(names.index(name.casefold())) if name.casefold() in names else name
        try:
            if (action := parse_action(f"{number}{colon}{position}")).id < len(names):
                return action
        except ValueError:
            pass
        raise ValueError(f"{text[:40]!r} is not an action: write {self._forms()}")

    def _forms(self) -> str:
        forms = [
            f'"{self.written(Action(number))}{":x,y" * (number in self.positional_ids)}"'
            for number in self.ids
        ]
        forms[_MOST_FORMS:] = ["…"] * (len(forms) > _MOST_FORMS)
        return ", ".join(
            [*forms, *[f'or "{self.written(RESET)}" to reset'] * (self.reset != "none")]
        )


def split_seed(name: str) -> tuple[str, int | None]:
    """`maze-v1.seed2` names the game `maze-v1`, as it is played with the seed 2."""
    found = _SEEDED.fullmatch(name)
    return (found[1], int(found[2])) if found else (name, None)


_HEX = "0123456789abcdef"
_ARC_COLOURS = (
    *(("#FFFFFF", "white"), ("#CCCCCC", "light grey"), ("#999999", "grey")),
    *(("#666666", "dark grey"), ("#333333", "darkest grey"), ("#000000", "black")),
    *(("#E53AA3", "magenta"), ("#FF7BCC", "pink"), ("#F93C31", "red"), ("#1E93FF", "blue")),
    *(("#88D8F1", "light blue"), ("#FFDC00", "yellow"), ("#FF851B", "orange")),
    *(("#921231", "maroon"), ("#4FCC30", "green"), ("#A356D6", "purple")),
)
# A game that does not describe its world is one of ARC-AGI-3, as is every game of formats 1 and 2.
ARC = World(
    actions=tuple(f"ACTION{number}" for number in range(1, 8)),
    positional=("ACTION6",),
    symbols=tuple(Symbol(glyph, *shown) for glyph, shown in zip(_HEX, _ARC_COLOURS, strict=True)),
    reset="level_or_game",
    metric="rhae",
    prompt=(
        "The grid is 64×64, in 16 colours, and there are several levels. Actions: 1-4 are often "
        "up, down, left, right; 5 often interacts; 6 is a click; 7 is often undo. In grids a pixel "
        "is one hex digit (a=10 … f=15). Colours: 0 white, 1-4 greys from light to dark, 5 black, "
        "6 magenta, 7 pink, 8 red, 9 blue, 10 light blue, 11 yellow, 12 orange, 13 maroon, "
        "14 green, 15 purple. One action may give several animation frames; the last is the one "
        "that counts."
    ),
    pixels=True,
)
