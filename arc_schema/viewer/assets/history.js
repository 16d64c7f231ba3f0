// Keeps the browser's history true: each entry has the address and scroll position that it was left with.
"use strict";

// Browsers refuse a page that rewrites its address many times a second.
const REWRITE_MILLISECONDS = 150;

class ViewHistory {
  constructor() {
    history.scrollRestoration = "manual";
    this.offsets = new Map();
    addEventListener("click", () => this.flush(), { capture: true });
  }

  rewrite(address) {
    this.unwritten = { address, from: location.hash };
    if (!this.timer) this.flush();
  }

  flush() {
    clearTimeout(this.timer);
    const { address, from } = this.unwritten ?? {};
    this.timer = this.unwritten = null;
    if (from !== location.hash) return;
    history.replaceState(history.state, "", address);
    this.timer = setTimeout(() => this.flush(), REWRITE_MILLISECONDS);
  }

  scrollers() {
    return [document.scrollingElement, ...document.querySelectorAll(".body, .scrolls")];
  }

  leave() {
    const offsets = () => this.scrollers().map(({ scrollLeft, scrollTop }) => [scrollLeft, scrollTop]);
    if (this.entry) this.offsets.set(this.entry, offsets());
    this.entry = this.unwritten = null;
  }

  // Call this once the entry's view is on the page.
  arrive() {
    this.entry = history.state?.entry ?? Math.random();
    history.replaceState({ entry: this.entry }, "");
    const offsets = this.offsets.get(this.entry) ?? [];
    this.scrollers().forEach((element, index) => offsets[index] && element.scrollTo(...offsets[index]));
  }
}
