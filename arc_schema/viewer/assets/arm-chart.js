// Each arm's score and its interval, against what the arm spent on a game.
"use strict";

const ARM_TONES = ["first", "second", "third", "fourth", "fifth"];

const armTone = (arm) => ARM_TONES[(arm.number - 1) % ARM_TONES.length];

// The metric's own range. Where that has no end, the arms' own figures give one.
function scoreRange(arms) {
  const [{ metric }, figures] = [arms[0], arms.flatMap(({ mean, low, high }) => [mean, low ?? mean, high ?? mean])];
  const margin = (Math.max(...figures) - Math.min(...figures)) / 4 || 1;
  return [metric.lowest ?? Math.min(...figures) - margin, metric.highest ?? Math.max(...figures) + margin];
}

// Unlike actions and levels, dollars and returns come in fractions.
function fineTicks(from, to) {
  const scale = 10 ** Math.ceil(2 - Math.log10(to - from));
  const step = tickStep((to - from) * scale, 5) / scale;
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step + 1e-9) - first + 1 }, (_, index) => (first + index) * step);
}

// `spent` is the field of an arm that holds its total. An arm is drawn with its number.
function armChart(arms, spent, label) {
  const { width, height, left, right, top, bottom } = PLOT;
  const drawn = arms.filter((arm) => arm.mean != null && arm[spent] != null);
  const perGame = (arm) => arm[spent] / arm.finished;
  const most = 1.1 * Math.max(0, ...drawn.map(perGame));
  if (!most) return null;
  const x = (amount) => left + (amount / most) * (width - left - right);
  const [lowest, highest] = scoreRange(drawn);
  const y = (score) => height - bottom - ((score - lowest) / (highest - lowest)) * (height - top - bottom);
  const name = metricName(drawn[0].metric);
  const mark = (arm) => {
    const at = x(perGame(arm));
    return svg(`g.arm-mark.${armTone(arm)}`,
      svg("title", `${arm.name}: ${points(arm.mean)} (${intervalText(arm.low, arm.high, arm.mean)})`),
      svg("line", { x1: at, x2: at, y1: y(arm.low ?? lowest), y2: y(arm.high ?? highest) }),
      svg("circle", { cx: at, cy: y(arm.mean), r: 2.5 }),
      svg("text", { x: at + 5, y: y(arm.mean) + 3 }, arm.number));
  };
  return h("figure.card",
    svg("svg.chart", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${name} against ${label}` },
      fineTicks(lowest, highest).map((score) => [
        svg("line.rule", { x1: left, x2: width - right, y1: y(score), y2: y(score) }),
        svg("text", { x: left - 6, y: y(score) + 3, "text-anchor": "end" }, amount(score)),
      ]),
      fineTicks(0, most).map((tick) => svg("text.middle", { x: x(tick), y: height - bottom + 14 }, amount(tick))),
      svg("text.middle", { x: x(most / 2), y: height - 3 }, label),
      svg("text.middle", { transform: `translate(9 ${y((lowest + highest) / 2)}) rotate(-90)` }, name),
      drawn.map(mark),
    ),
    h("figcaption.legend", drawn.map((arm) =>
      h("span", h(`i.stroke.${armTone(arm)}`), `${arm.number} ${arm.name}`))),
  );
}
