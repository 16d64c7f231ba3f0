"""Writes the pages as files that open from disk."""

import json
from pathlib import Path

from arc_common.outputs import refuse_existing, staged
from arc_schema.viewer.experiment import ExperimentDocuments, Viewed, open_documents
from arc_schema.viewer.page_files import page_files


def write_static(run: str | Path, output: str | Path, compare: str | Path | None = None) -> Path:
    """Return the page to open."""
    page = Path(output) / "index.html"
    with open_documents(run, compare, shared=True) as documents, staged(Path(output)) as folder:
        refuse_existing(page)
        _write_pages(documents, folder)
        if isinstance(documents, ExperimentDocuments):
            for name, of_run in documents.runs():
                _write_pages(of_run, folder / "runs" / name)
    return page


def _write_pages(documents: Viewed, folder: Path) -> None:
    # A page on disk may not fetch, but it may load scripts: so each document becomes one.
    for name in documents.names():
        file = folder / "data" / f"{name}.js"
        file.parent.mkdir(parents=True, exist_ok=True)
        text = json.dumps(documents.json(name).decode())
        file.write_text(f"receive({text});\n", encoding="ascii")
    for name, body in page_files(static=True).items():
        (folder / name).write_bytes(body)
