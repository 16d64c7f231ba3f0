"""The settings for the ARC service."""

from configs.section import Positive, Section


class Service(Section):
    base_url: str = "https://arcprize.org"
    tags: tuple[str, ...] = ()
    requests_per_minute: Positive = 570
    timeout_seconds: Positive = 30.0
    idle_seconds: Positive = 900.0
    keep_alive: bool = True
