"""The system prompt is made from the world's description, in full and in the small form."""

import json
import re
from dataclasses import replace

import pytest

from arc_agent.prompts.small_tools import shortened
from arc_agent.prompts.system import system_prompt
from arc_agent.tools.registry import specifications
from events.values import Policy
from events.worlds import ARC, World
from tests.episodes.test_control import CONTROL, OF_A_WORLD_MODEL
from tests.views.rooms import WORLD

POLICIES = [Policy(gate="learned"), Policy(gate="certified"), CONTROL]
POLICIES += [policy.model_copy(update={"small": True}) for policy in POLICIES]


@pytest.mark.parametrize("policy", POLICIES)
def test_another_world_is_told_nothing_of_arc(policy):
    prompt = system_prompt(policy, WORLD)
    assert WORLD.prompt in prompt and '"left", "right", "shout", "poke:x,y", "wait"' in prompt
    assert not re.search(r"\b(64|bars?|lives|life|colours?|hex|pixels?|7777)\b|\[symbols", prompt)
    assert ARC.prompt in system_prompt(policy) and "[pixels]" not in system_prompt(policy)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({}, '"RESET" restarts the level'),
        ({"reset": "none"}, "There is no RESET"),
        ({}, "the sum of the rewards"),
        ({"metric": "success"}, "only if you win"),
        ({"metric": "rhae"}, "÷ your actions)²"),
        ({"cell": (4, 3)}, "cells of 4×3 glyphs"),
        ({"cell": (4, 3)}, '"poke:[x,y]" aims at a cell'),
    ],
)
def test_the_prompt_follows_the_description(change, words):
    assert words in system_prompt(Policy(), replace(WORLD, **change))


def test_hundreds_of_actions_are_not_listed():
    prompt = system_prompt(Policy(), World(actions=tuple(f"go{n}" for n in range(300))))
    assert "Of the 300 actions" in prompt and "go7" not in prompt


def test_the_small_form_lists_the_same_tools_in_half_the_room():
    """benchmarks/small_form.py counts its tokens."""
    policy = Policy(gate="learned", small=True)
    tools = specifications(policy)
    assert [tool["name"] for tool in tools] == [tool["name"] for tool in specifications(Policy())]
    assert len(system_prompt(policy)) + len(json.dumps(tools, ensure_ascii=False)) < 5400


def test_the_small_control_has_no_word_of_a_world_model_and_a_users_tool_is_kept():
    small = CONTROL.model_copy(update={"small": True})
    assert not OF_A_WORLD_MODEL.search(system_prompt(small) + json.dumps(specifications(small)))
    schema = {"properties": {"x": {"type": "integer", "minimum": 3}}}
    own = tuple(
        {"name": n, "description": "Mine.", "input_schema": schema} for n in ("a", "inspect")
    )
    assert shortened(own) == own
