// Beside the board: what the agent was told, thought, believed and noted as of a step.
"use strict";

class Panel {
  // `links` is {stepLink(step), revisionLink(file, index, step), openRevision(file, index)}.
  constructor(store, links) {
    Object.assign(this, { store, links });
    this.buttons = Object.entries(TABS).map(([tab, name]) => h("button",
      { role: "tab", "data-tab": tab, onclick: () => changeView({ tab, revision: null, show: null }) }, name));
    [this.about, this.content, this.after, this.news] = [h("div.about"), h("div"), h("div"), h("div.news")];
    this.body = h("div.body", { role: "tabpanel", tabindex: 0 }, this.about, this.content, this.after);
    this.element = h("section.card.panel", h("div.tabs", { role: "tablist" }, this.buttons), this.body, this.news);
  }

  // The content is drawn anew for another `subject`, and updated in place for another `stamp`.
  async show(view, step) {
    const ticket = (this.ticket = {});
    const { about, after, news, subject, stamp, draw } =
      await (view.tab === "thinking" ? this.thinking(view, step) : this.file(view, step));
    if (ticket !== this.ticket) return;
    for (const button of this.buttons) {
      const { tab } = button.dataset;
      button.setAttribute("aria-selected", tab === view.tab);
      button.hidden = tab === "helpers" && tab !== view.tab && !this.store.outline.files.helpers.length;
    }
    fill(this.about, about);
    fill(this.after, after);
    fill(this.news, news && h("p.notice", { role: "status" }, news, " ", h("button.link", { onclick: () => this.release() }, "Show it")));
    if (subject !== this.subject) {
      this.content.replaceChildren(draw?.() ?? "");
      this.body.scrollTop = 0;
    } else if (stamp !== this.stamp) fill(this.content, draw());
    Object.assign(this, { subject, stamp });
  }

  // Which of a list of revisions or deliberations to show. A reader who has stopped on the newest
  // step keeps the one that they are reading, though a `newest` one may have come since.
  hold(view, step, newest) {
    const place = `${view.tab} ${step} ${view.revision}`;
    const keeps = view.step !== "latest" && place === this.held?.place && this.held.index >= 0;
    this.held = { place, index: keeps ? this.held.index : newest };
    return this.held.index;
  }

  release() {
    this.held = null;
    changeView({});
  }

  stepLink(step) {
    return h("a", { href: this.links.stepLink(step) }, `step ${count(step)}`);
  }

  async thinking(view, step) {
    const { store } = this;
    const { moments, stamps } = store.outline;
    const newest = moments.findLastIndex((moment) => moment <= step);
    const index = this.hold(view, step, newest);
    if (index < 0) return { about: h("p.empty", "No thinking was recorded up to this step.") };
    const [at, subject] = [moments[index], `${store.name} moment ${moments[index]}`];
    const [entries, answer] = await Promise.all([store.moment(at), store.answerTo(step)]);
    // In the middle of a queue, the answer is still to come.
    const [told, toCome] = answer?.step === step ? [answer] : [null, answer];
    return {
      about: [
        told && answerView(told),
        h("p.muted", `Deliberation ${count(index + 1)} of ${count(moments.length)}, on seeing `, this.stepLink(at)),
      ],
      after: toCome && answerView(toCome),
      news: index < newest && "A new deliberation has begun.",
      subject,
      stamp: `${stamps[store.chunkOf(at)]} ${expandedLists.size}`,
      draw: () => feed(subject, entries, this.links),
    };
  }

  async file(view, step) {
    const { tab: file, revision, show } = view;
    const { outline } = this.store;
    const steps = outline.files[file];
    const newest = revision ? revision - 1 : steps.findLastIndex((written) => written <= step);
    const index = this.hold(view, step, newest);
    if (index < 0) {
      return { about: h("p.empty", steps.length
        ? [`${TABS[file]} is first written at `, this.stepLink(steps[0])]
        : `This episode has no ${TABS[file]}.`) };
    }
    // Changes from an earlier step say nothing about this one, so they show only when asked for.
    const recent = Boolean(revision) || steps[index] === step;
    const whole = index === 0 || (show ? show === "whole" : file === "notes" || !recent);
    const marked = index > 0 && (recent || !whole);
    const shown = { file, index, steps, whole, marked, ...(await this.store.part(file, index)) };
    return {
      about: [
        fileToolbar(shown, this.links),
        file === "code" && certificateView(outline, index + 1, Math.max(step, steps[index]), this.links.stepLink),
      ],
      news: index < newest && `Revision ${newest + 1} has been written.`,
      subject: `${file} ${index} ${whole}`,
      stamp: marked,
      draw: () => sourceView(shown),
    };
  }
}
