"""write_code, write_notes and run_backtest."""

from collections.abc import Sequence

from actors.instruments import Instruments
from actors.tools.definitions import MAX_TEXT, Edit, ToolError, WriteCode, WriteNotes
from actors.tools.reply import Reply
from arc_agent.text import backtests
from events.episode import Episode
from events.types import CodeRevised, NotesRevised, WorldModelBacktested


async def write_code(episode: Episode, instruments: Instruments, call: WriteCode) -> Reply:
    if call.source is None and not call.edits:
        raise ToolError("give source or edits")
    source = _patched(episode.source or "" if call.source is None else call.source, call.edits)
    revision, report = episode.revision + 1, await instruments.backtest(draft=source)
    return Reply(
        f"Revision {revision} saved. {backtests.backtest(episode, report, misses=2)}",
        effects=(
            CodeRevised(revision=revision, source=source),
            WorldModelBacktested(revision=revision, step=episode.steps, report=report),
        ),
        is_error=not report.loaded,
    )


async def run_backtest(episode: Episode, instruments: Instruments) -> Reply:
    if episode.source is None:
        raise ToolError("there is no world_model.py yet: use write_code")
    report = await instruments.backtest()
    event = WorldModelBacktested(revision=episode.revision, step=episode.steps, report=report)
    return Reply(backtests.backtest(episode, report), (event,), is_error=not report.loaded)


def write_notes(episode: Episode, call: WriteNotes) -> Reply:
    if call.text is None and not call.edits and not call.append:
        raise ToolError("give text, edits or append")
    text = episode.notes if call.text is None else call.text
    if call.append:
        text = f"{text.rstrip()}\n{call.append}".lstrip()
    text = _patched(text, call.edits)
    return Reply(f"Notes saved: {len(text):,} characters.", (NotesRevised(text=text),))


def _patched(text: str, edits: Sequence[Edit]) -> str:
    for number, edit in enumerate(edits, 1):
        if (count := text.count(edit.old)) != 1:
            raise ToolError(
                f"nothing was changed: `old` of edit {number} occurs {count} times, and must occur "
                "once. inspect shows the code and the notes"
            )
        text = text.replace(edit.old, edit.new)
    if len(text) > MAX_TEXT:
        raise ToolError(f"nothing was changed: the file would pass {MAX_TEXT:,} characters")
    return text
