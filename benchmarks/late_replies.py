"""The size of a reply and the time to make it, early and late in an episode of many rooms.

python -m benchmarks.late_replies [STEPS]
"""

import asyncio
import sys

from tests.kit.many_rooms import context_at_start, measured


async def main(steps):
    context = context_at_start()
    for count in (steps // 10, steps):
        for name, (text, seconds) in (await measured(context, count)).items():
            print(f"{count:>7,} steps, {name}: {len(text):,} characters, {seconds * 1000:.0f} ms")


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 20_000))
