"""A play from another program's file, told in our events."""

from dataclasses import dataclass, field
from datetime import datetime

import orjson

from arc_schema.formats.recordings import RecordedPlay
from events import types as e
from events.values import GameInfo

UNKNOWN_MODEL = "imported"


@dataclass
class Transcript:
    """What happened between an episode's start and its end. A time is None where unrecorded."""

    game: GameInfo
    model: str = UNKNOWN_MODEL
    events: list[tuple[datetime | None, e.Event]] = field(default_factory=list)
    last_words: str = "the file ends here"


def transcribe(play: RecordedPlay) -> Transcript:
    transcript = Transcript(GameInfo(game_id=play.game_id))
    for step in play.timeline:
        time = play.times.get(step.step)
        if reasoning := play.reasoning.get(step.step):
            if not isinstance(reasoning, str):
                reasoning = orjson.dumps(reasoning, option=orjson.OPT_INDENT_2).decode()
            reply = e.ModelReplied(model=UNKNOWN_MODEL, output=(), reasoning=reasoning)
            transcript.events.append((time, reply))
        transcript.events.append((time, step))
    return transcript
