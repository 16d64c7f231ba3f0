// Two plays of one game side by side, from two runs or from the runs of an experiment.
"use strict";

const HANDS = ["left", "right"];

const playName = ({ arm, trial }) => `${arm}/${trial}`;

// Where a play's documents are, and the page that they are under.
function homeOf(play, pages) {
  if (!pages) return { side: sideOf(play.arm), folder: "", page: "" };
  const folder = `runs/${encodeURIComponent(pages[playName(play)])}/`;
  return { side: 0, folder, page: `${folder}index.html` };
}

// Where an episode stands beside another arm's play of its game, if there are other arms.
function besideAddress({ runs, part_of }, { game_id: game }) {
  if (runs.length > 1) return runs.every(({ streams }) => streams.map(gameOf).includes(game)) && addressOf({ game });
  return part_of && `../../index.html${addressOf({ game, left: runs[0].place.join("/") })}`;
}

class PlayView {
  static async open(play, pages, seek) {
    const { side, folder, page } = homeOf(play, pages);
    const [stream, { runs }] = [`${play.game_id}@${play.attempt}`, await load("index", folder)];
    const store = new EpisodeStore(side, runs[side].streams.indexOf(stream), folder);
    await store.refresh();
    return new PlayView(store, (step) => page + addressOf({ side, stream, step }), seek);
  }

  constructor(store, stepLink, seek) {
    Object.assign(this, { store, stepLink, heading: h("div.heading"), splits: h("div") });
    [this.timeline, this.stepView] = [new Timeline(seek), new StepView(store, stepLink)];
    this.element = h("section.play-view", this.heading, this.timeline.element, this.stepView.element, this.splits);
  }

  async show(step, view, chooser) {
    const { outline } = this.store;
    fill(this.heading,
      h("div.title", chooser, statusBadge(outline), h("a", { href: this.stepLink(step) }, "Open")),
      h("p.facts.muted", episodeFacts(outline)));
    this.step = step;
    if (this.timeline.show(this.store, step)) fill(this.splits, levelSplits(this.store, this.stepLink));
    await this.stepView.show(step, view);
  }
}

class BesidePage {
  constructor({ game }) {
    Object.assign(this, { game, title: `${game}, side by side`, opened: new Map(), shown: [] });
    const [back, on] = [-1, 1].map((direction) => () => this.moveToLevel(direction));
    this.columns = h("div.plays");
    this.element = h("div.beside",
      h("div.title", h("h1", game)),
      h("div.controls", h("div.steppers",
        h("span.group",
          namedButton("‹", "Previous step", () => this.moveBy(-1)), namedButton("›", "Next step", () => this.moveBy(1))),
        h("span.group", namedButton("‹ Level", "Previous level", back), namedButton("Level ›", "Next level", on))),
      h("span.keys.muted", "The buttons and ← → move both plays. Each timeline moves its own.")),
      this.columns);
  }

  async load() {
    const { plays, pages } = await load("comparison");
    Object.assign(this, { pages, plays: plays.filter((play) => play.game_id === this.game && play.attempt != null) });
    await Promise.all(this.shown.map(({ store }) => store.refresh()));
  }

  loadLate() {
    return Promise.all(this.shown.map(({ store }) => store.refreshSplit()));
  }

  // Fills in the plays that an address leaves out: another arm's, in the same trial if it can be.
  resolve(view) {
    const { plays } = this;
    if (plays.length < 2) throw new Error(`${this.game} has not been played twice here.`);
    const named = (name) => name && (plays.find((play) => playName(play) === name) ?? refusePlay(name, this.game));
    const left = named(view.left) ?? plays[0];
    const likeness = (play) => 2 * (play.arm !== left.arm) + (play.trial === left.trial);
    const right = named(view.right) ?? plays.filter((play) => play !== left).toSorted((a, b) => likeness(b) - likeness(a))[0];
    return { ...view, left: playName(left), right: playName(right) };
  }

  open(hand, name) {
    const play = this.plays.find((each) => playName(each) === name);
    const key = `${hand} ${name} ${play.attempt}`;
    const seek = (step) => this.move((own) => (own === this.shown[HANDS.indexOf(hand)] ? step : own.step));
    if (!this.opened.has(key)) {
      this.opened.set(key, PlayView.open(play, this.pages, seek));
      this.opened.get(key).catch(() => this.opened.delete(key));
    }
    return this.opened.get(key);
  }

  chooser(hand, chosen) {
    const label = (play) => (this.pages ? placeWords([play.arm, play.trial]) : `${play.arm}: ${index.runs[sideOf(play.arm)].name}`);
    const onchange = ({ target }) => changeView({ [hand]: target.value }).then(() => showLate(this)).catch(showFailure);
    return h("select", { "aria-label": `The ${hand} play`, onchange },
      this.plays.map((play) => h("option", { value: playName(play), selected: playName(play) === chosen }, label(play))));
  }

  async show(view) {
    const ticket = (this.ticket = {});
    const shown = await Promise.all(HANDS.map((hand) => this.open(hand, view[hand])));
    if (ticket !== this.ticket) return;
    const steps = (view.steps ?? "0,0").split(",").map(Number);
    if (shown.some((play, hand) => play !== this.shown[hand])) this.columns.replaceChildren(...shown.map(({ element }) => element));
    this.shown = shown;
    await Promise.all(shown.map((play, hand) =>
      play.show(Math.min(steps[hand], play.store.lastStep), view, this.chooser(HANDS[hand], view[HANDS[hand]]))));
  }

  move(stepOf) {
    changeView({ steps: this.shown.map((play) => clamp(stepOf(play), 0, play.store.lastStep)).join() });
  }

  moveBy(steps) {
    this.move(({ step }) => step + steps);
  }

  // Both go to the start of one level. A play that never reached it goes to its end.
  moveToLevel(direction) {
    const levelsOf = ({ store }) => store.outline.step_levels;
    const going = this.shown.filter(({ step, store }) => step < store.lastStep);
    const level = direction > 0
      ? Math.min(...going.map((play) => levelsOf(play)[play.step] + 1))
      : Math.max(...this.shown.map((play) => levelsOf(play)[play.step - 1] ?? 0));
    this.move((play) => {
      const start = levelsOf(play).findIndex((each) => each >= level);
      return start < 0 ? Infinity : start;
    });
  }

  press(event) {
    const stride = event.shiftKey ? 10 : 1;
    actOnKey(event, {
      arrowleft: () => this.moveBy(-stride),
      arrowright: () => this.moveBy(stride),
      home: () => this.move(() => 0),
      end: () => this.move(() => Infinity),
    });
  }

  close() {
    for (const { stepView } of this.shown) stepView.close();
  }
}

function refusePlay(name, game) {
  throw new Error(`${name} has no play of ${game}.`);
}
