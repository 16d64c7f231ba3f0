from pathlib import Path

import pytest

from arc_schema import compare, dataframes, score
from arc_schema.reports.comparison_latex import latex
from events import types as e
from events.backtests import Mismatch
from events.worlds import ARC
from scoring.split import split_actions
from tests.comparing.experiments import GAMES, play
from tests.formats import logs
from tests.kit.worlds import MAZE, history, played


def initials(timeline):
    return "".join(name[0] for name in split_actions(ARC, timeline, {}).steps[1:])


@pytest.mark.parametrize(
    ("places", "expected"), [([1, 2, 1, 3], "puup"), ([1, 1, 2], "pup"), ([None, None, 1], "ppp")]
)
def test_steps_that_come_back_to_a_frame_are_undone(places, expected):
    assert initials(history(*(("4", 4 * x if x else None) for x in places))) == expected


def test_a_step_that_earns_a_reward_is_no_detour():
    timeline = history(("4", 8), ("3", 0))
    timeline[1] = timeline[1].model_copy(update={"reward": 1})
    assert initials(timeline) == "pp"


def test_a_real_games_work_before_a_reset_is_undone():
    plan = [*MAZE[0]]
    assert initials(played("maze-v1", [*plan[:2], "0", *plan])) == "uuu" + "p" * len(plan)


def test_compare_and_the_dataframes_have_the_same_split():
    tables = dataframes(run := logs.write_story(Path("story")))
    assert "".join(name[0] for name in tables.steps["step_class"][1:]) == "ppmpuuppp"
    assert tables.levels[["path_actions", "undone_actions"]].to_numpy().tolist() == [[3, 0], [3, 2]]
    assert compare(run).arms[0].split == {"path": 6, "probe": 0, "undone": 2, "missed": 1}


def test_the_learned_rules_predictions_count():
    wrong = e.RuleCheck(predicted=True, mismatch=Mismatch(step=2, causes=("differs",)))
    verdicts = [{"rules": e.RuleCheck(predicted=True)}, {"rules": wrong}]
    verdicts += [{"rules": e.RuleCheck(gap="unseen")}, {"probed": True}]
    events = [logs.started(), logs.frame(0), e.ActionsCommitted(actions=("4",) * 4)]
    for step, verdict in enumerate(verdicts, 1):
        events += [logs.frame(step, xs=(8 * step,)), e.StepJudged(step=step, **verdict)]
    steps = dataframes(run := logs.append(Path("run"), logs.STREAM, events)).steps[1:]
    assert steps["predicted_by"].tolist() == ["rules", "rules", "nobody", "nobody"]
    assert steps["step_class"].tolist() == ["path", "missed", "path", "probe"]
    assert score(run).predicted_share == 0.5


def test_latex_has_games_by_arms_and_names_stay_text():
    result = compare(play(Path(r"[a]\input{x}_%"), GAMES[0], 25), play(Path("b"), GAMES[0], 100))
    text = latex(result)
    assert r"Game & {[}a{]}\textbackslash{}input\{x\}\_\% & b \\" in text
    assert r"g0 & 25.00 & 100.00 \\" in text and r"\input" not in text
