"""The characters of the system prompt and of the tools' specifications, as JSON.

python -m benchmarks.prompt_size
"""

import json

from arc_agent.prompts.system import system_prompt
from arc_agent.tools.registry import specifications
from events.values import Policy

if __name__ == "__main__":
    prompt = len(system_prompt(Policy()))
    tools = len(json.dumps(specifications(Policy()), ensure_ascii=False))
    print(f"prompt {prompt:,}, tools {tools:,}, together {prompt + tools:,}")
