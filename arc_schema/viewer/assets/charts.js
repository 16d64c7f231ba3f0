// Levels against actions, and the bars of a level's efficiency and misses.
"use strict";

const PLOT = { width: 360, height: 170, left: 34, right: 14, top: 10, bottom: 32 };

// A curve is {name, tone, levels: [{actions, cleared}]}.
function attemptCurve(attempt, name, tone) {
  return { name, tone, levels: attempt.played };
}

function baselineCurve(attempt) {
  if (!attempt.baselines.length || attempt.baselines.some((actions) => actions <= 0)) return [];
  const levels = attempt.baselines.map((actions) => ({ actions, cleared: true }));
  return [{ name: `${attempt.baseline_kind} baseline`, tone: "baseline", levels }];
}

function tickStep(range, most) {
  const power = 10 ** Math.max(0, Math.floor(Math.log10(range / most)));
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => range / step <= most);
}

function ticks(range, most) {
  const step = tickStep(range, most);
  return Array.from({ length: Math.floor(range / step) + 1 }, (_, index) => index * step);
}

function progressChart(curves, levels) {
  const { width, height, left, right, top, bottom } = PLOT;
  const mostActions = Math.max(1, ...curves.map((curve) => sum(curve.levels, (l) => l.actions)));
  const mostLevels = Math.max(1, levels, ...curves.map((curve) => curve.levels.length));
  const x = (actions) => left + (actions / mostActions) * (width - left - right);
  const y = (level) => height - bottom - (level / mostLevels) * (height - top - bottom);
  const line = (curve) => {
    let [path, actions] = [`M${x(0)},${y(0)}`, 0];
    curve.levels.forEach((level, index) => {
      actions += level.actions;
      path += `H${x(actions)}` + (level.cleared ? `V${y(index + 1)}` : "");
    });
    const title = svg("title", `${curve.name}: ${plural(actions, "action")}`);
    return svg(`path.curve.${curve.tone}`, { d: path }, title);
  };
  const description = "Levels cleared against actions";
  return h("figure",
    svg("svg.chart", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": description },
      ticks(mostLevels, 5).map((level) => [
        svg("line.rule", { x1: left, x2: width - right, y1: y(level), y2: y(level) }),
        svg("text", { x: left - 6, y: y(level) + 3, "text-anchor": "end" }, level),
      ]),
      ticks(mostActions, 5).map((actions) =>
        svg("text.middle", { x: x(actions), y: height - bottom + 14 }, count(actions))),
      svg("text.middle", { x: x(mostActions / 2), y: height - 3 }, "actions"),
      svg("text.middle", { transform: `translate(9 ${y(mostLevels / 2)}) rotate(-90)` }, "levels cleared"),
      curves.map(line),
    ),
    h("figcaption.legend", curves.map((curve) => h("span", h(`i.stroke.${curve.tone}`), curve.name))),
  );
}

function bar(share, tone, label, title) {
  const filled = h(`i.${tone}`);
  filled.style.height = `${Math.min(1, share) * 100}%`;
  return h("td", { title }, h(`div.bar.${tone}`, filled), label);
}

// Each level is {efficiency, checked, missed, link}; a row with nothing to show is left out.
function levelBars(levels) {
  const efficiency = ({ efficiency: ratio, words }) =>
    ratio == null
      ? bar(0, "efficiency", NONE, words)
      : bar(ratio / 2, "efficiency", ratio.toFixed(ratio < 10 ? 2 : 1), words);
  const worst = Math.max(0.1, ...levels.map(({ checked, missed }) => checked && missed / checked));
  const misses = ({ checked, missed }) =>
    bar(checked && missed / checked / worst, "misses", checked ? percent(missed / checked) : NONE,
      `${count(missed)} of ${plural(checked, "checked step")}`);
  const heading = ({ link }, index) => h("th", link ? h("a", { href: link }, index + 1) : index + 1);
  const row = (name, cell) => h("tr", h("th", { scope: "row" }, name), levels.map(cell));
  const rows = [
    levels.some((level) => level.efficiency != null) && row("Efficiency", efficiency),
    levels.some((level) => level.checked) && row("Mispredicted", misses),
  ];
  return rows.some(Boolean) && h("div.scrolls", h("table.levels", rows, row("Level", heading)));
}

function attemptLevels(side, attempt) {
  return attempt.played.map((level, index) => {
    const baseline = attempt.score == null ? null : attempt.baselines[index];
    return {
      ...level,
      efficiency: level.cleared && level.actions && baseline ? baseline / level.actions : null,
      words: plural(level.actions, "action") + (level.cleared ? "" : ", not cleared")
        + (baseline ? `; ${attempt.baseline_kind} baseline ${count(baseline)}` : ""),
      link: addressOf({ side, stream: attempt.stream, step: level.start }),
    };
  });
}
