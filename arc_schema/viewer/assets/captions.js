// The words above an episode, and above its grid.
"use strict";

function episodeHeading(side, outline, run) {
  const attempts = run.streams.filter((stream) => gameOf(stream) === gameOf(outline.stream));
  const attemptLink = (stream) => [" ", stream === outline.stream
    ? h("b", outline.attempt)
    : h("a", { href: addressOf({ side, stream }) }, stream.split("@").at(-1))];
  const caveat = baselineCaveat([outline]);
  const facts = [
    modelNames(outline),
    outline.origin === "fork" && `forked at step ${count(outline.forks.at(-1))}`,
    `${levelCount(outline)} levels`,
    outline.score != null && `score ${points(outline.score)}${caveat ? ` (${caveat})` : ""}`,
    outline.tokens > 0 && `${plural(outline.tokens, "token")}, cost ${dollars(outline.cost)}`,
    outline.detail,
  ];
  return [
    h("h1", outline.game_id),
    statusBadge(outline),
    h("span.muted", facts.filter(Boolean).join(" · "), attempts.length > 1 && [" · attempt", attempts.map(attemptLink)]),
    outline.damage && h("p.notice", `${outline.damage}. This page shows the events before it.`),
    resumeNotice(run, "This episode", [outline.status]),
  ];
}

function stepCaption(store, step, verdict) {
  const { step_actions: actions, step_levels: levels, deaths, state } = store.outline;
  if (!actions.length) return "The game has not opened.";
  const won = state === "WIN" && step === store.lastStep;
  const cleared = levels[step] > levels[step - 1];
  const badge = (tone, words) => h(`span.badge.${tone}`, words);
  return [
    h("span",
      h("b", `Step ${count(step)} of ${count(store.lastStep)}`),
      h("span.muted", `level ${levels[step] + (won ? 0 : 1)}`)),
    h("span",
      h("span.muted", step ? "after" : "opening frame"),
      step > 0 && h("span.chip", { title: `Action ${actions[step]}` }, actionName(actions[step])),
      won ? badge("good", "game won") : cleared && badge("good", `level ${levels[step]} cleared`),
      deaths.includes(step) && badge("bad", "game over"),
      verdict?.causes
        ? badge("bad", "miss")
        : verdict?.checked && badge("plain", verdict.stop === "unclaimed" ? "no claim made" : "as predicted")),
  ];
}
