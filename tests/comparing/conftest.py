import pytest

from tests.comparing.experiments import write_experiment


@pytest.fixture(scope="session")
def experiment(tmp_path_factory):
    return write_experiment(tmp_path_factory.mktemp("experiments") / "ablation")
