// How a step compared with its prediction, and where it stands in its plan.
"use strict";

const STOPS = {
  miss: "the miss",
  level: "the new level",
  death: "the game over",
  life: "the lost life",
  reset: "the RESET",
  unclaimed: "changes that the model made no claim about",
  uncertified: "the model's loss of its certificate",
  unchecked: "a check that did not finish",
  plan_fails: "the plan no longer reaching its goal",
  vanished: "the moving piece vanishing",
  danger: "the rules now finding it fatal",
  time: "the world's time limit",
  gap: "a lost frame",
  limit: "a limit",
};
const SMALLEST_CROP = 16;
const PICTURE_PIXELS = 256;
const DIFFERENCE_SYMBOLS = [{ glyph: " ", colour: "#22252B" }, { glyph: " ", colour: "#FF5A4D" }];

// The claimed cells that are wrong, and a part around them. Grids of two shapes have neither.
function difference(predicted, real) {
  const { width, height } = real;
  if (predicted.width !== width || predicted.height !== height) return {};
  const wrong = [...predicted.cells.keys()].filter((at) => predicted.cells[at] >= 0 && predicted.cells[at] !== real.cells[at]);
  if (!wrong.length) return { wrong, crop: { x: 0, y: 0, width, height } };
  const spans = [wrong.map((at) => at % width), wrong.map((at) => Math.floor(at / width))]
    .map((values) => values.reduce(([from, to], value) => [Math.min(from, value), Math.max(to, value + 1)], [Infinity, 0]));
  const size = Math.max(SMALLEST_CROP, ...spans.map(([from, to]) => to - from + 8));
  const sizes = [Math.min(width, size), Math.min(height, size)];
  const [x, y] = spans.map(([from, to], axis) => clamp((from + to - sizes[axis]) >> 1, 0, [width, height][axis] - sizes[axis]));
  return { wrong, crop: { x, y, width: sizes[0], height: sizes[1] } };
}

function missPictures(predicted, real, world, { wrong, crop }) {
  const picture = (name, grid, look = world) => h("figure",
    paint(h("canvas.cells", { "data-picture": name }), crop ? cropped(grid, crop) : grid, look, PICTURE_PIXELS),
    h("figcaption", name));
  if (!crop) return h("div.pictures", picture("predicted", predicted), picture("real", real));
  const marked = { ...real, cells: new Uint8Array(real.cells.length) };
  for (const at of wrong) marked.cells[at] = 1;
  const range = (from, size) => `${from}–${from + size - 1}`;
  return [
    h("div.pictures",
      picture("predicted", predicted),
      picture("real", real),
      picture("difference", marked, { ...world, symbols: DIFFERENCE_SYMBOLS, aspect: cellAspect(world) }),
    ),
    h("small.muted", `${plural(wrong.length, "cell")} wrong. Shown: x ${range(crop.x, crop.width)}, y ${range(crop.y, crop.height)}.`,
      cropped(predicted, crop).cells.some((cell) => cell < 0) && " Hatched: no claim."),
  ];
}

function verdictView(verdict, pictures) {
  const pruned = verdict?.pruned?.map(([name, values]) => h("p.muted", `This step narrows ${name} to ${values.join(", ")}.`));
  if (!verdict?.causes) return [verdict?.gap && !verdict.by && h("p.gap.muted", h("b", "Not predicted. "), verdict.gap), pruned];
  return h("section.card.miss",
    h("p.causes", h("b", "Mispredicted"), verdict.causes.length > 0 && `: ${verdict.causes.join("; ")}`),
    verdict.error && h("pre.failed", verdict.error),
    pictures,
    pruned,
  );
}

// `current` is the index of the action on show; those from `played` on were never sent.
function actionChips(name, actions, { current = -1, played = actions.length, link } = {}) {
  const chip = (action, index) => {
    const look = index === current ? "current" : index >= played ? "unplayed" : "played";
    return link && index < played
      ? h(`a.chip.${look}`, { href: link(index) }, actionName(action))
      : h(`span.chip.${look}`, actionName(action));
  };
  const { items, toggle } = longList(name, actions, chip, current);
  return h("div.chips", items, toggle);
}

function planView(store, step, verdict, link) {
  const commit = store.commitOf(step);
  if (!commit) return null;
  const played = commit.last - commit.step;
  const dropped = commit.actions.length - (step - commit.step);
  return h("section.plan",
    h("p.muted", h("b", commit.plan ? `Plan ${commit.plan}` : "Plan"), " committed at ",
      h("a", { href: link(commit.step) }, `step ${count(commit.step)}`),
      `: action ${step - commit.step} of ${commit.actions.length}.`,
      verdict?.stop && dropped > 0 && ` The rest was voided by ${STOPS[verdict.stop]}.`),
    actionChips(`${store.name} plan ${commit.index}`, commit.actions, {
      current: step - commit.step - 1, played, link: (offset) => link(commit.step + offset + 1),
    }),
  );
}
