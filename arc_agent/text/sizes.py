"""How much a reply may hold, in full and in the small form that a short context needs."""

from dataclasses import dataclass

from arc_agent.text.paging import MAX_CHARACTERS
from events.episode import Episode


@dataclass(frozen=True)
class Sizes:
    """`steps`, `recent_steps`, `changes` and `notices` are counts, and the rest are characters.

    `step_text` is for all the steps of a commit, `picture` for crops or an animation that nobody
    asked for, and `page` for what inspect and read_history give at once.
    """

    steps: int
    recent_steps: int
    changes: int
    notices: int
    step_text: int
    picture: int
    message: int
    page: int


FULL = Sizes(
    steps=80,
    recent_steps=8,
    changes=10,
    notices=12,
    step_text=6000,
    picture=MAX_CHARACTERS,
    message=1000,
    page=MAX_CHARACTERS,
)
SMALL = Sizes(
    steps=10,
    recent_steps=3,
    changes=3,
    notices=2,
    step_text=300,
    picture=200,
    message=300,
    page=1500,
)


def sizes_of(episode: Episode) -> Sizes:
    return SMALL if episode.policy.small else FULL
