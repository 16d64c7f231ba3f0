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

// `actions` holds a function for each key, by its name in small letters.
function actOnKey(event, actions) {
  const act = actions[event.key.toLowerCase()];
  if (!act || belongsToFocus(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  act();
}
