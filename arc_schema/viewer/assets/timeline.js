// The episode from end to end: its levels, its marks, and a slider that lies over them.
"use strict";

const PLAYHEAD = 10; // as wide as the slider's thumb in episode.css
// The lanes are always there, so that the first mark of a kind does not move the page.
const [LANES, LANE] = [3, 11];
const [LEVEL_BAND, SPLIT_BAND] = [18, 6];

function levelStarts({ step_levels: levels }) {
  return [...levels.keys()].filter((step) => !step || levels[step] !== levels[step - 1]);
}

class Timeline {
  constructor(seek) {
    this.drawing = svg("svg", { height: LEVEL_BAND + LANES * LANE + SPLIT_BAND });
    this.legend = h("div.legend");
    this.slider = h("input", { type: "range", min: 0, max: 0, value: 0, "aria-label": "Step",
      oninput: () => seek(Number(this.slider.value)) });
    this.element = h("div.timeline", h("div.track", this.drawing, this.slider), this.legend);
    new ResizeObserver(() => this.outline && this.draw()).observe(this.drawing);
  }

  // Returns whether the episode's documents have changed since it last showed a step.
  show({ outline, split }, step) {
    const changed = outline !== this.outline || split !== this.split;
    Object.assign(this, { outline, split });
    if (changed) this.draw();
    this.slider.value = step;
    return changed;
  }

  draw() {
    const { outline, split } = this;
    const last = Math.max(0, outline.step_actions.length - 1);
    const width = Math.max(this.drawing.clientWidth, PLAYHEAD);
    const x = (step) => Math.round(PLAYHEAD / 2 + (step / (last || 1)) * (width - PLAYHEAD));
    const starts = levelStarts(outline);
    const turns = (kind) => outline.turns.filter((turn) => turn.kind === kind).map(({ step }) => step);
    const marks = [
      { tone: "deliberation", lane: 0, names: ["deliberation"], steps: outline.moments },
      { tone: "missed", lane: 1, names: ["miss", "misses"], steps: outline.misses },
      { tone: "reset", lane: 2, names: ["reset"], steps: outline.reset_steps },
      { tone: "swap", lane: 2, names: ["model swap"], steps: turns("model_swapped") },
      { tone: "fork", lane: 2, names: ["fork"], steps: turns("episode_forked") },
    ];
    const ticks = (tone, steps, top, length) => svg(`path.tick.${tone}`,
      { d: [...new Set(steps.map(x))].map((at) => `M${at},${top}v${length}`).join("") });
    const band = (start, index) => {
      const [left, right] = [x(start), x(starts[index + 1] ?? last)];
      const level = outline.step_levels[start] + 1;
      return [
        svg(index % 2 ? "rect.band.odd" : "rect.band", { x: left, width: right - left, height: "100%" }),
        hasLevels(outline) && right - left > 16 && svg("text", { x: left + 5, y: 13 }, right - left > 56 ? `Level ${level}` : level),
      ];
    };
    // Each step fills the way from the one before it. Steps that share a pixel are drawn once.
    const strip = (kind) => {
      const spans = split.steps.flatMap((each, step) =>
        each === kind && step <= last ? `M${x(step - 1)},${LEVEL_BAND + LANES * LANE + SPLIT_BAND / 2}H${x(step)}` : []);
      return svg(`path.strip.${kind}`, { d: [...new Set(spans)].join(""), "stroke-width": SPLIT_BAND });
    };
    this.slider.max = last;
    fill(this.drawing,
      starts.map(band),
      split && Object.keys(STEP_CLASSES).map(strip),
      marks.map(({ tone, steps, lane }) => ticks(tone, steps, LEVEL_BAND + lane * LANE, LANE - 3)),
      ticks("level-up", starts.slice(1), 0, LEVEL_BAND - 2),
    );
    const key = ({ tone, names, steps }) =>
      steps.length > 0 && h("span", h(`i.upright.${tone}`), plural(steps.length, ...names));
    fill(this.legend,
      [{ tone: "level-up", names: ["level-up"], steps: starts.slice(1) }, ...marks].map(key),
      h("span.keys", "Keys: ← → step · Space play",
        outline.misses.length > 0 && " · M miss", outline.moments.length > 0 && " · D deliberation"),
    );
  }
}
