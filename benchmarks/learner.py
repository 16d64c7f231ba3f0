"""Measures the learned rules, with no code from a player.

python -m benchmarks.learner games FOLDER...   the solutions of generated games
python -m benchmarks.learner traces [GAME...]  the shared traces
python -m benchmarks.learner cost              CPU time at 200 and at 2,000 actions
python -m benchmarks.learner random ENVIRONMENT FOLDER GAME...   random play in other worlds

Each step is predicted before it is learned from. A step that clears a level counts as predicted
only if the candidate goals agree on it. Steps that are predicted only in part are counted apart.
"""

import json
import random
import sys
import time
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from arc_games.catalogue import local_games
from arc_games.local import LocalGame
from benchmarks.traces import traces
from events.actions import RESET, Action, parse_action
from events.worlds import ARC
from tests.kit.worlds import decoded
from worldmodel.board import BoardReader
from worldmodel.board.rules import Learner, Unknown, differences

# The generator's rules with a hidden count: the engine's variable, which each effect brings back
# to 0, the kind of explanation that is true, and the option that holds its number.
HIDDEN = {
    "turnstiles": ("treadle visits", "modulo", "period"),
    "rhythm": ("beat", "modulo", "period"),
    "spikes": ("spike clock", "modulo", "period"),
    "bells": ("bell wait", "timer", "moves"),
    "boost": ("boosts left", "timer", "moves"),
    "dizziness": ("dizzy moves left", "timer", "moves"),
}
CLOCKS = ("rhythm", "spikes")


class Examiner:
    """`total` counts the verdicts, and under "later" those from level 2 on."""

    def __init__(self, world=ARC):
        self.reader, self.learner, self.total = BoardReader(world=world), Learner(), Counter()
        self.seconds = []

    def see(self, step):
        before, began = self.reader.now, time.process_time()
        board, predicted, part = self.learner.board, None, None
        if board is not None and step.action.id and step.grid is not None:
            rules = self.learner.rules
            if isinstance(predicted := rules.step(board, step.action), Unknown):
                part = rules.partly(board, step.action)
        spent = time.process_time() - began
        self.reader.see(step)
        if predicted is not None:
            cleared = step.won or step.level > before.level
            verdict = self._verdict(rules, predicted, cleared)
            if part and not (cleared or step.dead or self.reader.bars.life_lost):
                extent = "place" if "any" in part.letters else "part"
                verdict = "part wrong" if part.differences(self.reader.board()) else extent
            self.total.update([verdict, *[f"later {verdict}"] * (before.level > 0)])
        began = time.process_time()
        self.learner.read(self.reader)
        self.seconds.append(spent + time.process_time() - began)

    def _verdict(self, rules, predicted, cleared):
        if isinstance(predicted, Unknown):
            return "open"
        bars, clears = self.reader.bars, rules.clears(predicted)
        died = not cleared and (self.reader.now.dead or bars.life_lost)
        if (cleared and clears is None) or (died and bars.ran_out):
            return "open"
        if cleared or died or clears or rules.is_dead(predicted):
            return (
                "right" if (bool(clears), rules.is_dead(predicted)) == (cleared, died) else "wrong"
            )
        return "wrong" if differences(predicted, self.reader.board()) else "right"


class HiddenCounts:
    """Watches the engine, and asks for the true rule just after its second effect."""

    def __init__(self, source):
        names = {"__name__": __name__}
        exec(source.code, names)
        self._session = names[source.class_name]().session
        self._position, self._values, self._effects = self._session.begin(0), {}, Counter()
        self.listed = {}

    def see(self, action, learner):
        position = self._position = self._session.act(self._position, *action)
        world = self._session.worlds[position.level]
        if position.won:
            self._position = self._session.begin((position.level + 1) % len(self._session.worlds))
            return
        for rule in (rule for rule in world.rules if rule.name() in HIDDEN):
            name, (slot, kind, option) = rule.name(), HIDDEN[rule.name()]
            value, key = position.state[world._slots[slot]], (name, position.level)
            has_things = all(world.all(thing.name) for thing in rule.kinds)
            # A turnstile opens one visit before its count comes round, and then shuts.
            marks = (0, rule.chosen[option] - 1) if name == "turnstiles" else (0,)
            changed = value != self._values.get(key, value)
            self._effects[name] += has_things and changed and value in marks
            self._values[key] = value
            if self._effects[name] == 2 and name not in self.listed:
                events = ("step", "move") if name in CLOCKS else ("meet",)
                self.listed[name] = any(
                    (e.kind.replace("delay", "timer"), e.n) == (kind, rule.chosen[option])
                    and e.event.startswith(events)
                    for conflict in learner.conflicts
                    for e in conflict.explanations
                )


