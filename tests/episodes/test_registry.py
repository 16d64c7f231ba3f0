import json

import pytest
from pydantic import Field

from arc_agent.prompts.system import system_prompt
from arc_agent.tools import registry
from arc_agent.tools.definition import Arguments, ToolResult, tool
from events.values import Policy


class Caption(Arguments):
    title: str = Field(max_length=9)


class Chart(Arguments):
    title: str
    maximum: int = 3
    default: Caption | int | None = None


@tool()
async def draw(context, arguments: Chart):
    """Draw a chart."""
    return ToolResult(f"Drew {arguments.title}.")


@pytest.fixture
def with_draw(monkeypatch):
    tools = registry.all_tools() | {"draw": draw}
    monkeypatch.setattr(registry, "all_tools", lambda: tools)


def test_a_new_tool_runs_its_own_handler(with_draw, script):
    _, (answer,) = script(("draw", {"title": "levels"}))
    assert answer.text == "Drew levels."


def test_arguments_named_like_schema_keywords_stay_in_the_schema(with_draw):
    caption = {"properties": {"title": {"type": "string"}}, "required": ["title"]}
    specification = registry.specifications(Policy())[-1]
    arguments = specification["input_schema"]["properties"]

    assert (specification["name"], specification["description"]) == ("draw", "Draw a chart.")
    assert arguments["title"] == {"type": "string"}
    assert arguments["maximum"] == {"type": "integer", "default": 3}
    assert caption.items() <= arguments["default"]["anyOf"][0].items()


@pytest.mark.parametrize("gate", ["learned", "certified", "checked"])
def test_the_prompt_and_the_tools_stay_short_under_every_gate(gate):
    tools = json.dumps(registry.specifications(Policy(gate=gate)), ensure_ascii=False)
    assert len(system_prompt(Policy(gate=gate))) + len(tools) <= 10_900
