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
  gap: "a lost frame",
  limit: "a limit",
};
const SMALLEST_CROP = 16;

// The claimed cells that are wrong, and a square around them.
function difference(predicted, real) {
  const wrong = [...predicted.keys()].filter((at) => predicted[at] >= 0 && predicted[at] !== real[at]);
  if (!wrong.length) return { wrong, crop: WHOLE_GRID };
  const spans = [wrong.map((at) => at % SIDE), wrong.map((at) => Math.floor(at / SIDE))]
    .map((values) => [Math.min(...values), Math.max(...values) + 1]);
  const size = Math.min(SIDE, Math.max(SMALLEST_CROP, ...spans.map(([from, to]) => to - from + 8)));
  const [x, y] = spans.map(([from, to]) => Math.max(0, Math.min(SIDE - size, (from + to - size) >> 1)));
  return { wrong, crop: { x, y, size } };
}

function missPictures(predicted, real, palette, { wrong, crop }) {
  const marked = new Int8Array(CELLS);
  for (const at of wrong) marked[at] = 1;
  const picture = (name, cells, colours) =>
    h("figure", paint(h("canvas.cells", { "data-picture": name }), cells, colours, crop), h("figcaption", name));
  const range = (from) => `${from}–${from + crop.size - 1}`;
  const inside = (value, from) => value >= from && value < from + crop.size;
  const unclaimed = predicted.some((cell, at) =>
    cell < 0 && inside(at % SIDE, crop.x) && inside(Math.floor(at / SIDE), crop.y));
  return [
    h("div.pictures",
      picture("predicted", predicted, palette),
      picture("real", real, palette),
      picture("difference", marked, ["#22252B", "#FF5A4D"]),
    ),
    h("small.muted", `${plural(wrong.length, "cell")} wrong. Shown: x ${range(crop.x)}, y ${range(crop.y)}.`,
      unclaimed && " Hatched: no claim."),
  ];
}

function verdictView(verdict, pictures) {
  const pruned = verdict?.pruned?.map(([name, values]) => h("p.muted", `This step narrows ${name} to ${values.join(", ")}.`));
  if (!verdict?.causes) return pruned;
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
  const { commits } = store.outline;
  const index = commits.findLastIndex((commit) => commit.step < step);
  const commit = commits[index];
  if (!commit || step - commit.step > commit.actions.length) return null;
  const played = (commits[index + 1]?.step ?? store.lastStep) - commit.step;
  const dropped = commit.actions.length - (step - commit.step);
  return h("section.plan",
    h("p.muted", h("b", commit.plan ? `Plan ${commit.plan}` : "Plan"), " committed at ",
      h("a", { href: link(commit.step) }, `step ${count(commit.step)}`),
      `: action ${step - commit.step} of ${commit.actions.length}.`,
      verdict?.stop && dropped > 0 && ` The rest was voided by ${STOPS[verdict.stop]}.`),
    actionChips(`${store.prefix} plan ${index}`, commit.actions, {
      current: step - commit.step - 1, played, link: (offset) => link(commit.step + offset + 1),
    }),
  );
}
