import pytest

from arc_common.errors import BadInput
from events.values import GameInfo
from scoring.baselines import read_baselines, with_baselines

HEADER = "game,game_id,title,n_levels,total_baseline_actions,level1,level2,level3\n"
TABLE = HEADER + "ab12,ab12-0f0f0f0f,AB12,2,30,10,20,\ncd34,,CD34,3,1211,5,6,1200\n"


def read(tmp_path, text):
    (tmp_path / "baselines.csv").write_text(text, newline="")
    return read_baselines(tmp_path / "baselines.csv")


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace(",", "\t"),
        TABLE.replace(",", ", "),
        "sep=;\n" + TABLE.replace(",", ";").replace("1200", "1.200").replace(";10;", ";10,0;"),
        "Human baselines,,\n\n" + TABLE + ",,,,,,,\nTotal,,,5,1241,15,26,1200\nSource: a paper\n",
        TABLE.replace("level1", "Level 1").replace("game_id", "Game ID"),
        TABLE.replace("1200", '"1,200"').replace("20,\n", "20.0,NaN\n"),
        TABLE.replace("20,\n", "20\n") + TABLE,
        "level2,level3,level1,game_id\n20,,10,ab12-0f0f0f0f\n6,1200,5,cd34",
    ],
)
def test_a_table_as_people_save_it(tmp_path, text):
    assert read(tmp_path, text) == {"ab12-0f0f0f0f": (10, 20), "cd34": (5, 6, 1200)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "neither JSON nor a table"),
        ("game,score\nab12,5\n", "columns game_id, level1"),
        (HEADER, "no row of baselines"),
        ("game,level1,level1\na,1,2\n", "line 1: the column level1 is there twice"),
        (TABLE.replace(",10,", ",10.5,"), "line 2: level1 is '10.5'"),
        (TABLE.replace(",6,", ",,"), "line 3: level2 is empty"),
        (TABLE.replace(",1200", ""), "line 3: n_levels is 3, but the row has baselines for 2"),
        (TABLE.replace("1200", "1,200"), "line 3: the row has more cells"),
        (TABLE + "cd34,,,1,9,9\n", "line 4: cd34 is listed again"),
        (TABLE + ",,,1,9,9\n", "line 4: the row names no game"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_line(tmp_path, text, cause):
    with pytest.raises(BadInput, match=cause):
        read(tmp_path, text)


BY_LEVEL = "game_id,level,baseline\nab12,1,10\nab12,2,20\ncd34,1,5\n"


@pytest.mark.parametrize(
    "text",
    [
        BY_LEVEL,
        "Game;Level;Human actions\ncd34;Level 1;5\nab12;Level 2;20,0\nab12;1;10\nab12;Total;30",
        "game,level,actions,baseline\nab12,0,99,10\nab12,1,99,20\ncd34,0,,5\ncd34,1,,\n",
        '[{"game_id": "ab12", "baseline_actions": [10, 20.0]}, {"game_id": "none", "title": "N"},'
        '{"game_id": "cd34", "baseline_actions": [5]}]',
    ],
)
def test_a_row_for_each_level_and_the_services_list_of_games(tmp_path, text):
    assert read(tmp_path, text) == {"ab12": (10, 20), "cd34": (5,)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (BY_LEVEL + "ab12,4,9\n", "ab12 has no level 3"),
        (BY_LEVEL + "ab12,2,9\n", "line 5: ab12 is listed again"),
        ('[{"game_id": "ab12"}]', "no game in it has baseline_actions"),
    ],
)
def test_doubtful_levels_are_refused(tmp_path, text, cause):
    with pytest.raises(BadInput, match=cause):
        read(tmp_path, text)


def test_a_files_values_are_not_called_human_and_go_only_to_their_own_game():
    given = {"my": (1,), "my-push": (2,), "ab12": (3,)}
    games = [GameInfo(game_id=name) for name in ("my-maze", "my-push", "ab12-0f0f0f0f")]
    maze, push, versioned = (with_baselines(game, given) for game in games)
    assert (maze.baselines, push.baselines, versioned.baselines) == ((), (2,), (3,))
    assert push.baseline_kind == "given"
