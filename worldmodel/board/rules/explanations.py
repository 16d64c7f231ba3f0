"""Fits simple explanations to a question that has had more than one answer."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import permutations
from math import log2
from typing import Any, NamedTuple

from worldmodel.board.rules.wording import happening, saying

_LONGEST_PERIOD = _LONGEST_TIMER = 8
# An attempt counts only so many kinds of event, the first to happen.
_MOST_COUNTED = 100
_MOST_LISTED, _MOST_EVENTS, _MODE_EVENTS = 12, 24, 8
# An explanation that takes this many more bits than the simplest is not listed.
_SLACK = 4.0
# Nor is one that takes this many more than a plain list of the answers: it fits by luck.
_BENEFIT = 2.0
_FACTS = {
    "way": "the way of the move",
    "letter": "the letter that the thing shows",
    "floor": "the floor under the thing",
    "way and floor": "the way of the move and the floor under the thing",
    "facing ahead": "the way of the move and the facing of what is met",
    "near": "whether the avatar is within two cells",
    "level": "the level",
}
FACTS = tuple(_FACTS)


class Past(NamedTuple):
    """The steps of an attempt so far: in how many each event happened, and in which one last."""

    counts: Mapping[str, int] = {}
    last: Mapping[str, int] = {}

    def then(self, events: Sequence[str]) -> "Past":
        now = self.counts.get("step", 0) + 1
        if len(self.counts) >= _MOST_COUNTED:
            events = [event for event in events if event in self.counts]
        counts = {event: self.counts.get(event, 0) + 1 for event in events}
        return Past({**self.counts, **counts}, {**self.last, **dict.fromkeys(events, now)})

    def value(self, kind: str, event: str, n: Any) -> int:
        """What a board's counter holds after these steps."""
        count, last = self.counts.get(event, 0), self.last.get(event, 0)
        if kind == "mode":
            return int(last > 0 and last >= self.last.get(n, 0))
        if kind in ("timer", "delay"):
            return int(max(n - (self.counts["step"] - last), 0)) if last else 0
        return int(count % n if kind == "modulo" else min(count, n))


class Finding(NamedTuple):
    """The `answers` that one step allows to a question, the likeliest first, and its setting."""

    step: int
    answers: tuple[Any, ...]
    facts: Mapping[str, Any]
    letters: frozenset[str]
    first_letters: frozenset[str]
    past: Past


@dataclass(frozen=True)
class Explanation:
    """An outcome depends on a hidden counter, or on something that the board shows.

    The hidden kinds are "modulo", "threshold", "timer" and "delay", with a number `n`, and "mode",
    which the event `n` ends. A timer acts while it runs, and a delay as it runs out.
    The others are "has", with a letter as its `event`, and "fact".
    """

    kind: str
    event: str
    n: int | str = 0
    outcomes: Mapping[Any, Any] = field(default_factory=dict, compare=False)

    @property
    def hidden(self) -> bool:
        return self.kind not in ("has", "fact")

    @property
    def name(self) -> str:
        """For a hidden one, this is the name of its counter among a board's values."""
        if self.hidden:
            return f"{self.event}, {self.kind} {self.n}"
        return self.event if self.kind == "fact" else f"has {self.event}"

    def value(self, finding: Finding) -> Any:
        if self.kind == "fact":
            return finding.facts[self.event]
        if self.kind == "has":
            return self.event in finding.letters
        value = finding.past.value(self.kind, self.event, self.n)
        if self.kind == "modulo":
            return value
        if self.kind == "delay":
            return value == 1
        return value == self.n if self.kind == "threshold" else value > 0

    def __str__(self) -> str:
        outcomes = sorted(f"{_value(v)}: {saying(answer)}" for v, answer in self.outcomes.items())
        return f"It depends on {self._cause()} ({'; '.join(outcomes)})."

    def _cause(self) -> str:
        if not self.hidden:
            return _FACTS.get(self.event) or f"whether {self.event} is on the board"
        event = happening(self.event)
        if self.kind == "mode":
            end = f" and ends when {happening(str(self.n))}" if self.n else ""
            return f"a mode that begins when {event}{end}"
        return {
            "modulo": f"the count of earlier steps on which {event}, modulo {self.n}",
            "threshold": f"whether there were {self.n} or more earlier steps on which {event}",
            "timer": f"a timer that runs for {self.n} steps after {event}",
            "delay": f"a timer that runs out {self.n} steps after {event}",
        }[self.kind]


