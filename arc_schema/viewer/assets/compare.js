// Two runs as the arms of a comparison, game by game. Every figure is the comparison's own.
"use strict";

const SIDES = [{ letter: "A", tone: "first" }, { letter: "B", tone: "second" }];

const sideOf = (arm) => SIDES.findIndex(({ letter }) => letter === arm);

// A side is a game's row, with the attempt that counts, which has the curve and the link.
function pairGames({ plays, pairs }, runs) {
  const differences = new Map(pairs.flatMap((pair) => Object.entries(pair.differences)));
  const counting = runs.map((run) => new Map(run.games.map((game) => [game.game_id, bestAttempt(game)])));
  return [...Map.groupBy(plays, (play) => play.game_id)].map(([game_id, own]) => ({
    game_id,
    change: differences.get(game_id),
    metric: own[0].metric,
    sides: SIDES.map(({ letter }, side) => {
      const play = own.find(({ arm }) => arm === letter);
      return play && { ...play, counting: counting[side].get(game_id) };
    }),
  }));
}

function changeOrReason(pair) {
  const reasons = pair.sides.flatMap((play) =>
    play && !play.finished ? h("span.unfinished", `${play.arm} `, statusBadge(play)) : []);
  return reasons.length ? reasons : signed(pair.change);
}

function signed(change) {
  if (change == null) return NONE;
  if (Math.abs(change) < 0.005) return h("span.muted", points(0));
  return h(change > 0 ? "span.up" : "span.down", (change > 0 ? "+" : "−") + points(Math.abs(change)));
}

function compareColumns(runs, { metrics }) {
  const both = (name, value, cell) => SIDES.map(({ letter }, side) => ({
    name: `${name} ${letter}`,
    numeric: true,
    value: ({ sides }) => sides[side] && value(sides[side]),
    cell: ({ sides }) => sides[side] && cell(sides[side], side),
  }));
  return [
    { name: "Game", value: (pair) => pair.game_id },
    metricColumn(metrics),
    ...both("Score", (a) => a.score_so_far, (a, side) => gameLink(side, a.counting ?? a, points(a.score_so_far))),
    { name: "B − A", numeric: true, value: (pair) => pair.change, cell: changeOrReason },
    ...both("Levels", (a) => a.levels_completed, levelCount),
    ...both("Actions", (a) => a.actions, (a) => count(a.actions)),
    ...(runs.some((run) => run.tokens || run.cost) ? both("Cost", (a) => a.cost, (a) => dollars(a.cost)) : []),
    besideColumn((pair) => pair.sides),
  ].filter(Boolean);
}

function pairCard(pair) {
  const played = SIDES.flatMap((look, side) =>
    pair.sides[side]?.counting ? { ...look, attempt: pair.sides[side].counting } : []);
  const curves = [
    ...played.flatMap(({ attempt }) => baselineCurve(attempt)).slice(0, 1),
    ...played.map(({ attempt, letter, tone }) =>
      attemptCurve(attempt, `${letter}: ${modelNames(attempt)}`, tone)),
  ];
  return h("section.card.game",
    h("h3", pair.game_id, h("span", changeOrReason(pair))),
    played.length > 0 && progressChart(curves, played[0].attempt.levels),
  );
}

function runTile(summary, run, arm) {
  const caveat = isRhae(arm) && baselineCaveat(run.games.map(bestAttempt));
  return tile(`${arm.name}: ${summary.name}`, points(arm.mean), [
    arm.unfinished > 0 && [h("span.badge.warning", `${count(arm.unfinished)} unfinished`), ` can end at ${rangeText(arm)}; `],
    `${arm.metric.label} over ${plural(arm.n, arm.unit)}, 95% interval ${intervalText(arm.low, arm.high, arm.mean)}`,
    caveat && `; ${caveat}`,
  ]);
}

function differenceTiles(pair) {
  const changes = Object.values(pair.differences);
  const ahead = (sign) => changes.filter((change) => sign * change >= 0.005).length;
  return [
    tile(`B − A on ${plural(pair.n, `shared ${pair.unit}`)}`, signed(pair.difference),
      [pair.n > 0 && `95% interval ${intervalText(pair.low, pair.high, pair.difference)}: `, pair.verdict]),
    tile("Games ahead", `A ${ahead(-1)} · B ${ahead(1)}`, `${changes.length - ahead(1) - ahead(-1)} tied`),
  ];
}

class ComparePage {
  constructor() {
    this.title = "Comparison";
    [this.summary, this.settings] = [h("div.summary"), h("section")];
    this.splits = new ArmSplits();
    this.cards = new CardDeck(pairCard);
    this.table = new SortedTable("table.games.compared", "sort", "game");
    this.element = h("div.overview",
      h("h1", this.title),
      this.summary,
      h("h2", "Games", h("small", "The attempt that counts for each game. A score opens its episode.")),
      this.table.element,
      this.splits.element,
      this.settings,
      h("h2", "Levels against actions", h("small", "The further left a curve climbs, the better.")),
      this.cards.element,
    );
  }

  async load(index) {
    [this.comparison, ...this.runs] = await Promise.all(["comparison", "0/overview", "1/overview"].map((name) => load(name)));
    this.facts = index.runs;
  }

  loadLate() {
    return this.splits.load();
  }

  close() {
    this.splits.closed = true;
  }

  show(view) {
    const { comparison, runs, facts } = this;
    fill(this.summary,
      comparison.metrics.map((metric) => h("div.tiles",
        comparison.arms.filter(scoredBy(metric)).map((arm) => runTile(facts[sideOf(arm.name)], runs[sideOf(arm.name)], arm)),
        comparison.pairs.filter(scoredBy(metric)).map(differenceTiles))),
      runs.map((run, side) => stoppedNotice(facts[side], run, `Run ${SIDES[side].letter}`)),
      noteList(comparison.notes));
    this.splits.show(comparison, view);
    fill(this.settings, settingsTable(comparison.settings));
    this.cards.show(this.table.show(compareColumns(runs, comparison), pairGames(comparison, runs), view));
  }
}
