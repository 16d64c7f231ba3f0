"""The characters of the system prompt and of the tools' specifications, as JSON.

python -m benchmarks.prompt_size
"""

import json

from arc_agent.prompts.system import system_prompt
from arc_agent.tools.registry import specifications
from events.values import Policy

if __name__ == "__main__":
    for policy in (Policy(), Policy(gate="certified"), Policy(small=True)):
        prompt = len(system_prompt(policy))
        tools = len(json.dumps(specifications(policy), ensure_ascii=False))
        name = "small" if policy.small else policy.gate
        print(f"{name}: prompt {prompt:,}, tools {tools:,}, together {prompt + tools:,}")
