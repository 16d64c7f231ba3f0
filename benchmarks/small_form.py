"""The tokens of the prompt, the tools, first frames and replies, in full and in the small form.

python -m benchmarks.small_form RECORDING...

It needs the package `tokenizers` 1.0, and downloads the tokenizer of SmolLM2.
"""

import json
import sys
from pathlib import Path
from statistics import mean

from tokenizers import Tokenizer

from arc_agent.prompts.system import system_prompt
from arc_agent.text.present import whole_view
from arc_agent.tools.registry import specifications
from arc_agent.watcher import Watcher
from arc_schema.formats.recordings import read_recording
from benchmarks.step_text import replies
from events.episode import Episode
from events.values import Policy

STEPS = 100


def first_frame(play, policy):
    episode = Episode(play.game_id, timeline=play.timeline[:1], policy=policy)
    return "\n".join(whole_view(episode, Watcher(episode.timeline).board(0)))


if __name__ == "__main__":
    tokenizer = Tokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct").compile()
    plays = [play for name in sys.argv[1:] for play in read_recording(Path(name))]

    def tokens(text):
        return len(tokenizer.encode(text).ids)

    for small in (False, True):
        policy = Policy(gate="learned", small=small)
        tools = json.dumps(specifications(policy), ensure_ascii=False)
        frames = [tokens(first_frame(play, policy)) for play in plays]
        sizes = [
            [tokens(text) for text in replies(play.game_id, play.timeline[: STEPS + 1], small)]
            for play in plays
        ]
        worst = max(sum(game[n : n + 15]) for game in sizes for n in range(len(game)))
        print(
            f"{'small' if small else 'full'}: prompt {tokens(system_prompt(policy)):,}, "
            f"tools {tokens(tools):,}, first frames {min(frames):,} to {max(frames):,}, "
            f"a reply {mean(size for game in sizes for size in game):.0f}, "
            f"the dearest 15 in a row {worst:,}"
        )
