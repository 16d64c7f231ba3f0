"""A fold of any prefix, continued, equals the fold of the whole."""

import pickle
from dataclasses import fields, replace
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from shutil import copy
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from events import types as e
from events.episode import Episode
from events.folds.base import Fold
from events.log import Log, Row
from events.run import fold_run
from events.values import Policy, Usage

FOLDS = [kind for kind in Episode.__mro__ if issubclass(kind, Fold)]
START, POLICY = datetime(2026, 1, 1, tzinfo=UTC), Policy(gate="checked")
# What can befall an episode at any moment.
INTERRUPTIONS = [
    e.EpisodeResumed(policy=POLICY),
    e.EpisodeEnded.because("stopped"),
    e.EpisodeForked(parent_run="a", parent_stream="b", step=0, model="forked", policy=POLICY),
    e.SwapRequested(model="other"),
    e.ModelSwapped(model="other", reason="request"),
    e.PlayerResolved(model="other", settings={"id": "other-1"}),
    e.ModelCallStarted(reserved=1),
    e.ModelCallFailed(model="m", cause="overflow", detail="", usage=Usage(input=9), cost=0.5),
    e.ActionRefused(reason="not now"),
    e.ActionResent(step=1),
    e.NotesRevised(text="notes"),
    e.DoubtRaised(level=0),
]


@cache
def stored():
    with TemporaryDirectory() as folder:
        copy(Path(__file__).with_name("format-2") / "events.db", folder)
        with Log(Path(folder)) as log:
            return list(log.read())


@st.composite
def histories(draw):
    """Real plays with interruptions put in, and a place at which to cut them."""
    stream = draw(st.sampled_from(["flip-v1@1", "maze-v1@1"]))
    events = [record.event for record in stored() if record.stream == stream]
    for event in draw(st.lists(st.sampled_from(INTERRUPTIONS), max_size=12)):
        events.insert(draw(st.integers(1, len(events))), event)
    records = [
        e.Record(stream, number, START + timedelta(seconds=number), None, event)
        for number, event in enumerate(events, 1)
    ]
    return records, draw(st.integers(0, len(records)))


def continued(fold, records):
    """The fold goes through a pickle, as it does on its way to another process."""
    fold = pickle.loads(pickle.dumps(fold))
    for record in records:
        fold.apply(record)
    return fold


@pytest.mark.parametrize("kind", FOLDS)
@settings(max_examples=25)
@given(histories())
def test_a_fold_goes_on_from_any_prefix(kind, history):
    records, cut = history
    prefix, whole = kind.of("game", records[:cut]), kind.of("game", records)
    assert continued(prefix, records[cut:]) == whole
    assert prefix == kind.of("game", records[:cut])


@settings(max_examples=25)
@given(histories())
def test_each_part_folded_alone_agrees_with_the_episode_read_back_from_its_rows(history):
    records, cut = history
    episode = Episode.of("game", (Row.of(record).record() for record in records[:cut]))
    for kind in FOLDS:
        parts = {field.name: getattr(episode, field.name) for field in fields(kind)}
        assert replace(kind("game"), **parts) == kind.of("game", records[:cut])


@settings(max_examples=25)
@given(st.data())
def test_a_run_goes_on_from_any_prefix_however_its_streams_interleave(data):
    records = stored()
    cut = data.draw(st.integers(0, len(records)))
    streams = data.draw(st.permutations(sorted({record.stream for record in records})))
    rest = sorted(records[cut:], key=lambda record: streams.index(record.stream))
    assert continued(fold_run(records[:cut]), rest) == fold_run(records)
