"""What the player has worked out: its notes, its world model, and the plans found in it."""

from dataclasses import dataclass, field
from itertools import takewhile

from events import types as e
from events.backtests import Backtest, Check
from events.folds.lifecycle import Lifecycle


@dataclass
class Theory(Lifecycle):
    """`source` is the world model's text. Its standing holds for the latest step.

    `helpers` is the text of helpers.py, which scripts and the world model can import.
    `searches` are those that the player asked for, and `offers` those that came with other answers.
    """

    notes: str = ""
    helpers: str = ""
    source: str | None = None
    revision: int = 0
    backtest: Backtest | None = None
    backtested_at: int = 0
    loaded: bool = False
    certified: bool = False
    untested: bool = False
    searches: list[e.WorldModelSearched] = field(default_factory=list)
    offers: list[e.WorldModelSearched] = field(default_factory=list)
    last_plan_number: int = 0
    program_offers: list[e.ProgramOffered] = field(default_factory=list)
    has_run_script: bool = False
    # The player expects the result of a search in the background.
    searching: bool = False

    @property
    def tiles(self) -> tuple[int, ...]:
        """Replies read the board as the world model does, so that both use the same letters."""
        return (self.backtest and self.backtest.tiles) or ()

    @property
    def by_rules(self) -> bool:
        """Whether the learned rules stand in for a program, to predict and to be searched."""
        return self.policy.gate == "learned" and not self.loaded

    @property
    def unrefuted(self) -> bool:
        """Whether the world model is certified, or else no step has tested it."""
        return self.certified or self.untested

    @property
    def searches_and_offers(self) -> list[e.WorldModelSearched]:
        """In order of time. On one revision and step, the offers come first."""
        every = [*self.offers, *self.searches]
        return sorted(every, key=lambda search: (search.step, search.revision))

    def searches_at(self, step: int) -> list[e.WorldModelSearched]:
        """The searches and offers of the latest `step`, in the order of `searches_and_offers`."""
        every = list[e.WorldModelSearched]()
        for searches in (self.searches, self.offers):
            every += takewhile(lambda search: search.step == step, reversed(searches))
        every.reverse()
        return sorted(every, key=lambda search: search.revision)

    def apply(self, record: e.Record) -> None:
        event = record.event
        match event.kind:
            case "notes_revised":
                self.notes = event.text
            case "helpers_revised":
                self.helpers = event.source
            case "code_revised" if not event.source.strip():
                self.source, self.revision, self.backtest = None, event.revision, None
                self.take_standing(Check(loaded=False))
            case "code_revised":
                self.source, self.revision = event.source, event.revision
            case "model_backtested":
                self.backtest, self.backtested_at = event.report, event.step
                self.take_standing(event.report)
            case "model_searched":
                (self.offers if event.offered else self.searches).append(event)
                number = int(event.plan_id[1:]) if event.plan_id else 0
                self.last_plan_number = max(self.last_plan_number, number)
            case "program_offered":
                self.program_offers.append(event)
            case "tool_answered":
                self.has_run_script |= event.tool == "run_python"
                self.searching = event.searching
            case "step_judged" if event.check and self.loaded:
                self.take_standing(event.check)
        super().apply(record)

    def take_standing(self, found: Backtest | Check) -> None:
        self.loaded, self.certified, self.untested = found.loaded, found.certified, found.untested
