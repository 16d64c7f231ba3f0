// The words above an episode, and above its grid.
"use strict";

const PREDICTORS = { program: "the program", rules: "the learned rules", player: "the player" };

function placeWords([arm, trial]) {
  return `arm ${arm}, trial ${trial}`;
}

function episodeFacts(outline) {
  const fork = outline.turns.findLast(({ parent }) => parent);
  const caveat = baselineCaveat([outline]);
  return [
    modelNames(outline),
    fork && `forked at step ${count(fork.step)} from the run ${fork.parent}`,
    hasLevels(outline) && `${levelCount(outline)} levels`,
    outline.score != null && `${outline.metric.label} ${points(outline.score)}${caveat ? ` (${caveat})` : ""}`,
    outline.tokens > 0 && `${plural(outline.tokens, "token")}, cost ${dollars(outline.cost)}`,
    outline.detail,
  ].filter(Boolean).join(" · ");
}

// `rivals` is the address at which this play stands beside another arm's, if there is one.
function episodeHeading(side, outline, run, rivals) {
  const attempts = run.streams.filter((stream) => gameOf(stream) === gameOf(outline.stream));
  const attemptLink = (stream) => [" ", stream === outline.stream
    ? h("b", outline.attempt)
    : h("a", { href: addressOf({ side, stream }) }, stream.split("@").at(-1))];
  const facts = outline.partial ? "Reading the rest of the log…" : episodeFacts(outline);
  return [
    h("div.title", h("h1", { title: outline.game_id }, outline.game_id), !outline.partial && statusBadge(outline)),
    h("p.facts.muted", { title: facts },
      run.place && [h("a.place", { href: addressOf({ side }) }, placeWords(run.place)), " · "],
      rivals && [h("a", { href: rivals }, "side by side"), " · "],
      attempts.length > 1 && ["attempt", attempts.map(attemptLink), " · "],
      facts),
  ];
}

function episodeNotices(outline, run) {
  return !outline.partial && [
    outline.damage && h("p.notice", `${outline.damage}. This page shows the events before it.`),
    resumeNotice(run, "This episode", [outline.status]),
  ];
}

function predictionBadge(verdict) {
  const by = PREDICTORS[verdict?.by];
  if (verdict?.causes) return badge("bad", by ? `miss by ${by}` : "miss");
  return by ? badge("active", `predicted by ${by}`) : badge("plain", "predicted by nobody");
}

function stepCaption({ outline, lastStep, split }, step, verdict) {
  const { step_actions: actions, step_levels: levels, turns } = outline;
  if (!actions.length) return "The game has not opened.";
  const won = outline.state === "WIN" && step === lastStep;
  const cleared = levels[step] > levels[step - 1];
  const kind = split?.steps[step];
  const { player } = turns.findLast((turn) => turn.step < step) ?? turns[0];
  return [
    h("span",
      h("b", `Step ${count(step)} of ${outline.partial ? "…" : count(lastStep)}`),
      hasLevels(outline) && h("span.muted", `level ${levels[step] + (won && cleared ? 0 : 1)}`),
      won ? badge("good", "game won") : cleared && badge("good", `level ${levels[step]} cleared`),
      outline.deaths.includes(step) && badge("bad", "game over"),
      outline.time_limits.includes(step) && badge("warning", "out of time")),
    step
      ? h("span", h("span.muted", "after"), h("span.chip", { title: `Action ${actions[step]}` }, actionName(actions[step])),
        h("span.player.muted", { title: player }, `played by ${player}`))
      : h("span.muted", "opening frame"),
    h("span", step > 0 && predictionBadge(verdict), STEP_CLASSES[kind]?.one && h("span.muted", h(`i.upright.${kind}`), STEP_CLASSES[kind].one)),
  ];
}
