// Where the score was lost: every level of each game's best attempt, and the points that it cost.
"use strict";

// Only RHAE gives points to levels. A game with another metric has the levels that were played.
function lossRows(side, run, splits) {
  const attempts = run.games.map(bestAttempt);
  // A game's seeds are averaged before the games are.
  const baseOf = ({ game_id, seed }) => (seed == null ? game_id : game_id.replace(/\.seed\d+$/, ""));
  const seeds = Map.groupBy(attempts.filter(({ points_lost }) => points_lost.length), baseOf);
  const row = (attempt, index) => {
    const [played, lost] = [attempt.played[index], attempt.points_lost[index]];
    // A level that had only just begun has no actions yet, but it has its first frame.
    const start = played?.start ?? (attempt.stream && index === attempt.levels_completed ? attempt.actions : null);
    return {
      key: `${attempt.game_id} ${index}`,
      game: attempt.game_id,
      level: index + 1,
      link: start != null && addressOf({ side, stream: attempt.stream, step: start }),
      result: played?.cleared ? "cleared" : start == null ? "not reached" : "not cleared",
      used: played?.actions,
      baseline: attempt.baselines[index],
      score: attempt.level_scores[index],
      gameLoss: lost,
      runLoss: lost && lost / seeds.size / seeds.get(baseOf(attempt)).length,
      split: splits?.[attempt.stream]?.[index],
    };
  };
  return attempts.flatMap((attempt) =>
    Array.from({ length: attempt.points_lost.length || attempt.played.length }, (_, index) => row(attempt, index)));
}

function lossColumns(scored) {
  const number = (name, field, write, hint) => ({
    name, hint, numeric: true, value: (row) => row[field], cell: (row) => (row[field] == null ? null : write(row[field])),
  });
  const levelLink = ({ level, link }) => (link ? h("a", { href: link }, `level ${level}`) : `level ${level}`);
  return [
    { name: "Game", value: (row) => row.game },
    { name: "Level", numeric: true, value: (row) => row.level, cell: levelLink },
    scored && [
      number("Run points lost", "runLoss", points, "These add up to 100 less the run's best-of score"),
      number("Game points lost", "gameLoss", points, "For one game, these add up to 100 less its score"),
      number("Level score", "score", points, "100 at the baseline's pace, and at most 115"),
    ],
    number("Used", "used", count, "The actions used on the level"),
    scored && number("Baseline", "baseline", count),
    splitColumns(),
    { name: "Result", value: (row) => row.result },
  ].flat().filter(Boolean);
}

class LossTable {
  constructor(side) {
    this.side = side;
    this.table = new SortedTable("table.losses", "levels", "-run-points-lost");
    this.element = h("section",
      h("h2", "Where points were lost", h("small",
        "Each level of each game's best attempt, and where its actions went. In RHAE later levels weigh more. A level opens at its first step.")),
      this.table.element);
  }

  show(run, splits, view) {
    const rows = lossRows(this.side, run, splits);
    this.element.hidden = !rows.length;
    this.table.show(lossColumns(rows.some((row) => row.score != null)), rows, view, `losses ${this.side}`);
  }
}
