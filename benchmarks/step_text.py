"""How much text the agent gets for a step, at worst: when it commits one action at a time.

python -m benchmarks.step_text RECORDING...
"""

import sys
from pathlib import Path

from arc_agent.history_index import HistoryIndex
from arc_agent.tools.commit_result import board_since, commit_result
from arc_agent.watcher import Watcher
from arc_schema.formats.recordings import read_recording
from events.episode import Episode
from events.folds.commits import Queue
from events.types import ActionsCommitted, StepJudged
from events.values import Policy

HEX_GRID = 64 * 65


def replies(game_id, timeline, small=False):
    episode = Episode(game_id, timeline=timeline[:1], policy=Policy(small=small))
    watcher, index = Watcher(episode.timeline), HistoryIndex()
    for step in timeline[1:]:
        if step.level != episode.level:
            episode.level_began_at_step = step.step
        episode.timeline.append(step)
        episode.verdicts[step.step] = StepJudged(step=step.step)
        queue = Queue(ActionsCommitted(actions=(step.action,)), step.step, used=1)
        readings = watcher.steps([step.step - 1, step.step])
        board = watcher.board(step.step, board_since(episode, queue))
        yield commit_result(episode, queue, readings, board, None, index).text


def reply_sizes(file):
    (play,) = read_recording(file)
    return map(len, replies(play.game_id, play.timeline))


if __name__ == "__main__":
    sizes = [size for name in sys.argv[1:] for size in reply_sizes(Path(name))]
    mean = sum(sizes) / len(sizes)
    print(f"{len(sizes):,} steps: {mean:.0f} characters each, {mean / HEX_GRID:.1%} of a hex grid")
