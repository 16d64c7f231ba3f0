"""Every place at which a driver can die is a prefix of the log, so each prefix is resumed."""

import shutil
from dataclasses import replace

import pytest

from arc_common.errors import BadInput
from arc_games.catalogue import BUNDLED
from arc_schema.runs.replaying import replay
from events import types as e
from events.log import Log, LogUnwritable, LogWriter
from scoring.report import report
from tests.kit import runs
from tests.kit.worlds import exact_model
from tests.support.scripted import SCRIPTED, code, commit, commit_plan, search, write_calls

EXACT = exact_model("push")
UP_TO_12 = {"limits": {"max_actions": 12}}
CALLS = (
    ("write_notes", {"text": "first"}),
    code(EXACT + "\ndef is_goal(state): return False"),
    commit("4", "4", "1", "4", "2", "2"),
    code(EXACT),
    ("write_notes", {"append": "second"}),
    search(),
    commit_plan("p2", first=2),
)


@pytest.fixture
def original(play):
    write_calls(*CALLS)
    return play(model=SCRIPTED, games=["push"], gate="certified").find("push")


def records_of(folder):
    with Log(folder) as log:
        return list(log.read())


def write_log(folder, records):
    folder.mkdir()
    with LogWriter(folder) as log:
        log.append(records)
    return folder


def resume(folder, *amendments, model=None):
    return runs.resume(folder, amendments, model)


def fork(parent, step, folder, **arguments):
    return runs.fork(parent, "push", step, folder, **arguments)


@pytest.mark.slow
def test_a_resume_from_any_point_ends_as_the_undisturbed_run(original, tmp_path):
    records = records_of(tmp_path / "run")
    # A tool's effects are stored with its answer, in one transaction.
    effects = e.CodeRevised | e.NotesRevised | e.WorldModelBacktested | e.WorldModelSearched
    cuts = [n for n in range(1, len(records)) if not isinstance(records[n - 1].event, effects)]
    for cut in cuts:
        folder = write_log(tmp_path / f"cut{cut}", records[:cut])
        episode = resume(folder).find("push")
        assert (episode.timeline, episode.notes) == (original.timeline, original.notes)
        assert (episode.call_count, episode.mispredictions) == (original.call_count, 1)
        assert replay(folder).ok


def test_a_limit_stands_until_it_is_raised(play, tmp_path):
    play(games=["flip"], limits={"max_actions": 3})
    assert resume(tmp_path / "run").find("flip").steps == 3
    episode = resume(tmp_path / "run", {"limits": {"max_actions": 8}}).find("flip")
    assert (episode.steps, episode.ending.reason) == (8, "limit")


def test_another_model_takes_over_at_a_resume(original, tmp_path):
    episode = resume(tmp_path / "run", UP_TO_12, model="builtin").find("push")
    assert (episode.models, episode.steps) == ([SCRIPTED, "builtin"], 12)
    assert episode.timeline[:9] == original.timeline


def test_a_full_disk_stops_the_run_before_any_unrecorded_action(
    original, play, tmp_path, monkeypatch
):
    prepare = LogWriter._prepare

    def with_little_room(log):
        prepare(log)
        log._db.execute("PRAGMA max_page_count = 7")

    with monkeypatch.context() as patch, pytest.raises(LogUnwritable, match="full"):
        patch.setattr(LogWriter, "_prepare", with_little_room)
        play("full", model=SCRIPTED, games=["push"], gate="certified")
    assert resume(tmp_path / "full").find("push").timeline == original.timeline


@pytest.fixture
def changed_game(play, tmp_path):
    games = shutil.copytree(BUNDLED / "push", tmp_path / "games")
    write_calls(commit("4"), commit("4"), commit("1"))
    play(model=SCRIPTED, games_dir="games", limits={"max_actions": 2})
    with (games / "v1" / "push.py").open("a") as source:
        source.write("\n_step = Push.step\n")
        source.write(
            "Push.step = lambda s: _step(s) if s._action_count < 2 else s.complete_action()\n"
        )
    return tmp_path / "run"


def test_a_game_that_has_changed_is_refused_until_it_is_as_it_was(changed_game, tmp_path):
    before = records_of(changed_game)
    with pytest.raises(BadInput, match=r"push-v1 \(.*push.py\) has changed"):
        resume(changed_game, UP_TO_12)
    with pytest.raises(BadInput, match="has changed"):
        fork(changed_game, 1, tmp_path / "fork")
    changed, diverged = replay(changed_game).problems
    assert "has changed" in changed and "diverged at step 2" in diverged
    assert records_of(changed_game) == before and not (tmp_path / "fork").exists()
    assert resume(changed_game, UP_TO_12, {"games_dir": str(BUNDLED)}).find("push").steps == 3


def test_in_a_log_with_no_digest_a_changed_game_ends_its_episode_naming_the_step(
    changed_game, tmp_path
):
    def without_digest(event):
        if isinstance(event, e.RunStarted):
            return event.model_copy(update={"games": (game,)})
        return event.model_copy(update={"game": game}) if hasattr(event, "game") else event

    records = records_of(changed_game)
    game = records[0].event.games[0].model_copy(update={"digest": ""})
    old = write_log(tmp_path / "old", [replace(r, event=without_digest(r.event)) for r in records])
    assert "diverged at step 2" in replay(old).problems[0]
    ending = resume(old, UP_TO_12).find("push").ending
    assert ending.reason == "fault" and "diverged at step 2" in ending.detail


def test_a_fork_has_that_moments_notes_and_model_and_no_queue(original, tmp_path):
    run = fork(tmp_path / "run", 3, tmp_path / "fork", amendments=[{"limits": {"max_actions": 3}}])
    episode = run.find("push")
    assert (episode.timeline, episode.queue) == (original.timeline[:4], None)
    assert (episode.notes, episode.revision) == ("first", 1)
    assert (tmp_path / "fork" / "push-v1@1" / "notes.md").read_text() == "first"


def test_a_fork_counts_inherited_actions_and_is_no_first_attempt(original, tmp_path):
    run = fork(tmp_path / "run", 6, tmp_path / "fork", model="builtin", amendments=[UP_TO_12])
    scores = report([run])
    (game,) = scores.games
    assert (game.actions, game.origin, game.level_actions[0]) == (12, "fork", 6)
    assert scores.first_attempt_score is None and replay(tmp_path / "fork").ok


def test_a_fork_from_a_step_that_is_not_there_is_refused(original, tmp_path):
    with pytest.raises(BadInput, match="no step 9: it has 0 to 8"):
        fork(tmp_path / "run", 9, tmp_path / "fork")
    assert not (tmp_path / "fork").exists()


@pytest.mark.parametrize(
    ("kind", "change", "problem"),
    [
        (e.ActionsCommitted, {"actions": ((1,), (1,))}, "step 1 belongs to no commit"),
        (e.StepJudged, {"check": {"mismatch": {"step": 1, "causes": []}}}, "step 2 follows a miss"),
        (e.WorldModelBacktested, {"report": {"checked": 1}}, "the certified gate forbids"),
        (e.ActionRequested, {"action": "0", "step": 5}, "without being requested"),
    ],
)
def test_replay_names_a_breach_of_policy(original, tmp_path, kind, change, problem):
    records = records_of(tmp_path / "run")
    at = next(n for n, record in enumerate(records) if isinstance(record.event, kind))
    records[at] = replace(records[at], event=kind.model_validate(dict(records[at].event) | change))
    assert problem in replay(write_log(tmp_path / "breach", records)).problems[0]
