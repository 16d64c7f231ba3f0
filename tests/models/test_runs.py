"""The episode loop with a model behind an API, without Ray."""

import threading
from dataclasses import replace

import pytest

from arc_agent.prompts.briefing import DOUBT
from arc_common.errors import BadInput
from events.types import (
    ActionRequested,
    DoubtRaised,
    ModelCallFailed,
    ModelReplied,
    ModelSwapped,
    ToolAnswered,
)
from events.values import Call
from scoring.report import report
from tests.kit import runs
from tests.models.players import MISS, NOTES, after_level_one, dawdler, solver, spoiled
from tests.models.runs import FOLDER, fewest_actions, logged, play, play_flip
from tests.models.stand_ins.script import Say, in_order, use
from tests.models.stand_ins.server import KEY_VARIABLE

LEVEL_ONE_OF_FLIP = 3


@pytest.mark.slow
def test_three_games_have_three_deliberators_and_one_changes_provider(serve):
    stuck = serve("anthropic", after_level_one(solver("flip"), dawdler(MISS)))
    strong, pusher = serve("openai", solver("flip")), serve("compatible", solver("push"))
    run = play(
        game_models={"flip": "stuck", "push": "pusher"},
        profiles={"stuck": stuck.profile(), "strong": strong.profile(), "pusher": pusher.profile()},
        escalation={"model": "strong", "swap_after_deliberations": 12},
        limits={"max_deliberations": 40},
        model="plugin:tests.models.players:MazeWalker",
    )

    assert [run.find(game).models[0][:6] for game in ("maze", "push")] == ["plugin", "pusher"]
    assert run.find("flip").models == ["stuck", "strong"]
    assert [episode.ending.reason for episode in run.episodes.values()] == ["won"] * 3
    assert stuck.rejections == strong.rejections == pusher.rejections == []
    taken_over = strong.seen[0]
    assert taken_over.replies == 0 and NOTES in taken_over.heard[0]
    assert "def step" in taken_over.heard[0] and "Level 2 of" in taken_over.heard[0]


def test_escalation_raises_doubt_first_and_then_swaps_the_model(serve):
    weak, strong = serve("openai", dawdler(MISS)), serve("anthropic", solver("flip"))
    rule = {"doubt_after_actions": 2, "swap_after_actions": 4, "model": "strong"}
    run = play_flip(weak, profiles={"strong": strong.profile()}, escalation=rule)

    assert [DOUBT in text for text in weak.seen[-1].heard[1:5]] == [False, True, False, False]
    assert "Step 4." in strong.seen[0].heard[0]
    assert logged(DoubtRaised | ModelSwapped)[:2] == [
        DoubtRaised(level=0),
        ModelSwapped(model="strong", reason="escalation", policy=run.find("flip").policy),
    ]
    assert [episode.ending.reason for episode in run.episodes.values()] == ["won"]


def test_a_resume_hands_a_faulted_game_to_another_provider(serve):
    broke = serve("openai", after_level_one(solver("flip"), in_order(Say(fault="no_credit"))))
    other = serve("compatible", solver("flip"))
    ending = play_flip(broke, profiles={"other": other.profile()}).find("flip").ending
    assert ending.reason == "fault" and "insufficient_quota" in ending.detail

    episode = runs.resume(FOLDER, model="other").find("flip")
    assert (episode.models, episode.won) == (["first", "other"], True)
    assert episode.steps == fewest_actions(episode)


def test_fallback_plays_a_weak_game_again_from_nothing(serve):
    weak = serve("anthropic", after_level_one(solver("flip"), in_order(Say(text="I give up."))))
    second = serve("openai", solver("flip"))
    run = play_flip(weak, profiles={"second": second.profile()}, fallback={"model": "second"})
    scores = report([run])

    assert [(a.attempt, a.models) for a in scores.attempts] == [(1, ["first"]), (2, ["second"])]
    assert (scores.first_attempt_score, scores.score) == (pytest.approx(10), pytest.approx(100))
    assert scores.cost == pytest.approx(sum(reply.cost for reply in logged(ModelReplied)))
    assert "Step 0." in second.seen[0].heard[0] and "def step" not in second.seen[0].heard[0]


