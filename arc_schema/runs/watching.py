"""Shows whole episodes to a caller's `watch` function, by following the log."""

from collections.abc import Callable
from pathlib import Path

from arc_agent.progress import Progress
from arc_schema.runs.supervision import ShowProgress
from events.episode import Episode
from events.log import Log

# Is given an episode and its phase whenever the episode has moved on.
Watcher = Callable[[Episode, str], None]


def watching(folder: Path, watch: Watcher) -> ShowProgress:
    """The driver folds episodes only when someone asks for this, and only until they end."""
    live: dict[str, tuple[Episode, int]] = {}

    def show(progress: Progress) -> None:
        episode, position = live.pop(progress.stream, (Episode(progress.stream), 0))
        with Log(folder) as log:
            for record in log.read(position, progress.stream):
                episode.apply(record)
                position = record.position
        if not progress.ended:
            live[progress.stream] = episode, position
        watch(episode, progress.phase)

    return show
