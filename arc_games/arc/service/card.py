"""Opens a run's scorecard on the ARC service, keeps it alive, and closes it."""

from typing import Any

from arc_common.errors import BadInput, Fault
from arc_games.arc.service.client import ServiceClient
from arc_games.arc.service.gateway import HttpGateway, ServiceRequest
from configs.schema import Config
from events.types import CardClosed, CardIdle, CardOpened


async def open_card(gateway: HttpGateway, config: Config) -> CardOpened:
    """Return the run's card, which is opened unless the log has one already."""
    journal, competition = gateway.journal, config.mode == "competition"
    if journal.state.card:
        return journal.state.card
    body: dict[str, Any] = {"tags": ["arc-schema", *config.service.tags]}
    if competition:
        body["competition_mode"] = True
    # A second try could open a second card, and a competition allows only one.
    request = ServiceRequest("/api/scorecard/open", body, harmless=not competition)
    response = await ServiceClient(gateway, config.limits, journal).send(request)
    if not isinstance(response.data, dict) or "card_id" not in response.data:
        await journal.flush()
        kind = BadInput if response.refuses_key else Fault
        raise kind(f"the service opened no scorecard: {response.failure}")
    card_id = str(response.data["card_id"])
    url = f"{config.service.base_url.rstrip('/')}/scorecards/{card_id}"
    await journal.record(card := CardOpened(card_id=card_id, url=url))
    return card


async def refresh_card(gateway: HttpGateway, config: Config, game_id: str, idle: float) -> CardIdle:
    """Keep an idle card from expiring, or say what will be lost.

    Reading a card does not refresh it. The one request that does, at no cost in actions, opens a
    new play. That play stays empty, and a game's best play is what counts.
    """
    journal, left = gateway.journal, config.service.idle_seconds - idle
    assert journal.state.card
    obstacle = None
    if config.mode == "competition":
        obstacle = "a competition has no free request to keep it alive"
    elif not config.service.keep_alive:
        obstacle = "service.keep_alive is off"
    else:
        body = {"game_id": game_id, "card_id": journal.state.card.card_id}
        client = ServiceClient(gateway, config.limits, journal)
        if not (response := await client.send(ServiceRequest("/api/cmd/RESET", body))).ok:
            obstacle = f"it could not be kept alive ({response.failure})"
    detail = f"The scorecard has had no action for {idle / 60:.0f} min, "
    if not obstacle:
        detail += f"so an empty play of {game_id} was opened to keep it alive."
    elif left > 0:
        detail += f"and {obstacle}. The service closes it in about {left / 60:.0f} min."
    else:
        detail += (
            f"and {obstacle}, so the service has probably closed it. Only the levels cleared so "
            "far count on it, and each unfinished game ends at its next action."
        )
    await journal.record(event := CardIdle(seconds=idle, kept_alive=not obstacle, detail=detail))
    return event


async def close_card(gateway: HttpGateway, config: Config) -> str | None:
    """Return why the card is still open, if it is. The run can then be resumed."""
    journal, run = gateway.journal, gateway.journal.state
    if run.closing or not run.card:
        return None
    request = ServiceRequest("/api/scorecard/close", {"card_id": run.card.card_id})
    response = await ServiceClient(gateway, config.limits, journal).send(request)
    # The service hides a card from other keys, just as if it were closed.
    if response.ok or (response.not_found and not gateway.key_is_foreign):
        journal.add(
            CardClosed(scorecard=response.data if isinstance(response.data, dict) else None)
        )
    await journal.flush()
    if not run.closing:
        return response.failure
    await gateway.set_cookies({})
    return None