def test_fallback_keeps_the_first_score_if_it_is_higher(serve):
    silent = in_order(Say())
    weak, worse = serve("openai", after_level_one(solver("flip"), silent)), serve("openai", silent)
    run = play_flip(weak, profiles={"worse": worse.profile()}, fallback={"model": "worse"})
    scores = report([run])
    assert (len(scores.attempts), scores.games[0].attempt) == (2, 1)
    assert scores.score == pytest.approx(10)


def test_a_good_game_has_no_fallback(serve):
    good, second = serve("compatible", solver("flip")), serve("openai", solver("flip"))
    run = play_flip(good, profiles={"second": second.profile()}, fallback={"model": "second"})
    assert (list(run.episodes), second.bodies) == (["flip-v1@1"], [])


def test_the_cost_limit_ends_the_run_with_its_score_and_starts_no_fallback(serve):
    server = serve("anthropic", after_level_one(solver("flip"), dawdler(MISS)))
    a_dollar_a_call = {"price": {"input": 0, "output": 25_000}, "max_output_tokens": 41}
    run = play_flip(server, a_dollar_a_call, limits={"max_cost": 4.5}, fallback={"model": "first"})
    (episode,) = run.episodes.values()

    assert (len(server.bodies), run.cost) == (4, pytest.approx(4))
    assert (episode.ending.reason, episode.level) == ("limit", 1)
    assert "cost limit" in episode.ending.detail


@pytest.mark.parametrize("role", ["fallback", "escalation"])
def test_a_cost_limit_is_refused_if_any_model_has_no_price(serve, role):
    server = serve("openai", dawdler(MISS))
    reserve = {"profiles": {"unpriced": server.profile(price=None)}, role: {"model": "unpriced"}}
    with pytest.raises(BadInput, match="unpriced has no known price"):
        play_flip(server, limits={"max_cost": 5}, **reserve)
    assert server.bodies == [] and not FOLDER.exists()


def test_without_a_price_tokens_are_counted_and_the_cost_is_unknown(serve):
    run = play_flip(serve("compatible", dawdler(MISS)), {"price": None}, limits={"max_actions": 1})
    assert report([run]).cost is None and report([run]).usage.output > 0


@pytest.mark.parametrize(
    ("key", "fields", "finding"),
    [("", {}, "no key"), ("sk-wrong", {}, "refuses the key"), (None, {"id": "x"}, "no such model")],
)
def test_a_bad_key_or_model_fails_before_any_action(
    serve, provider, monkeypatch, key, fields, finding
):
    if key is not None:
        monkeypatch.setenv(KEY_VARIABLE, key)
    with pytest.raises(BadInput, match=finding):
        play_flip(serve(provider, dawdler(MISS)), fields)
    assert not FOLDER.exists()


def test_a_key_that_is_revoked_midway_and_echoed_stays_out_of_the_log(serve, provider):
    def revoke(seen):
        server.key = "another"
        return dawdler(MISS)(seen)

    key = (server := serve(provider, revoke)).key
    episode = play_flip(server).find("flip")

    assert (episode.ending.reason, episode.steps) == ("fault", 1)
    assert "Incorrect API key provided: [key]" in episode.ending.detail
    assert key not in repr(logged(object))


def test_concurrent_calls_reach_the_cap_and_never_pass_it(serve):
    changed, waiting, arrivals = threading.Condition(), set(), []

    def reply(seen):
        with changed:
            waiting.add(me := object())
            arrivals.append(len(waiting))
            changed.notify_all()
            changed.wait_for(lambda: len(arrivals) >= 2, timeout=60)
            # Gives a third call the chance to overtake, if the cap would let it.
            changed.wait_for(lambda: len(arrivals) >= 3, timeout=0.5)
            waiting.remove(me)
        return Say()

    limits = {"max_concurrent_calls": 2, "max_idle_replies": 1}
    play(model="slow", profiles={"slow": serve("openai", reply).profile()}, limits=limits)
    assert (len(arrivals), max(arrivals)) == (3, 2)


