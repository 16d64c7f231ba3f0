"""A cost limit must not close the scorecard, since a closed one can never be played on."""

from tests.service.conftest import config, mode, play, service
from tests.service.runs import CONFIRMED, STILL_OPEN, notes, resume

__all__ = ["config", "mode", "play", "service"]
SPENDER = {"model": "plugin:tests.support.plugins:Spender", "games": ["maze"]}


def test_the_card_stays_open_until_a_resume_that_raises_no_limit(play, service):
    assert play(SPENDER, limits={"max_cost": 1}).find("maze").steps == 1
    assert resume({"limits": {"max_cost": 2}}).find("maze").steps == 2
    assert not service.closed and STILL_OPEN in notes()

    assert resume().find("maze").steps == 2
    assert service.closed and CONFIRMED in notes()
