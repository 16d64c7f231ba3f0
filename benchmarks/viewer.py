"""Times the viewer in headless Chromium: python -m benchmarks.viewer"""

import time
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, Page

from benchmarks.made_up_runs import write_run
from tests.kit.browser import chromium, serving

SHORT, LONG, GAMES, REPEATS, MOVES = 200, 20_000, 250, 3, 100

# Looks at every frame of the screen. Playwright's own wait looks up to half a second apart.
_SHOWN = """async (selector) => {
  while (!document.querySelector(selector)) await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
}"""

# Moves the slider, and times each move until its step is on the page.
_SCRUB = """async (steps) => {
  const slider = document.querySelector(".track input");
  const episode = document.querySelector(".episode");
  const times = [];
  for (const step of steps) {
    await new Promise(requestAnimationFrame);
    const began = performance.now();
    await new Promise((resolve) => {
      const observer = new MutationObserver(() => { observer.disconnect(); resolve(); });
      observer.observe(episode, { attributeFilter: ["data-step"] });
      slider.value = step;
      slider.dispatchEvent(new Event("input"));
    });
    times.push(performance.now() - began);
  }
  return times;
}"""


def _opened(page: Page, address: str, *selectors: str) -> list[float]:
    """The seconds until each is on the page."""
    began, seconds = time.perf_counter(), []
    page.goto(address)
    for selector in selectors:
        page.evaluate(_SHOWN, selector)
        seconds.append(time.perf_counter() - began)
    return seconds


def _episode(browser: Browser, run: Path, steps: int) -> None:
    leaps = list(range(1, steps, steps // MOVES))
    sweeps = {
        "from end to end, at once": leaps,
        "from end to end, again": leaps,
        "step by step": list(range(steps - MOVES, steps)),
    }
    stages = "[data-step='0']", f".track input[max='{steps}']"
    openings, times = list[list[float]](), {name: list[float]() for name in sweeps}
    for _ in range(REPEATS):
        with serving(run) as address, browser.new_page() as page:
            openings.append(_opened(page, f"{address}#/run/game000@1", *stages))
            for name, moves in sweeps.items():
                times[name] += page.evaluate(_SCRUB, moves)
    first, whole = map(median, zip(*openings, strict=True))
    print(f"{steps:,} steps, from a cold server: first frame {first:.2f} s, all {whole:.2f} s")
    for name, taken in times.items():
        slow = quantiles(taken, n=20)[-1]
        print(f"  the slider {name}: median {median(taken):.1f} ms, 95th percentile {slow:.1f} ms")


def _overview(browser: Browser, run: Path) -> None:
    seconds = []
    for _ in range(REPEATS):
        with serving(run) as address, browser.new_page() as page:
            seconds += _opened(page, address, "table.games")
    print(f"{GAMES} games of 200 actions, overview from a cold server: {median(seconds):.2f} s")


def main() -> None:
    with TemporaryDirectory() as scratch, chromium() as browser:
        for steps in (SHORT, LONG):
            _episode(browser, write_run(Path(scratch) / f"{steps}", 1, steps), steps)
        _overview(browser, write_run(Path(scratch) / "wide", GAMES, 200))


if __name__ == "__main__":
    main()
