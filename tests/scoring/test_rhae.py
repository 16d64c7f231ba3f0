import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from arc_schema.reports.scores import score
from events import types as e
from events.actions import Action
from events.run import Run
from events.values import GameInfo
from scoring.baselines import with_baselines
from scoring.report import report
from scoring.rhae import game_score, level_score, level_scores, points_lost
from scoring.scorecard import scorecard
from tests.formats.logs import started


def test_a_level_is_capped_by_the_rules():
    assert level_score(10, 20) == level_score(10, 20, "launch") == 25
    assert (level_score(10, 5), level_score(10, 5, "launch")) == (115, 100)


def test_a_fast_level_makes_up_for_a_slow_one_only_under_the_current_rules():
    assert game_score([10, 10], [20, 5]) == pytest.approx((25 + 2 * 115) / 3)
    assert game_score([10, 10], [20, 5], "launch") == pytest.approx((25 + 2 * 100) / 3)


def test_a_game_is_capped_at_the_weight_of_its_cleared_levels():
    assert game_score([10, 10, 10], [1, 1]) == 50


def test_a_fast_level_takes_points_off_the_loss_of_slow_levels_only():
    assert points_lost([25, 100, 0]) == pytest.approx([12.5, 0, 50])
    assert points_lost([25, 115, 0]) == pytest.approx([7.5, 0, 50])
    assert points_lost([115, 0]) == pytest.approx([0, 200 / 3])


@given(st.lists(st.integers(1, 40), max_size=6))
def test_the_points_lost_and_the_score_make_100(cleared):
    lost = points_lost(level_scores([10] * 6, cleared))
    assert min(lost) >= 0
    assert sum(lost) + game_score([10] * 6, cleared) == pytest.approx(100)


@pytest.mark.parametrize("baselines", [[], [5], [5, 0], [5, -1]])
def test_an_unusable_baseline_gives_no_score(baselines):
    assert game_score(baselines, [3, 3]) is None


@pytest.mark.parametrize(
    ("game_id", "keys", "found"),
    [
        ("walk-v1", ["walk", "walk-v1"], (1,)),
        ("walk-v1", ["walk"], (0,)),
        ("walk", ["walk-v1"], (0,)),
        ("walk-v1", ["walk-v2"], ()),
        ("walk", ["walk-v1", "walk-v2"], ()),
    ],
)
def test_baselines_match_by_version(game_id, keys, found):
    baselines = {key: (number,) for number, key in enumerate(keys)}
    assert with_baselines(GameInfo(game_id=game_id), baselines).baselines == found


_PLAY = st.lists(st.sampled_from([*["move"] * 4, "clear", "jump", "die", "reset"]), max_size=40)
_GAME = st.tuples(st.lists(st.integers(1, 12), max_size=5), st.lists(_PLAY, min_size=1, max_size=3))


def timeline(moves, levels):
    level, state = 0, "NOT_FINISHED"
    for step, move in enumerate(["reset", *moves]):
        move = "reset" if state == "GAME_OVER" else move
        level = min(levels, level + {"clear": 1, "jump": 2}.get(move, 0))
        state = "WIN" if level == levels else "GAME_OVER" if move == "die" else "NOT_FINISHED"
        yield e.FrameLost(
            step=step,
            action=Action(0 if move == "reset" else 1),
            level=level,
            state=state,
            legal=(1,),
            win_levels=levels,
            outcome="applied",
        )
        if state == "WIN":
            return


@pytest.fixture(scope="module")
def toolkits_scorecard():
    from arc_agi.models import EnvironmentInfo
    from arc_agi.scorecard import EnvironmentScorecard, Scorecard
    from arcengine import ActionInput, FrameDataRaw, GameAction, GameState

    def score(run):
        card, games = Scorecard(card_id="card"), []
        for stream, episode in run.episodes.items():
            game_id, baselines = episode.game.game_id, list(episode.game.baselines)
            games.append(EnvironmentInfo(game_id=game_id, baseline_actions=baselines))
            for step in episode.timeline:
                frame = FrameDataRaw(
                    game_id=game_id,
                    state=GameState(step.state),
                    levels_completed=step.level,
                    action_input=ActionInput(id=GameAction.from_id(step.action.id)),
                )
                card.update_scorecard(stream, frame, step.step == 0)
        scored = EnvironmentScorecard.from_scorecard(card, games)
        return json.loads(scored.model_dump_json(exclude={"api_key"}))

    return score


@seed(3)
@settings(max_examples=150, deadline=None, database=None)
@given(games=st.lists(_GAME, min_size=1, max_size=3))
def test_our_scorecard_is_the_toolkits(toolkits_scorecard, tmp_path_factory, games):
    run, now = Run(), datetime.now(UTC)
    for number, (baselines, plays) in enumerate(games):
        game = GameInfo(game_id=f"g{number}", baselines=baselines)
        for attempt, moves in enumerate(plays, 1):
            events = [started(game, attempt), *timeline(moves, len(baselines) or 3)]
            for version, event in enumerate(events, 1):
                run.apply(e.Record(e.stream_name(game.game_id, attempt), version, now, None, event))
    guids = {stream: stream for stream in run.episodes}
    official = toolkits_scorecard(run)
    assert scorecard(run, "card", guids) == official
    file = tmp_path_factory.getbasetemp() / "scorecard.json"
    file.write_text(json.dumps(official))
    assert [a.score for a in score(file).attempts] == [a.score for a in report([run]).attempts]
