"""What a try of each edge is worth."""

import numpy as np

from arc_agent.players.builtin.explorer.experience import Experience
from arc_agent.players.builtin.explorer.graph import UNKNOWN
from arc_agent.players.builtin.explorer.table import Floats, Ids

# The bonus for a sort of thing never clicked, or for colours never walked into.
CURIOSITY = 2.0
LEAST_CHANCE = 0.01
FORESIGHT_PRIOR = 0.97
# An untried edge that leads to a known state with this chance is used as a road.
LIKELY = 0.6
# The budget may run out on any edge once, but not on the same one again and again.
TIMEOUT_LOSS, MOST_TIMEOUTS = 0.1, 3


def appraise(experience: Experience) -> tuple[Floats, Ids]:
    """Each edge's worth, and the node that it is known or expected to lead to."""
    edges = experience.graph.edges
    effect, discovery = _chance_of_change(experience), _chance_of_new_state(experience)
    targets, is_untried = edges["target"].copy(), edges["tries"] == 0

    untried = np.flatnonzero(is_untried)
    foreseen = experience.recall.foresee(untried)
    familiar, foreseen = untried[foreseen != UNKNOWN], foreseen[foreseen != UNKNOWN]
    foresight = experience.foresight.rate(edges["broad"][familiar], FORESIGHT_PRIOR, 4)
    discovery[familiar] = 1 - foresight
    likely = effect[familiar] * foresight > LIKELY
    targets[familiar[likely]] = foreseen[likely]
    targets[edges["timeouts"] >= MOST_TIMEOUTS] = UNKNOWN

    promise = experience.progress.promise()[edges["prospect"]]
    worth = is_untried * effect * discovery * _novelty(experience) * promise * edges["jitter"]
    return worth * TIMEOUT_LOSS ** edges["timeouts"], targets


def _chance_of_change(experience: Experience) -> Floats:
    """Each finer feature takes the coarser one's rate as its prior."""
    edges, effects = experience.graph.edges, experience.effects
    chance = effects.rate(edges["broad"], edges["prior"], 4)
    chance = effects.rate(edges["narrow"], np.sqrt(chance * edges["prior"]), 1)
    chance = effects.rate(edges["exact"], chance + LEAST_CHANCE, 0.5)
    return effects.rate(edges["context"], chance, 0.5)


def _chance_of_new_state(experience: Experience) -> Floats:
    edges, discoveries = experience.graph.edges, experience.discoveries
    chance = discoveries.rate(edges["broad"], 1, 2)
    chance = discoveries.rate(edges["narrow"], chance, 2)
    return discoveries.rate(edges["sequel"], chance, 2)


def _novelty(experience: Experience) -> Floats:
    graph = experience.graph
    curiosity = 1 + CURIOSITY / (1 + experience.effects.trials(graph.edges["narrow"]))
    visits = 1 + experience.visits.trials(graph.edges["aim"])
    sightings = 1 + graph.placements.trials(graph.edges["rarest"])
    return curiosity / np.sqrt(visits * sightings)
