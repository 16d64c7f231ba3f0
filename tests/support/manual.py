"""The manual's pages and their examples.

A word after a block's language says how the tests treat it. A file's name saves the block under
that name. `live` is for commands that need processes of their own, and `unrun` for those that need
a key, a cluster, the service or a browser, which are only parsed. Other blocks are run as they are.
"""

import re
from typing import NamedTuple

from tests.kit.worlds import ROOT

PAGES = {
    page.name: page
    for page in (ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md")))
}
FENCE = re.compile(r"^```(\w*) ?(.*?)\n(.*?)^```$", re.S | re.M)


class Block(NamedTuple):
    language: str
    mark: str
    text: str

    @property
    def commands(self):
        lines = self.text.replace("\\\n", "").splitlines() if self.language == "sh" else []
        return [line for line in lines if line]


def blocks(page):
    return [Block(*parts) for parts in FENCE.findall(PAGES[page].read_text(encoding="utf-8"))]


def python_example(page, number=1):
    return [block.text for block in blocks(page) if block.language == "python"][number - 1]


def shell_example(page, start):
    return next(line for block in blocks(page) for line in block.commands if line.startswith(start))
