// Decides whether a key belongs to the element that has the focus, or to the page.
"use strict";

// A control that was clicked keeps the focus, but the reader still means the page's keys.
let reachedByTab = false;
addEventListener("keydown", ({ key }) => (reachedByTab ||= key === "Tab"), { capture: true });
addEventListener("pointerdown", () => (reachedByTab = false), { capture: true });

function belongsToFocus({ target, key }) {
  if (key.length === 1 && key !== " ") return false;
  if (target.matches("pre")) {
    return key.startsWith("Arrow") ? target.scrollWidth > target.clientWidth : target.scrollHeight > target.clientHeight;
  }
  return reachedByTab && target.matches(key === " " ? "button, summary, select" : "select, .animation input");
}
