"""What all folds of one stream have in common."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from events.types import Record


@dataclass
class Fold:
    """`version` is that of the last event that was applied."""

    stream: str
    version: int = 0

    @classmethod
    def of(cls, stream: str, records: Iterable[Record]) -> Self:
        fold = cls(stream)
        for record in records:
            fold.apply(record)
        return fold

    def apply(self, record: Record) -> None:
        self.version = record.version
