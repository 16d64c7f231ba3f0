"""The toolkit's own server on loopback, with what the real service adds: keys, cookies, faults."""

import io
import json
import logging
import threading
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field

from flask import Request, Response, request
from werkzeug.serving import WSGIRequestHandler, make_server

from arc_games.catalogue import BUNDLED, local_games

KEY, OTHER_KEY, ANONYMOUS_KEY = "key-of-the-tests", "key-of-someone-else", "key-for-anybody"


@dataclass
class Arrival:
    """A request that arrived. `serve()` hands it to the toolkit, and gives the response."""

    path: str
    body: dict
    key: str | None
    port: int
    time: float
    serve: Callable[[], Response]

    @property
    def game(self):
        return self.body.get("game_id", "").partition("-")[0]

    @property
    def is_move(self):
        return "guid" in self.body


@dataclass
class Trap:
    """`handle` answers the `nth` matching request and the `times - 1` after it. None hangs up."""

    matches: Callable[[Arrival], bool]
    handle: Callable[[Arrival], Response | None]
    nth: int = 1
    times: float = 1
    seen: int = field(default=0, init=False)


def answer(status, text="", **headers):
    return lambda arrival: Response(text, status, headers)


def lose_request(arrival):
    return None


def lose_reply(arrival):
    arrival.serve()


class _Quiet(WSGIRequestHandler):
    def log(self, *_):
        pass


class Service:
    def __init__(self, recordings, competition=False):
        from arc_agi import Arcade, OperationMode
        from arc_agi.server import create_app

        self.arcade = Arcade(
            operation_mode=OperationMode.OFFLINE,
            environments_dir=str(BUNDLED),
            recordings_dir=str(recordings),
            logger=logging.Logger("toolkit", logging.CRITICAL),
        )
        self.arrivals, self.traps, self.closed, self.cookies = [], [], [], []
        # How many of the latest cookies are good. None gives no cookies.
        self.cookie_life = None
        self.stale_cookies = 0
        self._app, self._api = create_app(
            self.arcade, competition_mode=competition, on_scorecard_close=self.closed.append
        )
        self._add_downloads()
        self._lock = threading.RLock()
        self.port = 0
        self.listen()

    def listen(self):
        self._server = make_server("127.0.0.1", self.port, self._wsgi, True, request_handler=_Quiet)
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    def on_move(self, nth, handle, game=None, times=1):
        def matches(arrival):
            return arrival.is_move and game in (None, arrival.game)

        self.traps.append(Trap(matches, handle, nth, times))

    def on_path(self, start, handle, nth=1, times=1):
        self.traps.append(Trap(lambda arrival: arrival.path.startswith(start), handle, nth, times))

    def count(self, path):
        return sum(arrival.path.startswith(path) for arrival in self.arrivals)

    def moves(self, game=None):
        """Those that were sent, whatever became of them, as we write them."""
        return [
            arrival.path[-1].replace("T", "0")
            + (":{x},{y}".format(**arrival.body) if "x" in arrival.body else "")
            for arrival in self.arrivals
            if arrival.is_move and game in (None, arrival.game)
        ]

    def plays(self, game):
        """As the one closed card has them."""
        (card,) = self.closed
        return card.find_environment(game).runs

    def expire_cards(self):
        """What the toolkit's cleanup loop does to an idle card."""
        manager = self.arcade.scorecard_manager
        for card_id in list(manager.scorecards):
            for guid in manager.close_scorecard(card_id, None)[1]:
                self._api.cleanup_environment(guid)

    def age_cards(self, time):
        """Lets time pass for the open cards. The toolkit's own rule says whether one expires."""
        with self._lock:
            manager = self.arcade.scorecard_manager
            for card in manager.scorecards.values():
                card.last_update -= time
            if manager.get_stale_cards():
                self.expire_cards()

    def give_baselines(self):
        """The real service has them in a game's details, and the toolkit's strips them."""

        def details(game_id):
            games = self.arcade.available_environments
            game = next(game for game in games if game.game_id.startswith(game_id))
            return game.model_dump(mode="json")

        self._app.view_functions["game_by_id"] = details

    def _add_downloads(self):
        self._app.add_url_rule("/api/games/anonkey", "anonkey", lambda: {"api_key": ANONYMOUS_KEY})
        self._app.add_url_rule(
            "/api/games/<game_id>/source", "source", lambda game_id: local_games(None)[game_id].code
        )
        self._app.before_request(self._check_key)

    def _check_key(self):
        known = request.headers.get("X-API-Key") in (KEY, OTHER_KEY, ANONYMOUS_KEY)
        return None if known or request.endpoint == "anonkey" else ("unauthorized", 401)

    def _wsgi(self, environ, start_response):
        asked = Request(environ)
        content = asked.get_data()
        environ["wsgi.input"] = io.BytesIO(content)
        arrival = Arrival(
            asked.path,
            json.loads(content or "{}"),
            asked.headers.get("X-API-Key"),
            environ["REMOTE_PORT"],
            time.monotonic(),
            lambda: self._serve(environ, asked),
        )
        response = self._handler(arrival)(arrival)
        if response is None:
            environ["werkzeug.socket"].shutdown(2)
            raise ConnectionError
        return response(environ, start_response)

    def _handler(self, arrival):
        with self._lock:
            self.arrivals.append(arrival)
            matching = [trap for trap in self.traps if trap.matches(arrival)]
            for trap in matching:
                trap.seen += 1
            sprung = (t.handle for t in matching if t.nth <= t.seen < t.nth + t.times)
            return next(sprung, lambda arrival: arrival.serve())

    def _serve(self, environ, asked):
        with self._lock:
            if not self.cookie_life or asked.path.startswith("/api/games"):
                return Response.from_app(self._app, environ, buffered=True)
            cookie = asked.cookies.get("AWSALB")
            if self.cookies and cookie not in self.cookies[-self.cookie_life :]:
                # Behind a load balancer, such a request reaches a machine without the game.
                self.stale_cookies += 1
                return Response(f"game not found by way of {cookie}", 400)
            response = Response.from_app(self._app, environ, buffered=True)
            self.cookies.append(f"{uuid.uuid4().hex}.{asked.headers['X-API-Key']}")
            response.set_cookie("AWSALB", self.cookies[-1])
            return response
