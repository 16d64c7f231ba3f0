// Beside the board: what the agent thought, believed and noted as of a step.
"use strict";

class Panel {
  // `links` is {stepLink(step), openRevision(file, index)}.
  constructor(store, links) {
    Object.assign(this, { store, links });
    this.buttons = Object.entries(TABS).map(([tab, name]) => h("button",
      { role: "tab", "data-tab": tab, onclick: () => changeView({ tab, revision: null, show: null }) }, name));
    [this.about, this.content] = [h("div.about"), h("div")];
    this.body = h("div.body", { role: "tabpanel", tabindex: 0 }, this.about, this.content);
    this.element = h("section.card.panel", h("div.tabs", { role: "tablist" }, this.buttons), this.body);
  }

  // The content is drawn anew for another `subject`, and updated in place for another `stamp`.
  async show(view, step) {
    const ticket = (this.ticket = {});
    const { about, subject, stamp, draw } = await (view.tab === "thinking" ? this.thinking(step) : this.file(view, step));
    if (ticket !== this.ticket) return;
    for (const button of this.buttons) button.setAttribute("aria-selected", button.dataset.tab === view.tab);
    fill(this.about, about);
    if (subject !== this.subject) {
      this.content.replaceChildren(draw?.() ?? "");
      this.body.scrollTop = 0;
    } else if (stamp !== this.stamp) fill(this.content, draw());
    Object.assign(this, { subject, stamp });
  }

  stepLink(step) {
    return h("a", { href: this.links.stepLink(step) }, `step ${count(step)}`);
  }

  async thinking(step) {
    const { moments, stamps } = this.store.outline;
    const index = moments.findLastIndex((moment) => moment <= step);
    if (index < 0) return { about: h("p.empty", "No thinking was recorded up to this step.") };
    const at = moments[index];
    const [entries, subject] = [await this.store.moment(at), `${this.store.prefix} moment ${at}`];
    return {
      about: h("p.muted", `Deliberation ${count(index + 1)} of ${count(moments.length)}, on seeing `, this.stepLink(at)),
      subject,
      stamp: `${stamps[this.store.chunkOf(at)]} ${expandedLists.size}`,
      draw: () => feed(subject, entries, this.links),
    };
  }

  async file({ tab: file, revision, show }, step) {
    const { outline } = this.store;
    const steps = outline.files[file];
    const index = revision ? revision - 1 : steps.findLastIndex((written) => written <= step);
    if (index < 0) {
      return { about: h("p.empty", steps.length
        ? [`${FILE_NAMES[file]} is first written at `, this.stepLink(steps[0])]
        : `This episode has no ${FILE_NAMES[file]}.`) };
    }
    // Changes from an earlier step say nothing about this one, so they show only when asked for.
    const recent = Boolean(revision) || steps[index] === step;
    const whole = index === 0 || (show ? show === "whole" : file === "notes" || !recent);
    const marked = index > 0 && (recent || !whole);
    const shown = { file, index, steps, whole, marked, lines: (await this.store.part(file, index)).lines };
    return {
      about: [
        fileToolbar(shown, this.links),
        file === "code" && certificateView(outline, index + 1, Math.max(step, steps[index]), this.links.stepLink),
      ],
      subject: `${file} ${index} ${whole}`,
      stamp: marked,
      draw: () => sourceView(shown),
    };
  }
}
