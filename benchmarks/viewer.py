"""Times the viewer in headless Chromium: python -m benchmarks.viewer"""

import time
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, Page

from benchmarks.made_up_runs import write_run
from tests.kit.browser import chromium, serving

STEPS, GAMES, REPEATS = 3000, 250, 5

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


def _opened(page: Page, address: str, selector: str) -> float:
    began = time.perf_counter()
    page.goto(address)
    page.evaluate(_SHOWN, selector)
    return time.perf_counter() - began


def _episode(browser: Browser, run: Path) -> None:
    first_frames, moves = [], []
    for _ in range(REPEATS):
        with serving(run) as address, browser.new_page() as page:
            first_frames.append(_opened(page, f"{address}#/run/game000@1", "[data-step='0']"))
            moves += page.evaluate(_SCRUB, list(range(17, STEPS, 17)))
    print(f"{STEPS:,} steps, first frame from a cold server: median {median(first_frames):.2f} s")
    slow = quantiles(moves, n=20)[-1]
    print(f"a move of the slider: median {median(moves):.1f} ms, 95th percentile {slow:.1f} ms")


def _overview(browser: Browser, run: Path) -> None:
    seconds = []
    for _ in range(REPEATS):
        with serving(run) as address, browser.new_page() as page:
            seconds.append(_opened(page, address, "table.games"))
    print(f"{GAMES} games of 200 actions, overview from a cold server: {median(seconds):.2f} s")


def main() -> None:
    with TemporaryDirectory() as scratch, chromium() as browser:
        _episode(browser, write_run(Path(scratch) / "long", 1, STEPS))
        _overview(browser, write_run(Path(scratch) / "wide", GAMES, 200))


if __name__ == "__main__":
    main()
