"""The views for a short context."""

from dataclasses import replace

import numpy as np

from arc_agent.text.present import frame
from events.episode import Episode
from events.folds.commits import Queue
from events.types import ActionsCommitted, StepJudged
from events.values import Policy
from tests.episodes.told import briefing, reply
from tests.kit.worlds import MAZE, history, played
from tests.views.rooms import WORLD
from worldmodel.perception import show

SMALL = Policy(small=True)


def test_a_board_stands_in_for_the_frame_and_long_notes_are_cut():
    episode = Episode("any", timeline=played("push", "44"), policy=SMALL, models=["any"])
    episode.notes = "a line\n" * 5000
    text = briefing(episode).text
    assert "4  AACCDECAA" in text and show(episode.grid_at(2)) not in text
    assert "more characters: inspect notes]" in text and len(text) < 4000
    assert "print 1,500 characters" in text


def test_a_large_frame_is_thinned_and_says_so():
    cells = np.random.default_rng(0).integers(4, size=(16, 16))
    timeline = history(("4", cells.repeat(3, 0).repeat(4, 1)))
    episode = Episode("any", timeline=timeline, policy=SMALL, world=replace(WORLD, cell=(4, 3)))
    head, *rows = frame(episode).splitlines()
    assert head.startswith("The frame, 64×48, at x = 0, 4, 8")
    assert [row.split() for row in rows] == [
        [str(3 * y), "".join(WORLD.glyphs[k] for k in row)] for y, row in enumerate(cells)
    ]


def test_a_new_level_takes_a_fraction_of_its_full_room():
    episode, last = Episode("any", timeline=played("maze", MAZE[0])), len(MAZE[0])
    episode.verdicts, episode.level_began_at_step = {last: StepJudged(step=last)}, last
    queue = Queue(ActionsCommitted(actions=(episode.now.action,)), last, used=1)
    full, small = (reply(replace(episode, policy=p), queue).text for p in (Policy(), SMALL))
    assert "cleared level 1" in small and "Board of" in small and len(small) < len(full) / 3
