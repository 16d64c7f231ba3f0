// One step of an episode: its caption and picture, what came with it, its letters and its verdict.
"use strict";

class StepView {
  // `onFrame` hears which frame of an animation the reader chose.
  constructor(store, stepLink, onFrame) {
    Object.assign(this, { store, stepLink, grid: new GridView(onFrame) });
    [this.caption, this.signals] = [h("p.caption"), h("div.signals")];
    [this.letters, this.verdict] = [h("div.letters"), h("div.verdict")];
    this.element = h("div.frame-column", this.caption, this.grid.element, this.signals, this.letters, this.verdict);
  }

  // Resolves to false if another step has been asked for meanwhile.
  async show(step, { frame, letters }) {
    const { store } = this;
    const ticket = (this.ticket = {});
    // A drag passes many chunks, and its last step must not wait in line behind them all.
    await Promise.allSettled([this.loading]);
    if (ticket !== this.ticket) return false;
    const { frames, verdict, signals } = await (this.loading = store.step(step));
    const real = frames.at(-1);
    const predicted = real && verdict?.predicted && (await predictedGrid(verdict.predicted));
    if (ticket !== this.ticket) return false;
    const { world, step_actions: actions } = store.outline;
    const miss = predicted && difference(predicted, real);
    const click = actions[step]?.split(":")[1]?.split(",").map(Number);
    this.grid.show(frames, world, { subject: `${step} ${frames.length}`, frame, click, crop: miss?.crop });
    fill(this.caption, stepCaption(store, step, verdict));
    fill(this.signals, signals && signalsView(signals));
    fill(this.verdict,
      verdictView(verdict, miss && missPictures(predicted, real, world, miss)),
      planView(store, step, verdict, this.stepLink));
    this.element.dataset.step = step;
    // The letters of a late step may take seconds to read, and the picture does not wait for them.
    if (store.outline.has_letters) this.showLetters(step, Boolean(letters), ticket).catch(showFailure);
    return true;
  }

  async showLetters(step, overlaid, ticket) {
    let board;
    while ((board = await this.store.board(step))?.pending && ticket === this.ticket) {
      fill(this.letters, h("span.muted", "Reading the letters up to this step…"));
    }
    if (ticket !== this.ticket) return;
    this.grid.showLetters(board, overlaid);
    const onclick = () => changeView({ letters: overlaid ? null : "on" });
    fill(this.letters, board && [
      h("button", { onclick, "aria-pressed": String(overlaid), title: "Write the player's letters on the picture" }, "Letters"),
      letterLegend(board, this.store.outline.world, `${this.store.name} letters`),
    ]);
  }

  close() {
    this.ticket = null;
    this.grid.stop();
    this.store.closed = true;
  }
}

function signalsView({ message, reward, total }) {
  return [
    message && h("p.message.prose", h("span.muted", "Message "), message),
    reward != null && h("p.reward", h("span.muted", "Reward "), amount(reward), h("span.muted", " · return so far "), amount(total)),
  ];
}
