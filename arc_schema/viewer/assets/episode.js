// The page of one episode: which step is on show, and every way to move to another.
"use strict";

const STEP_MILLISECONDS = 250;
const SPEEDS = [1, 2, 4, 16];
// What was chosen for one step does not carry over to the next.
const OF_ONE_STEP = { revision: null, frame: null };

class EpisodePage {
  constructor({ side, stream }, { runs }) {
    Object.assign(this, { side, title: stream, speed: 1 });
    this.store = new EpisodeStore(side, runs[side].streams.indexOf(stream));
    this.stepLink = (step) => addressOf({ ...this.view, ...OF_ONE_STEP, step });
    this.panel = new Panel(this.store, {
      stepLink: this.stepLink,
      openRevision: (tab, index) => this.holdStep({ tab, revision: index + 1 }),
    });
    this.board = new Board((frame) => this.holdStep({ frame }));
    this.timeline = new Timeline((step) => this.jump(step));
    [this.heading, this.caption, this.verdict] = [h("div.heading"), h("p.caption"), h("div.verdict")];
    this.element = h("div.episode",
      this.heading,
      h("div.card.transport", this.controls(), this.timeline.element),
      h("div.columns",
        h("div.frame-column", this.caption, this.board.element, this.verdict), this.panel.element),
    );
  }

  controls() {
    const button = (label, name, onclick) => h("button", { "aria-label": name, title: name, onclick }, label);
    this.playButton = h("button.play", { onclick: () => this.togglePlay() }, "Play");
    this.followButton = h("button.follow",
      { onclick: () => (this.following ? this.stopFollowing() : this.jump(this.store.lastStep)) });
    this.missButtons = h("span.group",
      button("‹ Miss", "Previous miss", () => this.jumpToMark("misses", -1)),
      button("Miss ›", "Next miss", () => this.jumpToMark("misses", 1)));
    return h("div.controls",
      h("span.group",
        button("‹", "Previous step", () => this.jump(this.step - 1)),
        this.playButton,
        button("›", "Next step", () => this.jump(this.step + 1, true))),
      h("select", { "aria-label": "Speed", onchange: (event) => (this.speed = Number(event.target.value)) },
        SPEEDS.map((speed) => h("option", { value: speed }, `${speed}×`))),
      this.followButton,
      this.missButtons,
    );
  }

  async load(index) {
    await this.store.refresh();
    const { outline, inProgress } = this.store;
    fill(this.heading, episodeHeading(this.side, outline, index.runs[this.side]));
    this.missButtons.hidden = !outline.misses.length;
    this.followButton.hidden = !inProgress;
    this.element.classList.toggle("unthinking", !outline.moments.length && !inProgress);
    this.timeline.draw(outline);
  }

  // Fills in the step that an address leaves out, and refuses what the episode does not have.
  resolve(view) {
    const { lastStep, inProgress, outline } = this.store;
    if (view.step > lastStep) throw new Error(`${this.title} has no step ${view.step}: it has 0 to ${lastStep}.`);
    if (view.revision > (outline.files[view.tab]?.length ?? 0)) {
      throw new Error(`The tab ${TABS[view.tab]} of ${this.title} has no revision ${view.revision}.`);
    }
    return { ...view, step: view.step ?? (inProgress ? "latest" : 0) };
  }

  prefetch() {
    return this.store.prefetch(this.step);
  }

  get following() {
    return this.view.step === "latest" && this.store.inProgress;
  }

  async show(view, animated = false) {
    const { store } = this;
    const ticket = (this.ticket = {});
    const step = view.step === "latest" ? store.lastStep : view.step;
    Object.assign(this, { view, step });
    this.timeline.slider.value = step;
    this.followButton.setAttribute("aria-pressed", this.following);
    fill(this.followButton, this.following ? "● Following" : "Not following");
    const { frames, verdict } = await store.step(step);
    const real = frames.at(-1);
    const predicted = real && verdict?.predicted && (await inflate(verdict.predicted));
    if (ticket !== this.ticket) return;
    const { palette, step_actions: actions } = store.outline;
    const miss = predicted && difference(predicted, real);
    const click = actions[step]?.split(":")[1]?.split(",").map(Number);
    // A page that grew shorter while scrolled down would pull the grid away.
    this.element.style.minHeight = scrollY ? `${this.element.offsetHeight}px` : "";
    this.board.show(frames, palette, { step, frame: view.frame, click, crop: miss?.crop });
    fill(this.caption, stepCaption(store, step, verdict));
    fill(this.verdict,
      verdictView(verdict, miss && missPictures(predicted, real, palette, miss)),
      planView(store, step, verdict, this.stepLink));
    this.element.dataset.step = step;
    await Promise.all([this.panel.show(view, step), animated && this.board.animate(this.speed)]);
  }

  // Reaching the newest step of a live episode starts following it.
  moveTo(wanted, animated) {
    const { lastStep, inProgress } = this.store;
    const step = Math.max(0, Math.min(lastStep, wanted));
    return changeView({ ...OF_ONE_STEP, step: inProgress && step === lastStep ? "latest" : step },
      animated && step === wanted);
  }

  jump(step, animated = false) {
    this.pause();
    this.moveTo(step, animated);
  }

  jumpToMark(kind, direction) {
    const marks = this.store.outline[kind];
    const step = direction > 0
      ? marks.find((mark) => mark > this.step)
      : marks.findLast((mark) => mark < this.step);
    if (step != null) this.jump(step);
  }

  // A reader who looks into a step does not want the page to move on from it.
  holdStep(changes) {
    this.pause();
    changeView({ ...changes, step: this.step });
  }

  stopFollowing() {
    if (this.following) this.holdStep({});
  }

  async togglePlay() {
    if (this.playing) return this.pause();
    const playing = (this.playing = {});
    this.playButton.textContent = "Pause";
    let next = this.step < this.store.lastStep ? this.step + 1 : 0;
    for (; playing === this.playing && next <= this.store.lastStep; next += 1) {
      const pace = new Promise((resolve) => setTimeout(resolve, STEP_MILLISECONDS / this.speed));
      await Promise.all([this.moveTo(next, true), pace]);
    }
    if (playing === this.playing) this.pause();
  }

  pause() {
    this.playing = null;
    this.playButton.textContent = "Play";
  }

  press(event) {
    if (belongsToFocus(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    const [stride, direction] = event.shiftKey ? [10, -1] : [1, 1];
    const act = {
      arrowleft: () => this.jump(this.step - stride),
      arrowright: () => this.jump(this.step + stride, !event.shiftKey && !event.repeat),
      home: () => this.jump(0),
      end: () => this.jump(this.store.lastStep),
      " ": () => this.togglePlay(),
      m: () => this.jumpToMark("misses", direction),
      d: () => this.jumpToMark("moments", direction),
    }[event.key.toLowerCase()];
    if (!act) return;
    event.preventDefault();
    act();
  }

  close() {
    this.pause();
    this.board.stop();
    this.store.closed = true;
  }
}
