"""What a player would be told of an episode that a test has made up, outside any run."""

import asyncio

from actors.clients import SandboxClient
from actors.verifier import Verifier
from arc_agent.context import EpisodeContext
from arc_agent.prompts.briefing import begin_conversation
from arc_agent.tool_calls import answer_commit
from arc_agent.tools.commit_result import board_since, commit_result
from arc_agent.watcher import Watcher
from configs.schema import Config
from events.journal import Journal


def readings(episode):
    return Watcher(episode.timeline).steps(range(len(episode.timeline)))


def reply(episode, queue):
    board = Watcher(episode.timeline).board(episode.steps, board_since(episode, queue))
    return commit_result(episode, queue, readings(episode), board, None)


def context_of(episode, **settings):
    config = Config(**settings)
    sandboxes = SandboxClient(episode, Verifier(config.sandbox), None)
    journal = Journal(episode.stream, episode, None)
    return EpisodeContext(config, "run", journal, None, sandboxes, None, print)


def answered(episode):
    """There is no Planner here, so the answer comes with no search."""
    episode.policy = episode.policy.model_copy(update={"planner": False})
    asyncio.run(answer_commit(context_of(episode)))
    return episode.answers[-1]


def opening(episode, **settings):
    return asyncio.run(begin_conversation(context_of(episode, **settings)))


def briefing(episode, **settings):
    return opening(episode, **settings)[1]
