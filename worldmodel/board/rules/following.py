"""Follows the steps of a history with one idea of the avatar, and gathers their evidence."""

from collections import Counter, deque
from collections.abc import Collection, Hashable
from typing import Any

from events.actions import Action
from worldmodel.board.board import Board
from worldmodel.board.cells import Cell
from worldmodel.board.drawing import is_guess
from worldmodel.board.layout import NOTHING
from worldmodel.board.rules.accounts import account, allowed
from worldmodel.board.rules.change import Change, Tops, mended, tops
from worldmodel.board.rules.effects import effects
from worldmodel.board.rules.evidence import ODD
from worldmodel.board.rules.explanations import Finding, Past
from worldmodel.board.rules.goals import GoalFinder
from worldmodel.board.rules.knowledge import UNDO, Knowledge
from worldmodel.board.rules.mechanics import Counters, Moves, Question
from worldmodel.board.rules.trial import Asked, Trial

_FACTS = {
    "key": ("letter", "floor", "level"),
    "click": ("letter", "level"),
    "meet": ("way", "letter", "floor", "facing ahead", "level"),
    "carry": ("way", "level"),
    "leave": ("level",),
    "look": ("way", "letter", "level"),
}
_WITHIN_TWO = [Cell(x, y) for x in range(-2, 3) for y in range(-2, 3) if abs(x) + abs(y) <= 2]
_MOST_UNDONE, _MOST_CENTRES = 30, 4
# Past this many questions the evidence is gathered anew, and past this many changed cells a board
# is taken as it is read. Otherwise each step would cost more than the last.
_MOST_QUESTIONS, _MOST_CHANGES = 3000, 1000


