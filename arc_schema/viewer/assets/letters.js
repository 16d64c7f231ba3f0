// The board as the player saw it: a letter for each tile or sprite, and a picture for each letter.
// A board is {lattice, places: [{column, row, look}], known: [look]}, and a look is a grid with a letter.
"use strict";

const OVERLAY_PIXELS = 1024;
const LOOK_PIXELS = 64;

// The part of the frame that a place covers. A sprite's column and row are those of a pixel.
function boxOf({ lattice }, { column, row, look }) {
  const [width, height, x, y] = lattice ?? [1, 1, 0, 0];
  return { x: x + column * width, y: y + row * height, width: look.width, height: look.height };
}

function placeAt(board, x, y) {
  return board.places.findLast((place) => {
    const box = boxOf(board, place);
    const [across, down] = [x - box.x, y - box.y];
    const inside = across >= 0 && across < box.width && down >= 0 && down < box.height;
    return inside && (board.lattice || place.look.cells[down * box.width + across] >= 0);
  });
}

function paintLetters(canvas, board, grid, world) {
  const tall = OVERLAY_PIXELS / Math.max(grid.width, grid.height);
  const wide = tall * cellAspect(world);
  Object.assign(canvas, { width: grid.width * wide, height: grid.height * tall });
  const pen = canvas.getContext("2d");
  const size = tall * (board.lattice ? 0.7 * board.lattice[1] : 2.5);
  Object.assign(pen, { font: `600 ${size}px system-ui, sans-serif`, textAlign: "center", textBaseline: "middle" });
  Object.assign(pen, { fillStyle: "#fff", strokeStyle: "#000", lineWidth: size / 5, lineJoin: "round" });
  for (const place of board.places) {
    const { x, y, width, height } = boxOf(board, place);
    const centre = [(x + width / 2) * wide, (y + height / 2) * tall];
    pen.strokeText(place.look.letter, ...centre);
    pen.fillText(place.look.letter, ...centre);
  }
}

// A miss may name a letter that has left the board, so those follow the ones that are on it.
function letterLegend(board, world, name) {
  const present = new Map(board.places.map(({ look }) => [look.letter, look]));
  const looks = board.known.map((look) => present.get(look.letter) ?? look);
  const isGone = (look) => !present.has(look.letter);
  const figure = (look) => h(isGone(look) ? "figure.gone" : "figure",
    { "data-key": look.letter, title: isGone(look) && "Not on this board" },
    paint(h("canvas.cells"), look, world, LOOK_PIXELS), h("figcaption", look.letter));
  const { items, toggle } = longList(name, looks.toSorted((a, b) => isGone(a) - isGone(b)), figure);
  return [items, toggle];
}
