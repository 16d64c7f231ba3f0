from tests.support.fixtures import cli, without_ray

__all__ = ["cli", "without_ray"]
