"""Holds each world model of examples/world_models to the original under ../shared/cases.

python -m benchmarks.examples

Bars do not count towards the share that a world model on the board claims, so here they do not
count for the original either.
"""

from benchmarks.traces import case_history
from tests.kit.worlds import ROOT, SHARED
from worldmodel.backtest import Backtester
from worldmodel.board import BoardReader
from worldmodel.loading import Program


def measure(source, history):
    backtester = Backtester(Program(source))
    # A reader of one large tile does no work but to find the bars.
    backtester.reader = backtester.reader or BoardReader((64, 0, 0))
    for step in history:
        backtester.advance(step)
    exact = f"{backtester.exact} of {backtester.checked} exact"
    return f"{len(source):,} characters, {exact}, {backtester.claimed:.2%} claimed"


if __name__ == "__main__":
    sizes = []
    for file in sorted((ROOT / "examples" / "world_models").glob("*.py")):
        history = case_history(file.stem)
        sources = (SHARED / "cases" / file.stem / "world_model.py").read_text(), file.read_text()
        sizes.append([len(source) for source in sources])
        print(file.stem, *(measure(source, history) for source in sources), sep="\n  ")
    original, rewritten = map(sum, zip(*sizes, strict=True))
    print(f"{rewritten:,} of {original:,} characters: {rewritten / original:.1%}")
