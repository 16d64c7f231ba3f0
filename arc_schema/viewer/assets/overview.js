// The overview of one run.
"use strict";

const METRIC_MEANINGS = {
  rhae: "100 is every level at baseline pace", success: "the share of games won", return: "the sum of a game's rewards",
};

function bestAttempt(game) {
  return game.attempts.find(({ attempt }) => attempt === game.best_attempt);
}

// The latest attempt of a game that is not finished.
function unfinishedAttempt({ finished, attempts }) {
  return finished ? null : attempts.at(-1);
}

// How to resume a run, if it stopped.
function stoppedNotice(summary, run, subject) {
  return !run.damaged && resumeNotice(summary, subject, run.games.map((game) => unfinishedAttempt(game)?.status));
}

function noteList(notes) {
  return notes.length > 0 && h("ul.notes.muted", notes.map((note) => h("li", note)));
}

function gameLink(side, attempt, text = attempt.game_id) {
  return attempt.stream ? h("a", { href: addressOf({ side, stream: attempt.stream }) }, text) : text;
}

function tile(name, value, detail) {
  return h("div.tile", h("span.muted", name), h("strong", value), h("small.muted", detail));
}

function metricTiles({ metric, score, first_attempt_score: first }, attempts) {
  const [caveat, name] = [baselineCaveat(attempts), metricName(metric)];
  return [
    tile(`${name}, first attempt`, points(first), caveat ?? METRIC_MEANINGS[metric.name]),
    tile(`${name}, best-of`, points(score), caveat ?? `from ${plural(attempts.length, "attempt")}`),
  ];
}

function tiles(run) {
  const best = run.games.map(bestAttempt);
  const attempts = run.games.flatMap((game) => game.attempts);
  const won = best.filter(({ state }) => state === "WIN").length;
  const levels = best.every((attempt) => attempt.levels) ? sum(best, (a) => a.levels) : "?";
  return h("div.tiles",
    run.metrics.map((scores) => metricTiles(scores, attempts.filter(scoredBy(scores.metric)))),
    tile("Games won", `${won}/${best.length}`, `${sum(best, (a) => a.levels_completed)} of ${levels} levels`),
    tile("Actions", count(sum(attempts, (a) => a.actions)), plural(sum(attempts, (a) => a.resets), "reset")),
    run.predicted_share != null && tile("Sent with a prediction", percent(run.predicted_share),
      `${percent(run.unpredicted_single_share)} one at a time without one`),
    run.tokens || run.cost
      ? tile("Cost", dollars(run.cost), plural(run.tokens, "token"))
      : tile("Cost", NONE, "no model calls recorded"),
  );
}

function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[sorted.length >> 1] + sorted[(sorted.length - 1) >> 1]) / 2;
}

function pooledLevels(side, run) {
  const games = run.games.map((game) => attemptLevels(side, bestAttempt(game)));
  return Array.from({ length: Math.max(0, ...games.map((levels) => levels.length)) }, (_, index) => {
    const levels = games.flatMap((game) => game[index] ?? []);
    const ratios = levels.flatMap((level) => level.efficiency ?? []);
    return {
      efficiency: ratios.length ? median(ratios) : null,
      words: `median of ${plural(ratios.length, "game")}`,
      checked: sum(levels, (level) => level.checked),
      missed: sum(levels, (level) => level.missed),
    };
  });
}

