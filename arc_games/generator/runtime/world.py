"""One level of a game, and the rules that are attached to it."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Literal, NamedTuple

Json = dict[str, Any]
State = tuple[int, ...]
# What a goal asks for on one level, such as the cells to cover.
Target = tuple[int, ...]
Area = tuple[int, int, int, int]
Role = Literal["piece", "item", "floor", "barrier", "arrow", "gap", "target", "button", "badge"]
CLICK = 6


class Kind(NamedTuple):
    """A kind of thing that a rule puts on a level. Its role decides how it is placed and drawn."""

    name: str
    role: Role
    fewest: int = 1
    most: int = 1
    # Things of a tinted kind are told apart by colour, and numbered from 0 in `Thing.value`.
    tinted: bool = False


class Thing(NamedTuple):
    """`place` is a cell or a gauge. `value` is a tint, a direction, or a second gauge."""

    number: int
    kind: str
    place: int
    value: int


class Face(NamedTuple):
    """How a thing looks at the moment. `changed` selects its second picture."""

    changed: bool = False
    tint: int | None = None
    turns: int = 0
    hidden: bool = False


class Picture(NamedTuple):
    """A sprite. Each row has one hex digit for each pixel, or a dot where it is transparent."""

    name: str
    x: int
    y: int
    layer: int
    rows: Sequence[str]


class Move(NamedTuple):
    """Something that a player can do. A click must fall in the area (x, y, width, height)."""

    action: int
    play: Callable[[], object]
    area: Callable[[], Area] | None = None


class Rule[W: "World"]:
    """The class attributes say how the rule combines with others; `attach` gives it effect."""

    # A game has one control and one goal, any styles, and several mechanics. Controls and styles
    # act on every level. A twist changes something that earlier levels taught.
    part: ClassVar[Literal["control", "style", "mechanic", "twist", "goal"]] = "mechanic"
    kinds: ClassVar[tuple[Kind, ...]] = ()
    # For each entry of `needs`, the game has a mechanic with that name, or one that `gives` it.
    needs: ClassVar[tuple[str, ...]] = ()
    gives: ClassVar[tuple[str, ...]] = ()
    # No two rules of a game take the same thing.
    takes: ClassVar[tuple[str, ...]] = ()
    # An obstacle only forbids, so it matters where the level would be shorter without it.
    obstacle: ClassVar[bool] = False
    # How often the rule is drawn, compared with others of its part.
    weight: ClassVar[int] = 1
    # A game draws one value for each of these, and the rule finds it in `self.chosen`.
    options: ClassVar[dict[str, tuple[int, ...]]] = {}

    def __init__(self, world: W, chosen: dict[str, int]) -> None:
        self.world, self.chosen = world, chosen

    @classmethod
    def name(cls) -> str:
        return cls.__name__.lower()

    def attach(self) -> None:
        """Add the rule's variables and hooks to the world."""

    def face(self, thing: Thing, face: Face) -> Face:
        return face

    def pictures(self) -> list[Picture]:
        """What the rule draws besides its things."""
        return []


class Goal[W: "World"](Rule[W]):
    """The target never changes how the world moves, so it can be chosen after exploring."""

    part = "goal"

    def met(self) -> list[Target]:
        """Every target that the present state would satisfy."""
        raise NotImplementedError

    def distance(self, target: Target) -> int:
        """How far the target looks to a player who ignores the rules."""
        raise NotImplementedError


Chosen = Sequence[tuple[type[Rule[Any]], dict[str, int]]]


class World:
    """Rules change `values` in place. `step` wraps that as a function of immutable states."""

    def __init__(self, rules: Chosen, level: Json, look: Json, without: str = "") -> None:
        self.level, self.look = level, look
        self.kinds = {kind.name: kind for rule, _ in rules for kind in rule.kinds}
        self.things = [Thing(number, *thing) for number, thing in enumerate(level["things"])]
        self.target: Target = tuple(level.get("target", ()))
        self.values: list[int] = []
        self.moves: list[Move] = []
        # A move keeps its name in a world that has fewer rules, though not its number.
        self.move_names: list[tuple[str, int]] = []
        self.after: list[Callable[[], object]] = []
        self.dead = False
        # While this is a list, it gathers the frames of an animation.
        self.film: list[list[Picture]] | None = None
        self._slots: dict[str, int] = {}
        self.prepare()
        present = {thing.kind for thing in self.things}
        self.rules = [
            rule(self, chosen)
            for rule, chosen in rules
            if rule.name() != without
            and (rule.part != "mechanic" or any(kind.name in present for kind in rule.kinds))
        ]
        # Twists go first, because the rules that they change ask about them.
        for rule in sorted(self.rules, key=lambda rule: rule.part != "twist"):
            rule.attach()
            self.move_names += [
                (rule.name(), n) for n in range(len(self.moves) - len(self.move_names))
            ]
        self.goal: Goal[Any] = next(rule for rule in self.rules if isinstance(rule, Goal))
        self.start: State = tuple(self.values)

    def prepare(self) -> None:
        """Set up what the rules attach to."""

    def own_pictures(self) -> list[Picture]:
        raise NotImplementedError

    def slot(self, name: str, start: int = 0) -> int:
        """Where the named variable is in `values`. The first call creates it."""
        if name not in self._slots:
            self._slots[name] = len(self.values)
            self.values.append(start)
        return self._slots[name]

    def assign(self, slot: int, value: int) -> None:
        self.values[slot] = value

    def cycle(self, slot: int, period: int, by: int = 1) -> None:
        self.values[slot] = (self.values[slot] + by) % period

    def set_bit(self, slot: int, bit: int) -> None:
        self.values[slot] |= 1 << bit

    def bit(self, slot: int, bit: int) -> bool:
        return bool(self.values[slot] >> bit & 1)

    def all(self, kind: str) -> list[Thing]:
        return [thing for thing in self.things if thing.kind == kind]

    def load(self, state: State) -> None:
        self.values[:] = state

    def step(self, state: State, move: int) -> State | None:
        """The next state, which stays loaded, or None if the move is fatal."""
        self.values[:] = state
        self.dead = False
        self.moves[move].play()
        for hook in self.after:
            if not self.dead:
                hook()
        return None if self.dead else tuple(self.values)

    def won(self) -> bool:
        return self.target in self.goal.met()

    def pictures(self) -> list[Picture]:
        return self.own_pictures() + [each for rule in self.rules for each in rule.pictures()]

    def face_of(self, thing: Thing) -> Face:
        kind = self.kinds[thing.kind]
        face = Face(
            tint=thing.value if kind.tinted else None,
            turns=thing.value if kind.role == "arrow" else 0,
        )
        for rule in self.rules:
            face = rule.face(thing, face)
        return face

    def rows(self, kind: str, face: Face) -> list[str]:
        """The look draws each kind with M for its main colour and S for its second."""
        drawn = self.look["kinds"][kind]
        main = drawn["main"] if face.tint is None else self.look["tints"][face.tint]
        rows = [
            row.replace("M", main).replace("S", drawn["second"])
            for row in drawn["changed" if face.changed else "plain"]
        ]
        for _ in range(face.turns % 4):
            rows = ["".join(column) for column in zip(*reversed(rows), strict=True)]
        return rows
