// Keeps the browser's history true: each entry has the address that it was left with, and what was
// scrolled and opened. That outlasts the page, for a reload or a way back from another run's pages.
"use strict";

// Browsers refuse a page that rewrites its address many times a second.
const REWRITE_MILLISECONDS = 150;
const STORED_PLACES = 100;

class ViewHistory {
  constructor() {
    history.scrollRestoration = "manual";
    addEventListener("click", () => this.flush(), { capture: true });
    addEventListener("pagehide", () => this.remember());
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
    return [document.scrollingElement, ...document.querySelectorAll(".body, .scrolls, pre")];
  }

  // By entry, the oldest first. A browser that allows no storage opens every entry at its top.
  places(changed) {
    try {
      if (changed) sessionStorage.setItem("places", JSON.stringify([...changed].slice(-STORED_PLACES)));
      return new Map(JSON.parse(sessionStorage.getItem("places")));
    } catch {
      return new Map();
    }
  }

  remember() {
    if (!this.entry) return;
    const places = this.places();
    places.delete(this.entry);
    this.places(places.set(this.entry, {
      height: document.body.offsetHeight,
      lists: [...expandedLists],
      open: [...document.querySelectorAll("details")].map(({ open }) => open),
      offsets: this.scrollers().map(({ scrollLeft, scrollTop }) => [scrollLeft, scrollTop]),
    }));
  }

  // Call this before the next entry's view is drawn.
  leave() {
    this.remember();
    this.entry = this.unwritten = null;
    this.place = this.places().get(history.state?.entry);
    for (const name of this.place?.lists ?? []) expandedLists.add(name);
  }

  // Call this once the entry's view is on the page.
  arrive() {
    this.entry = history.state?.entry ?? Math.random();
    history.replaceState({ entry: this.entry }, "");
    const { height, open = [], offsets = [] } = this.place ?? {};
    // Some parts come late, and the page could not scroll so far without them.
    document.body.style.minHeight = offsets[0]?.[1] ? `${height}px` : "";
    document.querySelectorAll("details").forEach((details, index) => (details.open = open[index] ?? details.open));
    this.scrollers().forEach((element, index) => offsets[index] && element.scrollTo(...offsets[index]));
  }
}
