// An experiment: its arms, their differences, and a way into every game of every run.
"use strict";

function intervalText({ low, high }) {
  return low == null ? NONE : `${points(low)} to ${points(high)}`.replaceAll("-", "−");
}

function numberColumn(name, field, write = count, hint) {
  return { name, hint, numeric: true, value: (row) => row[field], cell: (row) => write(row[field], row) };
}

function intervalColumn() {
  return { ...numberColumn("95% interval", "low", (_, row) => intervalText(row)), id: "interval" };
}

function rangeText(arm) {
  return intervalText({ low: arm.at_least, high: arm.at_most });
}

function armColumns(arms) {
  return [
    { name: "Arm", value: (arm) => String(arm.number).padStart(4, "0"),
      cell: (arm) => [h(`b.${armTone(arm)}`, arm.number), arm.name] },
    numberColumn("RHAE", "mean", points),
    intervalColumn(),
    arms.some((arm) => arm.unfinished) && numberColumn("Can end at", "at_least", (_, arm) => rangeText(arm),
      "The mean over all games, with the unfinished ones at their score so far, and at the highest"),
    numberColumn("Games", "n", count, "The games in the mean"),
    numberColumn("Finished", "finished", (done, arm) => `${done}/${done + arm.unfinished}`, "Over all trials"),
    numberColumn("Levels won", "levels_completed", (_, arm) => levelCount(arm)),
    numberColumn("Actions", "actions"),
    numberColumn("Tool calls", "tool_calls"),
    numberColumn("Tokens", "tokens"),
    numberColumn("Cost", "cost", dollars),
  ].filter(Boolean);
}

function pairColumns() {
  const difference = (change, { low, high }) => h(low <= 0 && high >= 0 ? "span.chance" : "span", signed(change));
  return [
    { name: "Pair", value: (pair) => pair.key, cell: (pair) => `${pair.b} − ${pair.a}` },
    numberColumn("Difference", "difference", difference),
    intervalColumn(),
    numberColumn("Games", "n", count, "The games that have a score in both arms"),
    { name: "Verdict", value: (pair) => pair.verdict },
  ];
}

function playLink(play, pages) {
  const text = play.finished ? points(play.score) : statusBadge(play);
  if (play.attempt == null) return text;
  const episode = addressOf({ side: 0, stream: `${play.game_id}@${play.attempt}` });
  const href = `runs/${encodeURIComponent(pages[`${play.arm}/${play.trial}`])}/index.html${episode}`;
  return h("a", { href, title: `Trial ${play.trial}` }, text);
}

function gameColumns(arms, pages) {
  const ofArm = (arm) => ({
    name: arm.name,
    id: `arm-${arm.number}`,
    numeric: true,
    value: (game) => arm.scores[game.game_id],
    cell: (game) => h("span.trials", game.plays.filter((play) => play.arm === arm.name).map((play) => playLink(play, pages))),
  });
  return [{ name: "Game", value: (game) => game.game_id }, ...arms.map(ofArm)];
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
    this.arms = new SortedTable("table.arms", "arms", "arm");
    this.pairs = new SortedTable("table.pairs", "pairs", "pair");
    this.games = new SortedTable("table.games", "sort", "game");
    this.differences = h("section",
      h("h2", "Differences", h("small", "Paired by game, over the games that both arms finished.")),
      this.pairs.element);
    this.element = h("div.overview",
      this.summary,
      h("h2", "Arms", h("small", "A game's trials are averaged first. Totals cover the finished games of all trials.")),
      this.arms.element,
      this.differences,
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

  show(view) {
    const { plays, notes, pages, settings } = this.comparison;
    const arms = this.comparison.arms.map((arm, index) => ({ ...arm, key: arm.name, number: index + 1 }));
    const pairs = this.comparison.pairs.map((pair, index) => ({ ...pair, key: String(index).padStart(6, "0") }));
    const games = [...Map.groupBy(plays, (play) => play.game_id)].map(([game_id, own]) => ({ game_id, plays: own }));
    fill(this.summary,
      h("h1", this.title),
      resumeNotice(this.facts, "This experiment", plays.map((play) => play.status)),
      noteList(notes));
    this.arms.show(armColumns(arms), arms, view);
    this.differences.hidden = !pairs.length;
    this.pairs.show(pairColumns(), pairs, view, "pairs");
    fill(this.charts, armChart(arms, "actions", "actions per game"), armChart(arms, "cost", "dollars per game"));
    fill(this.settings, settingsTable(settings));
    this.games.show(gameColumns(arms, pages), games, view);
  }
}
