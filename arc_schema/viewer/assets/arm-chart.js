// Each arm's score and its interval, against what the arm spent on a game.
"use strict";

const ARM_TONES = ["first", "second", "third", "fourth", "fifth"];

const armTone = (arm) => ARM_TONES[(arm.number - 1) % ARM_TONES.length];

// `spent` is the field of an arm that holds its total. An arm is drawn with its number.
function armChart(arms, spent, label) {
  const { width, height, left, right, top, bottom } = PLOT;
  const drawn = arms.filter((arm) => arm.mean != null && arm[spent] != null);
  const perGame = (arm) => arm[spent] / arm.finished;
  const most = 1.1 * Math.max(0, ...drawn.map(perGame));
  if (!most) return null;
  const x = (amount) => left + (amount / most) * (width - left - right);
  const y = (score) => height - bottom - (score / 100) * (height - top - bottom);
  // Ticks are whole numbers, and a game may cost less than a dollar.
  const scale = most < 5 ? 1000 : 1;
  const mark = (arm) => {
    const at = x(perGame(arm));
    return svg(`g.arm-mark.${armTone(arm)}`,
      svg("title", `${arm.name}: ${points(arm.mean)} (${intervalText(arm)})`),
      svg("line", { x1: at, x2: at, y1: y(arm.low), y2: y(arm.high) }),
      svg("circle", { cx: at, cy: y(arm.mean), r: 2.5 }),
      svg("text", { x: at + 5, y: y(arm.mean) + 3 }, arm.number));
  };
  return h("figure.card",
    svg("svg.chart", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `Score against ${label}` },
      ticks(100, 5).map((score) => [
        svg("line.rule", { x1: left, x2: width - right, y1: y(score), y2: y(score) }),
        svg("text", { x: left - 6, y: y(score) + 3, "text-anchor": "end" }, score),
      ]),
      ticks(most * scale, 5).map((tick) =>
        svg("text.middle", { x: x(tick / scale), y: height - bottom + 14 }, count(tick / scale))),
      svg("text.middle", { x: x(most / 2), y: height - 3 }, label),
      svg("text.middle", { transform: `translate(9 ${y(50)}) rotate(-90)` }, "score"),
      drawn.map(mark),
    ),
    h("figcaption.legend", drawn.map((arm) =>
      h("span", h(`i.stroke.${armTone(arm)}`), `${arm.number} ${arm.name}`))),
  );
}
