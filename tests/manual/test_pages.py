import re
import subprocess

import pytest

from configs.section import Section
from docs import reference
from tests.kit.worlds import ROOT
from tests.support.manual import FENCE, PAGES


def prose(path):
    return FENCE.sub("", path.read_text(encoding="utf-8"))


def anchors(path):
    headings = re.findall(r"^#+ (.*)", prose(path), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_reference_is_what_the_code_gives():
    written = reference.PAGE.read_text(encoding="utf-8")
    assert written == reference.page(), "run: python -m docs.reference"


@pytest.mark.parametrize("section", Section.__subclasses__())
def test_every_setting_has_a_meaning(section):
    fields = section.model_fields
    tables = {name for name in fields if f"### `[{name}" in reference.PAGE.read_text("utf-8")}
    assert fields.keys() - tables - reference.meanings(section).keys() == set()


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https://)(.*?)\)", prose(PAGES[page])):
        name, _, anchor = link.partition("#")
        target = PAGES[page].parent / (name or page)
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@pytest.mark.parametrize("page", PAGES)
def test_the_source_files_that_a_page_names_exist(page):
    paths = re.findall(r"`(\w+/[\w/.-]*)`", prose(PAGES[page]))
    ours = [path for path in paths if (ROOT / path.partition("/")[0] / "py.typed").exists()]
    assert [path for path in ours if not (ROOT / path).exists()] == []


def test_the_readme_lists_every_page():
    readme = prose(PAGES["README.md"])
    assert [page for page in PAGES if f"{page})" not in readme] == ["README.md"]


def test_the_pages_that_the_source_names_exist():
    search = ["git", "grep", "-oE", r"docs/[a-z-]+\.md"]
    mentions = subprocess.run(search, cwd=ROOT, capture_output=True, text=True).stdout.split()
    if not mentions:
        pytest.skip("this is not a clone")
    assert [each for each in mentions if not (ROOT / each.partition(":")[2]).exists()] == []
