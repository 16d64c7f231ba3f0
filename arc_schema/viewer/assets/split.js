// Where the actions went: the final path, probes, undone work, and steps that were mispredicted.
"use strict";

const STEP_CLASSES = {
  path: { name: "Final path", one: "on the final path", hint: "The steps that stood when the level ended" },
  probe: { name: "Probes", one: "a probe", hint: "The steps that were sent as probes" },
  undone: { name: "Undone", one: "undone", hint: "The steps that a RESET or a lost life took back, or that led in a circle" },
  missed: { name: "Missed", hint: "The steps at which a prediction failed" },
};

// The server makes a slow document in slices. This gives up once the reader has left the `owner`.
async function loadInSlices(owner, name, folder) {
  const ticket = (owner.slicing = {});
  while (ticket === owner.slicing && !owner.closed) {
    const document = await load(name, folder);
    if (!document.pending) return document;
  }
  return null;
}

function splitBar(split) {
  const part = ([kind, { name }]) => {
    const element = h(`i.${kind}`, { title: `${name}: ${count(split[kind])}` });
    element.style.flexGrow = split[kind];
    return element;
  };
  return h("span.split-bar", split && Object.entries(STEP_CLASSES).map(part));
}

// A row's `split` holds its counts, once they have come.
function splitColumns() {
  const column = ([kind, { name, hint }]) => ({
    name, hint, tone: kind, numeric: true, value: (row) => row.split?.[kind], cell: (row) => row.split && count(row.split[kind]),
  });
  const offPath = ({ split }) => split && 1 - split.path / (sum(Object.values(split), Number) || 1);
  return [
    ...Object.entries(STEP_CLASSES).map(column),
    { name: "Shares", hint: "Sorts by the share that was off the final path", numeric: true, value: offPath, cell: (row) => splitBar(row.split) },
  ];
}

function predictorColumns() {
  const share = (name, actions) => {
    const value = (row) => (row.actions ? actions(row) / row.actions : null);
    return { name: `By ${name}`, hint: `The share of actions predicted by ${name}`, numeric: true, value,
      cell: (row) => (row.actions ? percent(value(row)) : null) };
  };
  return [
    ...Object.entries(PREDICTORS).map(([by, name]) => share(name, (row) => row.predicted[by] ?? 0)),
    share("nobody", (row) => row.actions - sum(Object.values(row.predicted), Number)),
  ];
}

// An episode's levels, in order.
function levelSplits({ outline, split }, stepLink) {
  const columns = splitColumns();
  const row = (counts, level) => {
    const start = outline.step_levels.indexOf(level);
    return h("tr",
      h("td", start < 0 ? `level ${level + 1}` : h("a", { href: stepLink(start) }, `level ${level + 1}`)),
      columns.map(({ cell }) => h("td.number", cell({ split: counts }))));
  };
  return split?.levels.length > 0 && h("div.card.scrolls", h("table.sorted.splits",
    h("thead", h("tr", h("th", "Where the actions went"), columns.map(({ name, hint, tone }) =>
      h("th.number.muted", { title: hint }, tone && h(`i.upright.${tone}`), name)))),
    h("tbody", split.levels.map(row))));
}

class ArmSplits {
  constructor() {
    this.table = new SortedTable("table.splits.stacking", "splits", "arm");
    this.element = h("section",
      h("h2", "Where the actions went", h("small", "In the finished games, and who predicted them.")), this.table.element);
  }

  async load() {
    this.arms = (await loadInSlices(this, "splits"))?.arms ?? this.arms;
  }

  // The comparison's own arms hold the rows' places until the splits come.
  show({ arms, metrics }, view) {
    const columns = [{ name: "Arm", value: (arm) => arm.key, cell: (arm) => arm.name }, metricColumn(metrics)];
    this.table.show([...columns.filter(Boolean), ...splitColumns(), ...predictorColumns()], (this.arms ?? arms).map(inOrder), view);
  }
}
