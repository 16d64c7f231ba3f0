// An experiment: its arms, their differences, and a way into every game of every run.
"use strict";

// Beside a mean, an end that is missing is unbounded.
function intervalText(low, high, mean = low ?? high) {
  if (mean == null) return NONE;
  const [from, to] = [low, high].map((end) => points(end).replace("-", "−"));
  if (low == null) return high == null ? "unbounded" : `at most ${to}`;
  return high == null ? `at least ${from}` : `${from} to ${to}`;
}

function numberColumn(name, field, write = count, hint) {
  return { name, hint, numeric: true, value: (row) => row[field], cell: (row) => write(row[field], row) };
}

function intervalColumn(mean) {
  return { ...numberColumn("95% interval", "low", (low, row) => intervalText(low, row.high, row[mean])), id: "interval" };
}

function rangeText(arm) {
  return intervalText(arm.at_least, arm.at_most, isRhae(arm) ? arm.at_least : 0);
}

function sampleColumn(rows, hint) {
  const units = new Set(rows.map(({ unit }) => (unit === "seed" ? "Seeds" : "Games")));
  return { ...numberColumn([...units].join(" or "), "n", count, hint), id: "games" };
}

function metricColumn(metrics) {
  return metrics.length > 1 && { name: "Metric", value: ({ metric }) => metric.label };
}

// An arm's name opens its first run, and the number of a trial opens that one.
function armLinks(arm, pages) {
  const trials = Object.keys(pages).flatMap((name) => (name.replace(/\/\d+$/, "") === arm ? name.split("/").at(-1) : []));
  const link = (trial, text) => h("a", { href: homeOf({ arm, trial }, pages).page, title: `Trial ${trial}` }, text);
  return [trials.length ? link(trials[0], arm) : arm, trials.length > 1 && h("small.trials", trials.map((trial) => link(trial, trial)))];
}

function armColumns(arms, { metrics, pages }) {
  return [
    { name: "Arm", value: (arm) => arm.key,
      cell: (arm) => [h(`b.${armTone(arm)}`, arm.number), armLinks(arm.name, pages)] },
    metricColumn(metrics),
    numberColumn(metrics.length > 1 ? "Mean" : metricName(metrics[0]), "mean", points),
    intervalColumn("mean"),
    arms.some((arm) => arm.unfinished) && numberColumn("Can end at", "at_least", (_, arm) => rangeText(arm),
      "The mean over all games, with the unfinished ones as low and as high as they can end"),
    sampleColumn(arms, "Those in the mean"),
    numberColumn("Finished", "finished", (done, arm) => `${done}/${done + arm.unfinished}`, "Over all trials"),
    numberColumn("Levels won", "levels_completed", (_, arm) => levelCount(arm)),
    numberColumn("Actions", "actions"),
    numberColumn("Tool calls", "tool_calls"),
    numberColumn("Tokens", "tokens"),
    numberColumn("Cost", "cost", dollars),
  ].filter(Boolean);
}

function pairColumns(pairs, { metrics }) {
  const difference = (change, { low, high }) => h(low > 0 || high < 0 ? "span" : "span.chance", signed(change));
  return [
    { name: "Pair", value: (pair) => pair.key, cell: (pair) => `${pair.b} − ${pair.a}` },
    metricColumn(metrics),
    numberColumn("Difference", "difference", difference),
    intervalColumn("difference"),
    sampleColumn(pairs, "Those that have a score in both arms"),
    { name: "Verdict", value: (pair) => pair.verdict },
  ].filter(Boolean);
}

function playLink(play, pages) {
  const text = play.finished ? points(play.score) : statusBadge(play);
  if (play.attempt == null) return text;
  const episode = addressOf({ side: 0, stream: `${play.game_id}@${play.attempt}` });
  return h("a", { href: homeOf(play, pages).page + episode, title: `Trial ${play.trial}` }, text);
}

