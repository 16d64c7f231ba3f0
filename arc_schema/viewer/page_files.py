"""The files of the page. Scripts and styles are joined, because each request delays its opening."""

from pathlib import Path

_ASSETS = Path(__file__).parent / "assets"
_STYLES = ("base", "overview", "episode", "step", "panel")
# The scripts share one scope, because browsers refuse modules on file://. The last starts the page.
_SCRIPTS = (
    *("dom", "address", "history", "words", "table", "charts", "split", "losses", "overview"),
    *("compare", "store", "paint", "letters", "grid", "verdict", "timeline", "thinking", "files"),
    *("panel", "captions", "keys", "step", "episode", "beside", "arm-chart", "experiment", "app"),
)


def page_files(static: bool) -> dict[str, bytes]:
    """By name. Served and static pages differ only in the script that loads their documents."""
    scripts = ("source-static" if static else "source", *_SCRIPTS)
    parts = {
        "index.html": ["index.html"],
        "icon.svg": ["icon.svg"],
        "viewer.css": [f"{name}.css" for name in _STYLES],
        "viewer.js": [f"{name}.js" for name in scripts],
    }
    return {
        name: b"\n".join((_ASSETS / file).read_bytes() for file in files)
        for name, files in parts.items()
    }
