"""Writes the pages as files that open from disk."""

import json
import shutil
from pathlib import Path

from arc_schema.outputs import refuse_existing, staged
from arc_schema.viewer.documents import ASSETS, Documents


def write_static(run: str | Path, output: str | Path, compare: str | Path | None = None) -> Path:
    """Return the page to open."""
    page = Path(output) / "index.html"
    with Documents(run, compare, shared=True) as documents, staged(Path(output)) as folder:
        refuse_existing(page)
        for asset in ASSETS.iterdir():
            shutil.copyfile(asset, folder / asset.name)
        # A page on disk may not fetch, but it may load scripts: so each document becomes one.
        (folder / "source-static.js").replace(folder / "source.js")
        for name in documents.names():
            file = folder / "data" / f"{name}.js"
            file.parent.mkdir(parents=True, exist_ok=True)
            text = json.dumps(documents.json(name).decode())
            file.write_text(f'receive("{name}", {text});\n', encoding="ascii")
    return page
