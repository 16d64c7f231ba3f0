"""Kills processes during real runs: python -m benchmarks.faults [--kills 100] [--seed 0]"""

import argparse
import tempfile
from pathlib import Path

from tests.kit.kills import fault_run

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        counts = fault_run(Path(scratch), options.kills, options.seed)
    print(f"{counts.total()} kills: {dict(counts)}. Every timeline and score is unchanged.")
