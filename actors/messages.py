"""What every actor may answer with, beside its own results."""

from dataclasses import dataclass

from arc_common.errors import Fault


@dataclass(frozen=True)
class Lacks:
    """The actor is cold: it was restarted, or has dropped this episode. Send it everything."""


class ActorLost(Fault):
    """The actor died during a call, which may or may not have taken effect."""
