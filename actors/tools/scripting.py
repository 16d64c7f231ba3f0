"""run_python."""

from actors.instruments import Instruments
from actors.tools.definitions import RunPython
from actors.tools.reply import Reply
from actors.tools.searching import stored
from arc_agent.text import searches
from arc_agent.text.code import code_error
from events.episode import Episode
from events.searches import Search

BY_SCRIPT = "script"


async def run_python(episode: Episode, instruments: Instruments, call: RunPython) -> Reply:
    result = await instruments.run_python(call.code)
    lines, events = [result.output.rstrip()], []
    for number, plan in enumerate(result.plans, 1):
        report = Search(
            outcome="found", plan=plan.actions, method=BY_SCRIPT, certified=episode.certified
        )
        events.append(stored(episode, report, number))
        lines.append(
            f"Plan {events[-1].plan_id}, {len(plan.actions)} actions: "
            f"{searches.written(plan.actions)}. In the model it {plan.forecast}."
        )
    lines += [code_error(result.error)] if result.error else []
    text = "\n".join(filter(None, lines)) or "The script printed nothing."
    return Reply(text, tuple(events), is_error=result.error is not None)
