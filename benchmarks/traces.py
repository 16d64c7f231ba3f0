"""The recorded plays under ../shared, as a sandbox would have them."""

from arc_schema.formats.recordings import read_recording
from tests.kit.worlds import SHARED, decoded


def case_history(name):
    (play,) = read_recording(SHARED / "cases" / name / "history.recording.jsonl.gz")
    return decoded(play.timeline)


def traces(games=()):
    """Each play with its name: all of them, or those of some games."""
    for folder in sorted((SHARED / "cases").glob("*/")):
        if not games or folder.name in games:
            yield f"{folder.name} (case)", case_history(folder.name)
    for file in sorted((SHARED / "data" / "recordings").iterdir()):
        if not games or file.name[:4] in games:
            (play,) = read_recording(file)
            yield file.name[:4], decoded(play.timeline)
