"""A player that writes a bundled game's exact program, and plays the plans that it gives."""

from events.values import Call
from tests.kit.worlds import exact_model

PROGRAMMER = "plugin:tests.kit.programmer:Programmer"


class Programmer:
    """It plays a few actions a turn, so that a run lasts long enough to be disturbed."""

    def deliberate(self, episode):
        queue, searches = episode.queue, episode.searches
        if episode.source is None:
            game = episode.stream.partition("-")[0]
            return Call(tool="write_code", arguments={"source": exact_model(game)})
        latest = searches[-1] if searches else None
        if latest and latest.step == episode.steps and not latest.offered:
            return Call(tool="commit_actions", arguments={"plan": latest.plan_id, "first": 2})
        if queue and queue.rest:
            return Call(tool="commit_actions", arguments={"plan": "rest", "first": 2})
        return Call(tool="run_bfs", arguments={"seconds": 300})
