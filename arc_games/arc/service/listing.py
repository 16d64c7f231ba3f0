"""Asks the ARC service for its games, which also proves the key."""

from typing import Any

import structlog
from pydantic import BaseModel, SecretStr, TypeAdapter, ValidationError

from arc_common.errors import BadInput, Fault
from arc_games.arc.service.http import HttpRequest, HttpResponse, exchange
from arc_games.arc.service.rate_limit import RateLimiter
from arc_games.sources import GameId
from configs.schema import Config
from events.run import begins_with
from events.values import GameInfo


class _Entry(BaseModel):
    game_id: GameId
    title: str | None = None
    baseline_actions: tuple[int, ...] | None = None


async def remote_games(config: Config, key: SecretStr) -> dict[str, GameInfo]:
    limiter, games = RateLimiter(config.service.requests_per_minute), {}
    await limiter.turn()
    for entry in await listed_games(config, key):
        baselines = entry.baseline_actions or ()
        wanted = any(begins_with(entry.game_id, prefix) for prefix in config.games or [""])
        if wanted and not baselines:
            await limiter.turn()
            baselines = _baselines((await _get(config, key, f"/api/games/{entry.game_id}")).data)
            if not baselines and (config.fallback or config.limits.level_action_multiple):
                structlog.get_logger().warning(
                    "no baselines, so no fallback and no level_action_multiple", game=entry.game_id
                )
        games[entry.game_id] = GameInfo(
            game_id=entry.game_id, title=entry.title or "", baselines=baselines
        )
    return games


async def listed_games(config: Config, key: SecretStr) -> list[_Entry]:
    service, listing = config.service.base_url, await _get(config, key, "/api/games")
    if listing.refuses_key:
        raise BadInput(f"{service} refuses the key in ARC_API_KEY")
    if not listing.ok:
        raise Fault(f"cannot list the games of {service}: {listing.failure}")
    try:
        entries = TypeAdapter(list[_Entry]).validate_python(listing.data)
    except ValidationError:
        raise Fault(f"{service} sent a list of games that makes no sense") from None
    if not entries:
        raise Fault(f"{service} offers no games to this key")
    return entries


async def _get(config: Config, key: SecretStr, path: str) -> HttpResponse:
    settings = config.service
    return await exchange(
        HttpRequest(settings.base_url.rstrip("/") + path, key, settings.timeout_seconds)
    )


def _baselines(details: Any) -> tuple[int, ...]:
    try:
        return _Entry.model_validate(details).baseline_actions or ()
    except ValidationError:
        return ()
