"""Chooses the next tool call: write the theory, search it, commit its plan, or else explore."""

from arc_agent.players.builtin.explorer import Explorer
from arc_agent.players.builtin.history import History
from arc_agent.players.builtin.theory.induction import Inducer
from arc_agent.players.builtin.theory.writing import model_source
from arc_agent.players.deliberators import GiveUp
from events.actions import RESET, Action
from events.episode import Episode
from events.types import WorldModelSearched
from events.values import Call

GIVE_UP_AFTER = 2000
"""Actions with no new level."""
THEORY_PATIENCE = 24
"""Actions after a level's start, or the last plan's end, in which a theory is still sought."""
SEARCH_EDGES = 60_000
PLANS_PER_REVISION = 3
EXPERIMENT = "state.untested and not is_dead(state)"


class Builtin:
    """A function of the episode and the seed: all that it keeps is a cache of the timeline."""

    def __init__(self, seed: int = 0) -> None:
        self._history = History()
        self._inducer = Inducer(self._history)
        self._explorer = Explorer(self._history, seed)
        self._written: tuple[int, str | None] = (0, None)

    def deliberate(self, episode: Episode) -> Call | GiveUp:
        for step in episode.timeline[self._history.length :]:
            self._explorer.observe(self._history.append(step), step.legal)
        if episode.steps - episode.level_began_at_step >= GIVE_UP_AFTER:
            return GiveUp(f"no new level in {GIVE_UP_AFTER:,} actions")
        if episode.game_over:
            return _commit(RESET, "the game is over")
        if call := self._follow_theory(episode):
            return call
        action = self._explorer.choose(_may_reset(episode))
        return _commit(action, "exploring")

    def _follow_theory(self, episode: Episode) -> Call | None:
        searches = [
            search
            for search in episode.searches_and_offers
            if search.step >= episode.level_began_at_step
            # The quick search of write_code has a smaller budget than this player's own.
            and not (search.offered and search.report.stopped)
        ]
        if not _theory_is_worth_seeking(episode, searches) or not (source := self._source(episode)):
            return None
        if source != episode.source:
            return Call(tool="write_code", arguments={"source": source})
        if not episode.certified:
            return None
        return _use_model(episode, [s for s in searches if s.revision == episode.revision])

    def _source(self, episode: Episode) -> str | None:
        if self._written[0] != self._history.length:
            theory = self._inducer.induce(episode.now.legal)
            self._written = (self._history.length, model_source(theory) if theory else None)
        return self._written[1]


def _theory_is_worth_seeking(episode: Episode, searches: list[WorldModelSearched]) -> bool:
    # A plan that was refused as fatal is simply sent again.
    errors = sum(answer.is_error for answer in episode.answers) - len(episode.fatal_plans)
    if not episode.policy.planner or errors > 0:
        return False
    plan_ends = (search.step + len(search.report.plan) for search in searches if search.plan_id)
    return episode.steps - max(plan_ends, default=episode.level_began_at_step) <= THEORY_PATIENCE


def _use_model(episode: Episode, searches: list[WorldModelSearched]) -> Call | None:
    """Plan to the goal, else to an experiment, else try both once from the level's start."""
    earlier = [search for search in searches if search.step < episode.steps]
    was_stuck = any(search.goal == EXPERIMENT and not search.report.plan for search in earlier)
    if was_stuck and not (episode.reset_would_wipe and earlier[-1].step == episode.steps - 1):
        return None
    if sum(bool(search.report.plan) for search in earlier) >= PLANS_PER_REVISION:
        return None
    latest = {search.goal: search for search in searches[len(earlier) :]}
    for goal in (None, EXPERIMENT):
        if goal not in latest:
            aim = {"goal": goal} if goal else {}
            return Call(tool="run_bfs", arguments={**aim, "max_edges": SEARCH_EDGES})
        if latest[goal].report.plan:
            return Call(tool="commit_actions", arguments={"plan": latest[goal].plan_id})
    if not _may_reset(episode):
        return None
    return _commit(RESET, "the model sees no way on from here")


def _may_reset(episode: Episode) -> bool:
    """A game that has restarted its own level refuses a RESET, though no frame says so."""
    return not episode.reset_would_wipe and episode.refusal is None


def _commit(action: Action, note: str) -> Call:
    return Call(tool="commit_actions", arguments={"actions": [str(action)], "note": note})
