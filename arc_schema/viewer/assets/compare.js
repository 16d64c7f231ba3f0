// Two runs, game by game. Each game is represented by its best attempt.
"use strict";

const SIDES = [{ letter: "A", tone: "first" }, { letter: "B", tone: "second" }];

function pairGames(runs) {
  const pairs = new Map();
  runs.forEach((run, side) => {
    for (const game of run.games) {
      if (!pairs.has(game.game_id)) pairs.set(game.game_id, { game_id: game.game_id, sides: [] });
      pairs.get(game.game_id).sides[side] = { ...bestAttempt(game), cost: gameCost(game), unfinished: unfinishedAttempt(game) };
    }
  });
  return [...pairs.values()];
}

// A game that either run did not finish has no difference, since its score could still rise.
function scoreChange({ sides: [a, b] }) {
  return [a, b].every((side) => side?.score != null && !side.unfinished) ? b.score - a.score : null;
}

function changeOrReason(pair) {
  const reasons = pair.sides.flatMap(({ unfinished }, side) =>
    unfinished ? h("span.unfinished", `${SIDES[side].letter} `, statusBadge(unfinished)) : []);
  return reasons.length ? reasons : signed(scoreChange(pair));
}

function signed(change) {
  if (change == null) return NONE;
  if (Math.abs(change) < 0.005) return h("span.muted", points(0));
  return h(change > 0 ? "span.up" : "span.down", (change > 0 ? "+" : "−") + points(Math.abs(change)));
}

function compareColumns(runs) {
  const both = (name, value, cell) => SIDES.map(({ letter }, side) => ({
    name: `${name} ${letter}`,
    numeric: true,
    value: ({ sides }) => sides[side] && value(sides[side]),
    cell: ({ sides }) => sides[side] && cell(sides[side], side),
  }));
  return [
    { name: "Game", value: (pair) => pair.game_id },
    ...both("Score", (a) => a.score, (a, side) => gameLink(side, a, points(a.score))),
    { name: "B − A", numeric: true, value: scoreChange, cell: changeOrReason },
    ...both("Levels", (a) => a.levels_completed, levelCount),
    ...both("Actions", (a) => a.actions, (a) => count(a.actions)),
    ...(runs.some((run) => run.tokens || run.cost) ? both("Cost", (a) => a.cost, (a) => dollars(a.cost)) : []),
  ];
}

function pairCard(pair) {
  const played = SIDES.flatMap((look, side) =>
    pair.sides[side] ? { ...look, attempt: pair.sides[side] } : []);
  const curves = [
    ...played.flatMap(({ attempt }) => baselineCurve(attempt)).slice(0, 1),
    ...played.map(({ attempt, letter, tone }) =>
      attemptCurve(attempt, `${letter}: ${modelNames(attempt)}`, tone)),
  ];
  return h("section.card.game",
    h("h3", pair.game_id, h("span", changeOrReason(pair))),
    progressChart(curves, played[0].attempt.levels),
  );
}

function runTile(summary, run, side) {
  const unfinished = run.games.filter(unfinishedAttempt).length;
  return tile(`${SIDES[side].letter}: ${summary.name}`, points(run.score), [
    unfinished > 0 && [h("span.badge.warning", `${count(unfinished)} unfinished`), " "],
    `best-of over ${plural(run.games.length, "game")}; first attempt ${points(run.first_attempt_score)}`,
    isNotHuman(run) && `; ${NOT_HUMAN}`,
  ]);
}

function differenceTiles(pairs) {
  const shared = pairs.filter((pair) => scoreChange(pair) != null);
  const leftOut = pairs.filter(({ sides }) => sides.some((side) => side.unfinished)).length;
  const mean = (value) => (shared.length ? sum(shared, value) / shared.length : null);
  const [a, b] = [0, 1].map((side) => points(mean((pair) => pair.sides[side].score)));
  const ahead = (sign) => shared.filter((pair) => sign * scoreChange(pair) >= 0.005).length;
  return [
    tile(`B − A on ${plural(shared.length, "shared game")}`, signed(mean(scoreChange)), [
      shared.length ? `there A has ${a} and B has ${b}` : "no game has a final score in both runs",
      leftOut > 0 && `; ${plural(leftOut, "unfinished game")} left out`,
    ]),
    tile("Games ahead", `A ${ahead(-1)} · B ${ahead(1)}`, `${shared.length - ahead(1) - ahead(-1)} tied`),
  ];
}

class ComparePage {
  constructor() {
    this.title = "Comparison";
    this.summary = h("div.summary");
    this.cards = new CardDeck(pairCard);
    this.table = new SortedTable("table.games.compared", "sort", "game");
    this.element = h("div.overview",
      h("h1", this.title),
      this.summary,
      h("h2", "Games", h("small", "Each game's best attempt. A score opens its episode.")),
      this.table.element,
      h("h2", "Levels against actions", h("small", "The further left a curve climbs, the better.")),
      this.cards.element,
    );
  }

  async load(index) {
    this.runs = await Promise.all([load("0/overview"), load("1/overview")]);
    this.facts = index.runs;
  }

  show(view) {
    const { runs, facts } = this;
    const pairs = pairGames(runs);
    fill(this.summary,
      h("div.tiles", runs.map((run, side) => runTile(facts[side], run, side)), differenceTiles(pairs)),
      runs.map((run, side) => runNotes(facts[side], run, SIDES[side].letter)));
    this.cards.show(this.table.show(compareColumns(runs), pairs, view));
  }
}