def test_retries_are_bounded_and_logged(serve):
    server = serve("anthropic", spoiled(dawdler(MISS), None, *["overload"] * 9))
    episode = play_flip(server, limits={"max_retries": 2}).find("flip")

    assert (len(server.bodies), len(logged(ModelCallFailed))) == (4, 3)
    assert (episode.ending.reason, episode.steps) == ("fault", 1)


def test_a_context_too_small_for_the_briefing_ends_the_episode(serve):
    server = serve("compatible", in_order(Say(fault="overflow")))
    ending = play_flip(server).find("flip").ending
    assert len(server.bodies) == 2 and "even a fresh conversation is too long" in ending.detail


def test_the_model_is_told_no_games_name(serve, provider):
    server = serve(provider, dawdler(MISS))
    play_flip(server, {"vision": False}, limits={"max_actions": 2})
    assert len(server.bodies) == 2 and "flip-v1" not in str(server.bodies)


def test_two_commits_in_one_reply_play_only_the_first(serve, provider):
    twice = Say(calls=use("commit_actions", actions=[MISS]).calls * 2)
    server = serve(provider, in_order(twice, Say()))
    episode = play_flip(server).find("flip")

    assert (episode.steps, server.rejections) == (1, [])
    assert [answer.is_error for answer in logged(ToolAnswered)] == [False, True]


def test_unchecked_output_gets_a_useful_error_and_spends_no_action(serve, provider):
    mistakes = [
        (use("commit_actions", actions=["swipe"]), "'swipe' is not an action"),
        (use("commit_actions", actions=["1"]), "not legal in this game; legal are 6"),
        (use("commit_actions", actions=["6"]), "a click needs a position"),
        (use("commit_actions", actions=["6:64,3"]), "x and y run from 0 to 63"),
        (use("swipe", direction="left"), "there is no tool 'swipe'"),
        (Say((Call(tool="commit_actions", arguments='{"actions": ["6'),)), "not a JSON object"),
    ]
    server = serve(provider, in_order(*(say for say, _ in mistakes)))
    episode = play_flip(server, limits={"max_failed_calls": 8}).find("flip")

    for (_, advice), heard in zip(mistakes, server.seen[-1].heard[1:], strict=False):
        assert advice in heard
    assert (episode.steps, len(logged(ActionRequested))) == (0, 1)
    assert (episode.ending.reason, len(server.bodies), server.rejections) == ("limit", 8, [])


@pytest.mark.parametrize(
    "stop",
    [
        Say(),
        Say(text="I would rather not."),
        replace(use("commit_actions", actions=[MISS]), fault="refusal"),
    ],
    ids=["silent", "declines", "refuses"],
)
def test_a_model_that_stops_ends_its_episode_with_no_filler_action(serve, provider, stop):
    server = serve(provider, after_level_one(solver("flip"), in_order(stop)))
    run = play_flip(server)
    episode = run.find("flip")

    assert (episode.ending.reason, episode.steps) == ("limit", LEVEL_ONE_OF_FLIP)
    assert (len(server.bodies), server.rejections) == (3 + 4, [])
    assert report([run]).score == pytest.approx(10)


def test_an_outage_starts_no_fallback_and_a_resume_finishes_the_first_attempt(serve):
    first = serve("anthropic", spoiled(solver("flip"), None, "overload", "overload"))
    second = serve("openai", solver("flip"))
    reserve = {"profiles": {"second": second.profile()}, "fallback": {"model": "second"}}
    run = play_flip(first, limits={"max_retries": 1}, **reserve)
    assert [episode.ending.cause for episode in run.episodes.values()] == ["provider_unavailable"]

    scores = report([runs.resume(FOLDER)])
    assert (len(scores.attempts), scores.first_attempt_score) == (1, pytest.approx(100))
    assert second.bodies == []
