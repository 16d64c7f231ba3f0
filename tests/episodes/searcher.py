"""A player with no program. It plays what a search finds, or else the nearest untried thing."""

from arc_agent.players.deliberators import GiveUp
from events.values import Call

SEARCHER = "plugin:tests.episodes.searcher:Searcher"


class Searcher:
    def deliberate(self, episode):
        found = episode.searches_at(episode.steps)
        if episode.game_over:
            return Call(tool="commit_actions", arguments={"actions": ["reset"]})
        if not any(not search.offered for search in found):
            # Until a level is won, it names the goal: the box on the mark.
            return Call(tool="run_bfs", arguments={} if episode.level else {"goal": "E on F"})
        plans = sorted((s for s in found if s.plan_id), key=lambda search: search.experiment)
        if not plans and episode.refusal_of(episode.world.read("reset")):
            return GiveUp("there is nothing to try")
        arguments = {"plan": plans[0].plan_id} if plans else {"actions": ["reset"]}
        return Call(tool="commit_actions", arguments=arguments)
