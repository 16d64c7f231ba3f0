from arc_schema.reports.score_tables import print_report
from arc_schema.reports.scores import score
from events import types as e
from events.actions import parse_action
from events.backtests import Check, Mismatch
from events.run import read_run
from scoring.report import report
from tests.formats import logs

RIGHT = {"check": Check(checked=True, claimed=4)}
WRONG = {"check": Check(checked=True, mismatch=Mismatch(step=2, causes=("the frame differs",)))}
NO_CLAIM = {"check": Check(checked=True), "stop": "unclaimed"}


def test_the_shares_of_predicted_and_of_single_unpredicted_actions(tmp_path, capsys):
    commits = [
        [("4", RIGHT), ("4", WRONG)],
        [("4", RIGHT)],
        [("4", {}), ("4", {})],
        [("4", {})],
        [("4", NO_CLAIM)],
        [("0", {})],
    ]
    events, step = [logs.started(), logs.frame(0)], 0
    for commit in commits:
        events.append(e.ActionsCommitted(actions=tuple(parse_action(text) for text, _ in commit)))
        for action, verdict in commit:
            step += 1
            events += [logs.frame(step, action), e.StepJudged(step=step, **verdict)]
    logs.append(tmp_path, logs.STREAM, [*events, e.ActionsCommitted(actions=(parse_action("4"),))])
    result = score(logs.write_play(tmp_path, [4], attempt=2))
    assert result == report([read_run(tmp_path)])
    assert (result.predicted_share, result.unpredicted_single_share) == (3 / 8, 2 / 8)
    assert [attempt.predicted_share for attempt in result.attempts] == [3 / 8, None]
    print_report(result)
    assert "38% of actions were sent with a prediction, and 25% one" in capsys.readouterr().out
