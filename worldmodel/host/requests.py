"""What a search or a preview is asked to do."""

from dataclasses import dataclass
from typing import Literal

from worldmodel.search.planning import Method

MOST_WORKERS = 16


@dataclass(frozen=True)
class SearchRequest:
    """Without `workers`, the search takes the cores that no other search is using.

    With `resume`, it goes on with the sandbox's last search, if that asked the same and is kept.
    Its plan begins with the actions `after`, passes the `subgoals` in order, and from the end of
    `after` on changes only the `movable` letters or parts of the state, if any are named.
    """

    operation: Literal["search", "experiment"] = "search"
    seconds: float = 30
    max_edges: int | None = None
    goal: str | None = None
    heuristic: str | None = None
    use_heuristic: bool = True
    method: Method = "auto"
    workers: int | None = None
    resume: bool = False
    subgoals: tuple[str, ...] = ()
    movable: tuple[str, ...] = ()
    after: tuple[str, ...] = ()


@dataclass(frozen=True)
class PreviewRequest:
    """Play a plan in the world model, to see how it ends.

    With `waste`, also find its idle moves, and shorten it within `max_edges` if that is given.
    A plan that is `traced` has its untested branches named.
    """

    plan: tuple[str, ...]
    seconds: float = 2
    waste: bool = False
    max_edges: int | None = None
    traced: bool = False
