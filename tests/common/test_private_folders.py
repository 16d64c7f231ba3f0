import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from arc_common.private_folders import link_to, private_folder
from tests.kit.commands import environment

OWNER = """
from pathlib import Path
from arc_common.private_folders import link_to, private_folder
with private_folder() as folder:
    for name in ("left", "taken"):
        link_to(folder / name, Path(name))
    (folder / "closed" / "inner").mkdir(parents=True)
    (folder / "closed").chmod(0)
    print(folder, flush=True)
    input()
"""


@pytest.fixture
def temporary(monkeypatch):
    with private_folder() as folder:
        monkeypatch.setattr(tempfile, "tempdir", str(folder))
        monkeypatch.setenv("TMPDIR", str(folder))
        yield folder


def test_a_folder_is_private_and_goes_with_its_links_but_not_with_what_it_links_to(tmp_path):
    (kept := tmp_path / "kept").mkdir(0o750)
    with private_folder() as folder:
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
        link_to(folder / "file", Path("link"))
        (folder / "outward").symlink_to(kept)
    assert not folder.exists() and list(tmp_path.iterdir()) == [kept]
    assert stat.S_IMODE(kept.stat().st_mode) == 0o750


def test_the_next_folder_clears_up_after_a_killed_owner_and_after_nobody_else(temporary):
    (unmarked := temporary / "arc-of-another-program").mkdir()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", OWNER], env=environment(), **pipes) as owner:
        theirs = Path(owner.stdout.readline().strip())
        with private_folder() as ours:
            assert theirs.exists()
            link_to(ours / "taken", Path("taken"))
            owner.kill()
            owner.wait()
            with private_folder():
                assert not theirs.exists() and not Path("left").is_symlink()
                assert Path("taken").is_symlink() and ours.exists() and unmarked.exists()


def test_a_socket_fits_however_long_the_usual_temporary_folder_is(temporary, monkeypatch):
    (long := temporary / ("long" * 25)).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(long))
    with private_folder(room=70) as folder:
        assert len(str(folder / ("s" * 70))) <= 103