// `playsOf` gives a row's plays.
function besideColumn(playsOf) {
  const played = (row) => playsOf(row).filter((play) => play?.attempt != null).length;
  return { name: "Plays", numeric: true, value: played,
    cell: (row) => (played(row) > 1 ? h("a", { href: addressOf({ game: row.game_id }) }, "side by side") : null) };
}

function gameColumns(arms, { metrics, pages }) {
  const ofArm = ([name, rows]) => ({
    name,
    id: `arm-${rows[0].number}`,
    numeric: true,
    value: ({ game_id }) => rows.find(({ scores }) => Object.hasOwn(scores, game_id))?.scores[game_id],
    cell: (game) => h("span.trials", game.plays.filter((play) => play.arm === name).map((play) => playLink(play, pages))),
  });
  return [
    { name: "Game", value: (game) => game.game_id },
    metricColumn(metrics),
    ...[...Map.groupBy(arms, (arm) => arm.name)].map(ofArm),
    besideColumn((game) => game.plays),
  ].filter(Boolean);
}

function settingsTable(settings) {
  const rows = Object.entries(settings).flatMap(([name, values]) =>
    Object.entries(values).map(([value, arms]) => h("tr", h("td", name), h("td", value), h("td", arms.join(", ")))));
  return rows.length > 0 && [
    h("h2", "Settings that differ"),
    h("div.card", h("table.settings.sorted",
      h("thead", h("tr", ["Setting", "Value", "Arms"].map((name) => h("th.muted", { scope: "col" }, name)))),
      h("tbody", rows))),
  ];
}

class ExperimentPage {
  constructor() {
    [this.summary, this.charts, this.settings] = [h("div.summary"), h("div.cards"), h("section")];
    this.arms = new SortedTable("table.arms.stacking", "arms", "arm");
    this.pairs = new SortedTable("table.pairs.stacking", "pairs", "pair");
    this.games = new SortedTable("table.games", "sort", "game");
    this.splits = new ArmSplits();
    this.differences = h("section",
      h("h2", "Differences", h("small", "Paired by game, over the games that both arms finished.")),
      this.pairs.element);
    this.element = h("div.overview",
      this.summary,
      h("h2", "Arms", h("small", "A game's trials are averaged first. Totals cover the finished games of all trials.")),
      this.arms.element,
      this.differences,
      this.splits.element,
      h("h2", "Score against effort", h("small", "Each arm's mean, with its 95% interval.")),
      this.charts,
      this.settings,
      h("h2", "Games", h("small", "A score for each trial, which opens its episode.")),
      this.games.element,
    );
  }

  async load(index) {
    this.comparison = await load("comparison");
    this.facts = index.runs[0];
    this.title = this.facts.name;
  }

  loadLate() {
    return this.splits.load();
  }

  close() {
    this.splits.closed = true;
  }

  show(view) {
    const { comparison } = this;
    const { plays, notes, metrics, settings } = comparison;
    const names = [...new Set(comparison.arms.map(({ name }) => name))];
    const arms = comparison.arms.map(inOrder).map((arm) => ({ ...arm, number: names.indexOf(arm.name) + 1 }));
    const pairs = comparison.pairs.map(inOrder);
    const games = [...Map.groupBy(plays, (play) => play.game_id)].map(([game_id, own]) => ({ game_id, metric: own[0].metric, plays: own }));
    fill(this.summary,
      h("h1", this.title),
      resumeNotice(this.facts, "This experiment", plays.map((play) => play.status)),
      noteList(notes));
    this.arms.show(armColumns(arms, comparison), arms, view);
    this.differences.hidden = !pairs.length;
    this.pairs.show(pairColumns(pairs, comparison), pairs, view, "pairs");
    fill(this.charts, metrics.map((metric) => arms.filter(scoredBy(metric))).map((alike) =>
      [armChart(alike, "actions", "actions per game"), armChart(alike, "cost", "dollars per game")]));
    this.splits.show(comparison, view);
    fill(this.settings, settingsTable(settings));
    this.games.show(gameColumns(arms, comparison), games, view);
  }
}
