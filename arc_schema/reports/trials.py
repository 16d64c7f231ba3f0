"""Reads one run, or a file of another program, as a trial."""

from arc_common.errors import BadInput
from arc_schema.reports.named_runs import has_begun
from arc_schema.reports.scores import scored_runs
from arc_schema.runs.experiments.folder import Member
from arc_schema.runs.run_lock import is_live
from events.log import LOG_NAME, DamagedLog
from scoring.baselines import Baselines
from scoring.plays import Trial
from scoring.reading import ScoringLog
from scoring.report import score_run
from scoring.rhae import Rules
from scoring.settings import settings_of


def read_trial(member: Member, rules: Rules, baselines: Baselines) -> Trial:
    trial = Trial(arm=member.arm, number=member.trial, name=member.name, games=member.games)
    if not has_begun(member):
        return trial
    if not (member.folder / LOG_NAME).exists():
        found = scored_runs([member.folder], rules, baselines, None)
        return trial._replace(attempts=[attempt for _, run in found for attempt in run.attempts])
    # Asked before the log is read, so that a run which has just ended is never taken as stopped.
    live = is_live(member.folder)
    try:
        log = ScoringLog(member.folder)
    except (DamagedLog, BadInput) as error:
        if member.experiment is None:
            raise
        return trial._replace(damage=_without_path(str(error), member))
    with log:
        run = log.catch_up()
    return trial._replace(
        attempts=score_run(run, rules, baselines).attempts,
        replaced={(e.game.game_id, e.attempt - 1) for e in run.episodes.values() if e.retry},
        settings=settings_of(run, log.policies),
        live=live,
        damage=run.damage and _without_path(run.damage, member),
    )


def _without_path(damage: str, member: Member) -> str:
    """A comparison may be shared, so it names no folder of this machine."""
    return damage.replace(str(member.folder / LOG_NAME), LOG_NAME)
