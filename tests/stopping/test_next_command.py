"""The last line of a run's output, which says what to do next."""

from pathlib import Path

import pytest

from arc_schema import score
from arc_schema.cli.playing import play_and_report

SPENDER = "plugin:tests.support.plugins:Spender"


@pytest.mark.parametrize(
    ("limit", "command"),
    [
        ("max_actions", "view 'my run'"),
        ("max_cost", "resume 'my run' --max-cost USD"),
        ("max_cost_per_game", "resume 'my run' --max-cost-per-game USD"),
    ],
)
def test_a_run_that_is_out_of_money_names_the_limit_to_raise(play, capsys, limit, command):
    play("my run", model=SPENDER, games=["maze"], limits={limit: 2})
    play_and_report(lambda progress: score("my run"), Path("my run"))
    assert capsys.readouterr().out.endswith(f"Next: arc-schema {command}\n")
