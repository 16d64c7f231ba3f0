"""Stand-ins for the frozensets of a state, which record how much of them a world model reads."""

import operator
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any

from worldmodel.search.tuned.reads import Cells, Reads
from worldmodel.search.tuned.space import Full


class Traced:
    """It is no subclass of frozenset, as built-in code would then read it unseen.

    Whatever is not defined here reads the whole set, so a new use is slow and never wrong.
    """

    __slots__ = ("value",)
    value: Cells
    __class__ = frozenset  # type: ignore[assignment]

    def look(self, cells: Cells) -> Cells:
        """Return those of the cells that are in the set."""
        raise NotImplementedError

    def whole(self) -> Cells:
        raise NotImplementedError

    def edited(self, change: Callable[[Any, Any], Any], other: Any) -> Any:
        return change(self.whole(), other)

    def __contains__(self, cell: Hashable) -> bool:
        return bool(self.look(frozenset((cell,))))

    def __and__(self, other: Any) -> Any:
        return self.look(other if type(other) is frozenset else frozenset(other))

    def __rand__(self, other: Any) -> Any:
        return self.look(other) if type(other) is frozenset else other & self.look(frozenset(other))

    def __rsub__(self, other: Any) -> Any:
        return other - self.look(frozenset(other))

    def isdisjoint(self, other: Iterable[Hashable]) -> bool:
        return not self & other

    def __ge__(self, other: Iterable[Hashable]) -> bool:
        return all(map(self.__contains__, other))

    def __le__(self, other: Iterable[Hashable]) -> bool:
        return len(self & other) == len(self)

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, set | frozenset) and self >= other and len(self) == len(other)

    def __or__(self, other: Any) -> Any:
        return self.edited(operator.or_, other)

    def __sub__(self, other: Any) -> Any:
        return self.edited(operator.sub, other)

    def __xor__(self, other: Any) -> Any:
        return self.edited(operator.xor, other)

    __ror__, __rxor__, issuperset, issubset = __or__, __xor__, __ge__, __le__

    def __len__(self) -> int:
        return len(self.whole())

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.whole())

    def __hash__(self) -> int:
        return hash(self.whole())

    def __repr__(self) -> str:
        return repr(self.whole())

    def __deepcopy__(self, memo: object) -> "Traced":
        return self

    def __getattr__(self, name: str) -> Any:
        return getattr(self.whole(), name)


class Piece(Traced):
    """A set that moves as one. Its word holds the number of the cells that it covers."""

    __slots__ = ("_reads", "_word", "known")

    def __init__(self, reads: Reads, word: int, value: Cells) -> None:
        self._reads, self._word, self.value, self.known = reads, word, value, False

    def look(self, cells: Cells) -> Cells:
        common = cells & self.value
        if not self.known:
            if cells is not self._reads.probed:
                self._reads.probe(cells)
            self.known = bool(common)
        return common

    def whole(self) -> Cells:
        if not self.known:
            self._reads.read(self._word)
            self.known = True
        return self.value


class Bits:
    """Gives each member of a set a bit as it is met. The first word holds the set's size."""

    def __init__(self, reads: Reads, first: int, room: int) -> None:
        self.reads, self.words = reads, range(first, first + 1 + (room + 15) // 16)
        self.places = [(word, shift, 1) for word in self.words[1:] for shift in range(16)]
        self._given: dict[Hashable, tuple[int, int, int]] = {}

    def place(self, member: Hashable) -> tuple[int, int, int]:
        if member not in self._given:
            if len(self._given) == len(self.places):
                raise Full
            self._given[member] = self.places[len(self._given)]
        return self._given[member]

    def pack(self, members: Cells, row: list[int]) -> None:
        row[self.words[0] : self.words[-1] + 1] = [len(members)] + [0] * (len(self.words) - 1)
        for word, shift, _ in map(self.place, members):
            row[word] |= 1 << shift

    def unpack(self, row: list[int]) -> Cells:
        return frozenset(k for k, (word, shift, _) in self._given.items() if row[word] >> shift & 1)


class Members(Traced):
    """A set whose members come and go one by one, such as boxes or a trail."""

    __slots__ = ("bits",)

    def __init__(self, bits: Bits, value: Cells) -> None:
        self.bits, self.value = bits, value

    def look(self, cells: Cells) -> Cells:
        for word, shift, _ in map(self.bits.place, cells):
            self.bits.reads.read(word, 1 << shift)
        return cells & self.value

    def whole(self) -> Cells:
        self.bits.reads.read_all(self.bits.words)
        return self.value

    def edited(self, change: Callable[[Any, Any], Any], other: Any) -> "Members":
        self.look(cells := frozenset(other))
        return Members(self.bits, change(self.value, cells))

    def __len__(self) -> int:
        self.bits.reads.read(self.bits.words[0])
        return len(self.value)
