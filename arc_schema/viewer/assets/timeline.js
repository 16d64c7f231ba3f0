// The episode from end to end: its levels, its marks, and a slider that lies over them.
"use strict";

const PLAYHEAD = 10; // as wide as the slider's thumb in episode.css
const LANE = 12;
const LEVEL_BAND = 18;

function levelStarts({ step_levels: levels }) {
  return [...levels.keys()].filter((step) => !step || levels[step] !== levels[step - 1]);
}

class Timeline {
  constructor(seek) {
    this.drawing = svg("svg");
    this.legend = h("div.legend");
    this.slider = h("input", { type: "range", min: 0, max: 0, value: 0, "aria-label": "Step",
      oninput: () => seek(Number(this.slider.value)) });
    this.element = h("div.timeline", h("div.track", this.drawing, this.slider), this.legend);
    new ResizeObserver(() => this.outline && this.draw(this.outline)).observe(this.drawing);
  }

  draw(outline) {
    this.outline = outline;
    const last = Math.max(0, outline.step_actions.length - 1);
    const width = Math.max(this.drawing.clientWidth, PLAYHEAD);
    const x = (step) => Math.round(PLAYHEAD / 2 + (step / (last || 1)) * (width - PLAYHEAD));
    const starts = levelStarts(outline);
    const lanes = [
      { tone: "deliberation", names: ["deliberation"], steps: outline.moments },
      { tone: "missed", names: ["miss", "misses"], steps: outline.misses },
      { tone: "reset", names: ["reset"], steps: outline.reset_steps },
      { tone: "swap", names: ["model swap"], steps: outline.swaps },
      { tone: "fork", names: ["fork"], steps: outline.forks },
    ].filter(({ steps }) => steps.length);
    const ticks = (tone, steps, top, length) => svg(`path.tick.${tone}`,
      { d: [...new Set(steps.map(x))].map((at) => `M${at},${top}v${length}`).join("") });
    const band = (start, index) => {
      const [left, right] = [x(start), x(starts[index + 1] ?? last)];
      const level = outline.step_levels[start] + 1;
      return [
        svg(index % 2 ? "rect.band.odd" : "rect.band", { x: left, width: right - left, height: "100%" }),
        right - left > 16 && svg("text", { x: left + 5, y: 13 }, right - left > 56 ? `Level ${level}` : level),
      ];
    };
    this.slider.max = last;
    this.drawing.setAttribute("height", LEVEL_BAND + Math.max(1, lanes.length) * LANE + 2);
    fill(this.drawing,
      starts.map(band),
      lanes.map(({ tone, steps }, lane) => ticks(tone, steps, LEVEL_BAND + lane * LANE, LANE - 3)),
      ticks("level-up", starts.slice(1), 0, LEVEL_BAND - 2),
    );
    const key = ({ tone, names, steps }) =>
      steps.length > 0 && h("span", h(`i.upright.${tone}`), plural(steps.length, ...names));
    fill(this.legend,
      [{ tone: "level-up", names: ["level-up"], steps: starts.slice(1) }, ...lanes].map(key),
      h("span.keys", "Keys: ← → step · Space play",
        outline.misses.length > 0 && " · M miss", outline.moments.length > 0 && " · D deliberation"),
    );
  }
}
