"""What the history says in answer to one question, and whether that can be trusted yet."""

from typing import Any

from worldmodel.board.rules.explanations import Explanation, Finding, fitting

# The answer of a step that the mechanics cannot express.
ODD = "odd"
# For each set of answers, its first and its latest findings are kept, so a step's cost is flat.
_FIRST, _LATEST, _MOST_SETS = 6, 12, 10
_MOST_FAILED_FITS, _FORETOLD = 3, 2
# An answer that has been contradicted stands again after this many findings in a row. The number
# doubles with each contradiction, so a random outcome is soon left open for good.
_RUN = 3
# A single exception that has not come back for so long is no sign of a hidden counter.
_RUN_AFTER_A_SLIP = 16


class Evidence:
    def __init__(self, own: str) -> None:
        """`own` is the event that raises the question."""
        self._own = own
        self.count = self.fits = self._level = 0
        # The answers that all findings allow, and those that the latest in a row allow.
        self.common: tuple[Any, ...] = ()
        self.lately: tuple[Any, ...] = ()
        self.run = self._breaks = self._misses = self._failed_fits = 0
        # How many findings the rule must yet foretell before it is used.
        self.owed = 0
        # The first answer, and the letters of the levels on which alone it has failed.
        self._usual: Any = None
        self._suspects = frozenset[str]()
        self.explanations: list[Explanation] = []
        self.clash: tuple[Finding, Finding] | None = None
        self._kept: dict[tuple[Any, ...], list[Finding]] = {}

    def add(self, finding: Finding, may_fit: bool) -> bool:
        """Say whether the finding contradicts the rule as it stood."""
        if self.count == 1 and self.common == (ODD,) != finding.answers:
            # A first step that could not be followed may have been another question's fault.
            self.count, self.lately, self._kept, self.owed = 0, (), {}, 2
        if finding.facts["level"] != self._level:
            self._level, self._failed_fits = finding.facts["level"], 0
        foretold = self._foretold(finding)
        missed = foretold not in (None, ODD) and foretold not in finding.answers
        missed &= not _both(self.common, finding.answers)
        if missed:
            self._misses += 1
            self.owed = 2 ** min(self._misses, 8) - 1
        elif foretold is not None or not self.count:
            self.owed = max(self.owed - 1, 0)
        self.common = _both(finding.answers, self.common) if self.count else finding.answers
        self.lately, self.run = _both(finding.answers, self.lately), self.run + 1
        if not self.lately:
            self.lately, self.run = finding.answers, 1
            self._breaks += bool(self.count)
            self._note_clash(finding)
        self.count += 1
        self._keep(finding)
        if not self.common and (missed or foretold is None):
            self._explain(may_fit)
        if self._breaks == 2 and self.run >= _RUN_AFTER_A_SLIP:
            self.explanations = [e for e in self.explanations if not e.hidden]
        if not self.common and self._constant() is None:
            self._confine()
        return missed

    def forgive(self) -> None:
        """The findings so far were not foretold by this evidence, and so were not missed by it."""
        self._misses, self.owed = 0, min(self.owed, 1)

    def entry(self) -> Any:
        """What the tables hold for the question."""
        if self.explanations:
            tables = [(e.name, _known(e)) for e in self.explanations]
            # An empty table agrees with none, but the others can still be seen to disagree.
            return tables + [(tables[0][0], {})] * bool(self.owed)
        if self._constant() is None and self._suspects:
            return [(f"had {letter}", {False: self._usual}) for letter in sorted(self._suspects)]
        answer = self._constant()
        return None if self.owed or answer == ODD else answer

    @property
    def unexplained(self) -> bool:
        return not self.explanations and self._constant() in (None, ODD)

    def allowed(self, answer: Any) -> bool:
        """Whether some finding had this as its likeliest answer."""
        return any(answers[0] == answer for answers in self._kept)

    def showing(self, letter: str) -> set[bool]:
        """Whether the letter was on the board, in the findings that are kept."""
        return {letter in finding.letters for kept in self._kept.values() for finding in kept}

    def _constant(self) -> Any:
        if self.common:
            return self.common[0]
        return self.lately[0] if self.count and self.run >= _RUN << self._breaks - 1 else None

    def _foretold(self, finding: Finding) -> Any:
        if not self.explanations:
            return self._constant()
        answers = {e.outcomes.get(e.value(finding)) for e in self.explanations}
        return answers.pop() if len(answers) == 1 else None

    def _explain(self, may_fit: bool) -> None:
        if not may_fit:
            self.explanations = []
        elif self._failed_fits < _MOST_FAILED_FITS:
            self.fits += 1
            # An early step may have been misread, when less was known.
            findings = self.findings()
            # Among so many explanations, one may fit by luck.
            self.owed = max(self.owed, 0 if self.explanations else _FORETOLD)
            self.explanations = fitting(findings, self._own) or self._fitting_lately(findings)
            self._failed_fits += not self.explanations

    def _confine(self) -> None:
        """Exceptions that nothing explains may yet be confined to the levels with some letter."""
        findings = self.findings()
        self._usual, self._suspects = findings[-1].answers[0], frozenset[str]()
        exceptions = [f for f in findings if self._usual not in f.answers]
        if exceptions and self._usual != ODD:
            troubled = {f.facts["level"] for f in exceptions}
            calm = [f.first_letters for f in findings if f.facts["level"] not in troubled]
            shared = frozenset.intersection(*(f.first_letters for f in exceptions))
            self._suspects = shared.difference(*calm) if calm else self._suspects

    def _fitting_lately(self, findings: list[Finding]) -> list[Explanation]:
        latest = [f for f in findings if f.facts["level"] == findings[0].facts["level"]]
        if len(latest) == len(findings) or not any(
            not _both(f.answers, latest[0].answers) for f in latest
        ):
            return []
        return fitting(latest, self._own)

    def _note_clash(self, finding: Finding) -> None:
        others = [old for old in self.findings() if not _both(old.answers, finding.answers)]
        if others:
            self.clash = (
                max(others, key=lambda old: (old.facts == finding.facts, old.step)),
                finding,
            )

    def _keep(self, finding: Finding) -> None:
        kept = self._kept[finding.answers] = self._kept.pop(finding.answers, [])
        kept.append(finding)
        del kept[_FIRST:-_LATEST]
        if len(self._kept) > _MOST_SETS:
            del self._kept[next(iter(self._kept))]

    def findings(self) -> list[Finding]:
        """The latest first, since a false explanation most often fails on those."""
        return sorted((f for kept in self._kept.values() for f in kept), key=lambda f: -f.step)


def _both(first: tuple[Any, ...], second: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(answer for answer in first if answer in second)


def _known(explanation: Explanation) -> dict[Any, Any]:
    return {value: answer for value, answer in explanation.outcomes.items() if answer != ODD}
