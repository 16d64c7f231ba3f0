"""Keeps what each step of a live episode did to the bars, so that any step can be told again."""

import weakref
from dataclasses import dataclass

from arc_agent.readers import last_frame
from events.episode import Episode
from worldmodel.board.bars import Bar, Bars


@dataclass(frozen=True, slots=True)
class Tick:
    """A bar's spent units went from `before` to `after`."""

    bar: Bar
    before: int
    after: int


@dataclass(frozen=True, slots=True)
class BarStep:
    ticks: tuple[Tick, ...]
    life_lost: bool


# By the id of the episode. An entry goes when its episode does.
_histories: dict[int, tuple[Bars, list[BarStep]]] = {}


def bar_step(episode: Episode, number: int) -> BarStep:
    if id(episode) not in _histories:
        weakref.finalize(episode, _histories.pop, id(episode), None)
    bars, steps = _histories.setdefault(id(episode), (Bars(), []))
    for step in episode.timeline[len(steps) : number + 1]:
        spent = {bar: bar.spent for bar in bars.found}
        bars.see(last_frame(step))
        ticks = (Tick(bar, spent.get(bar, 0), bar.spent) for bar in bars.found if bar.trusted)
        steps.append(BarStep(tuple(t for t in ticks if t.before != t.after), bars.life_lost))
    return steps[number]
