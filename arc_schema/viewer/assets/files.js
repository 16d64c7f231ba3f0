// A revision of the world model or the notes, whole or as its changes.
"use strict";

const CONTEXT_LINES = 3;
const PYTHON = new RegExp([
  /(?<comment>#.*)/,
  /(?<string>"[^"]*"|'[^']*')/,
  /\b(?<keyword>def|class|return|yield|if|elif|else|for|while|in|is|not|and|or|import|from|as|with|try|except|raise|lambda|break|continue|pass|global)\b/,
  /\b(?<constant>\d+|True|False|None)\b/,
].map((pattern) => pattern.source).join("|"), "g");

function highlighted(text) {
  const pieces = [];
  let end = 0;
  for (const match of text.matchAll(PYTHON)) {
    const kind = Object.keys(match.groups).find((name) => match.groups[name]);
    pieces.push(text.slice(end, match.index), h(`span.${kind}`, match[0]));
    end = match.index + match[0].length;
  }
  return [...pieces, text.slice(end)];
}

// A blank line needs its <br>, or a selection is copied without it.
function codeLine([sign, number, text], file) {
  return h({ "+": "div.line.added", "-": "div.line.removed", " ": "div.line" }[sign],
    { "data-number": number ?? "", "data-sign": sign },
    !text ? h("br") : file === "notes" ? text : highlighted(text));
}

function changesOnly(lines, file) {
  const near = (index) =>
    lines.slice(Math.max(0, index - CONTEXT_LINES), index + CONTEXT_LINES + 1).some(([sign]) => sign !== " ");
  const rows = [];
  let skipped = [];
  const fold = () => {
    if (skipped.length) rows.push(h("div.folded", { "data-text": skipped.join("\n") }, plural(skipped.length, "unchanged line")));
    skipped = [];
  };
  lines.forEach((line, index) => {
    if (near(index)) {
      fold();
      rows.push(codeLine(line, file));
    } else skipped.push(line[2]);
  });
  fold();
  return rows;
}

function sourceView({ file, lines, whole, marked }) {
  const kept = () => lines.filter(([sign]) => sign !== "-");
  return h(`div.source.${file}`, whole
    ? kept().map(([sign, ...rest]) => codeLine([marked ? sign : " ", ...rest], file))
    : changesOnly(lines, file));
}

// A selection in a diff is copied as the new file has it: with no removed line, and nothing folded.
document.addEventListener("copy", (event) => {
  const selection = getSelection();
  if (![...document.querySelectorAll(".source")].some((source) => source.contains(selection.anchorNode))) return;
  const rows = [...selection.getRangeAt(0).cloneContents().querySelectorAll(".line:not(.removed), .folded")];
  if (!rows.length) return;
  event.clipboardData.setData("text/plain", rows.map((row) => row.dataset.text ?? row.textContent).join("\n"));
  event.preventDefault();
});

function copyButton(lines) {
  const text = () => lines.flatMap(([sign, , line]) => (sign === "-" ? [] : `${line}\n`)).join("");
  const copy = async ({ currentTarget: button }) => {
    try {
      await navigator.clipboard.writeText(text());
      button.textContent = "Copied";
    } catch {
      button.textContent = "The browser refused";
    }
    setTimeout(() => (button.textContent = "Copy"), 1500);
  };
  return h("button", { onclick: copy, title: "Copy the whole file" }, "Copy");
}

function fileToolbar({ file, index, since, steps, lines, whole, marked }, { stepLink, openRevision }) {
  const tally = (wanted) => lines.filter(([sign]) => sign === wanted).length;
  const turn = (label, name, to) => h("button",
    { "aria-label": name, title: name, disabled: !(to in steps), onclick: () => openRevision(file, to) }, label);
  const mode = (name, show) => h("button",
    { "aria-pressed": String(whole === (show === "whole")), onclick: () => changeView({ show }) }, name);
  return h("div.toolbar",
    h("span.group", turn("‹", "Previous revision", index - 1), turn("›", "Next revision", index + 1)),
    h("span.grows", `Revision ${index + 1} of ${steps.length}, written at `,
      h("a", { href: stepLink(steps[index]) }, `step ${count(steps[index])}`),
      marked && [" ", h("span.up", `+${tally("+")}`), " ", h("span.down", `−${tally("-")}`), ` since revision ${since + 1}`]),
    index > 0 && h("span.group", mode("Changes", "changes"), mode("Whole file", "whole")),
    copyButton(lines),
  );
}

// Whether a revision was certified at a step: its last backtest, unless a later step overturned it.
function certificateView({ backtests, certificates }, revision, step, stepLink) {
  const latest = (list) => list.findLast((item) => item.revision === revision && item.step <= step);
  const [backtest, change] = [latest(backtests), latest(certificates)];
  const link = (item) => h("a", { href: stepLink(item.step) }, `step ${count(item.step)}`);
  const replaced = certificates.find((item) => item.step === step && item.revision < revision && !item.certified);
  const tested = backtest && ["Backtest at ", link(backtest), backtest.loaded ? `: ${backtestWords(backtest)}.` : "."];
  return [
    replaced && h("p.notice", `Revision ${replaced.revision} lost its certificate at this step. `,
      `Revision ${revision} was written after that.`),
    change && !(change.step <= backtest?.step)
      ? h("p.certificate.muted", backtestBadge(change), " since ", link(change),
        change.missed ? ", which it mispredicted. " : ". ", tested)
      : backtest && h("p.certificate.muted", backtestBadge(backtest), " ", tested),
  ];
}
