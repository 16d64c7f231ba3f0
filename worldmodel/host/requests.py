"""What a search is asked to do."""

from dataclasses import dataclass
from typing import Literal

from worldmodel.search.planning import Method

MOST_WORKERS = 16


@dataclass(frozen=True)
class SearchRequest:
    """Without `workers`, the search takes the cores that no other search is using.

    With `resume`, it goes on with the sandbox's last search, if that asked the same and is kept.
    A preview plays `plan`. It shortens it within `max_edges`, if given, and may have it `traced`.
    """

    operation: Literal["search", "experiment", "preview"] = "search"
    seconds: float = 30
    max_edges: int | None = None
    goal: str | None = None
    heuristic: str | None = None
    use_heuristic: bool = True
    method: Method = "auto"
    workers: int | None = None
    resume: bool = False
    plan: tuple[str, ...] = ()
    traced: bool = False
