// Paints grids, and the main board with its animation and the cell under the pointer.
"use strict";

const COLOUR_NAMES = [
  "white", "light grey", "grey", "dark grey", "charcoal", "black", "magenta", "pink",
  "red", "blue", "light blue", "yellow", "orange", "maroon", "green", "purple",
];
const WHOLE_GRID = { x: 0, y: 0, size: SIDE };
const FRAME_MILLISECONDS = 60;
const ANIMATION_MILLISECONDS = 1500;

// A cell outside the palette claims nothing, and stays clear to show the hatching behind it.
function paint(canvas, cells, palette, { x, y, size } = WHOLE_GRID) {
  const colours = palette.map((hex) =>
    [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)).concat(255));
  const image = new ImageData(SIDE, SIDE);
  cells.forEach((cell, index) => colours[cell] && image.data.set(colours[cell], index * 4));
  canvas.width = canvas.height = size;
  canvas.getContext("2d").putImageData(image, -x, -y);
  return canvas;
}

class Board {
  constructor(onFrame) {
    this.frames = [];
    this.canvas = h("canvas.cells", { width: SIDE, height: SIDE, role: "img", "aria-label": "The game's grid" });
    this.marks = svg("g");
    this.cursor = svg("rect.cursor", { width: 1, height: 1, visibility: "hidden" });
    this.notice = h("p.lost", { hidden: true }, "No frame was recorded for this step.");
    this.readout = h("span.readout");
    this.slider = h("input", { type: "range", min: 0, "aria-label": "Animation frame",
      oninput: () => {
        this.stop();
        this.showFrame(Number(this.slider.value));
        onFrame(Number(this.slider.value));
      } });
    this.frameLabel = h("span");
    this.animation = h("label.animation", { hidden: true }, this.frameLabel, this.slider);
    this.element = h("div",
      h("div.board", { onpointermove: (event) => this.point(event), onpointerleave: () => this.point() },
        this.canvas, svg("svg.marks", { viewBox: `0 0 ${SIDE} ${SIDE}` }, this.marks, this.cursor), this.notice),
      h("div.under.muted", this.readout, this.animation),
    );
  }

  // `click` is [x, y], and `crop` is the square that the pictures of a miss show.
  show(frames, palette, { step, frame, click, crop }) {
    Object.assign(this, { frames, palette });
    this.notice.hidden = frames.length > 0;
    this.animation.hidden = frames.length < 2;
    this.slider.max = frames.length - 1;
    const outlined = (shape, attributes) => [svg(`${shape}.halo`, attributes), svg(`${shape}.mark`, attributes)];
    fill(this.marks,
      click && outlined("circle", { cx: click[0] + 0.5, cy: click[1] + 0.5, r: 1.6 }),
      crop?.size < SIDE && outlined("rect", { x: crop.x, y: crop.y, width: crop.size, height: crop.size }),
    );
    const subject = `${step} ${frame} ${frames.length}`;
    if (subject === this.subject) return;
    this.subject = subject;
    this.stop();
    this.showFrame(Math.min(frame ?? Infinity, frames.length - 1));
  }

  showFrame(index) {
    this.cells = this.frames[index];
    paint(this.canvas, this.cells ?? [], this.palette);
    this.slider.value = index;
    // Frames count from 0, as they do in the agent's tools and their answers.
    this.frameLabel.textContent = `frame ${index} of 0–${this.frames.length - 1}`;
    this.describeCell();
  }

  // Resolves when the last frame shows, or when something else takes the board.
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
    const box = this.canvas.getBoundingClientRect();
    const cell = (offset) => Math.min(SIDE - 1, Math.max(0, Math.floor((offset / box.width) * SIDE)));
    this.pointed = event && { x: cell(event.clientX - box.left), y: cell(event.clientY - box.top) };
    this.describeCell();
  }

  describeCell() {
    const shown = this.pointed && this.cells;
    this.cursor.setAttribute("visibility", shown ? "visible" : "hidden");
    if (!shown) return fill(this.readout, "Point at a cell for its position.");
    const { x, y } = this.pointed;
    const colour = this.cells[y * SIDE + x];
    this.cursor.setAttribute("x", x);
    this.cursor.setAttribute("y", y);
    return fill(this.readout, `x ${x}, y ${y} · colour ${colour}, ${COLOUR_NAMES[colour]}`);
  }
}
