"""The evidence on every question, and the tables that it supports."""

from collections.abc import Collection, Mapping
from typing import Any

from worldmodel.board.cells import MOVES, Cell
from worldmodel.board.rules.change import Change
from worldmodel.board.rules.evidence import ODD, Evidence
from worldmodel.board.rules.explanations import Finding
from worldmodel.board.rules.mechanics import Counters, Mechanics, Question, Tables

UNDO = "undo"
# The topics of the mechanics. Any other is an event, and its subjects are the letters it changes.
_TOPICS = (
    *("key", "click", "aim", "meet", "whole", "pull", "stride", "carry"),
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
# And one that has moved by itself, for this long.
_AT_REST_AGAIN = 10
# A rare thing that seems to do nothing may be counting, so it is first met this often.
_IDLE_CONTACTS, _RARE = 3, 4
_MOST_LOOKS, _MOST_FITS_A_STEP = 12, 6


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
        # Those of them that were seen to change, and not only to come.
        self._changing: set[str] = set()
        self._fits = 0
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
        fits = (self._fits if finding.step == self._step else 0) - evidence.fits
        missed = evidence.add(finding, fits + evidence.fits < _MOST_FITS_A_STEP)
        self._fits, self._step = fits + evidence.fits, finding.step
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

    def note_looks(self, letters: Collection[str]) -> None:
        """The avatar has shown these letters."""
        self.avatar = (self.avatar + "".join(sorted({*letters} - {*self.avatar})))[:_MOST_LOOKS]

    def note_restless(self, letter: str, new: str) -> None:
        """A letter changes by itself, so events were wrongly blamed for its changes."""
        self.restless.update([letter, *[new] * (len(new) == 1)])
        if letter not in self._changing:
            self._changing.add(letter)
            blamed = [e for e, seen in self.subjects.items() if " " in e and letter in seen]
            findings: dict[int, Finding] = {}
            for event in [*blamed, "step"] if blamed else ():
                self.subjects[event].pop(letter, None)
                if seen := self.evidence.pop(Question(event, letter), None):
                    # An event's "same" may only mean that the change was laid at another's door.
                    kept = (f for f in seen.findings() if event == "step" or f.answers != ("same",))
                    findings |= {finding.step: finding for finding in kept}
            if findings:
                evidence = self.evidence[Question("step", letter)] = Evidence("step")
                for step in sorted(findings):
                    evidence.add(findings[step], may_fit=False)
                evidence.forgive()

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
        if question.topic == "step" and evidence.run < _AT_REST_AGAIN and evidence.allowed(ODD):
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

    def mechanics(self, letters: Mapping[str, int]) -> Mechanics:
        """`letters` may be on a board of the present level, each in so many cells."""
        tables: Tables = {}
        for topic, seen in self.subjects.items():
            table = {subject: self.entry(Question(topic, subject)) for subject in seen}
            if topic not in _TOPICS:
                table = self._event_table(topic, table, letters)
            if any(entry != _USUAL.get(topic, ...) for entry in table.values()):
                tables[topic] = table
        for letter in sorted(letters) if self.avatar else ():
            if (doubt := self._doubt(letter, letters[letter])) != "same":
                event = f"meet {self.avatar[0]}{letter}"
                tables[event] = {"any": doubt} | tables.get(event, {})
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
            pulls = dict.fromkeys(self.subjects["pull"])
            own = change.before.all(self.avatar)
            if len(own) == 1 and not change.plentiful(letter := change.after[own[0]]):
                beside = (own[0] + way for way in MOVES.values())
                if any(change.before[c] == letter != change.after[c] for c in beside):
                    pulls |= dict.fromkeys({letter} - {*self.avatar})
            tables: Tables = {"flip": flips, "pull": pulls}
            tables |= {topic: {} for topic in _USUAL}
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
        if event != "step":
            # What takes part in an event has moved, and so is never seen beside it.
            unseen = [k for k in unseen if k not in self.restless and k not in event[5:]]
        return table | dict.fromkeys(k for k in unseen if k not in self.avatar)

    def _doubt(self, letter: str, cells: int) -> Any:
        """The entry for whatever else may happen when the avatar enters a rare letter."""
        event, known = f"meet {self.avatar[0]}{letter}", self.evidence
        seen, left = known.get(Question(event, "any")), known.get(Question("leave", letter))
        if seen is None or left is None or self.entry(Question("carry", letter)) != "stop":
            return "same"
        if left.common == ("same",):
            idle = not self.subjects.get(event) and seen.count < _IDLE_CONTACTS
            return None if idle and cells <= _RARE else "same"
        # To take the last of a kind is not known to be like taking any other.
        others = seen.showing(letter) | ({True} if cells == 1 else set())
        return [(f"has {letter}", {others.pop(): "same"})] if len(others) == 1 else "same"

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
