"""The revisions of a file, each line by line against an earlier one."""

from bisect import bisect_left
from difflib import SequenceMatcher

from arc_schema.viewer.overview import Document

# " " kept, "+" added or "-" removed; the line's number in the new file; its text.
Line = tuple[str, int | None, str]


class Revisions:
    def __init__(self) -> None:
        self.steps: list[int] = []
        self._texts: list[str] = []

    def add(self, step: int, text: str) -> int:
        self.steps.append(step)
        self._texts.append(text)
        return len(self.steps) - 1

    def document(self, index: int) -> Document:
        """It is set against the revision that played its step, so a repair is shown whole.

        Where none had been written by then, it is set against the one before.
        """
        since = (bisect_left(self.steps, self.steps[index]) or index) - 1
        before = self._texts[since] if index else ""
        return {"since": since, "lines": compare(before, self._texts[index])}


def compare(before: str, after: str) -> list[Line]:
    old, new = _lines(before), _lines(after)
    lines: list[Line] = []
    for change, old_from, old_to, new_from, new_to in SequenceMatcher(a=old, b=new).get_opcodes():
        if change != "equal":
            lines += [("-", None, text) for text in old[old_from:old_to]]
        sign = " " if change == "equal" else "+"
        lines += [(sign, index + 1, new[index]) for index in range(new_from, new_to)]
    return lines


def _lines(text: str) -> list[str]:
    # Not splitlines(), which also breaks at characters that Python's line numbers do not count.
    return text.removesuffix("\n").split("\n") if text else []
