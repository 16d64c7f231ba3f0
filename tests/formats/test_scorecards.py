import json

import pytest

from arc_common.errors import BadInput
from arc_schema.formats.exporting import export
from arc_schema.formats.importing import import_files
from arc_schema.reports.scores import score
from events import types as e
from events.values import GameInfo
from tests.formats import logs

FIELDS = {"game_id", "attempt", "score", "level_actions", "level_scores", "baseline_kind", "resets"}


@pytest.fixture
def run(tmp_path):
    games = (
        GameInfo(game_id="made", baselines=(2, 2, 2), baseline_kind="reference"),
        GameInfo(game_id="bare"),
        GameInfo(game_id="later", baselines=(3,)),
    )
    run = tmp_path / "run"
    logs.append(run, e.RUN_STREAM, [e.RunStarted(config={}, packages={}, games=games)])
    logs.write_play(run, [8], spent=3)
    logs.write_play(run, [8, 3], attempt=2)
    logs.write_play(run, [3, 1], spent=1, game=games[0])
    return logs.write_play(run, [2], game=games[1])


@pytest.fixture
def card(run, tmp_path):
    return export(run, "scorecard", tmp_path)[0]


@pytest.mark.parametrize("rules", ["current", "launch"])
def test_a_scorecard_gives_the_scores_of_its_run(run, card, rules):
    shown = {"score": True, "first_attempt_score": True, "notes": True}
    shown["attempts"] = {"__all__": FIELDS}
    expected = score(run, rules=rules).model_dump(include=shown)
    assert score(card, rules=rules).model_dump(include=shown) == expected
    card.write_text(json.dumps(json.loads(card.read_text())))
    assert score(card, rules=rules).model_dump(include=shown) == expected


def test_other_baselines_score_a_scorecard_again(card, tmp_path):
    (tmp_path / "baselines.csv").write_text("game,level1,level2\nbare,1,1\n")
    bare = score(card, baselines=tmp_path / "baselines.csv").games[0]
    assert bare.score == pytest.approx(25 / 3)


def test_a_score_that_the_counts_do_not_give_is_noted(card):
    card.write_text(card.read_text().replace('"score": 85.0', '"score": 99.0'))
    assert "attempt 2 at walk-v1 99.00, but its own counts give 85.00" in score(card).notes[0]


def test_what_a_scorecard_cannot_give_is_refused(card, tmp_path):
    with pytest.raises(BadInput, match="is a scorecard, which has no steps"):
        import_files([card], tmp_path / "copy")
    card.write_text(card.read_text().replace("level_actions", "other"))
    with pytest.raises(BadInput, match=r"cannot be scored: .* level_actions does not give"):
        score(card)


def test_a_win_is_never_lost_to_a_missing_or_misspelt_state(card):
    text = card.read_text()
    card.write_text(text.replace('"WIN"', "null"))
    assert score(card).games[-1].ending == "won"
    card.write_text(text.replace('"WIN"', '"win"'))
    with pytest.raises(BadInput, match=r"state: Input should be .*'WIN'"):
        score(card)


def test_a_scorecard_of_the_preview_says_what_it_lacks(tmp_path):
    (file := tmp_path / "scorecard.json").write_text('{"cards": {"ab12": {"scores": [1]}}}')
    with pytest.raises(BadInput, match=r"has no baselines or level scores\. Score its recordings"):
        score(file)
