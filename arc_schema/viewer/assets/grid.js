// The main picture of a step, with its animation and the cell under the pointer or the finger.
"use strict";

const FRAME_PIXELS = 768;
const FRAME_MILLISECONDS = 60;
const ANIMATION_MILLISECONDS = 1500;
const NO_GRID = { width: 1, height: 1, cells: [] };

class GridView {
  constructor(onFrame) {
    this.frames = [];
    this.canvas = h("canvas.cells", { role: "img", "aria-label": "The game's grid" });
    this.overlay = h("canvas.overlay", { hidden: true });
    [this.marks, this.cursor] = [svg("g"), svg("g.cursor")];
    this.drawing = svg("svg.marks", { preserveAspectRatio: "none" }, this.marks, this.cursor);
    this.notice = h("p.lost", { hidden: true }, "No frame was recorded for this step.");
    this.readout = h("span.readout");
    this.slider = h("input", { type: "range", min: 0, "aria-label": "Animation frame",
      oninput: () => {
        this.stop();
        this.showFrame(Number(this.slider.value));
        onFrame?.(Number(this.slider.value));
      } });
    this.frameLabel = h("span");
    this.animation = h("label.animation", { hidden: true }, this.frameLabel, this.slider);
    const point = (event) => this.point(event);
    // A finger leaves as soon as it lifts, and its cell is read only then.
    const onpointerleave = ({ pointerType }) => pointerType === "touch" || this.point();
    this.sheet = h("div.board", { onpointerdown: point, onpointermove: point, onpointerleave },
      this.canvas, this.overlay, this.drawing);
    this.element = h("div",
      h("div.stage", this.sheet, this.notice),
      h("div.under.muted", this.readout, this.animation),
    );
  }

  // `click` is [x, y], and `crop` is the part that the pictures of a miss show.
  show(frames, world, { subject, frame, click, crop }) {
    Object.assign(this, { frames, world });
    this.notice.hidden = frames.length > 0;
    this.animation.hidden = frames.length < 2;
    this.slider.max = frames.length - 1;
    const { width, height } = frames.at(-1) ?? NO_GRID;
    fill(this.marks,
      click && outlined("circle", { cx: click[0] + 0.5, cy: click[1] + 0.5, r: world.pixels ? 1.6 : 0.6 }),
      crop && crop.width * crop.height < width * height && outlined("rect", crop),
    );
    if (subject !== this.subject) this.showLetters(null);
    else if (frame === this.frame) return;
    Object.assign(this, { subject, frame });
    this.stop();
    this.showFrame(Math.min(frame ?? Infinity, frames.length - 1));
  }

  showLetters(board, overlaid = false) {
    this.board = board;
    this.overlay.hidden = !(board && overlaid);
    if (board && overlaid) paintLetters(this.overlay, board, this.frames.at(-1), this.world);
    if (board) this.describeCell();
  }

  showFrame(index) {
    const { width, height } = (this.grid = this.frames[index] ?? NO_GRID);
    paint(this.canvas, this.grid, this.world, FRAME_PIXELS);
    // The stage keeps its size when the grid changes its shape.
    const ratio = this.canvas.width / this.canvas.height;
    Object.assign(this.sheet.style, { width: `${100 * Math.min(1, ratio)}%`, height: `${100 / Math.max(1, ratio)}%` });
    this.drawing.setAttribute("viewBox", `0 0 ${width} ${height}`);
    this.slider.value = index;
    // Frames count from 0, as they do in the agent's tools and their answers.
    this.frameLabel.textContent = `frame ${index} of 0–${this.frames.length - 1}`;
    this.describeCell();
  }

  // Resolves when the last frame shows, or when something else takes the picture.
  async animate(speed) {
    const ticket = (this.ticket = {});
    const duration = Math.min(this.frames.length * FRAME_MILLISECONDS, ANIMATION_MILLISECONDS) / speed;
    const began = performance.now();
    for (let index = 0; index < this.frames.length - 1 && ticket === this.ticket;) {
      const share = Math.min(1, (performance.now() - began) / duration);
      index = Math.floor(share * (this.frames.length - 1));
      this.showFrame(index);
      await new Promise(requestAnimationFrame);
    }
  }

  stop() {
    this.ticket = null;
  }

  point(event) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    this.pointed = event && [(event.clientX - left) / width, (event.clientY - top) / height];
    this.describeCell();
  }

  describeCell() {
    const { grid, board, pointed, world } = this;
    if (!pointed || !grid?.cells.length) {
      fill(this.cursor);
      fill(this.readout, "Point at a cell to read it.");
      return;
    }
    const [x, y] = [grid.width, grid.height].map((side, axis) => clamp(Math.floor(pointed[axis] * side), 0, side - 1));
    const value = grid.cells[y * grid.width + x];
    const { glyph, name } = world.symbols[value] ?? { glyph: "?" };
    const symbol = [world.pixels ? `colour ${value}` : `“${glyph}”`, name].filter(Boolean).join(", ");
    const place = board && placeAt(board, x, y);
    fill(this.cursor, outlined("rect", place ? boxOf(board, place) : { x, y, width: 1, height: 1 }));
    fill(this.readout, place && [h("b", `[${place.column},${place.row}] is ${place.look.letter}`), " · "],
      `x ${x}, y ${y} · ${symbol}`);
  }
}

function outlined(shape, attributes) {
  return [svg(`${shape}.halo`, attributes), svg(`${shape}.mark`, attributes)];
}