def summary(name, total):
    later = sum(n for verdict, n in total.items() if verdict.startswith("later"))
    parts = total["part"] + total["place"] + total["part wrong"]
    made = total["right"] + total["wrong"]
    predicted, part, place = (
        total[f"later {v}"] / max(later, 1) for v in ("right", "part", "place")
    )
    return (
        f"{name:22} {predicted:6.1%} of {later:5,} steps from level 2 on;"
        f" wrong: {total['wrong']} of {made:,} ({total['wrong'] / max(made, 1):.1%});"
        f" all but some things: {part:.1%}, the avatar's place alone: {place:.1%},"
        f" wrong: {total['part wrong']} of {parts:,}"
    )


def games(*folders):
    totals, hidden, seconds = defaultdict(Counter), defaultdict(list), []
    for folder in folders:
        for game_id, source in local_games(folder).items():
            if not (solution := Path(folder, "solutions", f"{game_id}.json")).exists():
                continue
            play, examiner = LocalGame(source), Examiner()
            counts = HiddenCounts(source)
            examiner.see(*decoded([play.last]))
            for action in (
                action for level in json.loads(solution.read_text()) for action in level
            ):
                examiner.see(*decoded([play.act(parse_action(action))]))
                counts.see(parse_action(action), examiner.learner)
            print(summary(game_id, examiner.total), flush=True)
            totals[Path(folder).name] += examiner.total
            seconds += examiner.seconds
            for name, listed in counts.listed.items():
                hidden[name].append(listed)
    for name, total in (totals | {"all": sum(totals.values(), Counter())}).items():
        print(summary(name, total))
    for name, found in (hidden | {"all": [one for f in hidden.values() for one in f]}).items():
        print(f"hidden count, {name}: listed in {sum(found)} of {len(found)}")
    print(f"{1000 * sum(seconds) / len(seconds):.1f} ms of CPU an action")


def shared_traces(*names):
    every = Counter()
    for name, history in traces(names):
        if "(case)" not in name:
            examiner = Examiner()
            for step in history:
                examiner.see(step)
            every += examiner.total
            mean = 1000 * sum(examiner.seconds) / len(history)
            print(f"{summary(name, examiner.total)}; {mean:.1f} ms an action", flush=True)
    print(summary("all", every))


def other_worlds(environment, folder, *names):
    """Random actions on each game, until it ends or 300 frames have been seen."""
    for game_id, source in local_games(folder or None, environment, names).items():
        if names and not game_id.endswith(names):
            continue
        play, dice = LocalGame(source), random.Random(0)
        examiner = Examiner(source.info.world)
        for _ in range(300):
            (step,) = decoded([play.last])
            examiner.see(replace(step, new_symbols=play.last.new_symbols))
            if play.last.state != "NOT_FINISHED":
                break
            play.act(Action(dice.choice([key for key in play.last.legal if key])))
        print(f"{game_id:26} {dict(examiner.total)}", flush=True)


def cost(folder=None):
    """Random keys, on the bundled games that have keys or on a folder's."""
    for game_id, source in local_games(folder).items():
        play, examiner, dice = LocalGame(source), Examiner(), random.Random(0)
        keys = [Action(key) for key in play.last.legal if key not in (0, 6)]
        if not keys:
            continue
        examiner.see(*decoded([play.last]))
        for _ in range(2000):
            over = play.last.state != "NOT_FINISHED"
            examiner.see(*decoded([play.act(RESET if over else dice.choice(keys))]))
        early, late = (10 * sum(examiner.seconds[end - 100 : end]) for end in (200, 2000))
        examiner.see(*decoded([play.act(RESET)]))
        rules, board, began = examiner.learner.rules, examiner.learner.board, time.process_time()
        for key in keys * 2000:
            rules.step(board, key)
        rate = 2000 * len(keys) / (time.process_time() - began)
        costs = f"{early:.1f} ms at 200, {late:.1f} ms at 2,000"
        print(f"{game_id:22} {costs}; {rate:,.0f} predictions a second")


if __name__ == "__main__":
    modes = {"games": games, "traces": shared_traces, "random": other_worlds, "cost": cost}
    modes[sys.argv[1]](*sys.argv[2:])
