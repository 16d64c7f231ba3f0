// The feed of one moment: reasoning, tool calls, backtests, searches and the commit.
"use strict";

function picture(base64) {
  return base64 && h("img.attached", { src: `data:image/png;base64,${base64}`, alt: "What the agent was shown" });
}

function backtestBadge({ loaded, certified, untested }) {
  if (untested) return h("span.badge.plain", "untested");
  if (certified) return h("span.badge.good", "certified");
  return h("span.badge.bad", loaded ? "not certified" : "does not load");
}

function backtestWords({ loaded, checked, exact, claimed, skipped }) {
  if (!loaded) return "";
  const tested = checked
    ? `${count(exact)} of ${plural(checked, "step")} exact, ${percent(claimed)} of changes claimed`
    : "no steps to test it on yet";
  return skipped ? `${tested}; ${plural(skipped, "step")} skipped` : tested;
}

function searchWords({ outcome, plan, shortest, experiment, stopped, states, seconds, unknown_edges: unknown }) {
  const found = experiment ? "an experiment" : shortest ? "a shortest plan" : "a plan";
  const result = {
    found: `${found} of ${plural(plan.length, "action")}`,
    exhausted: unknown ? "no plan within what is known" : "no plan exists in this model",
    budget: "out of budget",
    error: "the model raised an error",
  }[outcome];
  return `${result}${stopped && outcome !== "found" ? ` (${stopped})` : ""}; ${plural(states, "state")} in ${seconds.toFixed(2)} s`;
}

const errorLines = (errors) => errors.map((error) => h("pre.failed", error));
// It takes the focus, so that the arrow keys can scroll it.
const longText = (text) => h("pre", { tabindex: 0 }, text);

function wrongSteps(steps, { name, stepLink }) {
  const { items, toggle } = longList(name, steps, (step) => [h("a", { href: stepLink(step) }, step), " "]);
  return steps.length > 0 && h("p.muted", "Wrong at step ", items, toggle);
}

function answerView({ first, step, text, image }) {
  const steps = first < step ? `steps ${count(first)}–${count(step)}` : `step ${count(step)}`;
  return h("details.answer", { open: true }, h("summary", `What the player was told about ${steps}`), longText(text), picture(image));
}

// Each takes an entry and {name, stepLink(step), revisionLink(file, index, step), committed}.
const ENTRY_VIEWS = {
  reply: ({ reasoning, text }) => [reasoning && h("p.prose.reasoning", reasoning), text && h("p.prose", text)],
  notice: ({ text }) => h("p.notice", text),
  told: ({ title, text, image }) => h("details", h("summary.muted", title), longText(text), picture(image)),

  call: ({ tool, note, arguments: given, edits, answer }) => [
    note && h("p.prose", note),
    h("details.call",
      h("summary", h("code", tool), answer?.failed && h("span.badge.bad", "error"),
        h("span.muted", answer ? answer.text.slice(0, 200).split("\n")[0] : "no answer yet")),
      given.map(([name, value]) => [h("h4", name), longText(value)]),
      edits.map((lines, index) => [h("h4", `edit ${index + 1}`),
        sourceView({ file: tool === "write_notes" ? "notes" : "code", lines })]),
      answer && [h("h4", "answer"), longText(answer.text), picture(answer.image)],
    ),
  ],

  revision: ({ file, index, step }, { revisionLink }) => h("p.result", h("b", "Wrote "),
    h("a", { href: revisionLink(file, index, step) }, `${TABS[file]}, revision ${index + 1}`)),

  backtest: (entry, context) => h("div.result",
    h("p", h("b", "Backtest "), backtestBadge(entry), " ", backtestWords(entry)),
    wrongSteps(entry.wrong, context),
    entry.unknowns.map(([name, values]) => h("p.muted", `${name} may be ${values.join(", ")}`)),
    errorLines(entry.errors),
  ),

  search: (entry, { name, committed }) => h("div.result",
    h("p", h("b", entry.offered ? "Offered: " : "Search: "), searchWords(entry)),
    entry.goal && h("p.muted", "Its goal: ", h("code", entry.goal)),
    entry.probe && h("p.muted", `Still to try: ${entry.probe}`),
    entry.untested && h("p.muted", `Its action ${entry.untested.step} relies on line ${entry.untested.line}, `,
      "which no step so far has tested: ", h("code", entry.untested.source)),
    entry.rivals.map((rival) => h("p.muted", `${rival.values}: ${rival.predicts || rival.outcome}`)),
    entry.plan.length > 0 && entry.plan.join() !== committed && actionChips(name, entry.plan),
    errorLines(entry.errors),
  ),

  refusal: ({ actions }, { name }) => h("div.result",
    h("p", h("b", "Refused: "), "the last of these actions is predicted to be fatal. Sent again, they are played."),
    actionChips(name, actions),
  ),

  commit: ({ actions, plan }, { name }) => h("div.result",
    h("p", h("b", "Committed "), plural(actions.length, "action"), plan && ` of plan ${plan}`),
    actionChips(name, actions),
  ),
};

function feed(moment, entries, links) {
  // A plan that was committed is spelled out once, with the commit.
  const committed = entries.findLast(({ kind }) => kind === "commit")?.actions.join();
  return h("div.feed", entries.map((entry, index) =>
    ENTRY_VIEWS[entry.kind](entry, { ...links, committed, name: `${moment} entry ${index}` })));
}