def fitting(findings: Sequence[Finding], own: str) -> list[Explanation]:
    """The simplest explanations of the findings. `own` is the event that raises the question."""
    scored = []
    for bits, rival in _rivals(findings, own):
        if outcomes := _outcomes(rival.value, findings):
            fitted = Explanation(rival.kind, rival.event, rival.n, outcomes)
            scored.append((bits + _table_bits(fitted), fitted))
    scored.sort(key=lambda pair: pair[0])
    most = min(scored[0][0] + _SLACK, _listing_bits(findings) + _BENEFIT) if scored else 0
    return [fitted for bits, fitted in scored[:_MOST_LISTED] if bits <= most]


def _listing_bits(findings: Sequence[Finding]) -> float:
    """What it takes to list the answers, with no explanation."""
    counts = Counter(finding.answers[0] for finding in findings)
    return sum(n * log2(len(findings) / n) for n in counts.values())


def _outcomes(value_of: Callable[[Finding], Any], findings: Sequence[Finding]) -> dict[Any, Any]:
    """The answer for each value. It is empty if some value has no one answer."""
    allowed: dict[Any, tuple[Any, ...]] = {}
    for finding in findings:
        value = value_of(finding)
        left = allowed.setdefault(value, finding.answers)
        if left != finding.answers:
            allowed[value] = left = tuple(answer for answer in left if answer in finding.answers)
            if not left:
                return {}
    return {value: answers[0] for value, answers in allowed.items()}


def _table_bits(explanation: Explanation) -> float:
    answers = list(explanation.outcomes.values())
    exceptions = len(answers) - max(map(answers.count, answers))
    if explanation.kind == "modulo":
        return exceptions * log2(int(explanation.n))
    return exceptions * 0.5


def _rivals(findings: Sequence[Finding], own: str) -> Iterator[tuple[float, Explanation]]:
    """Each with the bits that it takes to name it."""
    for name in findings[0].facts:
        yield {"level": 4, "way and floor": 3}.get(name, 0), Explanation("fact", name)
    shown = [finding.letters for finding in findings]
    for letter in sorted(frozenset.union(*shown) - frozenset.intersection(*shown)):
        yield 3, Explanation("has", letter)
    totals: dict[str, int] = {}
    for finding in findings:
        for event, count in finding.past.counts.items():
            totals[event] = max(count, totals.get(event, 0))
    usual = [event for event in dict.fromkeys([own, "step", "move"]) if event in totals]
    rare = sorted(totals.keys() - usual, key=lambda e: (e[:4] == "key ", totals[e], e))
    for event in (usual + rare)[:_MOST_EVENTS]:
        bits = 0 if event == own else 1 if event in usual else 4 if event[:4] == "key " else 3
        for n in range(2, min(totals[event] + 1, _LONGEST_PERIOD) + 1):
            yield bits + 0.5, Explanation("modulo", event, n)
        counts = {finding.past.counts.get(event, 0) for finding in findings}
        for n in sorted((counts | {count + 1 for count in counts}) - {0}):
            yield bits + 1 + log2(n), Explanation("threshold", event, n)
        for n in range(1, _LONGEST_TIMER + 1) if event != "step" else ():
            yield bits + 3 + log2(n), Explanation("timer", event, n)
            if n > 1 and event != "move":
                yield bits + 1.5 + log2(n), Explanation("delay", event, n)
    for begins, ends in permutations(rare[:_MODE_EVENTS], 2):
        yield 7, Explanation("mode", begins, ends)


def _value(value: Any) -> str:
    return ("no", "yes")[value] if isinstance(value, bool) else saying(value)
