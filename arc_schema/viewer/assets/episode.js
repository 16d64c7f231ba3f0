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
    const stepLink = (step) => addressOf({ ...this.view, ...OF_ONE_STEP, step });
    this.panel = new Panel(this.store, {
      stepLink,
      revisionLink: (tab, index, step) => addressOf({ side, stream, step, tab, revision: index + 1 }),
      openRevision: (tab, index) => this.holdStep({ tab, revision: index + 1 }),
    });
    this.stepView = new StepView(this.store, stepLink, (frame) => this.holdStep({ frame }));
    this.timeline = new Timeline((step) => this.jump(step));
    [this.heading, this.splits, this.notices] = [h("div.heading"), h("div"), h("div.notices")];
    this.element = h("div.episode.unthinking",
      this.heading,
      h("div.card.transport", this.controls(), this.timeline.element),
      h("div.columns", this.stepView.element, this.panel.element),
      this.splits,
      this.notices,
    );
  }

  controls() {
    this.playButton = h("button.play", { onclick: () => this.togglePlay() }, "Play");
    this.followButton = h("button.follow",
      { hidden: true, onclick: () => (this.following ? this.stopFollowing() : this.jump(this.store.lastStep)) });
    this.missButtons = [
      namedButton("‹ Miss", "Previous miss", () => this.jumpToMark("misses", -1)),
      namedButton("Miss ›", "Next miss", () => this.jumpToMark("misses", 1)),
    ];
    return h("div.controls",
      h("div.steppers",
        h("span.group",
          namedButton("‹", "Previous step", () => this.jump(this.step - 1)),
          this.playButton,
          namedButton("›", "Next step", () => this.jump(this.step + 1, true))),
        h("span.group", this.missButtons)),
      h("select", { "aria-label": "Speed", onchange: (event) => (this.speed = Number(event.target.value)) },
        SPEEDS.map((speed) => h("option", { value: speed }, `${speed}×`))),
      this.followButton,
    );
  }

  // Nothing that an event brings may move the page, so what has once had room keeps it.
  async load(index, view) {
    const run = index.runs[this.side];
    // Only the end of the log tells whether an episode of a live run is still being played.
    const step = run.live ? null : view && (view.step ?? 0);
    await this.store.refresh(Number.isInteger(step) && step < 1e9 ? step : null);
    const { outline, inProgress } = this.store;
    fill(this.heading, episodeHeading(this.side, outline, run, besideAddress(index, outline)));
    fill(this.notices, episodeNotices(outline, run));
    for (const button of this.missButtons) button.disabled = !outline.misses.length;
    this.followButton.hidden &&= !inProgress;
    this.followButton.style.visibility = inProgress ? "" : "hidden";
    if (outline.moments.length || inProgress) this.element.classList.remove("unthinking");
    // A revision is not always on the step that its address has.
    if (view?.revision && outline.partial) await this.load(index);
  }

  lacks() {
    return this.store.outline.partial;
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

  // The frames at hand come first, since the server does one thing at a time.
  async loadLate() {
    const { store } = this;
    if (this.lacks()) {
      await store.prefetch(this.step);
      await this.load(index);
      if (!store.closed) await this.show(this.view);
    }
    await store.prefetch(this.step);
    await store.refreshSplit();
  }

  get following() {
    return this.view.step === "latest" && this.store.inProgress;
  }

  async show(view, animated = false) {
    const step = view.step === "latest" ? this.store.lastStep : view.step;
    Object.assign(this, { view, step });
    const levelLink = (start) => addressOf({ side: this.side, stream: this.title, step: start });
    if (this.timeline.show(this.store, step)) fill(this.splits, levelSplits(this.store, levelLink));
    this.followButton.setAttribute("aria-pressed", this.following);
    fill(this.followButton, this.following ? "● Following" : "Not following");
    // A page that grew shorter while scrolled down would pull the grid away.
    this.element.style.minHeight = scrollY ? `${this.element.offsetHeight}px` : "";
    if (!(await this.stepView.show(step, view))) return;
    this.element.dataset.step = step;
    await Promise.all([this.panel.show(view, step), animated && this.stepView.grid.animate(this.speed)]);
  }

  // Reaching the newest step of a live episode starts following it.
  moveTo(wanted, animated) {
    const { lastStep, inProgress } = this.store;
    const step = clamp(wanted, 0, lastStep);
    return changeView({ ...OF_ONE_STEP, step: inProgress && step === lastStep ? "latest" : step },
      animated && step === wanted);
  }

  jump(step, animated = false) {
    this.pause();
    this.moveTo(step, animated);
  }

  async jumpToEnd() {
    if (this.lacks()) await this.load(index).catch(showFailure);
    if (!this.store.closed) this.jump(this.store.lastStep);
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
    const [stride, direction] = event.shiftKey ? [10, -1] : [1, 1];
    actOnKey(event, {
      arrowleft: () => this.jump(this.step - stride),
      arrowright: () => this.jump(this.step + stride, !event.shiftKey && !event.repeat),
      home: () => this.jump(0),
      end: () => this.jumpToEnd(),
      " ": () => this.togglePlay(),
      m: () => this.jumpToMark("misses", direction),
      d: () => this.jumpToMark("moments", direction),
    });
  }

  close() {
    this.pause();
    this.stepView.close();
  }
}
