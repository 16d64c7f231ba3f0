// How numbers, actions and states are written.
"use strict";

const NONE = "–";
const KEY_NAMES = ["RESET", "1 ↑", "2 ↓", "3 ←", "4 →", "key 5", "click", "key 7"];
const STATE_NAMES = { WIN: "won", GAME_OVER: "game over", NOT_FINISHED: "not finished", OUT_OF_TIME: "out of time" };
const STATUS_TONES = {
  won: "good", lost: "bad", fault: "bad", "player failed": "bad", damaged: "bad", stopped: "warning",
  "out of money": "warning", "in progress": "active",
};
const RESUMABLE = ["stopped", "cancelled", "not started", "out of money"];
const NOT_HUMAN = {
  reference: "against reference values, so not human RHAE",
  given: "against baselines from a file, which may not be human",
};

const count = (number) => number.toLocaleString("en-US");
const plural = (number, one, many = `${one}s`) => `${count(number)} ${number === 1 ? one : many}`;
const points = (score) => (score == null ? NONE : score.toFixed(2));
const amount = (number) => String(Number(number?.toPrecision(8)));
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);
const dollars = (cost) => (cost == null ? "unknown" : `$${cost.toFixed(2)}`);
const modelNames = (attempt) => attempt.players.join(" → ") || NONE;
const levelCount = (attempt) => `${attempt.levels_completed}/${attempt.levels || "?"}`;
const badge = (tone, words) => h(`span.badge.${tone}`, words);
const isRhae = ({ metric }) => metric.name === "rhae";
const metricName = ({ label }) => label[0].toUpperCase() + label.slice(1);
const scoredBy = ({ label }) => ({ metric }) => metric.label === label;
const hasLevels = (attempt) => attempt.levels > 1 || attempt.levels_completed > 1;

// What must be said of these attempts' scores, if anything.
function baselineCaveat(attempts) {
  const used = (kind) => attempts.some((attempt) => isRhae(attempt) && attempt.score != null && attempt.baseline_kind === kind);
  return NOT_HUMAN[Object.keys(NOT_HUMAN).find(used)];
}

// Only ARC's actions are written as numbers.
function actionName(action) {
  const [name, place] = action.split(":");
  return [/^[0-7]$/.test(name) ? KEY_NAMES[name] : name, place].filter(Boolean).join(" ");
}

function statusBadge({ status, cause }) {
  return badge(STATUS_TONES[status] ?? "plain", cause === "gave_up" ? "gave up" : status);
}

// What to type to go on with a run that nothing is playing.
function resumeNotice(run, subject, statuses) {
  const limit = statuses.includes("out of money") && ", with a higher limit on cost";
  return !run.live && statuses.some((status) => RESUMABLE.includes(status)) &&
    h("p.notice", `${subject} stopped before the end.`,
      run.resume && [" To go on", limit, ": ", h("code.command", run.resume)]);
}

function age(seconds) {
  if (seconds < 60) return `${Math.max(0, Math.round(seconds))} s`;
  if (seconds < 3600) return `${Math.round(seconds / 60)} min`;
  if (seconds < 86400) return `${Math.round(seconds / 3600)} h`;
  return plural(Math.round(seconds / 86400), "day");
}
