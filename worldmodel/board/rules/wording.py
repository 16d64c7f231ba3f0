"""Questions, events and answers in words."""

from typing import Any

from worldmodel.board.facing import WAY_NAMES
from worldmodel.board.rules.mechanics import Question

# In these, {0} and {1} are the subject's first two characters.
_QUESTIONS = {
    "avatar": "which thing the actions move",
    "key": "what action {all} does",
    "click": "what a click on {all} does",
    "aim": "what a click {all} with the avatar does",
    "use": "what an action does to the letter ahead ({all})",
    "meet": "what happens when {0} meets {1}",
    "stride": "how far the avatar steps",
    "whole": "whether joined cells of {all} move as one",
    "pull": "whether {all} follows the avatar",
    "carry": "whether the avatar goes on from {all}",
    "leave": "what {all} becomes when it is left",
    "look": "how {0} looks after this step",
    "face": "where the avatar faces after this step ({all})",
    "reach": "whether a click on a letter changes the cell so far away ({all})",
    "flip": "what a click turns {all} into",
}
_EVENTS = {
    "step": "an action is played",
    "move": "the avatar moves",
    "push": "something is pushed",
    "bump": "the avatar is blocked",
}
_EVENTS_WITH_SUBJECTS = {
    "key": "action {all} is played",
    "click": "{all} is clicked",
    "use": "an action is used on the letter ahead ({all})",
    "meet": "{0} meets {1}",
    "bump": "{0} is blocked by {1}",
    "leave": "{all} is left",
}
_ANSWERS = {"same": "no change", "": "the floor", "odd": "something that no rule here can say"}


def asking(question: Question) -> str:
    topic, subject = question
    if topic in _QUESTIONS:
        return _filled(_QUESTIONS[topic], subject)
    what = "what else changes" if subject == "any" else f"what becomes of {subject}"
    return f"{what} when {happening(topic)}"


def happening(event: str) -> str:
    kind, _, subject = event.partition(" ")
    return _EVENTS.get(event) or _filled(_EVENTS_WITH_SUBJECTS[kind], subject)


def saying(answer: Any) -> str:
    if isinstance(answer, tuple):
        return WAY_NAMES.get(answer) or " ".join(map(str, answer))  # type: ignore[call-overload]
    return _ANSWERS.get(answer, str(answer))


def _filled(template: str, subject: Any) -> str:
    names = ["the edge" if letter == " " else letter for letter in str(subject)]
    return template.format(*names, all=names[0] if len(names) == 1 else subject)
