"""Chooses between going on from here and starting the level again."""

from arc_agent.players.builtin.clock import Clock
from arc_agent.players.builtin.planning.memory import Memory
from arc_agent.players.builtin.planning.search import EXPERIMENT, Route, RouteFinder
from events.actions import RESET, RESET_ID
from events.episode import Episode

MOST_STEPS = 10_000
"""Of the rules, in one search. It falls as a level goes on, so a hopeless one costs little."""
_COMMITS_TO_QUARTER = 25
_STEPS_TO_READ_A_BAR = 4
_WANDERING = 30
"""Actions on a level, after which rules that still miss lead only to goals and first tries."""
_PATIENCE = 200
"""Actions on a level, after which the explorer has it to itself."""


def choose_plan(memory: Memory, clock: Clock, episode: Episode, may_reset: bool) -> Route | None:
    """There is no plan where the rules have been poor, or where they see nothing new to reach."""
    board, spent = memory.board, episode.steps - episode.level_began_at_step
    if board is None or not memory.is_credible or spent >= _PATIENCE:
        return None
    commits = episode.deliberations - episode.level_began_at_deliberation
    most_steps = int(MOST_STEPS / (1 + commits / _COMMITS_TO_QUARTER) ** 2)
    if not memory.has_news and episode.commit_sizes.get(episode.steps) == 1:
        # One step that taught nothing has hardly changed what the last search could find.
        most_steps //= 5
    legal, positional = episode.now.legal, episode.world.positional_ids
    keys = [key for key in legal if key != RESET_ID and key not in positional]
    # The explorer is better at finding what responds at all.
    clicks = positional[0] in legal if memory.guesser.follows_clicks else False
    if not clicks and not memory.rules.mechanics.avatar:
        return None
    left, full = clock.allowance
    best = RouteFinder(memory, board, keys, clicks, full).find(left, most_steps)
    if may_reset and best.worth < EXPERIMENT and (board.changes or left < full):
        start = board.start.set(**dict.fromkeys(memory.rules.mechanics.counters, 0))
        anew = RouteFinder(memory, start, keys, clicks, full).find(full, most_steps)
        anew = anew._replace(actions=(RESET,), length=anew.length + 1)
        if anew.worth > best.worth and anew.score > best.score:
            best = anew
    if best.worth < EXPERIMENT and spent >= _WANDERING and not memory.is_exact:
        return None
    if clock.is_unsettled and commits < _STEPS_TO_READ_A_BAR:
        best = best._replace(actions=best.actions[:_STEPS_TO_READ_A_BAR])
    return best if best.actions else None
