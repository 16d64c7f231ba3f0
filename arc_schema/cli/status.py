"""The `status` command."""

import arc_schema
from arc_common.terminal import printable
from arc_schema.cli import options as o


def status(run: o.RunOrExperiment, as_json: o.AsJson = False) -> None:
    """Show each game of a live run or experiment: its player, level, score, cost and phase."""
    from arc_schema.reports.table_printer import dollars, points, print_table

    found = arc_schema.status(run)
    if as_json:
        print(printable(found.model_dump_json(indent=2)))
        return
    rows = [
        {
            **({"Run": episode.run} if episode.run else {}),
            "Game": f"{episode.game_id}@{episode.attempt}",
            "Model": "".join(episode.models[-1:])
            + (f" (next: {episode.next_model})" if episode.next_model else ""),
            "Levels": f"{episode.levels_completed}/{episode.levels or '?'}",
            "Actions": f"{episode.actions:,}",
            "Score": points(episode.score),
            "Metric": episode.metric.label,
            "Cost": dollars(episode.cost),
            "Phase": f"{episode.phase}: {episode.detail}" if episode.detail else episode.phase,
        }
        for episode in found.episodes
    ]
    print_table(rows, numeric=("Levels", "Actions", "Score", "Cost"))
    playing = sum(not episode.ending for episode in found.episodes)
    print(f"Live: {playing} of {len(rows)} episodes. Cost so far: {dollars(found.cost)}.")
