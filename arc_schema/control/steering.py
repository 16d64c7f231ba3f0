"""Steers a live run from another process or thread."""

import time
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from arc_agent.players.choice import with_absolute_path
from arc_common.errors import BadInput, Fault, NotLive
from arc_common.sockets.client import ask
from arc_schema.control.steering_protocol import STEERING_SOCKET, Request, Response
from arc_schema.runs.experiments.folder import Member, is_experiment, members
from arc_schema.runs.run_lock import is_live
from arc_schema.runs.stopping import going_on
from arc_schema.runs.threads import DRIVER_WAITS
from events.log import LOG_NAME
from events.types import stream_name
from scoring.attempts import AttemptScore, total_cost
from scoring.reading import read_for_scoring
from scoring.results import result_of

Place = str | Path
_PATIENCE_SECONDS = 600


class EpisodeStatus(AttemptScore, frozen=True):
    """`phase` is what the episode is doing, or its ending. `next_model` is about to take over."""

    phase: str
    next_model: str | None


class Status(BaseModel, frozen=True):
    episodes: list[EpisodeStatus]
    cost: float | None


def status(run: Place) -> Status:
    """Say how far each episode of a live run or experiment has got."""
    folder, request = Path(run), Request(command="status")
    if not is_experiment(folder):
        episodes = _episodes(folder, None, _ask(folder, request))
    else:
        answers = _ask_members(folder, request)
        episodes = [
            episode
            for member in members(folder)
            if (member.folder / LOG_NAME).exists()
            for episode in _episodes(member.folder, member.name, answers.get(member, Response()))
        ]
    return Status(episodes=episodes, cost=total_cost(episodes))


def _episodes(run: Path, name: str | None, live: Response) -> list[EpisodeStatus]:
    stored, episodes = read_for_scoring(run), []
    for attempt in result_of(stored, live=is_live(run)).attempts:
        stream = stream_name(attempt.game_id, attempt.attempt)
        episodes.append(
            EpisodeStatus(
                **dict(attempt) | {"run": name},
                phase=attempt.ending or live.phases.get(stream, "starting"),
                next_model=None if attempt.ending else stored.episodes[stream].next_model,
            )
        )
    return episodes


def swap(run: Place, game: str, model: str) -> str:
    """Hand a live game to another player, at its next deliberation."""
    return _ask(Path(run), Request(command="swap", game=game, model=with_absolute_path(model))).text


def stop(run: Place, game: str | None = None) -> str:
    """Stop one game, or a whole run or experiment. Returns once it has stopped."""
    folder, request = Path(run), Request(command="stop", game=game)
    if game is not None:
        return _ask(folder, request).text
    (_ask_members if is_experiment(folder) else _ask)(folder, request)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while is_live(folder):
        if time.monotonic() > deadline:
            raise Fault(f"{folder} was told to stop, and is still live")
        time.sleep(0.05)
    return f"{folder} is stopped. To go on, {going_on(folder)}."


def add(run: Place, game: str, model: str | None = None) -> str:
    """Add a game to a live run. By default the run's config chooses its player."""
    model = model and with_absolute_path(model)
    return _ask(Path(run), Request(command="add", game=game, model=model)).text


def retry(run: Place, game: str, model: str | None = None, *, force: bool = False) -> str:
    """Begin a new attempt at a game. With `force`, an attempt that is still live is stopped."""
    model = model and with_absolute_path(model)
    return _ask(Path(run), Request(command="retry", game=game, model=model, force=force)).text


def _ask_members(experiment: Path, request: Request) -> dict[Member, Response]:
    """Ask each live run of an experiment. At its start and its end, there is none to answer."""
    answers = {}
    while is_live(experiment):
        for member in members(experiment):
            with suppress(NotLive):
                answers[member] = _ask(member.folder, request)
        if answers:
            return answers
        time.sleep(0.1)
    raise _not_live(experiment, request)


def _ask(run: Path, request: Request) -> Response:
    if DRIVER_WAITS.get():
        raise BadInput(
            "a run cannot answer while it waits for `progress` or `watch` to return: steer it "
            "from another thread, or start it with run_async"
        )
    if is_experiment(run):
        example = members(run)[0].folder
        raise BadInput(f"{run} is an experiment: name one of its runs, such as {example}")
    while True:
        try:
            reply = ask(run / STEERING_SOCKET, request.model_dump(), _PATIENCE_SECONDS)
            return Response.model_validate(reply)
        except TimeoutError:
            raise Fault(f"{run}: the run gave no answer within {_PATIENCE_SECONDS} s") from None
        except NotLive as error:
            # A driver holds its run for a moment before it listens, and for a moment after.
            if error.reached or not is_live(run):
                raise _not_live(run, request) from None
            time.sleep(0.1)


def _not_live(folder: Path, request: Request) -> NotLive:
    if not (is_experiment(folder) or (folder / LOG_NAME).exists()):
        return NotLive(
            f"{folder}: no run is live here: start one with `arc-schema run -o {folder}`"
        )
    reader = "compare" if is_experiment(folder) else "score"
    new_run = f"`arc-schema run -g {request.game}` plays the game in a new run"
    advice = {
        "status": f"`arc-schema {reader} {folder}` tells how far it got",
        "stop": "there is nothing to stop",
        "swap": f"`arc-schema resume {folder} -m {request.model}` hands over its unfinished games",
        "add": new_run,
        "retry": new_run,
    }[request.command]
    more = "" if request.command == "swap" else f". To go on with it, {going_on(folder)}"
    return NotLive(f"{folder} is not live; {advice}{more}")