function overviewColumns(side, run) {
  const best = (read) => (game) => read(bestAttempt(game));
  const missed = best(({ played }) =>
    played.some((level) => level.checked) ? sum(played, (level) => level.missed) : null);
  const shown = (game) => unfinishedAttempt(game) ?? bestAttempt(game);
  const ending = (attempt, counted) => [statusBadge(attempt), h("span.detail.muted", { title: attempt.detail },
    attempt !== counted && `attempt ${attempt.attempt} `, attempt.detail)];
  const attemptLinks = (game) => game.attempts.map((attempt) =>
    [h(attempt === bestAttempt(game) ? "b" : "span", gameLink(side, attempt, attempt.attempt)), " "]);
  return [
    { name: "Game", value: (game) => game.game_id, cell: best((a) => gameLink(side, a)) },
    run.metrics.length > 1 && { name: "Metric", value: best((a) => a.metric.label) },
    { name: "First attempt", numeric: true, value: (game) => game.first_attempt_score,
      cell: (game) => points(game.first_attempt_score) },
    { name: "Best-of", numeric: true, value: best((a) => a.score), cell: best((a) => points(a.score)) },
    run.games.some((game) => game.attempts.length > 1) && { name: "Attempts", numeric: true,
      hint: "The one that counts is in bold", value: (game) => game.attempts.length, cell: attemptLinks },
    { name: "Levels", numeric: true, value: best((a) => a.levels_completed), cell: best(levelCount) },
    { name: "Actions", numeric: true, value: best((a) => a.actions), cell: best((a) => count(a.actions)) },
    run.games.some((game) => missed(game) != null) && { name: "Misses", numeric: true,
      hint: "Steps that were predicted wrongly", value: missed },
    Boolean(run.tokens || run.cost) && { name: "Cost", numeric: true, value: (game) => game.cost,
      cell: (game) => dollars(game.cost) },
    { name: "Model", value: best(modelNames) },
    { name: "State", hint: "The game's own state", value: best((a) => STATE_NAMES[a.state]) },
    { name: "Ending", hint: "Why the episode stopped", value: (game) => shown(game).status,
      cell: (game) => ending(shown(game), bestAttempt(game)) },
  ].filter(Boolean);
}

function gameCard(side, game) {
  const best = bestAttempt(game);
  const others = game.attempts.filter((attempt) => attempt !== best);
  const curves = [
    ...baselineCurve(best),
    ...others.map((attempt) => attemptCurve(attempt, `attempt ${attempt.attempt}`, "second")),
    attemptCurve(best, others.length ? `attempt ${best.attempt}` : "this run", "first"),
  ];
  return h("section.card.game",
    h("h3", gameLink(side, best), h("span", points(best.score))),
    progressChart(curves, best.levels),
    levelBars(attemptLevels(side, best)),
  );
}

class OverviewPage {
  constructor({ side }) {
    this.side = side;
    [this.summary, this.pooled] = [h("div.summary"), h("div")];
    this.table = new SortedTable("table.games", "sort", "game");
    this.losses = new LossTable(side);
    this.cards = new CardDeck((game) => gameCard(side, game));
    this.games = h("div",
      h("h2", "Games", h("small", "Open one to watch it played.")),
      this.table.element,
      this.losses.element,
      h("h2", "Level by level", h("small",
        "Efficiency is baseline actions ÷ actions used: above 1, the dotted line, beats the baseline. ",
        "Mispredicted is the share of checked steps that were predicted wrongly.")),
      this.pooled,
      this.cards.element,
    );
    this.element = h("div.overview", this.summary, this.games);
  }

  async load(index) {
    this.run = await load(`${this.side}/overview`);
    this.facts = index.runs[this.side];
    this.title = this.facts.name;
  }

  async loadLate() {
    this.splits = (await loadInSlices(this, `${this.side}/splits`))?.levels ?? this.splits;
  }

  close() {
    this.closed = true;
  }

  show(view) {
    const { run, side } = this;
    fill(this.summary,
      h("h1", this.facts.place ? placeWords(this.facts.place) : this.title),
      tiles(run),
      stoppedNotice(this.facts, run, "This run"),
      noteList(run.notes),
      !run.games.length && h("p.empty", "No game has started yet."),
    );
    this.games.hidden = !run.games.length;
    this.cards.show(this.table.show(overviewColumns(side, run), run.games, view));
    this.losses.show(run, this.splits, view);
    const bars = run.games.length > 1 && levelBars(pooledLevels(side, run));
    fill(this.pooled, bars && h("section.card.pooled",
      h("h3", "All games", h("small.muted", "median efficiency, pooled misses")), bars));
  }
}
