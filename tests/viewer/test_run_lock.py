import fcntl
import os
from threading import Timer

import pytest

from arc_common.errors import BadInput
from arc_schema.runs.run_lock import is_live, locked


def test_a_run_is_live_while_one_driver_holds_it(tmp_path):
    assert not is_live(tmp_path)
    with locked(tmp_path):
        assert is_live(tmp_path)
        with pytest.raises(BadInput, match="this run is live"), locked(tmp_path):
            pass
    assert not is_live(tmp_path)
    assert not is_live(tmp_path / "gone")


def test_a_check_in_progress_fails_neither_a_driver_nor_another_check(tmp_path):
    check = os.open(tmp_path, os.O_RDONLY)
    fcntl.flock(check, fcntl.LOCK_SH)
    assert not is_live(tmp_path)
    Timer(0.05, os.close, [check]).start()
    with locked(tmp_path):
        assert is_live(tmp_path)
