from events.frames import encode_frames
from tests.kit.worlds import dot, history
from tests.support.manual import python_example


def board(x):
    grid = dot(x)
    grid[0, 6] = 14
    return grid


def test_the_manuals_world_model_fits_its_stride_and_plans(sandboxed):
    opening, moved = history(("4", board(2)))
    opening = opening.model_copy(update={"frames": encode_frames(board(0))})
    model = sandboxed(python_example("world-models.md", 3), [opening, moved])
    assert model.backtest().certified
    assert [str(action) for action in model.search().plan] == ["4", "4"]
