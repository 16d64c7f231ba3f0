"""Small logs of a made-up game, in which a blue block walks to the right."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from events import types as e
from events.actions import RESET, Action, parse_action
from events.backtests import Backtest, Check, Mismatch
from events.frames import encode_frames
from events.log import Log, LogWriter
from events.searches import Search
from events.values import Call, GameInfo, Policy, Usage

WALK = GameInfo(game_id="walk-v1", baselines=(4, 6))
STREAM = "walk-v1@1"
MARKUP = '<img src=x onerror="window.hacked=1"></script><script>window.hacked=1</script><b>bold</b>'
COOKIE = "affinity-cookie-value"


class OldCookies(e.CookiesChanged):
    """The event as formats 1 and 2 stored it."""

    cookies: dict[str, str]


FIRST_MODEL = "STRIDE = 4\n\n\n" + "".join(f"PAD_{n} = {n}\n" for n in range(10))
FIRST_MODEL += "\n\ndef step(state, action):\n    return state + STRIDE\n"
SECOND_MODEL = FIRST_MODEL.replace("state + STRIDE", "min(state + STRIDE, 8)  # a wall")
MISS_STEP, LAST_STEP = 3, 9


def grid(x: int) -> np.ndarray:
    cells = np.full((64, 64), 5, dtype=np.int8)
    cells[8:12, x : x + 4] = 9
    return cells


def frame(step, action="4", level=0, state="NOT_FINISHED", xs=(0,), win_levels=2):
    return e.FrameObserved(
        step=step,
        action=parse_action(action) if step else RESET,
        level=level,
        state=state,
        legal=(3, 4, 6),
        win_levels=win_levels,
        frames=encode_frames([grid(x) for x in xs]),
    )


def append(run: Path, stream: str, events: Iterable[e.Event]) -> Path:
    run.mkdir(parents=True, exist_ok=True)
    with LogWriter(run) as log:
        known = Counter(record.stream for record in log.read(stream=stream))[stream]
        now = datetime.now(UTC)
        log.append(
            [e.Record(stream, n, now, None, event) for n, event in enumerate(events, known + 1)]
        )
    return run


def damage(run: Path, position: int) -> Path:
    with closing(sqlite3.connect(run / "events.db")) as database:
        database.executescript(
            f"DROP TRIGGER no_update; UPDATE events SET body = '{{}}' WHERE position = {position}"
        )
    return run


def events_of(run: Path) -> list[tuple]:
    with Log(run) as log:
        return [(r.position, r.stream, r.version, r.time, r.cause, r.event) for r in log.read()]


def started(game: GameInfo = WALK, attempt: int = 1, model: str = "builtin") -> e.EpisodeStarted:
    return e.EpisodeStarted(game=game, attempt=attempt, model=model, policy=Policy())


def play(cleared: Sequence[int], spent: int = 0, win_levels: int = 2) -> list[e.FrameObserved]:
    """The steps of a play that clears each level in so many actions, then spends some more."""
    levels = [0]
    for level, actions in enumerate(cleared):
        levels += [level] * (actions - 1) + [level + 1]
    levels += [len(cleared)] * spent
    return [
        frame(
            n, "4", level, "WIN" if level == win_levels else "NOT_FINISHED", (n % 60,), win_levels
        )
        for n, level in enumerate(levels)
    ]


def write_play(
    run: Path, cleared, spent=0, game=WALK, attempt=1, model="builtin", detail=""
) -> Path:
    steps = play(cleared, spent, len(game.baselines) or 2)
    ending = e.EpisodeEnded.because("won" if steps[-1].state == "WIN" else "gave_up", detail)
    stream = e.stream_name(game.game_id, attempt)
    return append(run, stream, [started(game, attempt, model), *steps, ending])


def _tool(name: str, step: int, *effects: e.Event, answer: str | None = "Done.", **arguments):
    call_id = f"{name}-{step}"
    yield e.ToolCalled(call=Call(tool=name, arguments=arguments, id=call_id), seen_step=step)
    yield from effects
    if answer is not None:
        yield e.ToolAnswered(call_id=call_id, tool=name, text=answer)


def _judged(step: e.FrameObserved, stop=None, mismatch=None):
    yield step
    check = Check(checked=step.action != RESET, certified=mismatch is None, mismatch=mismatch)
    yield e.StepJudged(step=step.step, check=check, stop=stop)


def story() -> Iterable[e.Event]:
    """A model is written, refuted at step 3 and repaired. Then a click, a death, a RESET, a win."""
    yield started(model="anthropic:small")
    yield frame(0)
    yield e.ModelReplied(
        model="anthropic:small",
        output=({"type": "text", "text": MARKUP},),
        reasoning="The block probably walks right.",
        text=MARKUP,
        usage=Usage(input=1000, output=200),
        cost=0.25,
    )
    yield from _tool("write_notes", 0, e.NotesRevised(text=f"# Notes\n{MARKUP}"), text=MARKUP)
    tested = e.WorldModelBacktested(revision=1, step=0, report=Backtest(certified=True))
    code = e.CodeRevised(revision=1, source=FIRST_MODEL)
    yield from _tool("write_code", 0, code, tested, answer=MARKUP, source=FIRST_MODEL)
    plan = (Action(4),) * 5
    found = Search(outcome="found", plan=plan, shortest=True, states=12)
    yield from _tool(
        "run_bfs", 0, e.WorldModelSearched(revision=1, step=0, plan_id="p1", report=found)
    )
    commit = e.ActionsCommitted(actions=plan, plan_id="p1", searched=True)
    yield from _tool("commit_actions", 0, commit, answer=None, plan="p1", note="Walk to the edge.")
    yield from _judged(frame(1, xs=(1, 2, 3, 4)))
    yield from _judged(frame(2, xs=(8,)))
    predicted = grid(12)
    predicted[0] = -1
    mismatch = Mismatch(step=3, causes=("32 cells differ",), predicted=encode_frames(predicted))
    yield from _judged(frame(3, xs=(8,)), "miss", mismatch)
    yield e.ToolAnswered(call_id="commit_actions-0", tool="commit_actions", text="3 of 5 run.")
    yield e.ModelSwapped(model="anthropic:large", reason="escalation")
    report = Backtest(certified=True, checked=3, exact=3, claimed=1.0)
    tested = e.WorldModelBacktested(revision=2, step=3, report=report)
    code = e.CodeRevised(revision=2, source=SECOND_MODEL)
    yield from _tool("write_code", 3, code, tested, source=SECOND_MODEL)
    yield e.ActionsCommitted(actions=(Action(6, 25, 9),))
    yield from _judged(frame(4, "6:25,9", level=1, xs=(20,)), "level")
    yield e.ActionsCommitted(actions=(Action(3),))
    yield from _judged(frame(5, "3", level=1, state="GAME_OVER", xs=(16,)), "death")
    yield e.ActionsCommitted(actions=(RESET,))
    yield from _judged(frame(6, "0", level=1, xs=(20,)), "reset")
    yield e.ActionsCommitted(actions=(Action(4),) * 3)
    yield from _judged(frame(7, level=1, xs=(24,)))
    yield from _judged(frame(8, level=1, xs=(28,)))
    yield from _judged(frame(9, level=2, state="WIN", xs=(32,)), "level")
    yield e.EpisodeEnded.because("won")


def write_story(run: Path) -> Path:
    opening = e.RunStarted(config={"mode": "online"}, packages={}, games=(WALK,))
    append(run, e.RUN_STREAM, [opening, OldCookies(cookies={"AWSALB": COOKIE})])
    return append(run, STREAM, story())
