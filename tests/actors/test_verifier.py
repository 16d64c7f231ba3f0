"""The Verifier's boards: it alone reads them, once, and it can lose them at any time."""

import asyncio
import json
import threading
from dataclasses import replace

from actors import messages as m
from actors.clients import SandboxClient
from actors.verifier import Verifier
from arc_agent.gate import Terms
from arc_agent.text import boards
from arc_agent.watcher import Watcher
from configs.schema import SandboxSettings
from events.actions import Action
from events.episode import Episode
from tests.kit.worlds import CORRIDOR, MAZE, all_actions, decoded, history, played
from tests.support.scripted import SCRIPTED, commit, write_calls
from worldmodel.board import BoardReader
from worldmodel.board.bars import Bars


def test_bars_are_followed_once_for_each_step_and_off_the_event_loop(play, monkeypatch):
    see, threads = Bars.see, []

    def counted(self, step):
        threads.append(threading.current_thread())
        see(self, step)

    monkeypatch.setattr(Bars, "see", counted)
    looks = ("read_history", {"first": 2}), ("inspect", {"view": "board"})
    write_calls(commit(*MAZE[0][:6]), *looks, commit(*MAZE[0][6:9]), *looks)
    episode = play(model=SCRIPTED, games=["maze"], world_model=False).find("maze")
    assert len(threads) == len(episode.timeline) == 10
    assert threading.main_thread() not in threads


def test_playback_asks_the_verifier_nothing(play, tmp_path, monkeypatch):
    recorded = tmp_path / "maze.json"
    recorded.write_text(json.dumps({"game_id": "maze-v1", "actions": [*MAZE[0][:4]]}))
    handle, asked = Verifier.handle, set()

    async def noted(self, message):
        asked.add(type(message))
        return await handle(self, message)

    monkeypatch.setattr(Verifier, "handle", noted)
    assert play(model=f"playback:{recorded}").find("maze").steps == 4
    assert asked <= {m.Release, m.Close}


def test_a_verifier_that_has_lost_an_episode_gives_the_same_verdict():
    timeline = history(("4", 1), ("4", 3))
    episode = Episode("any", timeline=timeline, source=CORRIDOR, revision=1, loaded=True)
    verifier = Verifier(SandboxSettings())
    client = SandboxClient(episode, verifier, None)

    async def judge_twice():
        first = await client.judge(Terms())
        await verifier.send(m.Release("any"))
        # This brings the steps back, and not yet the source.
        await client.read_steps([1])
        second = await client.judge(Terms())
        await verifier.send(m.Close())
        return first, second

    first, second = asyncio.run(judge_twice())
    assert first == second and first.stop == "miss"


def test_the_letters_that_changed_since_any_step_are_those_that_a_reader_saw():
    timeline, reader, seen = played("push", all_actions("push-v1")[:12]), BoardReader(), []
    for step in decoded(timeline):
        reader.see(step)
        seen.append(reader.reading)
    watcher = Watcher(timeline)
    changes = [watcher.board(12, since).changed_letters for since in range(1, 13)]
    assert changes == [boards.changed_letters(before, seen[-1]) for before in seen[:-1]]
    assert all(changes)


def test_an_old_board_is_read_from_a_saved_reader_and_not_from_the_start(monkeypatch):
    monkeypatch.setattr("arc_agent.watcher._SAVED_EVERY", 5)
    timeline = played("push", all_actions("push-v1")[:24])
    expected = [Watcher(timeline[: step + 1]).board(step, step // 2) for step in (0, 5, 14, 23)]
    watcher, see, seen = Watcher(timeline, learns=True), BoardReader.see, []
    watcher.bars()
    monkeypatch.setattr(BoardReader, "see", lambda *given: seen.append(see(*given)))
    assert [watcher.board(step, step // 2) for step in (0, 5, 14, 23)] == expected
    assert len(seen) == 1 + 1 + 5 + 4


def test_a_searched_plan_is_tested_again_after_a_step_that_the_rules_did_not_know():
    episode, verifier = Episode("any", timeline=played("maze", ["4"])), Verifier(SandboxSettings())
    client = SandboxClient(episode, verifier, None)
    terms = Terms(gate="learned", by_model=False, rest=(Action(4),))

    async def stops():
        goals = "state[4, 2] == 'C'", "state[5, 2] == 'C'"
        judged = [await client.judge(replace(terms, goal=goal)) for goal in goals]
        await verifier.send(m.Close())
        return [verdict.stop for verdict in judged]

    assert asyncio.run(stops()) == [None, "plan_fails"]
