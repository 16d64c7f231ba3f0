// Paints a grid, which is {width, height, cells}. A world of pixels has a pixel for each cell, and
// any other has its glyphs, on their colours where it gives them.
"use strict";

const GLYPH_PIXELS = { least: 12, most: 96 };
const PLAIN_GROUND = "#22252B";
const tilesDrawn = new Map();

// A cell's width over its height. Text is narrow, unless that would bend the cells of its board.
function cellAspect({ aspect, pixels, symbols, cell: [across, down] }) {
  if (aspect || pixels) return aspect ?? 1;
  if (across !== down) return clamp(down / across, 0.6, 1);
  return symbols[0]?.colour ? 1 : 0.6;
}

function inkOn(colour) {
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  return 0.3 * red + 0.59 * green + 0.11 * blue > 128 ? "#000000" : "#F2F4F7";
}

// A symbol's pixels. Copying these is far quicker than writing each glyph of a large grid.
function symbolTile({ glyph, colour }, width, height) {
  const key = `${glyph} ${colour} ${width} ${height}`;
  if (!tilesDrawn.has(key)) {
    const pen = new OffscreenCanvas(width, height).getContext("2d");
    pen.fillStyle = colour || PLAIN_GROUND;
    pen.fillRect(0, 0, width, height);
    if (height > 1) {
      const font = `${height * (width < height ? 0.9 : 0.7)}px ui-monospace, Menlo, Consolas, monospace`;
      Object.assign(pen, { font, fillStyle: inkOn(colour || PLAIN_GROUND), textAlign: "center", textBaseline: "middle" });
      pen.fillText(glyph, width / 2, height * 0.54, width);
    }
    tilesDrawn.set(key, new Uint32Array(pen.getImageData(0, 0, width, height).data.buffer));
  }
  return tilesDrawn.get(key);
}

// `side` is about how many pixels the picture needs. A cell that is no symbol claims nothing, and
// stays clear to show the hatching behind it.
function paint(canvas, { width, height, cells }, world, side) {
  const fitting = Math.ceil(side / Math.max(width * cellAspect(world), height));
  const tall = world.pixels ? 1 : clamp(fitting, GLYPH_PIXELS.least, GLYPH_PIXELS.most);
  const wide = Math.round(tall * cellAspect(world));
  const image = new ImageData(width * wide, height * tall);
  const [target, tiles] = [new Uint32Array(image.data.buffer), []];
  cells.forEach((value, at) => {
    if (!world.symbols[value]) return;
    const tile = (tiles[value] ??= symbolTile(world.symbols[value], wide, tall));
    let start = Math.floor(at / width) * tall * image.width + (at % width) * wide;
    for (let from = 0; from < tile.length; start += image.width) {
      for (let x = 0; x < wide; x += 1) target[start + x] = tile[from++];
    }
  });
  Object.assign(canvas, { width: image.width, height: image.height });
  canvas.classList.toggle("pixels", world.pixels);
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

function cropped(grid, { x, y, width, height }) {
  const cell = (_, at) => grid.cells[(y + Math.floor(at / width)) * grid.width + x + (at % width)];
  return { width, height, cells: Array.from({ length: width * height }, cell) };
}
