import pytest

from tests.kit.kills import VICTIMS, fault_run


@pytest.mark.slow
def test_each_kind_of_process_is_killed_and_nothing_is_lost(tmp_path):
    killed = fault_run(tmp_path, kills=2 * len(VICTIMS), seed=1, games=("push",))
    assert set(killed) == set(VICTIMS)
