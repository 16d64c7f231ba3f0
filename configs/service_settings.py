"""The settings for the ARC service."""

from configs.section import Positive, Section


class Service(Section):
    base_url: str = "https://arcprize.org"
    """The address of ARC's service."""
    tags: tuple[str, ...] = ()
    """Tags for the scorecard, beside `arc-schema`."""
    requests_per_minute: Positive = 570
    """The pace of the whole run. The service allows 600 for a key."""
    timeout_seconds: Positive = 30.0
    """Time for one request."""
    idle_seconds: Positive = 900.0
    """How long the service keeps a scorecard that has no action."""
    keep_alive: bool = True
    """Whether an idle scorecard is kept alive in online mode."""
