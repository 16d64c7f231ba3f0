"""A reply does not grow with the history. benchmarks/late_replies.py also times it."""

import asyncio
import re

from arc_agent.history_index import HistoryIndex
from arc_agent.text.sizes import SMALL
from events.values import Policy
from tests.kit import many_rooms


def test_every_room_is_one_scene_however_often_it_is_entered():
    rooms, side = many_rooms.ROOMS, many_rooms.SIDE
    steps = [many_rooms.step(n) for n in range(0, 2 * rooms * side, side // 2)]
    index = HistoryIndex().of(steps[:100]).of(steps)
    assert [scene.visits for scene in index.scenes] == [2] * rooms


def test_replies_keep_their_size_and_their_pointers_lead_on_without_a_gap():
    async def replies():
        context = many_rooms.context_at_start()
        sizes = [await many_rooms.measured(context, steps) for steps in (480, 1120)]
        earlier = int(re.search(r"last=(\d+)", sizes[1]["a reward"][0])[1])
        more = await many_rooms.history(reward=1, last=earlier)(context)
        context.episode.policy = Policy(gate="open", world_model=False, small=True)
        return *sizes, more, await many_rooms.measured(context, 1120)

    early, late, more, small = asyncio.run(replies())
    for name in ("a commit of 20", "the briefing", "history from 1", "a reward"):
        assert len(late[name][0]) < 1.1 * len(early[name][0])
    assert late["scenes"][0].startswith("[earlier ones: last=160]\nscene 12: ")
    assert late["history from 1"][0].endswith("]") and "[go on with" in late["history from 1"][0]
    found = re.findall(r"^#(\d+)", f"{more}\n{late['a reward'][0]}", re.MULTILINE)
    assert list(map(int, found)) == list(range(1109 - 39 * 16, 1110, 16))
    assert max(len(text) for text, _ in small.values()) <= SMALL.page
