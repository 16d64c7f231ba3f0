"""Small experiments of made-up plays."""

from arc_schema.runs.experiments.folder import Manifest, write_manifest
from events import types as e
from events.values import Call, GameInfo, Policy, Usage
from tests.formats import logs

GAMES = [GameInfo(game_id=f"g{number}", baselines=(2,)) for number in range(8)]
# With a baseline of 2, these numbers of actions give these scores.
ACTIONS = {100: 2, 25: 4, 16: 5, 4: 10}


def play(run, game, score, cause=None, cost=0.5, attempt=1, model="m", retry=False, **policy):
    """A score of 0 is three actions and a limit. The cause "killed" leaves no ending."""
    start = e.EpisodeStarted(
        game=game, attempt=attempt, model=model, policy=Policy(**policy), retry=retry
    )
    reply = e.ModelReplied(model=model, output=(), usage=Usage(input=100), cost=cost)
    call = e.ToolCalled(call=Call(tool="commit_actions"), seen_step=0)
    steps = logs.play([ACTIONS[score]] if score else [], 0 if score else 3, win_levels=1)
    cause = cause or ("won" if score else "max_actions")
    ending = [] if cause == "killed" else [e.EpisodeEnded.because(cause)]
    stream = e.stream_name(game.game_id, attempt)
    return logs.append(run, stream, [start, reply, call, *steps, *ending])


def plan(folder, arms, trials, games):
    folder.mkdir(exist_ok=True)
    ids = [game.game_id for game in games]
    write_manifest(folder, Manifest(trials=trials, arms=dict.fromkeys(arms, ids)))
    return folder


def write_experiment(folder):
    """On eight games `full` has 81.25 over two trials and `plain` 14.5, with one play killed."""
    plan(folder, ["plain", "full"], 2, GAMES)
    for number, game in enumerate(GAMES):
        for trial in (1, 2):
            play(folder / "full" / f"{trial}", game, 25 if trial == 2 and number % 2 else 100)
            killed = (number, trial) == (7, 2)
            score, cause = (0, "killed") if killed else (25 if number < 4 else 4, None)
            play(folder / "plain" / f"{trial}", game, score, cause, cost=0.25, planner=False)
    return folder
