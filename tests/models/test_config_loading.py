from pathlib import Path

import pytest

from arc_common.errors import BadInput
from configs.loading import load_config, secret
from configs.schema import Config


def written(text, name="run.toml", encoding="utf-8"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(text.encode(encoding))
    return name


def test_a_flag_beats_a_variable_beats_dotenv_beats_the_file(monkeypatch):
    file = written('mode = "normal"')
    assert load_config(file, mode=None).mode == "normal"
    written("OPERATION_MODE=online\nSOMETHING_ELSE=1", ".env")
    assert load_config(file).mode == "online"
    monkeypatch.setenv("OPERATION_MODE", "COMPETITION")
    assert load_config(file).mode == "competition"
    assert load_config(file, mode="offline").mode == "offline"


def test_a_flag_changes_one_field_of_a_table():
    file = written("[limits]\nmax_cost = 5\nmax_actions = 100")
    limits = load_config(file, limits={"max_actions": 7, "max_cost": None}).limits
    assert (limits.max_actions, limits.max_cost) == (7, 5)


def test_a_file_from_windows_reads_the_same():
    file = written('gate = "checked"\r\nseed = 3\r\n', encoding="utf-8-sig")
    assert load_config(file) == Config(gate="checked", seed=3)


def test_games_dir_is_relative_to_the_file():
    assert load_config(written('games_dir = "games"', "lab/run.toml")).games_dir == "lab/games"


def test_a_file_beats_a_preset_of_its_name_but_a_folder_does_not():
    Path("gpt").mkdir()
    assert load_config("gpt").model == "gpt-6.2-sol"
    assert load_config(written("seed = 1", "local")) == Config(seed=1)


def test_the_longest_prefix_chooses_a_games_model():
    config = load_config(written('model = "a"\n[game_models]\nl = "b"\nls20 = "c"'))
    assert [config.model_for(game) for game in ("ft09-1", "lp85-1", "ls20-1")] == ["a", "b", "c"]


def test_keys_come_from_the_environment_or_dotenv(monkeypatch):
    assert secret("OPENAI_API_KEY") is None
    written('OPENAI_API_KEY="sk-file"\r\n', ".env", "utf-8-sig")
    assert secret("OPENAI_API_KEY").get_secret_value() == "sk-file"
    monkeypatch.setenv("OPENAI_API_KEY", "sk-shell\n")
    assert secret("OPENAI_API_KEY").get_secret_value() == "sk-shell"


@pytest.mark.parametrize(
    ("text", "finding"),
    [
        ("model = opus", "not TOML.*line 1"),
        ('modle = "x"', "modle: no such field"),
        ("[limits]\nmax_cost = -1", "limits.max_cost"),
        ("[limits]\nmax_cost = inf", "limits.max_cost"),
        ('gate = "open"', "gate.*'certified' or 'checked'"),
        ("[fallback]\nbelow = 50", "fallback.model"),
        ('mode = "competition"\n[fallback]\nmodel = "x"', "no fallback"),
        ('[profiles.a]\nprovider = "anthropic"\nid = "x"\neffort = "none"', "efforts are low"),
    ],
)
def test_a_bad_file_gets_one_line_with_the_cause(text, finding):
    with pytest.raises(BadInput, match=rf"\Arun\.toml: .*{finding}.*\Z"):
        load_config(written(text))


def test_a_file_that_cannot_be_read_is_named():
    with pytest.raises(BadInput, match=r"nowhere: no such file or preset .*schema-claude"):
        load_config("nowhere")
    with pytest.raises(BadInput, match=r"run\.toml: not UTF-8"):
        load_config(written("seed = 1", encoding="utf-16"))
