"""The evidence on every question, and the tables that it supports."""

from collections.abc import Collection
from typing import Any

from worldmodel.board.cells import Cell
from worldmodel.board.rules.change import Change
from worldmodel.board.rules.evidence import ODD, Evidence
from worldmodel.board.rules.explanations import Finding
from worldmodel.board.rules.mechanics import Counters, Mechanics, Question, Tables

UNDO = "undo"
# The topics of the mechanics. Any other is an event, and its subjects are the letters it changes.
_TOPICS = (
    *("key", "click", "aim", "meet", "whole", "stride", "carry"),
    *("leave", "look", "face", "use", "reach", "flip"),
)
# A topic that has only ever had this answer is left out of the tables, and is not asked.
_USUAL = {"stride": "one cell", "carry": "stop", "look": "same", "face": "same"}
_CLICKS_TO_AIM, _WELL_KNOWN = 3, 4
# A game that contradicts the rules on a greater share of its steps is not of their kind, and only
# well known answers are used on it.
_MISFIT = 0.1
# A letter that came by itself is watched for this long before it is believed to stay.
_STEPS_AT_REST = 3


class Knowledge:
    def __init__(self, avatar: str = "") -> None:
        # All the letters that the avatar has shown. Questions name it by the first.
        self.avatar = avatar
        self.evidence: dict[Question, Evidence] = {}
        # How many steps had no account.
        self.failures = 0
        # The latest step, and how many steps contradicted a rule.
        self._step = self._contradicted_at = self._contradictions = 0
        self.met: set[str] = set()
        self.restless: set[str] = set()
        # The letters that were seen to go as soon as the avatar stood on them.
        self.taken: set[str] = set()
        # The subjects of each topic. An event has only the letters that it has ever changed.
        self.subjects: dict[str, dict[Any, Evidence]] = {k: {} for k in (*_TOPICS, "step")}
        self._trial_tables: tuple[Change, Tables] | None = None

    def add(self, question: Question, finding: Finding) -> None:
        topic, subject = question
        if (evidence := self.evidence.get(question)) is None:
            own = f"{topic} {subject}" if topic in _TOPICS else topic
            own = f"meet {self.avatar[:1]}{subject}" if topic == "carry" else own
            own = "move" if topic == "stride" else own
            evidence = self.evidence[question] = Evidence(own)
        missed, self._step = evidence.add(finding), finding.step
        if missed and self._contradicted_at != finding.step:
            self._contradicted_at, self._contradictions = finding.step, self._contradictions + 1
        restless = topic == "step" and subject in self.restless
        if restless and evidence.count == 1 and finding.answers == ("same",):
            evidence.owed = _STEPS_AT_REST
        if topic in _TOPICS or restless or finding.answers != ("same",):
            self.subjects.setdefault(topic, {})[subject] = evidence
        if topic == "meet":
            self.met.add(subject[1])
        if missed and topic == "key":
            # What has changed one key may have changed them all.
            for other in self.subjects[topic].values():
                other.owed = max(other.owed, 1)

    def note_restless(self, letters: Collection[str]) -> None:
        """These letters change by themselves, so events were wrongly blamed for their changes."""
        for letter in set(letters) - self.restless:
            self.restless.add(letter)
            for event, seen in self.subjects.items():
                if " " in event and letter in seen:
                    del seen[letter], self.evidence[Question(event, letter)]
                    self.evidence.pop(Question("step", letter), None)

    def is_shaky(self, question: Question) -> bool:
        seen = self.evidence.get(question)
        return seen is not None and (seen.count < _WELL_KNOWN or seen.allowed(ODD))

    @property
    def aims(self) -> bool:
        """Whether the avatar steps toward a click, whatever is clicked."""
        seen = self.subjects["aim"].values()
        return any(e.count >= _CLICKS_TO_AIM and e.entry() == "toward" for e in seen)

    def entry(self, question: Question) -> Any:
        if (evidence := self.evidence.get(question)) is None:
            return None
        if evidence.count < _WELL_KNOWN and self._contradictions > 3 + _MISFIT * self._step:
            return None
        left, entry = evidence.common, evidence.entry()
        if question.topic in ("key", "click", "whole"):
            if len(left) > 1 and not self._may_steer():
                left = tuple(answer for answer in left if answer[0] != "ahead")
            # A key that twice took a step back the same way, as no other key does, is that way.
            if evidence.count > 1 and self._keys().count(entry) == 1:
                left = tuple(answer for answer in left if answer != UNDO)
            return None if len(left) > 1 or entry == UNDO else entry
        if question.topic == "look" and entry == "same" and len(left) > 1 < len(self.avatar):
            # The avatar may keep any letter here, or always show this one.
            return [("letter", {left[1]: entry})] if question.subject[0] in self.avatar else entry
        if question.topic == "face" and entry == "same" and len(left) > 1 and self._turns():
            return left[1]
        return None if "block" in left and "enter" in left else entry

    def mechanics(self, letters: Collection[str]) -> Mechanics:
        """`letters` are those that may be on a board of the present level."""
        tables: Tables = {}
        for topic, seen in self.subjects.items():
            table = {subject: self.entry(Question(topic, subject)) for subject in seen}
            if topic not in _TOPICS:
                table = self._event_table(topic, table, letters)
            if any(entry != _USUAL.get(topic, ...) for entry in table.values()):
                tables[topic] = table
        if not self.aims:
            tables.pop("aim", None)
        # Unless the rules need a facing, one that is hard to foretell is merely not claimed.
        if not self._steers() and not all(e.common for e in self.subjects["face"].values()):
            tables.pop("face", None)
        return Mechanics(self.avatar, tables | self._derived(), self._counters())

    def trial_tables(self, change: Change) -> Tables:
        """Tables that make the mechanics ask every question."""
        if self._trial_tables is None or self._trial_tables[0] is not change:
            flips = dict.fromkeys(self.subjects["flip"])
            if click := change.before.cell(change.action):
                near = [c for c in change.cells if max(map(abs, c - click)) <= 1]
                flips |= dict.fromkeys(change.before[cell] for cell in near)
            tables: Tables = {"flip": flips} | {topic: {} for topic in _USUAL}
            self._trial_tables = change, tables | self._derived()
        return self._trial_tables[1]

    def unexplained(self) -> frozenset[Question]:
        return frozenset(
            Question(topic, subject)
            for topic, seen in self.subjects.items()
            for subject, evidence in seen.items()
            if evidence.unexplained or evidence.common == (UNDO,)
        )

    def _event_table(
        self, event: str, table: dict[Any, Any], letters: Collection[str]
    ) -> dict[Any, Any]:
        """An event that changes some letters may change any that it has not been seen with."""
        table = {letter: entry for letter, entry in table.items() if entry != "same"}
        if "any" in table and table["any"] is None:
            return {"any": None}
        if not table and event != "step":
            return {}
        unseen = [k for k in sorted(letters) if Question(event, k) not in self.evidence]
        unseen = [k for k in unseen if event == "step" or k not in self.restless]
        return table | dict.fromkeys(k for k in unseen if k not in self.avatar)

    def _derived(self) -> Tables:
        left = {letter: self.entry(Question("leave", letter)) for letter in sorted(self.taken)}
        taken = {letter: new for letter, new in left.items() if type(new) is str}
        tables: Tables = {"take": taken} if taken else {}
        fronts = [entry[1] for entry in self._keys() if entry[0] == "ahead" and self._steers()]
        for seen in self.subjects["face"].values() if self._turns() and not self._steers() else ():
            fronts += [-turn % 4 for turn in seen.common if turn != "same"]
        return tables | ({"front": {"": fronts[0]}} if fronts else {})

    def _keys(self) -> list[str | Cell | tuple[str, int]]:
        return [seen.common[0] for seen in self.subjects["key"].values() if seen.common]

    def _steers(self) -> bool:
        return any(entry[0] in ("turn", "ahead") for entry in self._keys())

    def _turns(self) -> bool:
        return any("same" not in seen.common for seen in self.subjects["face"].values())

    def _may_steer(self) -> bool:
        """Whether keys may be relative to the facing, for all that has been seen."""
        fixed = any(len(seen.common) == 1 for seen in self.subjects["key"].values())
        return self._steers() or (self._turns() and not fixed)

    def _counters(self) -> Counters:
        every = (
            e for seen in self.subjects.values() for one in seen.values() for e in one.explanations
        )
        return {e.name: (e.kind, e.event, e.n) for e in every if e.hidden}
