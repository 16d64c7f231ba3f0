"""Every first attempt in some runs, as the table of public games in docs/results.md.

python -m benchmarks.results RUN...
"""

import sys
from statistics import mean

from events.run import read_run
from scoring.attempts import score_attempt
from scoring.notes import caveats

COLUMNS = "Game|Ending|Levels|RHAE|Actions|Deliberations|Mispredictions|Tool calls|Characters sent"


def row(*cells):
    print("| " + " | ".join(f"{c:,}" if isinstance(c, int) else c for c in cells) + " |")


def points(score):
    return "–" if score is None else f"{score:.1f}"


def main(runs):
    row(*COLUMNS.split("|"))
    print("|---|---|" + "--:|" * 7)
    episodes = [episode for run in runs for episode in read_run(run).episodes.values()]
    counted, results = [], []
    for episode in sorted(episodes, key=lambda episode: episode.stream):
        if (result := score_attempt(episode)).origin == "first":
            effort = episode.deliberations, episode.mispredictions, episode.call_count
            counted.append((episode.steps, *effort, episode.characters_sent))
            results.append(result)
            levels = f"{result.levels_completed}/{result.levels or '?'}"
            ending = result.ending or "unfinished"
            row(result.game_id, ending, levels, points(result.score), *counted[-1])
    scores = [result.score for result in results if result.score is not None]
    totals = map(sum, zip(*counted, strict=True))
    row("All", "", "", points(mean(scores) if scores else None), *totals)
    for note in caveats(results):
        print(f"\n{note}")


if __name__ == "__main__":
    main(sys.argv[1:])
