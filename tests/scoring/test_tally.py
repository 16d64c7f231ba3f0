import random

import pytest

from events import types as e
from events.actions import Action
from events.backtests import Check, Mismatch
from events.log import Log
from events.run import read_run
from events.values import Call, Usage
from scoring.reading import TallyReader, read_for_scoring
from scoring.report import report
from scoring.tally import RunTally
from tests.formats import logs


def random_episode(rng):
    yield from (logs.started(), logs.frame(0))
    level = 0
    for step in range(1, 40):
        if rng.random() < 0.5:
            yield e.ModelReplied(model="m", output=(), usage=Usage(input=step), cost=0.25)
            yield e.ToolCalled(call=Call(tool="commit_actions"), seen_step=step)
            yield e.ActionsCommitted(actions=(Action(4),) * rng.randint(1, 2))
        level += rng.random() < 0.04
        frame = logs.frame(step, rng.choice("0444"), level)
        lost = e.FrameLost(**frame.model_dump(exclude={"kind", "frames"}), outcome="unknown")
        yield lost if rng.random() < 0.1 else frame
        mismatch = Mismatch(step=step, causes=("differs",)) if rng.random() < 0.2 else None
        check = Check(checked=rng.random() < 0.7, mismatch=mismatch)
        stop, probed = rng.choice([None, "unclaimed"]), rng.random() < 0.2
        yield e.StepJudged(step=step, check=check, stop=stop, probed=probed)


@pytest.mark.parametrize("seed", range(8))
def test_a_log_gives_one_report_however_it_is_read(tmp_path, seed):
    rng = random.Random(seed)
    events = [*random_episode(rng)]
    cut = rng.randrange(1, len(events))
    with TallyReader(logs.append(tmp_path, logs.STREAM, events[:cut])) as reader:
        reader.catch_up()
        logs.append(tmp_path, logs.STREAM, events[cut:])
        followed = report([reader.catch_up()])
    with Log(tmp_path) as log:
        assert followed == report([RunTally.fold(log.read())])
    run = read_run(tmp_path)
    assert followed == report([run])
    tally, episode = read_for_scoring(tmp_path).episodes[logs.STREAM], run.episodes[logs.STREAM]
    assert (tally.steps, len(tally.missed)) == (episode.steps, episode.mispredictions)