class Follower:
    """`board` is the real one, with the memory of what lies under the things that have moved."""

    def __init__(self, board: Board, avatar: str) -> None:
        self.known, self.goals, self.number = Knowledge(avatar), GoalFinder(), 0
        self.tried: set[Hashable] = set()
        self.begin(board)

    def begin(self, board: Board) -> None:
        self.past = Past()
        self._look_anew(board)
        self._first = self._shown
        self.goals.see(board, self.known.avatar, won=False)

    def _look_anew(self, board: Board) -> None:
        self.board = self._read = board
        self.tops = tops(board)
        self.letters = Counter(self.tops.values())
        self._shown = frozenset(self.letters)
        # What the cells of each earlier change held before it, and the state then.
        self._earlier: deque[tuple[Tops, Board, Past]] = deque(maxlen=_MOST_UNDONE)

    def change(self, action: Action, after: Board) -> Change:
        return Change(self.board, action, after, self.tops, tops(after))

    def go_on(self, change: Change) -> None:
        """Learn from a step that neither cleared the level nor ended the attempt."""
        if len(self.known.evidence) > _MOST_QUESTIONS:
            self.known = Knowledge(self.known.avatar)
        if change.is_new_scene:
            self.past = self.past.then(self._give_up(change)[1])
            self._look_anew(change.after)
            return
        best = account(self.known, change)
        if self._undoes(change, best):
            _, board, self.past = self._earlier.pop()
        else:
            board, events = self._learn(change, best) if best else self._give_up(change)
            if change.cells:
                held = {cell: change.before[cell] for cell in change.cells}
                self._earlier.append((held, self.board, self.past))
            self.past = self.past.then(events)
        self.board, self._read, self.tops = (
            mended(board, change, self.known.avatar),
            change.after,
            change.new,
        )
        shown = Counter(self.tops.values())
        self._shown, self.letters = frozenset(shown), self.letters | shown
        self.goals.see(self.board, self.known.avatar, won=False)
        if len(self.board.changes) > _MOST_CHANGES:
            self._look_anew(change.after)

    def win(self, action: Action) -> None:
        """The winning board is inferred: what the avatar met for the first time let it in."""
        trial = self._blind_trial(action)
        if trial is None or trial.board is None:
            return
        board = trial.board
        if "move" in trial.events:
            for question, asked in trial.asked.items():
                if question not in self.known.evidence:
                    answers = tuple(answer for _, answer in asked.options if answer != "block")
                    self._add(trial, question, answers)
        mechanics, events = self.known.mechanics({}), ["step"]
        moves: Moves = []
        try:
            board = mechanics.act(self.valued(mechanics.counters), action, events, moves)
            board = mechanics.settle(board, events, moves)
        except LookupError:
            if "move" not in trial.events and board == self.board:
                return
        self.goals.see(board, self.known.avatar, won=True)

    def die(self, action: Action) -> None:
        """The blame goes to the least known contact of the step."""
        if (trial := self._blind_trial(action)) is None:
            return
        evidence = self.known.evidence
        contacts = [question for question in trial.asked if question.topic == "meet"]
        untried = [question for question in contacts if question not in evidence]
        restless = self.known.subjects.get("step", {})
        if untried:
            self._add(trial, untried[0], ("die",))
        elif not any(restless[letter].entry() is None for letter in restless.keys() & self.letters):
            blamed = min(
                contacts or trial.asked, key=lambda q: evidence[q].count if q in evidence else 0
            )
            self._add(trial, blamed, ("die",) if contacts else (ODD,))

    def surroundings(self, board: Board, action: Action) -> Hashable:
        """An action, with the letters near the click or the avatar, or else all the letters."""
        click = board.cell(action)
        centres = [click] if click else board.all(self.known.avatar)[:_MOST_CENTRES]
        if not centres or not board._layout.on_grid or (action.x is not None and not click):
            return action.id, click or action, hash(frozenset(tops(board).items()))
        near = "".join(board[centre + gap] for centre in centres for gap in _WITHIN_TWO)
        return action.id, near, board.facing_of(centres[0])

    def valued(self, counters: Counters) -> Board:
        """The board with the values of some hidden counters."""
        return self.board.set(**{name: self.past.value(*how) for name, how in counters.items()})

    def _blind_trial(self, action: Action) -> Trial | None:
        """The step as the evidence has it, when no frame shows its outcome."""
        trial = Trial(self.known, Change(self.board, action, self.board, self.tops, self.tops), {})
        first = next(iter(trial.asked))
        return trial if self.known.aims or first in self.known.evidence else None

    def _undoes(self, change: Change, best: Trial | None) -> bool:
        """Whether the step is known to take the one before it back."""
        if not self._returns(change):
            return False
        key = Question("key", change.action.id)
        seen = self.known.evidence.get(key)
        if seen and UNDO not in seen.lately:
            return False
        answers = allowed(self.known, change, best, key) if best else ()
        if seen and any(answer in seen.lately for answer in answers if answer != UNDO):
            return False
        if seen is None and best:
            return False
        self._add(best or Trial(self.known, change, {}), key, (UNDO,))
        return True

    def _returns(self, change: Change) -> bool:
        now = {cell: change.after[cell] for cell in change.cells}
        return change.action.x is None and bool(self._earlier) and self._earlier[-1][0] == now

    def _learn(self, change: Change, best: Trial) -> tuple[Board, list[str]]:
        assert best.board is not None
        known, board = self.known, best.board
        found = {
            question: allowed(known, change, best, question) if asked.options else asked.answers
            for question, asked in best.asked.items()
        }
        control = next(iter(found))
        self._learn_control(change, best, control, found.pop(control))
        if "bump" in best.events and not known.aims and known.entry(control) is None:
            # The way is in doubt, and so is what stood in it.
            found.clear()
        ends = best.resting(best.moves)
        trail = [start for start, _, _ in best.moves if start not in ends]
        guessed = [cell for cell in trail if is_guess(board, cell)]
        board._layout.uncovered |= {cell: change.after[cell] for cell in guessed}
        touched = {*trail, *ends, *(c for c in change.cells if board[c] != change.before[c])}
        touched.update(board.all(known.avatar))
        events = best.events + [f"leave {board[cell]}" for cell in trail]
        self._learn_effects(change, best, touched, events)
        known.note_looks({change.after[cell] for cell in board.all(known.avatar)})
        best.avatar = known.avatar
        settled = best.settle(board, best.events, best.moves)
        for question, asked in best.asked.items():
            if question.topic in ("leave", "look", "face"):
                found[question] = asked.answers
                if question.topic == "leave" and asked.at and self._was_gone(change, asked):
                    known.taken.add(question.subject)
        for question, answers in found.items():
            self._add(best, question, answers)
        return settled, events

    def _learn_control(
        self, change: Change, best: Trial, control: Question, answers: tuple[Any, ...]
    ) -> None:
        at, click = best.asked[control].at, change.before.cell(change.action)
        if at and click and click != at:
            aim = Question("aim", "in line" if 0 in click - at else "aslant")
            if change.cells or "toward" not in answers:
                verdict = ("toward",) if "toward" in answers else ("nothing",)
                self.known.add(aim, self._finding(verdict, {"level": change.before.level}))
        if control.topic == "key" and not change.cells and at is None:
            # With no avatar in sight, a key may have been blocked for all that is known.
            return
        if control != ("click", NOTHING):
            self._add(best, control, answers + (UNDO,) * self._returns(change))

    def _learn_effects(
        self, change: Change, best: Trial, touched: Collection[Cell], events: list[str]
    ) -> None:
        assert best.board is not None
        known, board = self.known, best.board
        found = effects(known, change, board, touched, events)
        near = {board[cell + gap] for cell in board.all(known.avatar) for gap in _WITHIN_TWO}
        letters = frozenset(k for k in self._shown if change.counts[k] > len(touched) or k in board)
        best.tables = dict(best.tables)
        for event in events:
            # A letter whose cells were all touched is taken to do as it did before.
            usual = {k: known.entry(Question(event, k)) for k in known.subjects.get(event, ())}
            best.tables[event] = {k: new for k, new in usual.items() if type(new) is str}
        for (event, letter), answers in found.items():
            best.tables[event].pop(letter, None)
            if answers[0] not in ("same", ODD):
                best.tables[event][letter] = answers[0]
            if event == "step" and answers != ("same",):
                known.note_restless(letter, answers[0])
            facts = {"near": letter in near} if letter != "any" else {}
            finding = Finding(
                self.number,
                answers,
                facts | {"level": board.level},
                letters,
                self._first,
                self.past,
            )
            known.add(Question(event, letter), finding)

    def _was_gone(self, change: Change, asked: Asked) -> bool:
        """Whether the floor already showed through the avatar while it stood on a letter."""
        assert asked.at is not None
        floor = self._read._stack(asked.at)[-2:-1]
        return asked.answers != ("same",) and floor == change.after[asked.at]

    def _give_up(self, change: Change) -> tuple[Board, list[str]]:
        """No account fits, so the least known question of the step is left open."""
        trial, evidence = Trial(self.known, change, {}), self.known.evidence
        chosen = [question for question, asked in trial.asked.items() if asked.options]
        # What follows from an unknown way is a mere guess.
        chosen = chosen if chosen[0] in evidence else chosen[:1]

        def acquaintance(question: Question) -> float:
            seen = evidence.get(question)
            return 0 if seen is None else 0.5 if seen.allowed(ODD) else seen.count

        self.known.failures += 1
        blamed = min(reversed(chosen), key=acquaintance)
        shaky = self.known.is_shaky(blamed) and blamed.topic != "key"
        if shaky or blamed not in evidence or change.is_new_scene:
            self._add(trial, blamed, (ODD,))
        elif trial.board is not None:
            facts = {"level": self.board.level}
            self.known.add(Question("step", "any"), self._finding((ODD,), facts))
        return self.board, trial.events

    def _add(self, trial: Trial, question: Question, answers: tuple[Any, ...]) -> None:
        board, at, way = trial.asked[question][:3]
        names = _FACTS.get(question.topic, ("level",))
        facts = {name: trial.fact(board, name, question.subject, at, way) for name in names}
        self.known.add(question, self._finding(answers, facts))

    def _finding(self, answers: tuple[Any, ...], facts: dict[str, Any]) -> Finding:
        return Finding(self.number, answers, facts, self._shown, self._first, self.past)
