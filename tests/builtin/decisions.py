"""Checks that builtin decides from the log alone."""

from arc_agent.players.builtin.strategy import Builtin
from events import types as e
from events.episode import Episode
from events.log import Log


def records_of(folder, stream):
    with Log(folder) as log:
        return [record for record in log.read() if record.stream == stream]


def assert_fresh_instances_decide_as_logged(records, every):
    episode, compared = Episode(records[0].stream), 0
    for record in records:
        if isinstance(record.event, e.ToolCalled) and episode.call_count % every == 0:
            logged, fresh = record.event.call, Builtin(episode.game.world).deliberate(episode)
            assert (fresh.tool, fresh.arguments) == (logged.tool, logged.arguments)
            compared += 1
        episode.apply(record)
    assert compared >= 6
