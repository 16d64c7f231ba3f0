"""How games are averaged: first a seed's trials, then a game's seeds, and then the games."""

from collections.abc import Iterable
from statistics import fmean
from typing import Literal, Protocol

from scoring.grouping import grouped

Unit = Literal["game", "seed"]


class Seeded(Protocol):
    @property
    def game_id(self) -> str: ...

    @property
    def base_id(self) -> str: ...


def unit_of(rows: Iterable[Seeded]) -> Unit:
    """What an interval is taken over.

    The seeds of a game are alike, so among several games they count as one. The seeds of a lone
    game are its sample, and the interval then speaks of that game only.
    """
    bases = {row.game_id: row.base_id for row in rows}
    return "seed" if len(bases) > len(set(bases.values())) == 1 else "game"


def means_by_key(values: Iterable[tuple[str, float | None]]) -> dict[str, float]:
    """In the order of the keys. A value that is missing is left out."""
    known = sorted((key, value) for key, value in values if value is not None)
    groups = grouped(known, lambda item: item[0])
    return {key: fmean(value for _, value in group) for key, group in groups.items()}


def sample_of(by_id: dict[str, float], rows: Iterable[Seeded], unit: Unit = "game") -> list[float]:
    """A value for each unit, from a value for each game and seed."""
    keys = {row.game_id: row.base_id if unit == "game" else row.game_id for row in rows}
    return [*means_by_key((keys[game_id], value) for game_id, value in by_id.items()).values()]
